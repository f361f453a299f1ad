"""Any HTML to the stored form.

nh3 parses as a browser does and applies the allow-list. The result is then written out in one canonical shape, which
is also the editor's: blocks hold paragraphs, and paragraphs hold marked text, breaks, pictures and formulas.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

import nh3
from django.utils.translation import gettext as _

from grading_site.refusals import Refusal
from grading_site.richtext.latex import MAX_FORMULA_DEPTH, split_formulas, to_mathml
from grading_site.richtext.pictures import ADDRESS
from grading_site.richtext.tree import contents, depth, parse

MAX_HTML_CHARS = 500_000
MAX_DEPTH = 2 * MAX_FORMULA_DEPTH
MAX_FORMULAS = 2_000
_MAX_PASSES = 5

# A dollar sign that is only a dollar sign.
_DOLLAR = 'span class="rt-dollar"'
_MARKS = {name: name for name in ("strong", "em", "u", "s", "sub", "sup", "code")} | {
    "b": "strong",
    "i": "em",
    "del": "s",
    "u.rt-wavy": 'u class="rt-wavy"',
    "span.rt-dots": 'span class="rt-dots"',
    "span.rt-dollar": _DOLLAR,
}
_PARAGRAPHS = {"p", "div", "blockquote", "caption", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"}
_MATH_TOKENS = {"mi", "mn", "mo", "mtext"}
_MATH_LAYOUT = {"math", "mrow", "mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"}
_MATH_LAYOUT |= {"mmultiscripts", "mprescripts", "none", "mtable", "mtr", "mtd", "mstyle", "mphantom", "mspace"}
_VALUES = {
    "src": ADDRESS.pattern,
    "alt": ".{1,300}",
    "width": "[1-9][0-9]{0,3}",
    "start": "0|[2-9]|[1-9][0-9]{1,3}",
    "type": "[aAiI]",
    "colspan": "[2-9]|[1-9][0-9]",
    "rowspan": "[2-9]|[1-9][0-9]",
    "display": "block",
    "linethickness": "0",
    "mathvariant": "normal",
    "stretchy": "true|false",
    "accent": "true",
}
_allow_list = nh3.Cleaner(
    tags={name.partition(".")[0] for name in _MARKS}
    | {"br", "img", "pre", "ul", "ol", "li", "table", "tr", "td", "th", "semantics", "annotation", "mfenced"}
    | _PARAGRAPHS
    | _MATH_TOKENS
    | _MATH_LAYOUT,
    clean_content_tags={"script", "style", "title", "annotation-xml"},
    attributes={
        "*": set(),
        "img": {"src", "alt", "width"},
        "ol": {"start", "type"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
        "math": {"display"},
        "mfrac": {"linethickness"},
        "mfenced": {"open", "close"},
        "mi": {"mathvariant"},
        "mo": {"stretchy"},
        "mover": {"accent"},
    },
    allowed_classes={"u": {"rt-wavy"}, "span": {"rt-dots", "rt-dollar"}},
)


class _Inline(NamedTuple):
    html: str
    marks: tuple[str, ...]


def clean(html: str) -> str:
    """The stored form of any HTML, with LaTeX between dollar signs as MathML. Empty if there is nothing to show."""
    # Joining two runs of text can complete a formula, so a second pass may still find something to do.
    for _pass in range(_MAX_PASSES):
        cleaned = _trimmed(_blocks(_allowed(html), ()))
        if cleaned == html:
            return html
        html = cleaned
    raise _too_complex()


def from_text(text: str, *, math: bool = False) -> str:
    """Plain text as rich text, a paragraph for each line. Dollar signs stay as they are unless `math` is set."""

    def paragraph(line: str) -> str:
        if math:
            return f"<p>{_with_formulas(line)}</p>"
        return "<p>" + re.sub(r"\$+", rf"<{_DOLLAR}>\g<0></span>", escape(line, quote=False)) + "</p>"

    text = text.replace("\0", "")
    return "".join(map(paragraph, re.split(r"\r\n?|\n", text.strip("\r\n")))) if text.strip() else ""


def check_size(html: str) -> None:
    """Refuse HTML that is too long, or nested so deeply that parsing it would be slow."""
    if len(html) > MAX_HTML_CHARS:
        message = _("The text is too long: with its formatting it can have at most %(limit)d characters.")
        raise Refusal(message % {"limit": MAX_HTML_CHARS})
    if len(re.findall(r"\$+", html)) - html.count(_DOLLAR) > 2 * MAX_FORMULAS:
        raise Refusal(_("There are too many formulas to draw at once."))
    unclosed: Counter[str] = Counter()
    total = 0
    for closing, name in re.findall(r"<(/?)([a-z][\w:]*)", html.lower()):
        if name in ("br", "img", "hr", "col", "p", "li", "tr", "td", "th", "mspace", "mprescripts", "none"):
            continue
        step = -min(unclosed[name], 1) if closing else 1
        unclosed[name] += step
        if (total := total + step) > MAX_DEPTH:
            raise _too_complex()


def _too_complex() -> Refusal:
    message = _("The formatting is nested more than %(limit)d deep. Paste the text without its formatting.")
    return Refusal(message % {"limit": MAX_DEPTH})


def _trimmed(html: str) -> str:
    """Without blank paragraphs at either end."""
    parts = re.split(r"(<p>(?:\s|<br>)*</p>)", html)
    filled = [index for index in range(0, len(parts), 2) if parts[index]]
    return "".join(parts[filled[0] : filled[-1] + 1]) if filled else ""


def _allowed(html: str) -> Element:
    check_size(html)
    root = parse(_allow_list.clean(html.encode(errors="replace").decode()).replace("\r", "\n"))
    if depth(root) > MAX_DEPTH:
        raise _too_complex()
    return root


def _blocks(element: Element, marks: tuple[str, ...]) -> str:
    """The element's content as blocks, with any loose text in paragraphs."""
    written = []
    for loose, group in groupby(_pieces(element, marks), lambda piece: isinstance(piece, _Inline)):
        pieces = list(group)
        if not loose:
            written += [piece for piece in pieces if isinstance(piece, str)]
        elif element.tag == "p" or any(piece[0].strip() for piece in pieces):
            written.append(f"<p>{_marked([piece for piece in pieces if isinstance(piece, _Inline)])}</p>")
    return "".join(written)


def _marked(run: list[_Inline]) -> str:
    written = []
    for outer, group in groupby(run, lambda piece: piece.marks[:1]):
        if outer:
            inner = _marked([_Inline(html, marks[1:]) for html, marks in group])
            written.append(f"<{outer[0]}>{inner}</{outer[0].split()[0]}>")
        else:
            written += [piece.html for piece in group]
    return "".join(written)


def _pieces(element: Element, marks: tuple[str, ...]) -> Iterator[_Inline | str]:
    """Inline pieces with the marks that cover them, and whole blocks as HTML."""
    for node in contents(element):
        if isinstance(node, str):
            # Spaces and tabs are kept, but a line end in the source is only the source's layout.
            text = re.sub(r"[ \t\n]+", lambda match: " " if "\n" in match[0] else match[0], node)
            literal = "code" in marks or _DOLLAR in marks
            yield _Inline(escape(text, quote=False) if literal else _with_formulas(text), marks)
        elif node.tag == "br":
            yield _Inline("<br>", marks)
        elif node.tag == "img":
            if ADDRESS.fullmatch(node.get("src", "")):
                yield _Inline(_opening(node), marks)
        elif node.tag == "math":
            yield _Inline(_formula(node), marks)
        elif (block := _block(node, marks)) is not None:
            yield block
        else:
            mark = _MARKS.get(f"{node.tag}.{node.get('class')}") or _MARKS.get(node.tag)
            yield from _pieces(node, (*marks, mark) if mark and mark not in marks else marks)


def _block(element: Element, marks: tuple[str, ...]) -> str | None:
    def container(item: Element) -> str:
        return f"{_opening(item)}{_blocks(item, marks) or '<p></p>'}</{item.tag}>"

    match element.tag:
        case "pre":
            code = "".join(_code(element)).strip("\n")
            return f"<pre><code>{escape(code, quote=False)}</code></pre>" if code.strip() else ""
        case "ul" | "ol":
            items: list[Element] = []
            for node in contents(element):
                if not isinstance(node, str) and node.tag == "li":
                    items.append(node)
                elif not isinstance(node, str) or node.strip():
                    # Stray content, such as a list directly inside a list, joins the item before it.
                    items = items or [Element("li")]
                    items[-1].append(_holder(node))
            return f"{_opening(element)}{''.join(map(container, items))}</{element.tag}>" if items else ""
        case "table":
            caption = "".join(_blocks(child, marks) for child in element.findall("caption"))
            rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in element.findall("tr")]
            body = "".join(f"<tr>{''.join(map(container, row))}</tr>" for row in rows)
            return caption + (f"<table><tbody>{body}</tbody></table>" if any(rows) else "")
        case name if name in _PARAGRAPHS or name == "li":
            return _blocks(element, marks) or ("<p></p>" if name == "p" else "")
    return None


def _holder(node: Element | str) -> Element:
    holder = Element("div")
    if isinstance(node, str):
        holder.text = node
    else:
        node.tail = None
        holder.append(node)
    return holder


def _code(element: Element) -> Iterator[str]:
    for node in contents(element):
        if isinstance(node, str):
            yield node
        else:
            yield from _code(node)
            if node.tag in ("br", "div", "p"):
                yield "\n"


def _with_formulas(text: str) -> str:
    return "".join(mathml or escape(part, quote=False) for part, mathml in split_formulas(text))


def _formula(math: Element) -> str:
    """Drawn again from its LaTeX if it has any, so that only the converter's own styles are ever stored."""
    source = math.findtext("semantics/annotation", "")
    return to_mathml(source, block=math.get("display") == "block") or _mathml(math)


def _mathml(element: Element) -> str:
    if element.tag == "mfenced":
        # Older MathML, which browsers draw without its brackets.
        left, right = escape(element.get("open", "(")), escape(element.get("close", ")"))
        return f"<mrow><mo>{left}</mo>{'<mo>,</mo>'.join(map(_mathml, element))}<mo>{right}</mo></mrow>"
    if element.tag in _MATH_TOKENS:
        inner = escape("".join(element.itertext()), quote=False)
    else:
        inner = "".join(_mathml(child) for child in element if child.tag != "annotation")
    return f"{_opening(element)}{inner}</{element.tag}>" if element.tag in _MATH_TOKENS | _MATH_LAYOUT else inner


def _opening(element: Element) -> str:
    kept = ((name, element.get(name, "")) for name in _VALUES)
    attributes = (f' {name}="{escape(value)}"' for name, value in kept if re.fullmatch(_VALUES[name], value))
    return f"<{element.tag}{''.join(attributes)}>"

"""Word's equations (OMML), from a document or from the clipboard, by way of LaTeX so that they can be edited."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from grading_site.richtext.latex import MAX_FORMULA_DEPTH, to_mathml
from grading_site.richtext.notation import escaped, fenced, large_operator, root, rows, scripts, words
from grading_site.richtext.tree import depth

_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "overline", "\u0307": "dot"}
_ACCENTS |= {"\u0308": "ddot", "\u20d7": "overrightarrow", "\u20d1": "overrightarrow", "\u20d6": "overleftarrow"}
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_STYLES = {"p": "mathrm", "b": "mathbf", "bi": "boldsymbol"}


def from_omml(element: Any) -> str:
    """An `m:oMath` or `m:oMathPara` element, of lxml or ElementTree, as MathML. Failing that, its text."""
    latex = _latex(element) if depth(element) <= 2 * MAX_FORMULA_DEPTH else ""
    mathml = to_mathml(latex, block=_name(element) == "omathpara")
    return mathml or escape(latex or "".join(element.itertext()).strip(), quote=False)


def _name(element: Any) -> str:
    return re.split("[}:]", str(element.tag))[-1].lower()


def _children(element: Any, name: str = "") -> Iterator[Any]:
    """On the clipboard, HTML's formatting tags are mixed in with the equation's own."""
    for child in element:
        if child.tag in ("span", "i", "b", "font"):
            yield from _children(child, name)
        elif isinstance(child.tag, str) and name in ("", _name(child)):
            yield child


def _setting(element: Any, name: str, default: str = "") -> str:
    for properties in _children(element, _name(element) + "pr"):
        for found in _children(properties, name):
            return next((value for key, value in found.items() if key.endswith("val")), "on")
    return default


def _latex(element: Any) -> str:
    def parts(name: str) -> list[str]:
        return [_latex(child) for child in _children(element, name)]

    def inner(name: str) -> str:
        return "".join(parts(name))

    def part(name: str) -> str:
        return "{" + inner(name) + "}"

    def base() -> str:
        text = part("e")
        return text[1:-1] if re.fullmatch(r"\{(\w|\\[a-z]+ )\}", text) else text

    match _name(element):
        case "r":
            return _run(element)
        case "f" if _setting(element, "type") == "noBar":
            return r"\genfrac{}{}{0pt}{}" + part("num") + part("den")
        case "f":
            return r"\frac" + part("num") + part("den")
        case "ssub" | "ssup" | "ssubsup":
            return base() + scripts(inner("sub"), inner("sup"))
        case "spre":
            return "{}" + scripts(inner("sub"), inner("sup")) + base()
        case "rad":
            return root(inner("e"), inner("deg"))
        case "d":
            between = escaped(_setting(element, "sepchr", "|")).join(parts("e"))
            return fenced(_setting(element, "begchr", "("), between, _setting(element, "endchr", ")"))
        case "nary":
            return large_operator(_setting(element, "chr", "∫"), inner("sub"), inner("sup"), inner("e"))
        case "func":
            return inner("fname") + part("e")
        case "acc":
            sign = _setting(element, "chr", "\u0302")
            return (rf"\{_ACCENTS[sign]}" if sign in _ACCENTS else rf"\overset{{{sign}}}") + part("e")
        case "bar":
            return (r"\overline" if _setting(element, "pos") == "top" else r"\underline") + part("e")
        case "groupchr":
            sign = _setting(element, "chr", "⏟")
            if sign in ("⏟", "⏞"):
                return (r"\underbrace" if sign == "⏟" else r"\overbrace") + part("e")
            # The condition of a reaction, written over or under its arrow.
            return (r"\overset" if _setting(element, "vertjc") == "bot" else r"\underset") + part("e") + f"{{{sign}}}"
        case "limlow":
            return r"\underset" + part("lim") + part("e")
        case "limupp":
            return r"\overset" + part("lim") + part("e")
        case "borderbox":
            return r"\boxed" + part("e")
        case "m":
            return rows(parts("mr"), "matrix")
        case "mr":
            return " & ".join(parts("e"))
        case "eqarr":
            # In an equation array, Word's & is an alignment mark.
            return rows(["&" + line.replace(r"\&", "") for line in parts("e")], "aligned")
        case "omathpara" if len(lines := parts("omath")) > 1:
            return rows(lines, "gathered")
        case name if name in ("del", "movefrom") or name.endswith("pr"):
            return ""
    return "".join(map(_latex, _children(element)))


def _run(run: Any) -> str:
    texts = list(_children(run, "t"))
    text = "".join(each.text or "" for each in texts) if texts else " ".join("".join(run.itertext()).split())
    if _setting(run, "nor") in ("on", "1", "true"):
        return words(text)
    command = _ALPHABETS.get(_setting(run, "scr")) or _STYLES.get(_setting(run, "sty"))
    pieces = re.split("([A-Za-z]+)", text)
    return "".join(
        rf"\{command}{{{piece}}}" if command and piece == escaped(piece) and index % 2 else escaped(piece)
        for index, piece in enumerate(pieces)
    )

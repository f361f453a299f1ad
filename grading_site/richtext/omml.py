"""Word's equations (OMML), from a document or from the clipboard, by way of LaTeX so that they can be edited."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from grading_site.richtext.latex import MAX_FORMULA_DEPTH, to_mathml
from grading_site.richtext.tree import depth

_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "{}$%&#_"}
    | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "\u2061": "", "\u200b": "", "\xa0": " "}
)
_TEXT_ESCAPES = _ESCAPES | str.maketrans({"\\": "∖", "^": "＾", "~": "∼"})
_OPERATORS = {"∑": "sum", "∏": "prod", "∫": "int", "∬": "iint", "∭": "iiint", "∮": "oint", "⋃": "bigcup", "⋂": "bigcap"}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "overline", "\u0307": "dot"}
_ACCENTS |= {"\u0308": "ddot", "\u20d7": "overrightarrow", "\u20d1": "overrightarrow", "\u20d6": "overleftarrow"}
_FENCES = {"": ".", "{": r"\{", "}": r"\}", "‖": r"\|", "⟨": r"\langle ", "⟩": r"\rangle ", "〈": r"\langle "}
_FENCES |= {"〉": r"\rangle ", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
_FENCES |= {char: char for char in "()[]|"}
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_STYLES = {"p": "mathrm", "b": "mathbf", "bi": "boldsymbol"}
_FUNCTIONS = re.compile("(?:arc)?(?:sin|cos|tan)|cot|sec|csc|sinh|cosh|tanh|log|ln|lg|exp|lim|max|min|det")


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

    def part(name: str) -> str:
        return "{" + "".join(parts(name)) + "}"

    def scripts() -> str:
        found = (sign + part(name) for sign, name in (("_", "sub"), ("^", "sup")))
        return "".join(script for script in found if script[1:] != "{}")

    def base() -> str:
        text = part("e")
        return text[1:-1] if re.fullmatch(r"\{(\w|\\[a-z]+ )\}", text) else text

    def rows(lines: list[str], environment: str) -> str:
        return rf"\begin{{{environment}}}" + r" \\ ".join(lines) + rf"\end{{{environment}}}"

    match _name(element):
        case "r":
            return _run(element)
        case "f" if _setting(element, "type") == "lin":
            return "/".join(text if len(text) == 3 else f"({text})" for text in (part("num"), part("den")))
        case "f" if _setting(element, "type") == "noBar":
            return r"\genfrac{}{}{0pt}{}" + part("num") + part("den")
        case "f":
            return r"\frac" + part("num") + part("den")
        case "ssub" | "ssup" | "ssubsup":
            return base() + scripts()
        case "spre":
            return "{}" + scripts() + base()
        case "rad":
            return r"\sqrt" + f"[{part('deg')}]".replace("[{}]", "") + part("e")
        case "d":
            left, right = _setting(element, "begchr", "("), _setting(element, "endchr", ")")
            inner = _setting(element, "sepchr", "|").translate(_ESCAPES).join(parts("e"))
            if left in _FENCES and right in _FENCES:
                return rf"\left{_FENCES[left]}{inner}\right{_FENCES[right]}"
            return left.translate(_ESCAPES) + inner + right.translate(_ESCAPES)
        case "nary":
            sign = _setting(element, "chr", "∫")
            return (rf"\{_OPERATORS[sign]}" if sign in _OPERATORS else sign.translate(_ESCAPES)) + scripts() + part("e")
        case "func":
            return "".join(parts("fname")) + part("e")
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
    if _FUNCTIONS.fullmatch(text):
        return rf"\{text} "
    if _setting(run, "nor") in ("on", "1", "true"):
        return rf"\text{{{text.translate(_TEXT_ESCAPES)}}}"
    command = _ALPHABETS.get(_setting(run, "scr")) or _STYLES.get(_setting(run, "sty"))
    pieces = re.split("([A-Za-z]+)", text)
    return "".join(
        rf"\{command}{{{piece}}}" if command and index % 2 else piece.translate(_ESCAPES)
        for index, piece in enumerate(pieces)
    )

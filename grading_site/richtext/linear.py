"""Formulas, subscripts and superscripts on one line of plain text, with their value kept: 10² is never 102."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

_RAISED = dict(zip("0123456789+-−=()ni∘°′″", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ°°′″", strict=True))
_LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
# The minus sign as it is typed, function application as a space, and no invisible operators.
_SIGNS = str.maketrans({"−": "-", "\u2061": " ", "\u2062": "", "\u2063": "", "\u2064": "", "\xa0": " "})
_ACCENTS = {"\u0332": "\u0305", "¯": "\u0305", "‾": "\u0305", "→": "\u20d7", "^": "\u0302", "˙": "\u0307"}
# Operators that bind no tighter than a fraction's slash.
_LOOSE = "+-±∓=≠≈<>≤≥⩽⩾∈→⇒⇔,;，；"


def raised(text: str) -> str:
    return _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[str, str], sign: str) -> str:
    text = text.strip()
    if all(char in forms for char in text):
        return "".join(forms[char] for char in text)
    return sign + (text if len(text) == 1 else f"({text})")


def formula_text(element: Element) -> str:
    def part(index: int) -> str:
        return formula_text(element[index]) if index < len(element) else ""

    def base() -> str:
        terms = list(_terms(element[:1]))
        compound = len(terms) > 1 or any(term.tag in ("mfrac", "msqrt", "mroot", "msup") for term in terms)
        return _grouped(part(0)) if compound and not part(0).isalpha() else part(0)

    match element.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return (element.text or "").translate(_SIGNS)
        case "mspace":
            return " " if element.get("width", "-")[0] != "-" else ""
        case "annotation" | "mphantom":
            return ""
        case "mfrac" if element.get("linethickness") == "0":
            return f"{part(0)}¦{part(1)}"
        case "mfrac":
            return f"{_grouped(part(0))}/{_grouped(part(1))}"
        case "msqrt":
            return "√" + _grouped(_row(element))
        case "mroot":
            return f"{raised(part(1))}√{_grouped(part(0))}"
        case "mover" if element.get("accent") == "true":
            return _grouped(part(0)) + _ACCENTS.get(part(1), part(1))
        case "munder" if element.get("accentunder") == "true":
            return part(0)
        case "msub" | "munder":
            return base() + lowered(part(1))
        case "msup" | "mover":
            return base() + raised(part(1))
        case "msubsup" | "munderover":
            return base() + lowered(part(1)) + raised(part(2))
        case "mmultiscripts":
            tags = [child.tag for child in element]
            split = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
            after = lowered(part(1)) + raised(part(2)) if split > 1 else ""
            return lowered(part(split + 1)) + raised(part(split + 2)) + base() + after
        case "mtable":
            return "; ".join(map(formula_text, element))
        case "mtr":
            cells = filter(None, map(formula_text, element))
            return re.sub(r", (?=[=<>≤≥≈])|(?<=[,，]),", "", ", ".join(cells))
    return _row(element)


def between(before: str, formula: str, after: str) -> str:
    """A formula's text, set off from the words on either side wherever they would change its value."""
    if re.search(r"\d$", before[-1:]) and re.fullmatch(r"\d+/\d+", formula):
        return "又" + formula
    is_divisor = before.endswith(("/", "÷")) or before[-1:].isdecimal()
    takes_more = re.match(r"[0-9a-zα-ω√²³^]|[A-Z](?![.．、])", after) and re.search(r"[/√][\w.]+$", formula)
    return f"({formula})" if takes_more or (is_divisor and "/" in formula) else formula


def _terms(elements: Iterable[Element]) -> Iterator[Element]:
    """Without the wrappers that only group or pad."""
    for element in elements:
        if element.tag in ("mrow", "mstyle", "mpadded", "semantics"):
            yield from _terms(element)
        elif element.tag != "mspace" or element.get("width"):
            yield element


def _row(element: Element) -> str:
    """Terms side by side, in brackets wherever a neighbour would otherwise change their value."""
    terms = [(term.tag, text) for term in _terms(element) if (text := formula_text(term))]
    written: list[str] = []
    for index, (tag, text) in enumerate(terms):
        before = next((text.strip()[-1] for text in reversed(written) if text.strip()), "")
        after = next((text.strip()[0] for _tag, text in terms[index + 1 : index + 4] if text.strip()), "")
        if tag == "mfrac" and index and terms[index - 1][0] == "mn" and re.fullmatch(r"\d+/\d+", text):
            text = f"({written.pop()}+{text})"
        elif (
            (tag == "mfrac" and not (before in _LOOSE + "([{|" and after in _LOOSE + ")]}|"))
            or (tag in ("msqrt", "mroot") and after.isalnum() and not text.endswith(")"))
            or (tag == "mroot" and before not in _LOOSE + "([{|")
        ):
            text = f"({text})"
        elif written and text[0].isalnum() and re.search(r"[\^_].$", written[-1]):
            text = " " + text
        written.append(text)
    return re.sub(" +", " ", "".join(written)).strip()


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"\d+(\.\d+)?|.[₀-₉]*|\([^()]*\)|\[[^][]*\]|\|[^|]*\|", text) else f"({text})"

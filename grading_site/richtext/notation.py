"""Pieces of LaTeX, as the readers of Word's three kinds of formula write them."""

import re
from collections.abc import Iterable

_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "{}$%&#_"}
    | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "\u2061": "", "\u200b": "", "\xa0": " "}
    | dict(zip("＋－＝＜＞", "+-=<>", strict=True))
)
_TEXT_ESCAPES = _ESCAPES | str.maketrans({"\\": "∖", "^": "＾", "~": "∼"})
_OPERATORS = {"∑": "sum", "∏": "prod", "∫": "int", "∬": "iint", "∭": "iiint", "∮": "oint", "⋃": "bigcup", "⋂": "bigcap"}
_FENCES = {"": ".", "{": r"\{", "}": r"\}", "‖": r"\|", "⟨": r"\langle ", "⟩": r"\rangle ", "〈": r"\langle "}
_FENCES |= {"〉": r"\rangle ", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
_FENCES |= {char: char for char in "()[]|"}
_FUNCTIONS = re.compile("(?:arc)?(?:sin|cos|tan)|cot|sec|csc|sinh|cosh|tanh|log|ln|lg|exp|lim|max|min|det")


def escaped(text: str) -> str:
    return rf"\{text} " if _FUNCTIONS.fullmatch(text) else text.translate(_ESCAPES)


def words(text: str) -> str:
    return rf"\{text} " if _FUNCTIONS.fullmatch(text) else rf"\text{{{text.translate(_TEXT_ESCAPES)}}}"


def fenced(left: str, inner: str, right: str) -> str:
    if left in _FENCES and right in _FENCES:
        return rf"\left{_FENCES[left]}{inner}\right{_FENCES[right]}"
    return escaped(left) + inner + escaped(right)


def rows(lines: Iterable[str], environment: str) -> str:
    return rf"\begin{{{environment}}}" + r" \\ ".join(lines) + rf"\end{{{environment}}}"


def grid(cells: list[str], columns: int) -> str:
    """A single column is aligned on the left, as simultaneous equations are."""
    if columns <= 1:
        return rows(("&" + cell for cell in cells), "aligned")
    return rows((" & ".join(cells[at : at + columns]) for at in range(0, len(cells), columns)), "matrix")


def scripts(lower: str, upper: str) -> str:
    return "".join(f"{sign}{{{text}}}" for sign, text in (("_", lower), ("^", upper)) if text.strip())


def root(radicand: str, degree: str) -> str:
    return rf"\sqrt[{{{degree}}}]{{{radicand}}}" if degree.strip() else rf"\sqrt{{{radicand}}}"


def stacked(base: str, below: str, above: str) -> str:
    """Such as a reaction's arrow with its conditions."""
    base = rf"\overset{{{above}}}{{{base}}}" if above.strip() else base
    return rf"\underset{{{below}}}{{{base}}}" if below.strip() else base


def large_operator(sign: str, lower: str, upper: str, operand: str) -> str:
    return (rf"\{_OPERATORS[sign]}" if sign in _OPERATORS else escaped(sign)) + scripts(lower, upper) + f"{{{operand}}}"

r"""Word's EQ fields, such as `\f(1,\r(2))`, in which publishers set the formulas of school papers."""

import re
from collections import deque

from grading_site.richtext import notation
from grading_site.richtext.latex import MAX_FORMULA_DEPTH, MAX_LATEX_CHARS, to_mathml

# A switch with its number or its character, an escaped character, a word, or any other character.
_TOKEN = re.compile(r"\\(?:[lrbfv]c) *\\?.|\\[a-z]+(?: *-?\d+)?|\\.|[A-Za-z]+|.", re.IGNORECASE | re.DOTALL)
_SWITCH = re.compile(r"\\([a-z]{1,2}) *\\?(.*)", re.IGNORECASE | re.DOTALL)
_CLOSING = dict(zip("([{<", ")]}>", strict=True))
_ACCENTS = {"→": "overrightarrow", "-": "overline", "—": "overline", "＾": "hat", r"\wedge": "hat", "·": "dot"}


def from_eq_field(code: str) -> str | None:
    """The field's code, after the word EQ, as MathML. None if it cannot be read."""
    if len(code) > MAX_LATEX_CHARS:
        return None
    try:
        return to_mathml(",".join(_arguments(deque(_TOKEN.findall(code + ")")), 0)))
    except (IndexError, ValueError):
        return None


def _arguments(tokens: deque[str], depth: int) -> list[str]:
    """The LaTeX between commas, up to the bracket that closes them."""
    if depth > MAX_FORMULA_DEPTH:
        raise ValueError
    arguments: list[str] = [""]
    switches: dict[str, str] = {}
    while (token := tokens.popleft()) != ")":
        if switch := _SWITCH.fullmatch(token):
            switches[switch[1].lower()] = switch[2].strip()
        elif token == "(":
            inner = _arguments(tokens, depth + 1)
            arguments[-1] += _instruction(switches, inner) if switches else f"({','.join(inner)})"
            switches = {}
        elif token == ",":
            arguments.append("")
        elif not switches:
            arguments[-1] += notation.escaped(token.removeprefix("\\"))
    return arguments


def _instruction(switches: dict[str, str], arguments: list[str]) -> str:
    whole = ",".join(arguments)
    match next(iter(switches)), arguments:
        case "f", [numerator, denominator]:
            return rf"\frac{{{numerator}}}{{{denominator}}}"
        case "r", [*degree, radicand]:
            return notation.root(radicand, "".join(degree))
        case "s", [upper, lower] if len(switches) == 1:
            return notation.scripts(lower, upper)
        case "s", _:
            offset = int(switches.get("up") or 2 * ("up" in switches)) - int(
                switches.get("do") or 2 * ("do" in switches)
            )
            return notation.scripts(whole if offset < 0 else "", whole if offset > 0 else "") or whole
        case "b", _:
            both = switches.get("bc", "" if switches.keys() & {"lc", "rc"} else "(")
            return notation.fenced(switches.get("lc", both), whole, switches.get("rc", _CLOSING.get(both, both)))
        case "a", _:
            return notation.grid(arguments, int(switches.get("co") or 1)) if len(arguments) > 1 else whole
        case "i", [lower, upper, operand]:
            sign = "∑" if "su" in switches else "∏" if "pr" in switches else "∫"
            return notation.large_operator(switches.get("fc") or switches.get("vc") or sign, lower, upper, operand)
        case "x", _:
            border = {"x to": "overline", "x bo": "underline"}.get(" ".join(switches), "boxed")
            return rf"\{border}{{{whole}}}"
        case "o", _:
            return _overstruck([argument.strip() for argument in arguments], is_left_aligned="al" in switches)
        case "d" | "l", _:
            return whole
    raise ValueError


def _overstruck(layers: list[str], *, is_left_aligned: bool) -> str:
    """Things printed on top of each other: an ion's two scripts, a vector's arrow, a reaction's conditions."""
    above, below = ("".join(layer[2:-1] for layer in layers if layer.startswith(sign)) for sign in ("^{", "_{"))
    bases = [layer for layer in layers if layer and not layer.startswith(("^{", "_{"))]
    if not bases:
        return notation.scripts(below, above)
    if is_left_aligned and len(layers) == 2:
        upper, lower = (layer[2:-1] if layer.startswith(("^{", "_{")) else layer for layer in layers)
        return notation.scripts(lower, upper)
    [base] = bases
    if accent := _ACCENTS.get(above.strip()):
        return rf"\{accent}{{{base}}}"
    return notation.stacked(re.sub("[―—-]+(?=→)|=+(?==)", "", base), below, above)

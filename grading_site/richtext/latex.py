"""LaTeX to MathML. A formula keeps its source as an annotation, so that it can be edited again."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import accumulate

from math_core import LatexError, LatexToMathML

from grading_site.richtext.tree import depth, parse

MAX_LATEX_CHARS = 2_000
MAX_FORMULA_DEPTH = 40
_MAX_PAIRED_BRACKETS = 8

# Pandoc's rule: no space just inside single dollars, and no digit after the closing one. Nor may a spreadsheet's
# cell follow it, as in $A$1:$B$2.
_DOLLARS = re.compile(
    r"(?<!\\)\$\$(?P<block>(?:\\.|[^\\$])+)\$\$"
    r"|(?<!\\)\$(?!\s)(?P<inline>(?:\\.|[^\\$])+)(?<!\s)\$(?!\d|[A-Z]{1,3}\$?\d)"
)
# Macros could multiply a formula's size, references would put ids and links in the page,
# and \mathopen would get past `_unpaired`.
_UNSUPPORTED = re.compile(
    r"\\(?:[egx]?def|let|futurelet|[a-z]*command|Declare[A-Za-z]*|label|(?:eq)?ref|href|url|mathopen)(?![A-Za-z])"
)
# A command or a character. A bracket that belongs to the command before it is taken with that command.
_TOKEN = re.compile(
    r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z]) ?(?:\\[A-Za-z]+|\\?.)"
    r"|\\(?:sqrt|x(?:left|right)[a-z]+) ?\[|\\[A-Za-z]+|\\?."
)
_converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def split_formulas(text: str) -> Iterator[tuple[str, str | None]]:
    """The text in parts, each with its MathML if it is a formula between dollar signs. Bad LaTeX is only text."""
    start = 0
    for match in _DOLLARS.finditer(text):
        if mathml := to_mathml(match["block"] or match["inline"], block=bool(match["block"])):
            yield text[start : match.start()], None
            yield match[0], mathml
            start = match.end()
    yield text[start:], None


def to_mathml(latex: str, *, block: bool = False) -> str | None:
    """None if the LaTeX is wrong, too long or nested too deeply."""
    latex = " ".join(latex.split())
    if not 0 < len(latex) <= MAX_LATEX_CHARS or _UNSUPPORTED.search(latex) or _nesting(latex) > MAX_FORMULA_DEPTH:
        return None
    # In a paper, % is a percentage and never starts a comment.
    prepared = re.sub(r"\\.|%|[^\x00-\x7f]", lambda match: _spelling(match[0]), latex)
    if (mathml := _convert(_unpaired(prepared), block)) is None or depth(parse(mathml)) > MAX_FORMULA_DEPTH:
        return None
    # Chromium draws a combining arrow beside its letter, not over it.
    mathml = mathml.replace('<mo stretchy="false">\u20d7', '<mo stretchy="false" style="font-size:0.65em">→')
    opening, _, body = mathml.removesuffix("</math>").partition(">")
    source = f'<annotation encoding="application/x-tex">{escape(latex, quote=False)}</annotation>'
    return f"{opening}><semantics><mrow>{body}</mrow>{source}</semantics></math>"


def _nesting(latex: str) -> int:
    """The converter is native code that recurses, so depth is checked before it runs."""
    brackets = re.findall(r"\\(?:left|right|begin|end)(?![A-Za-z])|\\.|[{}]", latex)
    steps = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}
    return max(accumulate(steps.get(bracket, 0) for bracket in brackets), default=0)


def _unpaired(latex: str) -> str:
    """The converter takes twice as long for each unclosed bracket, unless the bracket is in a group of its own."""
    tokens = _TOKEN.findall(latex)
    if sum(map(_opens, tokens)) <= _MAX_PAIRED_BRACKETS:
        return latex
    return "".join("{" + token + "{}}" if _opens(token) else token for token in tokens)


@lru_cache(maxsize=4096)
def _opens(token: str) -> bool:
    sign = re.fullmatch(r"<math><mo\b[^>]*>(.)</mo></math>", _convert(token, False) or "")
    if sign is None:
        return False
    sized = re.match(r"\\[bB]igg?l", token) is not None
    return sized or token in (r"\lvert", r"\lVert") or sign[1] in "⌜⌞⎰" or unicodedata.category(sign[1]) == "Ps"


@lru_cache(maxsize=4096)
def _spelling(symbol: str) -> str:
    """A symbol as the converter accepts it: it knows some, such as ∠, only as text."""
    if symbol == "%":
        return r"\%"
    return symbol if symbol.startswith("\\") or _convert(symbol, False) else rf"\text{{{symbol}}}"


def _convert(latex: str, block: bool) -> str | None:
    try:
        return _converter.convert_with_local_state(latex, displaystyle=block)
    except LatexError:
        return None

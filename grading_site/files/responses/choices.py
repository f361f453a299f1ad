"""The ways in which surveys spread one answer over columns, or write it as numbers."""

from collections.abc import Callable
from string import ascii_uppercase as LETTERS

from django.utils.translation import gettext as _

from grading_site.files.responses.cells import is_blank
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.rubric import QuestionType

Decoder = Callable[[list[str]], str]

# 问卷星 writes -2 for no answer and -3 for a skipped question.
_NO_CHOICE = {"", "-2", "-3"}


def decoder_for(question: PaperQuestion, headings: list[str], values: set[str]) -> tuple[Decoder, str]:
    """How to make one answer of a question's cells, and a doubt if that is a guess. `values` are all in its columns."""
    given = {value for value in values if not is_blank(value)} - _NO_CHOICE
    options = question.options
    if options and len(headings) == len(options) and given <= {"0", "1"}:
        return _ticks(_letters_of(headings, options)), _("Its columns of 0 and 1 were read as its options.")
    codes = {str(number): letter for number, letter in enumerate(LETTERS[: len(options)], 1)}
    if len(headings) == 1 and given and given <= codes.keys() and not any(option[:1].isdecimal() for option in options):
        return lambda cells: codes.get(cells[0].strip(), ""), _("Its answers 1, 2, 3… were read as A, B, C…")
    if question.type is QuestionType.MULTIPLE:
        return lambda cells: "┋".join(cell for cell in cells if not is_blank(cell)), ""
    is_expected = len(headings) == 1 or question.type is QuestionType.BLANK
    return _one_a_line, "" if is_expected else _("Several columns answer this question. They were joined.")


def _letters_of(headings: list[str], options: tuple[str, ...]) -> str:
    """Each column's letter: by the option that ends its heading, or else in order."""
    named = [
        max((option for option in options if heading.rstrip(")）").endswith(option)), key=len, default=None)
        for heading in headings
    ]
    if set(named) != set(options):
        return LETTERS[: len(options)]
    return "".join(LETTERS[options.index(option)] for option in named if option is not None)


def _ticks(letters: str) -> Decoder:
    return lambda cells: "".join(
        sorted(letter for letter, cell in zip(letters, cells, strict=True) if cell.strip() == "1")
    )


def _one_a_line(cells: list[str]) -> str:
    return "\n".join("" if is_blank(cell) else cell for cell in cells)

"""The ways in which surveys spread one answer over columns."""

import re
from collections.abc import Callable
from string import ascii_uppercase as LETTERS

from django.utils.translation import gettext as _

from grading_site.files.responses.cells import is_blank
from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.rubric import QuestionType

Decoder = Callable[[list[str]], str]

# 问卷星 writes -2 for no answer and -3 for a skipped question.
NO_CHOICE = {"-2", "-3"}
_LETTER = re.compile(r"(?:^|[(:_\s-]|选项)([A-Z])(?:选?项)?(?:\)?$|[.、])")


def decoder_for(question: PaperQuestion, headings: list[str], values: set[str]) -> tuple[Decoder, str]:
    """How to make one answer of a question's cells, and a doubt if that is a guess. `values` are all in its columns."""
    given = {value for value in values if not is_blank(value)} - NO_CHOICE
    options = question.options
    if options and len(headings) == len(options) and given <= {"0", "1"}:
        return _ticks(_letters_of(headings, options)), _("Its columns of 0 and 1 were read as its options.")
    if question.type is QuestionType.MULTIPLE:
        return lambda cells: "┋".join(cell for cell in cells if not is_blank(cell)), ""
    is_expected = len(headings) == 1 or question.type is QuestionType.BLANK
    return _one_a_line, "" if is_expected else _("Several columns answer this question. They were joined.")


def _letters_of(headings: list[str], options: tuple[str, ...]) -> str:
    """Each column's letter: by the option's text or letter at the end of its heading, or else in order."""
    letters = LETTERS[: len(options)]
    folded = [half_width(heading) for heading in headings]
    by_text = "".join(_letter_by_text(heading, options) for heading in folded)
    by_letter = "".join("".join(_LETTER.findall(heading)[-1:]) for heading in folded)
    return next((found for found in (by_text, by_letter) if sorted(found) == list(letters)), letters)


def _letter_by_text(heading: str, options: tuple[str, ...]) -> str:
    letters = {half_width(option).rstrip(").。"): letter for letter, option in zip(LETTERS, options, strict=False)}
    ending = [text for text in letters if heading.rstrip(")]】.。").endswith(text)]
    return letters[max(ending, key=len)] if ending else ""


def _ticks(letters: str) -> Decoder:
    return lambda cells: "".join(
        sorted(letter for letter, cell in zip(letters, cells, strict=True) if cell.strip() == "1")
    )


def _one_a_line(cells: list[str]) -> str:
    return "\n".join("" if is_blank(cell) else cell for cell in cells)

"""Stored answers and keys as a person reads them. No model is imported, so the command line can use this too."""

from django.utils.translation import gettext as _

from termsim_engine.scoring.keys import key_blanks, wordings
from termsim_engine.scoring.rubric import Key, Question, QuestionType


def readable_answer(question_type: str, text: str) -> str:
    """A verdict is stored as `true` or `false`; any other answer is shown as it was written."""
    verdicts = {"true": _("True"), "false": _("False")}
    return verdicts.get(text, text) if question_type == QuestionType.TRUE_FALSE else text


def readable_key_text(question_type: str, text: str) -> str:
    """A key's text, or the line of it that a piece of evidence quotes. Several blanks are numbered, one a line."""
    if question_type != QuestionType.BLANK:
        return readable_answer(question_type, text)
    blanks = [_(" or ").join(wordings(line)) for line in key_blanks(Key(text=text))]
    if len(blanks) == 1:
        return blanks[0]
    return "\n".join(f"({number}) {blank}" for number, blank in enumerate(blanks, 1))


def readable_key(spec: Question) -> str:
    """Empty if the question has no key."""
    return readable_key_text(spec.type, spec.key.text) if spec.key else ""

"""Moodle's typed answers as the keys of blanks, whether they come from its XML, a cloze question or GIFT."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from grading_site.files.papers.drafts import Draft
from termsim_engine.scoring.rubric import QuestionType

FULL_CREDIT = 100

_NUMBER = r"\s*([-+]?(?:\d{1,12}(?:\.\d{1,12})?|\.\d{1,12}))\s*"
_WITH_TOLERANCE, _RANGE = re.compile(f"(.*):{_NUMBER}"), re.compile(rf"{_NUMBER}\.\.{_NUMBER}")
# Between two letters or digits, a star is more likely to multiply.
_WILDCARD = re.compile(r"(?<![\\A-Za-z0-9)])\*|(?<!\\)\*(?![A-Za-z0-9(])")


class Answer(NamedTuple):
    """`share` is the percentage that it earns."""

    text: str
    share: Decimal
    tolerance: Decimal = Decimal(0)


def as_number(answer: Answer) -> Answer:
    """For one written as `100:0.5` or `99.5..100.5`."""
    if ends := _RANGE.fullmatch(answer.text):
        low, high = map(Decimal, ends.groups())
        return Answer(str((low + high) / 2), answer.share, abs(high - low) / 2)
    parts = _WITH_TOLERANCE.fullmatch(answer.text)
    return Answer(parts[1].strip(), answer.share, abs(Decimal(parts[2]))) if parts else answer


def set_blanks(draft: Draft, blanks: Sequence[Sequence[Answer]]) -> None:
    """`blanks` holds each one's answers, right and wrong."""
    right = [[answer for answer in answers if answer.share >= FULL_CREDIT] for answers in blanks]
    texts = [[_WILDCARD.sub("", answer.text).replace("\\*", "*").strip() for answer in answers] for answers in right]
    keys = ["|".join(filter(None, alternatives)) for alternatives in texts]
    tolerances = {answer.tolerance for answers in right for answer in answers if re.fullmatch(_NUMBER, answer.text)}
    draft.type, draft.blanks = QuestionType.BLANK, keys if any(keys) else []
    draft.tolerance = min(tolerances, default=Decimal(0))
    if len(tolerances) > 1:
        draft.doubts.append(_("Its numbers have different tolerances. The smallest now holds for all of them."))
    if any(_WILDCARD.search(answer.text) for answers in right for answer in answers):
        draft.doubts.append(_("The wildcards (*) were taken out of its key. Add any other wordings that are right."))
    if any(0 < answer.share < FULL_CREDIT for answers in blanks for answer in answers):
        draft.doubts.append(_("Its answers that earn only part of the points were left out."))


def set_choices(draft: Draft, answers: Sequence[Answer], *, single: bool) -> None:
    draft.type = QuestionType.SINGLE if single else QuestionType.MULTIPLE
    draft.options = [answer.text for answer in answers]
    best = max((answer.share for answer in answers), default=0)
    draft.correct = [at for at, each in enumerate(answers) if each.share > 0 and (each.share == best or not single)]

"""What students wrote in a question's blanks that the key does not accept, and the teacher's decisions on it."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.db.models import Count
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.attempts.models import UNSURE_TRANSCRIPT
from grading_site.exams.models import Question
from grading_site.exams.questions import revise_question
from grading_site.exams.types import kind_of
from grading_site.grading.desk.wordings import MAX_WORDING_CHARS
from grading_site.grading.scores import submitted_answers
from grading_site.grading.tasks import request_grading
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring.blanks import fill
from termsim_engine.scoring.keys import key_blanks, rejections, with_decision, wordings
from termsim_engine.scoring.rubric import Key
from termsim_engine.text.normalize import fold
from termsim_engine.text.spelling import spelling

OTHERS_SHOWN = 20


@dataclass(frozen=True)
class Row:
    """One wording of one blank. `instead_of` is the key's first wording there, and `count` is of those who wrote it."""

    blank: int
    instead_of: str
    wording: str
    count: int = 0

    @property
    def as_json(self) -> str:
        return json.dumps({"blank": self.blank, "instead_of": self.instead_of, "wording": self.wording})


@dataclass(frozen=True)
class Blank:
    """`near` wait for a decision. `others` are the commonest of the plainly wrong, in case one is a synonym."""

    key: str
    accepted: list[Row]
    rejected: list[Row]
    near: list[Row] = field(default_factory=list)
    others: list[Row] = field(default_factory=list)


def blanks_of(question: Question) -> list[Blank]:
    if not (key := _key_of(question)):
        return []
    blanks = []
    for at, line in enumerate(key_blanks(key)):
        first, *accepted = wordings(line)
        decided = ([Row(at, first, each) for each in texts] for texts in (accepted, rejections(key, line)))
        blanks.append(Blank(first, *decided))
    # A character that may be misread is no wording to accept for everyone.
    answers = submitted_answers(question=question).exclude(UNSURE_TRANSCRIPT)
    written = answers.values_list("text").annotate(copies=Count("pk"))
    counts: Counter[tuple[int, bool, str]] = Counter()
    shown: dict[str, str] = {}
    for text, copies in written.order_by("-copies", Length("text"), "text"):
        for at, is_near, wording in _unaccepted(key, text, question.prompt):
            counts[at, is_near, shown.setdefault(_spelt(wording), wording)] += copies
    for (at, is_near, wording), count in counts.most_common():
        blank = blanks[at]
        if is_near:
            blank.near.append(Row(at, blank.key, wording, count))
        elif len(blank.others) < OTHERS_SHOWN and all(_spelt(row.wording) != _spelt(wording) for row in blank.rejected):
            blank.others.append(Row(at, blank.key, wording, count))
    return blanks


def near_wordings(question: Question, text: str) -> list[Row]:
    """Those in one answer that wait for a decision."""
    if not (key := _key_of(question)):
        return []
    lines, found = key_blanks(key), _unaccepted(key, text, question.prompt)
    return [Row(at, wordings(lines[at])[0], wording) for at, is_near, wording in found if is_near]


@transaction.atomic
def decide_wording(question: Question, row: Row, *, right: bool | None, teacher: User) -> None:
    """Accept or reject a wording for all who wrote it or, with None, take the decision back. Marks stay."""
    wording = " ".join(checked_text(row.wording, _("Wording"), longest=MAX_WORDING_CHARS).split())
    version, key = question.rubric, _key_of(question)
    firsts = dict(enumerate(wordings(line)[0] for line in key_blanks(key))) if key else {}
    if not key or firsts.get(row.blank) != row.instead_of:
        raise Conflict(_("The key has changed. Reload the page."))
    decided = with_decision(key, row.blank, wording, right=right)
    if right and wording not in wordings(key_blanks(decided)[row.blank]):
        raise Refusal(_("A key cannot hold ## in a wording. Mark those answers at the desk."))
    if decided != replace(key, rejected=key.rejected or ()):
        revise_question(question, replace(version.spec, key=decided), author=teacher, based_on=version.number)
        request_grading()


def _key_of(question: Question) -> Key | None:
    spec = question.rubric.spec
    return spec.key if kind_of(spec.type).has_blanks and spec.key and key_blanks(spec.key) else None


def _unaccepted(key: Key, text: str, prompt: str) -> Iterator[tuple[int, bool, str]]:
    """For each entry that earns nothing: its blank, whether it is near the key, and its wording."""
    filling = fill(key, text, prompt)
    taken = filling.right | filling.near
    free_blanks = [at for at in range(len(key_blanks(key))) if at not in taken]
    free_entries = [at for at in range(len(filling.entries)) if at not in taken.values()]
    wrong = {} if filling.surplus else dict(zip(free_blanks, free_entries, strict=False))
    for at, place in (filling.near | wrong).items():
        entry = filling.entries[place]
        # As it was typed, with its ① and ², unless a label had to be cut from it.
        typed = text[entry.start : entry.end].rstrip("。")
        wording = " ".join(typed.split()) if _spelt(typed) == spelling(entry.wording) else entry.wording
        if 0 < len(wording) <= MAX_WORDING_CHARS:
            yield at, at in filling.near, wording


def _spelt(wording: str) -> str:
    return spelling(fold(wording, exact=True))

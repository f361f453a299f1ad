"""Each question's place and label, worked out from the paper's structure whenever that changes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.dispatch import Signal
from django.utils.translation import gettext as _

from grading_site.exams.models import Exam, Material, Question, Section
from grading_site.exams.structure import SectionContents, full_structure
from grading_site.outline import full_labels, split_label, total_points
from grading_site.refusals import Refusal

_BARE_PART = re.compile(r"[(（①-⒇]")
_FIELDS = ("section_id", "sort_order", "position", "custom_label", "label", "full_label")

rearranged = Signal()
"""Sent by an exam, inside the transaction, so that the app above can work out which stored answers count."""


def lock_exam(exam: Exam) -> Exam:
    return Exam.objects.select_for_update(no_key=True).get(pk=exam.pk)


def lock_unreleased(exam: Exam) -> Exam:
    exam = lock_exam(exam)
    if exam.released_at:
        raise Refusal(_("The scores are released, so the paper's questions and points are fixed."))
    return exam


@contextmanager
def rearranging(exam: Exam) -> Iterator[list[SectionContents]]:
    """Lend out the paper's structure, with its removed questions in their places, and store it as it is left."""
    with transaction.atomic():
        released = lock_exam(exam).released_at
        questions = list(exam.questions.order_by("sort_order", "pk").prefetch_related("section", "material__section"))
        before = {question.pk: _numbering(question) for question in questions}
        structure, total = full_structure(exam, questions), total_points(live(questions))
        yield structure
        _place(structure)
        _label(structure)
        _qualify(structure)
        if released and total != sum(total_points(live(contents.questions)) for contents in structure):
            lock_unreleased(exam)
        changed = [question for question in questions if _numbering(question) != before[question.pk]]
        Question.objects.bulk_update(changed, _FIELDS, batch_size=100)
        rearranged.send(exam)


def renumber(exam: Exam) -> None:
    with rearranging(exam):
        pass


def live(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if not question.removed_at]


def _numbering(question: Question) -> list[object]:
    return [getattr(question, name) for name in _FIELDS]


def _place(structure: Sequence[SectionContents]) -> None:
    for place, contents in enumerate(structure):
        section = contents.section
        if section and section.position != place:
            Section.objects.filter(pk=section.pk).update(position=place)
        for block in contents.blocks:
            if block.material and block.material.section != section:
                Material.objects.filter(pk=block.material.pk).update(section=section)
            for question in block.questions:
                question.section = section
    questions = [question for contents in structure for question in contents.questions]
    for sort_order, question in enumerate(questions, 1):
        question.sort_order = sort_order
    for position, question in enumerate(live(questions), 1):
        question.position = position


def _label(structure: Sequence[SectionContents]) -> None:
    """Count 1, 2, 3（1）, 3（2）, 4, and go on from any label that the teacher has given."""
    number = 0
    for contents in structure:
        if contents.section and contents.section.restarts_numbering:
            number = 0
        for block in contents.blocks:
            compound, main = bool(block.material and block.material.compound), ""
            for part, question in enumerate(live(block.questions), 1):
                if part == 1 or not compound:
                    number += 1
                    main = str(number)
                automatic = f"{main}（{part}）" if compound else main
                given = question.custom_label
                question.label = main + given if compound and _BARE_PART.match(given) else given or automatic
                # A label that says no more than the count does must not stay the same when the question moves.
                question.custom_label = "" if question.label == automatic else given
                main = split_label(question.label)[0]
                number = int(main) if main.isdecimal() else number


def _qualify(structure: Sequence[SectionContents]) -> None:
    questions = [question for contents in structure for question in live(contents.questions)]
    for question, label in zip(questions, full_labels(questions), strict=True):
        question.full_label = label

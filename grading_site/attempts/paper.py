"""The paper as a student sees it. Nothing here reads a rubric, so no key can leak."""

import hashlib
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TypedDict

from django.core.cache import cache
from django.db.models import QuerySet

from grading_site.exams.models import Exam, Question
from grading_site.exams.structure import SectionContents, structure_of
from grading_site.outline import MainQuestion, main_questions, total_points
from grading_site.prepared import prepared

RECENT_SECONDS = 2


class QuestionSnapshot(TypedDict):
    id: int
    label: str
    section: int | None
    content: str


class SectionSnapshot(TypedDict):
    wording: str
    choose: int | None


class Snapshot(TypedDict):
    """Enough to tell later what has changed. Texts are kept as digests, and ids as strings where they are keys."""

    instructions: str
    sections: dict[str, SectionSnapshot]
    materials: dict[str, str]
    questions: list[QuestionSnapshot]


@dataclass
class StudentPaper:
    exam: Exam
    questions: list[Question]
    order: str = field(default="", kw_only=True)
    """Tells apart the shuffled papers of one version."""

    @cached_property
    def structure(self) -> list[SectionContents]:
        return structure_of(self.questions)

    @cached_property
    def main_question_of(self) -> dict[Question, MainQuestion[Question]]:
        return {question: main for main in main_questions(self.questions) for question in main.questions}

    @property
    def total(self) -> Decimal:
        return total_points(self.questions)

    @property
    def offers_choice(self) -> bool:
        return any(contents.offers_choice for contents in self.structure)

    @cached_property
    def snapshot(self) -> Snapshot:
        sections = filter(None, (contents.section for contents in self.structure))
        materials = filter(None, (block.material for contents in self.structure for block in contents.blocks))
        return Snapshot(
            instructions=_digest(self.exam.instructions),
            sections={
                str(section.pk): SectionSnapshot(
                    wording=_digest(section.heading, section.instruction), choose=section.choose
                )
                for section in sections
            },
            materials={str(material.pk): _digest(material.html) for material in materials},
            questions=[
                QuestionSnapshot(id=each.pk, label=each.full_label, section=each.section_id, content=_content(each))
                for each in self.questions
            ],
        )

    @cached_property
    def version(self) -> str:
        """Changes with anything that a student sees, and so not with a key."""
        return _digest(_identity(self.exam), self.snapshot)


def read_paper(exam: Exam) -> StudentPaper:
    """In one query."""
    questions = _questions(exam.pk)
    for question in questions:
        question.exam = exam
    return StudentPaper(exam, questions)


@prepared
def _questions(exam_id: int) -> QuerySet[Question]:
    return Question.objects.filter(exam=exam_id, removed_at=None).select_related("section", "material__section")


def recent_paper(exam: Exam) -> StudentPaper:
    """A whole class asks at once, so one process looks at most once in `RECENT_SECONDS`."""
    key = f"paper-{_identity(exam)}"
    if (paper := cache.get(key)) is None:
        cache.set(key, paper := read_paper(exam), RECENT_SECONDS)
    return paper


def recent_version(exam: Exam) -> str:
    """Every autosave asks, so it is cached apart from the paper, which is slower to unpickle."""
    key = f"paper-version-{_identity(exam)}"
    if (version := cache.get(key)) is None:
        cache.set(key, version := recent_paper(exam).version, RECENT_SECONDS)
    return version


def _content(question: Question) -> str:
    fields = (question.type, question.options_html, question.blanks, question.layout)
    return _digest(question.material_id, question.prompt_html, question.max_score, *fields)


def _identity(exam: Exam) -> str:
    shown = exam.instructions, exam.homework, exam.takes_photos, exam.published, exam.opens_at, exam.deleted_at
    return _digest(exam.pk, exam.created_at, *shown)


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()

"""The paper as a student sees it. Nothing here reads a rubric, so no key can leak."""

import hashlib
from dataclasses import dataclass
from decimal import Decimal
from string import ascii_uppercase

from django.core.cache import cache

from grading_site.exams.models import Exam, Question
from grading_site.exams.pictures import picture_ids
from grading_site.files.limits import MAX_ANSWER_CHARS

OUTLINE_SECONDS = 2


@dataclass(frozen=True, kw_only=True)
class PaperItem:
    id: int
    number: int
    type: Question.Type
    prompt: str
    prompt_html: str
    options: list[tuple[str, str]]
    """Each option's letter and text."""
    blanks: int
    max_score: Decimal
    picture_ids: list[int]
    layout: int
    """Grows when options or blanks move. An answer sent with it is moved to match any later edit."""

    @property
    def version(self) -> str:
        """Changes with what is asked, but not with the question's number or its key."""
        asked = (self.type.value, self.prompt_html, self.options, self.blanks, self.max_score, self.picture_ids)
        return digest(*asked, self.layout)

    @property
    def blank_numbers(self) -> range:
        return range(1, self.blanks + 1)

    @property
    def max_chars(self) -> int:
        """For one field. Blanks share the limit, with a line break between each two."""
        return (MAX_ANSWER_CHARS + 1) // max(self.blanks, 1) - 1


def student_paper(exam: Exam) -> list[PaperItem]:
    questions = exam.paper()
    return [
        PaperItem(
            id=question.pk,
            number=number,
            type=Question.Type(question.type),
            prompt=question.prompt,
            options=list(zip(ascii_uppercase, question.options, strict=False)),
            blanks=question.blanks,
            max_score=question.max_score,
            prompt_html=question.prompt_html,
            picture_ids=picture_ids(exam, question.prompt_html + "".join(question.options_html)),
            layout=question.layout,
        )
        for number, question in enumerate(questions, 1)
    ]


@dataclass(frozen=True)
class Outline:
    """Enough to tell an open page that the teacher has changed the paper."""

    question_ids: list[int]
    version: str


def outline(exam: Exam) -> Outline:
    parts = list(exam.paper().values_list("pk", "current_rubric"))
    return Outline(list(dict.fromkeys(part[0] for part in parts)), digest(_identity(exam), parts))


def recent_outline(exam: Exam) -> Outline:
    """Every autosave asks, so one process looks at most once in `OUTLINE_SECONDS`."""
    key = f"outline-{_identity(exam)}"
    if (found := cache.get(key)) is None:
        cache.set(key, found := outline(exam), OUTLINE_SECONDS)
    return found


def _identity(exam: Exam) -> str:
    return digest(exam.pk, exam.created_at, exam.instructions, exam.published, exam.opens_at, exam.deleted_at)


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()

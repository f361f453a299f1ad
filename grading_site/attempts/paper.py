"""The paper as a student sees it. Nothing here reads a rubric, so no key can leak."""

import hashlib
from dataclasses import dataclass
from decimal import Decimal
from string import ascii_uppercase

from django.db.models import Prefetch

from grading_site.exams.models import Exam, Picture, Question
from grading_site.files.limits import MAX_ANSWER_CHARS


@dataclass(frozen=True, kw_only=True)
class PaperItem:
    id: int
    number: int
    type: Question.Type
    prompt: str
    options: list[tuple[str, str]]
    """Each option's letter and text."""
    blanks: int
    max_score: Decimal
    picture_ids: list[int]

    @property
    def version(self) -> str:
        """Changes with what is asked, but not with the question's number or its key."""
        return _digest(self.type.value, self.prompt, self.options, self.blanks, self.max_score, self.picture_ids)

    @property
    def blank_numbers(self) -> range:
        return range(1, self.blanks + 1)

    @property
    def max_chars(self) -> int:
        """For one field. Blanks share the limit, with a line break between each two."""
        return (MAX_ANSWER_CHARS + 1) // max(self.blanks, 1) - 1


def student_paper(exam: Exam) -> list[PaperItem]:
    questions = exam.paper().prefetch_related(Prefetch("pictures", Picture.objects.defer("data")))
    return [
        PaperItem(
            id=question.pk,
            number=number,
            type=Question.Type(question.type),
            prompt=question.prompt,
            options=list(zip(ascii_uppercase, question.options, strict=False)),
            blanks=question.blanks,
            max_score=question.max_score,
            picture_ids=[picture.pk for picture in question.pictures.all()],
        )
        for number, question in enumerate(questions, 1)
    ]


def paper_version(exam: Exam) -> str:
    """Tells an open page that the teacher has changed something, at the cost of one narrow query."""
    parts = exam.paper().order_by("position", "pk", "pictures").values_list("pk", "current_rubric", "pictures")
    return _digest(exam.instructions, exam.published, exam.opens_at, exam.deleted_at, list(parts))


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()

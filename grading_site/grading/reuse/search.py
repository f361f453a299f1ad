"""Searching the questions that a teacher has set in other exams."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models.fields.json import KeyTextTransform

from grading_site.accounts.models import User
from grading_site.exams.models import Exam, Lineage, Question
from grading_site.exams.reusing import families_in, reusable_questions, with_parts
from grading_site.grading.reuse.sources import marked_questions, sources_among


@dataclass(frozen=True, kw_only=True)
class Found:
    """A `question` as it was last set, or the first of its `parts`. It has been set in so many `exams`."""

    question: Question
    parts: list[Question]
    exams: int
    marks: int
    in_paper: bool


def search(exam: Exam, teacher: User, *, q: str = "", type: str = "", course_id: int | None = None) -> list[int]:
    """An id for each different question, or question with parts, the latest exam's first.

    Every word of `q` must be in the stem, the material or a tag. SQL cannot search the tags' JSON portably.
    """
    filters = {name: value for name, value in {"type": type, "exam__course": course_id}.items() if value}
    questions = reusable_questions(exam, teacher).filter(**filters).order_by("-exam_id", "position")
    texts = ("prompt", KeyTextTransform("material", "current_rubric__content"), "objectives", "topics")
    rows = questions.values_list("pk", "lineage__family", "material", "material__compound", *texts)
    words, families, compounds, found = _folded(q).split(), set(), set(), []
    for pk, family, material_id, compound, prompt, material, objectives, topics in rows.iterator():
        text = _folded(" ".join([prompt, material or "", *objectives, *topics]))
        if family not in families and all(word in text for word in words):
            families.add(family)
            if material_id not in compounds:
                found.append(pk)
            if compound:
                compounds.add(material_id)
    return found


def describe(exam: Exam, teacher: User, ids: Sequence[int]) -> list[Found]:
    """A page of what `search` found."""
    reusable, held = reusable_questions(exam, teacher), families_in(exam)
    lines = with_parts(reusable, ids)
    families = {part.lineage.family for parts in lines for part in parts}
    marked = marked_questions(teacher, families)
    uses = set(
        Lineage.objects.filter(family__in=families, question__in=reusable).values_list("family", "question__exam")
    )
    found = []
    for parts in lines:
        own = {part.lineage.family for part in parts}
        found.append(
            Found(
                question=parts[0],
                parts=parts,
                exams=len({exam_id for family, exam_id in uses if family in own}),
                marks=sum(source.marks for family in own for source in sources_among(marked[family], exam)),
                in_paper=own <= held,
            )
        )
    return found


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()

"""A student's result arranged as the paper is: sections, each material once, and subtotals."""

from dataclasses import dataclass
from decimal import Decimal

from grading_site.exams.models import Material, Question
from grading_site.exams.structure import SectionContents, structure_of
from grading_site.grading.release.results import QuestionResult, Result, UncountedAnswer
from grading_site.grading.subtotals import Subtotal, compound_questions
from grading_site.outline import split_label


@dataclass(frozen=True, kw_only=True)
class Row:
    """One question. Only the first under a material has `material`, and only a first sub-question has `subtotal`."""

    question: Question
    material: Material | None
    subtotal: Subtotal | None
    item: QuestionResult | None
    uncounted: UncountedAnswer | None

    @property
    def main_label(self) -> str:
        return split_label(self.question.label)[0]

    @property
    def is_part(self) -> bool:
        return self.main_label != self.question.label

    @property
    def text(self) -> str:
        """Of an answer that does not count."""
        return self.question.kind.readable_answer(self.uncounted.text.strip()) if self.uncounted else ""


@dataclass(frozen=True)
class SectionResult:
    """`points` is None while any score in the section is not released."""

    contents: SectionContents
    points: Decimal | None
    rows: list[Row]


@dataclass(frozen=True)
class Layout:
    """`awaited` and `not_sat` are the result's, as full labels."""

    sections: list[SectionResult]
    awaited: list[str]
    not_sat: list[str]


def lay_out(result: Result) -> Layout:
    items = {item.number: item for item in result.questions}
    uncounted = {answer.number: answer for answer in result.uncounted}
    subtotals = dict(zip(compound_questions(result.paper), result.subtotals, strict=True))

    def section(contents: SectionContents) -> SectionResult:
        rows = [
            Row(
                question=question,
                material=block.material if question == block.questions[0] else None,
                subtotal=subtotals.get(question.pk),
                item=items.get(question.position),
                uncounted=uncounted.get(question.position),
            )
            for block in contents.blocks
            for question in block.questions
        ]
        waiting = any(question.position in result.awaited for question in contents.questions)
        points = sum((row.item.points for row in rows if row.item), Decimal(0))
        return SectionResult(contents, None if waiting else points, rows)

    labels = {question.position: question.full_label for question in result.paper}
    return Layout(
        [section(contents) for contents in structure_of(result.paper)],
        [labels[position] for position in result.awaited],
        [labels[position] for position in result.not_sat],
    )

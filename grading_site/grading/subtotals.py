"""Sub-questions added up under their main question."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from grading_site.exams.models import Question
from grading_site.outline import main_questions, split_label


@dataclass(frozen=True, slots=True)
class Subtotal:
    """`points` is null while a sub-question lacks its score, and if none has an answer that counts."""

    label: str
    max_score: Decimal
    points: Decimal | None


@dataclass(frozen=True)
class CompoundQuestion:
    """A main question that has sub-questions. `label` is its full label."""

    label: str
    max_score: Decimal
    question_ids: tuple[int, ...]

    def subtotal(self, scores: Mapping[int, Decimal | None]) -> Subtotal:
        """`scores` has one student's answers that count, by question."""
        own = [scores[pk] for pk in self.question_ids if pk in scores]
        points = sum(filter(None, own), Decimal(0)) if own and None not in own else None
        return Subtotal(self.label, self.max_score, points)


def compound_questions(paper: Iterable[Question]) -> dict[int, CompoundQuestion]:
    """In order, by the id of each one's first sub-question."""
    return {
        main.questions[0].pk: CompoundQuestion(
            split_label(main.questions[0].full_label)[0], main.max_score, tuple(each.pk for each in main.questions)
        )
        for main in main_questions(paper)
        if main.is_compound
    }

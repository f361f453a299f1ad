"""Exams and papers as their teachers see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db.models import Count, Prefetch, Q, QuerySet

from grading_site.exams.models import Exam, Question
from grading_site.outline import total_points
from termsim_engine.scoring.drafting import RubricWarning, is_unsure, rubric_warnings, unconfirmed_drafts
from termsim_engine.scoring.evidence import Doubt


@dataclass(frozen=True)
class Paper:
    questions: list[Question]

    @property
    def total(self) -> Decimal:
        return total_points(self.questions)

    @property
    def lacking_keys(self) -> list[str]:
        return [
            one.full_label for one in self.questions if RubricWarning.NO_STANDARD in rubric_warnings(one.rubric.spec)
        ]

    @cached_property
    def drafts_to_check(self) -> list[Question]:
        return drafts_to_check(self.questions)

    @property
    def lacking_options(self) -> list[str]:
        return [one.full_label for one in self.questions if one.lacks_options]


def paper_of(exam: Exam) -> Paper:
    return Paper(list(exam.paper().select_related("current_rubric")))


def drafts_to_check(questions: Sequence[Question]) -> list[Question]:
    """Those whose drafted points are unsure or, as their grades tell, fail their own standard answer."""
    drafted = [question for question in questions if unconfirmed_drafts(question.rubric.spec)]
    doubted = Question.objects.filter(
        pk__in=[question.pk for question in drafted], answers__grade__doubts__icontains=Doubt.UNCHECKED_RUBRIC.value
    )
    failed = set(doubted.values_list("pk", flat=True).distinct())
    return [question for question in drafted if question.pk in failed or is_unsure(question.rubric.spec)]


def has_submitted_answers(question: Question) -> bool:
    return question.answers.filter(attempt__submitted_at__isnull=False).exists()


def has_marks(question: Question) -> bool:
    return question.answers.filter(standing__mark__points__isnull=False).exists()


def with_counts(exams: QuerySet[Exam]) -> QuerySet[Exam]:
    """Newest first, with the attempts `submitted` and `writing` counted, and the paper in `listed_questions`."""
    counted = exams.order_by("-created_at", "-pk").annotate(
        submitted=Count("attempts__submitted_at", filter=Q(attempts__set_aside=False)),
        writing=Count("attempts", filter=Q(attempts__submitted_at=None)),
    )
    return with_papers(counted)


def with_papers(exams: QuerySet[Exam]) -> QuerySet[Exam]:
    """With enough of each paper in `listed_questions` to add it up."""
    paper = Question.objects.filter(removed_at=None).select_related("section")
    paper = paper.only("exam", "label", "full_label", "max_score", "section")
    return exams.prefetch_related(Prefetch("questions", paper, to_attr="listed_questions"))  # type: ignore[no-redef]

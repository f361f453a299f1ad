"""Exams and papers as their teachers see them."""

from dataclasses import dataclass
from decimal import Decimal
from string import ascii_uppercase

from django.db.models import Count, Prefetch, Q, QuerySet

from grading_site.exams.models import Exam, Question
from grading_site.exams.readable import readable_key_text
from grading_site.exams.specs import CHOICES
from grading_site.outline import total_points
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.drafting import RubricWarning, rubric_warnings
from termsim_engine.scoring.keys import key_blanks


@dataclass(frozen=True, kw_only=True)
class Option:
    letter: str
    text: str
    right: bool
    html: str = ""


@dataclass(frozen=True)
class Item:
    """A question with its key spelt out."""

    question: Question

    @property
    def spec(self) -> engine.Question:
        return self.question.rubric.spec

    @property
    def letters(self) -> str:
        key, several = self.spec.key, self.spec.type is engine.QuestionType.MULTIPLE
        if key is None or self.spec.type not in CHOICES:
            return ""
        return "".join(sorted(read_choice(key.text, self.spec.options, several=several) or ()))

    @property
    def options(self) -> list[Option]:
        right, lettered = self.letters, zip(ascii_uppercase, self.spec.options, self.spec.html.options, strict=False)
        return [Option(letter=letter, text=text, html=html, right=letter in right) for letter, text, html in lettered]

    @property
    def verdict(self) -> bool | None:
        keyed = self.spec.type is engine.QuestionType.TRUE_FALSE and self.spec.key
        return read_verdict(keyed.text, self.spec.options) if keyed else None

    @property
    def blanks(self) -> list[str]:
        return key_blanks(self.spec.key) if self.spec.type is engine.QuestionType.BLANK and self.spec.key else []

    @property
    def readable_blanks(self) -> list[str]:
        return [readable_key_text(self.spec.type, line) for line in self.blanks]


@dataclass(frozen=True)
class Paper:
    questions: list[Question]

    @property
    def items(self) -> list[Item]:
        return list(map(Item, self.questions))

    @property
    def total(self) -> Decimal:
        return total_points(self.questions)

    @property
    def lacking_keys(self) -> list[str]:
        return [
            one.full_label for one in self.questions if RubricWarning.NO_STANDARD in rubric_warnings(one.rubric.spec)
        ]

    @property
    def lacking_options(self) -> list[str]:
        return [one.full_label for one in self.questions if one.lacks_options]


def paper_of(exam: Exam) -> Paper:
    return Paper(list(exam.paper().select_related("current_rubric")))


def has_submitted_answers(question: Question) -> bool:
    return question.answers.filter(attempt__submitted_at__isnull=False).exists()


def has_marks(question: Question) -> bool:
    return question.answers.filter(standing__mark__points__isnull=False).exists()


def with_counts(exams: QuerySet[Exam]) -> QuerySet[Exam]:
    """Newest first, with the attempts `submitted` and `writing` counted, and the paper in `listed_questions`."""
    paper = (
        Question.objects.filter(removed_at=None).select_related("section").only("exam", "label", "max_score", "section")
    )
    return (
        exams.order_by("-created_at", "-pk")
        .annotate(
            submitted=Count("attempts__submitted_at", filter=Q(attempts__deleted=False)),
            writing=Count("attempts", filter=Q(attempts__submitted_at=None)),
        )
        .prefetch_related(Prefetch("questions", paper, to_attr="listed_questions"))
    )

"""Exams and papers as their teachers see them."""

from dataclasses import dataclass
from decimal import Decimal
from string import ascii_uppercase

from django.db.models import Count, OuterRef, Prefetch, Q, QuerySet, Subquery, Sum

from grading_site.exams.models import Exam, Picture, Question
from grading_site.exams.readable import readable_key_text
from grading_site.exams.specs import CHOICES
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.drafting import RubricWarning, rubric_warnings
from termsim_engine.scoring.keys import key_blanks


@dataclass(frozen=True, kw_only=True)
class Option:
    letter: str
    text: str
    right: bool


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
        right, lettered = self.letters, zip(ascii_uppercase, self.spec.options, strict=False)
        return [Option(letter=letter, text=text, right=letter in right) for letter, text in lettered]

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

    @property
    def warnings(self) -> tuple[RubricWarning, ...]:
        return rubric_warnings(self.spec)

    @property
    def lacks_options(self) -> bool:
        return self.spec.type in CHOICES and len(self.spec.options) < 2


@dataclass(frozen=True)
class Paper:
    items: list[Item]

    @property
    def total(self) -> Decimal:
        return sum((item.question.max_score for item in self.items), Decimal(0))

    @property
    def lacking_keys(self) -> list[int]:
        return [item.question.position for item in self.items if RubricWarning.NO_STANDARD in item.warnings]

    @property
    def lacking_options(self) -> list[int]:
        return [item.question.position for item in self.items if item.lacks_options]


def paper_of(exam: Exam) -> Paper:
    pictures = Prefetch("pictures", Picture.objects.defer("data"))
    return Paper([Item(one) for one in exam.paper().select_related("current_rubric").prefetch_related(pictures)])


def has_submitted_answers(question: Question) -> bool:
    return question.answers.filter(attempt__submitted_at__isnull=False).exists()


def has_marks(question: Question) -> bool:
    return question.answers.filter(standing__mark__points__isnull=False).exists()


def with_counts(exams: QuerySet[Exam]) -> QuerySet[Exam]:
    """Newest first, annotated with `question_count`, `total`, and the attempts `submitted` and `writing`."""
    paper = Question.objects.filter(exam=OuterRef("pk"), removed_at=None).values("exam")
    return exams.order_by("-created_at", "-pk").annotate(
        question_count=Subquery(paper.annotate(count=Count("pk")).values("count")),
        total=Subquery(paper.annotate(total=Sum("max_score")).values("total")),
        submitted=Count("attempts__submitted_at", filter=Q(attempts__deleted=False)),
        writing=Count("attempts", filter=Q(attempts__submitted_at=None)),
    )

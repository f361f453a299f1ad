"""Machine against teacher, for the whole site or for one course, exam or question."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from django.db.models import Count, F, FloatField, QuerySet
from django.db.models.functions import Abs, Cast

from grading_site.accounts.models import Course, User
from grading_site.exams.models import Exam, Question
from grading_site.reports.batching import question_batches
from grading_site.reports.comparisons import Comparison, Kind, marked_answers, read_comparisons
from termsim_engine.learning.agreement import Agreement, measure_agreement

LARGEST_SHOWN = 10

Scope = Course | Exam | Question | None
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, kw_only=True)
class Subgroup:
    """The agreement within one course, exam, question or teacher."""

    id: int
    name: str
    agreement: Agreement


class _Tally(NamedTuple):
    """A count of the answers that have the same mark and grade, both as shares of the maximum."""

    question: Question
    teacher_id: int
    kind: str
    mark: float
    grade: float
    answers: int


class AgreementReport:
    """The figures for one kind of mark: `kind`, or else the most reliable kind of which there are enough.

    Only open questions count, since a key that is simply right would flatter the machine. Figures are over shares of
    each question's maximum. The database counts equal cases, so that no figure needs a row for each answer.
    """

    def __init__(self, scope: Scope = None, *, kind: Kind | None = None, teacher_id: int | None = None) -> None:
        self.questions = {question.pk: question for question in _open_questions(scope)}
        self._marked = marked_answers() if teacher_id is None else marked_answers().filter(marker=teacher_id)
        self._by_rubric: dict[str, Counter[tuple[float, float]]] = defaultdict(Counter)
        self.uncompared = 0
        """The marks for which there is no held-out grade, or none yet."""
        tallies = list(self._count())
        found = _measure_by(tallies, lambda tally: tally.kind)
        self.kinds = {each: found.get(each, Agreement()) for each in Kind}
        self.kind = kind or next(
            (each for each in Kind if self.kinds[each].can_be_judged), max(Kind, key=lambda each: self.kinds[each].n)
        )
        self.overall = self.kinds[self.kind]
        self._tallies = [tally for tally in tallies if tally.kind == self.kind]

    @cached_property
    def rubric_only(self) -> Agreement:
        """The same marks against today's rubric alone, with nothing learnt."""
        return measure_agreement(self._by_rubric[self.kind])

    @cached_property
    def pairs(self) -> Counter[tuple[float, float]]:
        """How often each (mark, grade) occurs."""
        return _pairs(self._tallies)

    @cached_property
    def by_course(self) -> list[Subgroup]:
        return self._subgroups(lambda question: question.exam.course)

    @cached_property
    def by_exam(self) -> list[Subgroup]:
        return self._subgroups(lambda question: question.exam)

    @cached_property
    def by_question(self) -> list[Subgroup]:
        return self._subgroups(lambda question: question)

    @cached_property
    def by_teacher(self) -> list[Subgroup]:
        found = _measure_by(self._tallies, lambda tally: tally.teacher_id)
        teachers = User.objects.filter(pk__in=found).order_by("name", "pk")
        return [Subgroup(id=teacher.pk, name=str(teacher), agreement=found[teacher.pk]) for teacher in teachers]

    @cached_property
    def largest_disagreements(self) -> list[Comparison]:
        """The tallies say which questions hold them, so only those are read again."""
        wanted, questions = LARGEST_SHOWN, set()
        for tally in sorted(self._tallies, key=lambda tally: -abs(tally.mark - tally.grade)):
            if wanted <= 0 or tally.mark == tally.grade:
                break
            questions.add(tally.question.pk)
            wanted -= tally.answers
        gap = Abs(Cast(F("mark") - F("prediction"), FloatField())) / Cast("question__max_score", FloatField())
        found = []
        for ids in question_batches([self.questions[pk] for pk in sorted(questions)]):
            found += read_comparisons(self._compared(ids).order_by(gap.desc(), "pk")[:LARGEST_SHOWN])
        found.sort(key=lambda each: -abs(each.error) / each.max_score)
        return [each for each in found if each.error][:LARGEST_SHOWN]

    def comparisons(self, start: int = 0, stop: int | None = None) -> Iterator[Comparison]:
        """The table of teacher, machine and error, or a slice of it: by question, then in roster order."""
        stop = self.overall.n if stop is None else stop
        for subgroup in self.by_question:
            if start < subgroup.agreement.n and stop > 0:
                ordered = self._compared([subgroup.id]).order_by("attempt__student__position", "pk")
                yield from read_comparisons(ordered[max(start, 0) : stop])
            start, stop = start - subgroup.agreement.n, stop - subgroup.agreement.n

    def _compared(self, question_ids: Sequence[int]) -> QuerySet[Any]:
        return self._marked.filter(question__in=question_ids, kind=self.kind.value, prediction__isnull=False)

    def _count(self) -> Iterator[_Tally]:
        counts: Counter[tuple[int, int, str, float, float]] = Counter()
        points = [Cast(name, FloatField()) for name in ("mark", "prediction", "assessment__points")]
        maxima = {pk: float(question.max_score) for pk, question in self.questions.items()}
        rows = self._marked.values_list("question", "marker", "kind", *points).annotate(Count("pk"))
        for ids in question_batches(list(self.questions.values())):
            for pk, marker, kind, mark, grade, by_rubric, count in rows.filter(question__in=ids):
                if grade is None:
                    self.uncompared += count
                    continue
                most = maxima[pk]
                share = min(mark / most, 1)
                counts[pk, marker, kind, share, min(grade / most, 1)] += count
                if by_rubric is not None:
                    self._by_rubric[kind][share, min(by_rubric / most, 1)] += count
        return (_Tally(self.questions[key[0]], *key[1:], count) for key, count in counts.items())

    def _subgroups(self, owner: Callable[[Question], Course | Exam | Question]) -> list[Subgroup]:
        owners = {pk: owner(question) for pk, question in self.questions.items()}
        owner_ids = {pk: each.pk for pk, each in owners.items()}
        found = _measure_by(self._tallies, lambda tally: owner_ids[tally.question.pk])
        return [
            Subgroup(id=each.pk, name=str(each), agreement=found[each.pk])
            for each in dict.fromkeys(owners.values())
            if each.pk in found
        ]


def _open_questions(scope: Scope) -> QuerySet[Question]:
    questions = Question.objects.filter(
        type=Question.Type.OPEN, max_score__gt=0, removed_at=None, exam__deleted_at=None
    )
    if scope is not None:
        field = {Course: "exam__course", Exam: "exam", Question: "pk"}[type(scope)]
        questions = questions.filter(**{field: scope.pk})
    return questions.select_related("exam__course").order_by("-exam", "position")


def _pairs(tallies: Iterable[_Tally]) -> Counter[tuple[float, float]]:
    pairs: Counter[tuple[float, float]] = Counter()
    for tally in tallies:
        pairs[tally.mark, tally.grade] += tally.answers
    return pairs


def _measure_by(tallies: Iterable[_Tally], key: Callable[[_Tally], Key]) -> dict[Key, Agreement]:
    split = defaultdict(list)
    for tally in tallies:
        split[key(tally)].append(tally)
    return {each: measure_agreement(_pairs(subgroup)) for each, subgroup in split.items()}

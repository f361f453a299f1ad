"""Which earlier marks may teach a question: those on the same question, in courses of one of its own teachers."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.db.models import Case, Count, Exists, F, IntegerField, OuterRef, QuerySet, Subquery, Sum, When
from django.db.models.functions import Coalesce, Length

from grading_site.accounts.models import Course, Student, User
from grading_site.exams.access import taught_exams
from grading_site.exams.models import Exam, Lineage, Question
from grading_site.grading.models import QuestionState
from grading_site.grading.scores import HAS_CURRENT_MARK, enrolled_answers
from grading_site.jobs.steps import BATCH_CHARS
from grading_site.llm.models import Consent
from termsim_engine.scoring.rubric import learns_from_marks


@dataclass(frozen=True)
class Source:
    """An earlier question, with the number of its marks that can teach."""

    question_id: int
    exam_id: int
    declined: bool
    marks: int


class Use(StrEnum):
    """`UNSURE` means that it may be another question. `LLM` means that a language model judges it instead."""

    ON = "on"
    OFF = "off"
    UNSURE = "unsure"
    LLM = "llm"


@dataclass(frozen=True)
class EarlierMarks:
    """How many marked answers of earlier exams a question learns from or, unless `use` is `on`, could learn from."""

    count: int = 0
    use: Use = Use.OFF


def teaching_answers(question_ids: Collection[int]) -> QuerySet[Any]:
    """Enrolled students' marked answers, less blanks, possible slips, doubtful transcripts and the overlong."""
    marked = enrolled_answers(question__in=question_ids, question__type=Question.Type.OPEN).filter(HAS_CURRENT_MARK)
    readable = marked.alias(chars=Length("text")).filter(chars__gt=0, chars__lte=BATCH_CHARS)
    return readable.exclude(assessment__failed=True).exclude(grade__outlying=True).exclude(handwriting__reasons__gt="")


def marked_questions(teacher: User, families: Collection[str]) -> dict[str, list[Source]]:
    """The teacher's questions that have marks to teach with, by family and the latest first."""
    lineages = Lineage.objects.filter(family__in=families, question__exam__in=taught_exams(teacher)).order_by("-pk")
    rows = list(lineages.values_list("family", "pk", "question__exam", "declined"))
    counts = dict(teaching_answers([row[1] for row in rows]).values_list("question").annotate(Count("pk")).order_by())
    found = defaultdict(list)
    for family, pk, exam_id, declined in rows:
        if pk in counts:
            found[family].append(Source(pk, exam_id, declined, counts[pk]))
    return found


def sources_among(family: Sequence[Source], exam: Exam, question: Question | None = None) -> list[Source]:
    """Those that teach `question`, or a new one in `exam`. They go back no further than one that declined the rest."""
    found = []
    for source in family:
        if source.exam_id != exam.pk and (question is None or source.question_id < question.pk):
            found.append(source)
            if source.declined:
                break
    return found


def earlier_marks(exam: Exam, questions: Sequence[Question], viewer: User) -> dict[int, EarlierMarks]:
    """By question id, for those that have any. What is not in use is counted in the viewer's own courses."""
    learners = {each.pk: each for each in questions if learns_from_marks(each.rubric.spec)}
    lineages = list(Lineage.objects.filter(pk__in=learners))
    families = {family for each in lineages for family in (each.family, each.former_family)}
    teachers = exam.course.teachers.filter(pk__in={viewer.pk, *(each.teacher_id or 0 for each in lineages)})
    marked = {teacher.pk: marked_questions(teacher, families) for teacher in teachers}
    by_llm, found = Consent.objects.filter(exam=exam).exists(), {}
    for each in lineages:
        for use, teacher_id, family in (
            (Use.ON, each.teacher_id or 0, each.family),
            (Use.OFF, viewer.pk, each.family),
            (Use.UNSURE, viewer.pk, each.former_family),
        ):
            if sources := sources_among(marked.get(teacher_id, {}).get(family, []), exam, learners[each.pk]):
                found[each.pk] = EarlierMarks(sum(source.marks for source in sources), Use.LLM if by_llm else use)
                break
    return found


def with_stamps(states: QuerySet[QuestionState]) -> QuerySet[Any]:
    """Annotate a `stamp`, which is 0 if no earlier marks may teach the question, and changes whenever they may have.

    Comparing it with `inherited` notices a new mark, a deleted exam or anyone who has left, wherever that happened.
    """
    teacher = OuterRef("question__lineage__teacher")
    earlier = Lineage.objects.filter(
        family=OuterRef("question__lineage__family"),
        question__lt=OuterRef("question"),
        question__removed_at=None,
        question__exam__deleted_at=None,
        question__exam__course__teachers=teacher,
    )
    removed = Student.objects.filter(course=OuterRef("question__exam__course"), active=False).order_by()
    removed_ids = Subquery(removed.values("course").annotate(total=Sum("pk")).values("total"))
    # Turning a question's earlier marks on or off has it learn again, so `learned` counts that too.
    each = F("question__state__learned") + F("question__id") + Coalesce(removed_ids, 0, output_field=IntegerField())
    total = Subquery(earlier.values("family").annotate(total=Sum(each)).values("total"))
    teaches = Exists(Course.objects.filter(pk=OuterRef("question__exam__course"), teachers=teacher))
    # What the marks teach is how to correct the local grader, which would not suit a language model's grades.
    return states.annotate(
        stamp=Case(
            When(teaches, question__exam__llm=None, then=Coalesce(total, 0)), default=0, output_field=IntegerField()
        )
    )

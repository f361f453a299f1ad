"""Keeping a question's precedents in step with the earlier marks, and assessing them as its own answers are."""

from collections.abc import Mapping
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from grading_site.exams.models import Question, RubricVersion
from grading_site.files.rubric_edits import standard_text
from grading_site.grading.assessing import bring_up_to_date, isolate_failing, locked_state
from grading_site.grading.careful.judging import BATCH_ANSWERS, SECONDS
from grading_site.grading.careful.queueing import request_relearning
from grading_site.grading.careful.steps import judge_some
from grading_site.grading.models import Assessment, Judging, Mark, Precedent, QuestionState
from grading_site.grading.models.marks import mark_details
from grading_site.grading.reuse.sources import marked_questions, sources_among, teaching_answers, with_stamps
from grading_site.grading.scores import with_scores
from grading_site.jobs.claims import MAX_TRIES, claim, working_on
from grading_site.jobs.models import Worker
from grading_site.jobs.steps import StepTimer, next_batch
from grading_site.jobs.worker import careful_version, grader
from termsim_engine.learning import grade as engine_grades
from termsim_engine.scoring import evidence as engine
from termsim_engine.scoring import rubric as engine_rubric
from termsim_engine.scoring.drafting import draft_rubric

# Each is assessed again, and slows the relearning that follows every mark.
MOST_PRECEDENTS = 300
MOST_MARKS_READ = 10 * MOST_PRECEDENTS


def _outdated() -> QuerySet[Any]:
    """A released exam keeps the precedents that it had, so that nothing done elsewhere moves its grades."""
    states = QuestionState.objects.filter(
        Q(question__lineage__teacher__isnull=False) | Q(inherited__gt=0),
        changes__gt=0,
        question__type=Question.Type.OPEN,
        question__exam__released_at=None,
        question__exam__deleted_at=None,
    )
    return with_stamps(states).exclude(stamp=F("inherited"))


def follow_earlier_marks() -> None:
    for question_id in _outdated().values_list("pk", flat=True):
        with transaction.atomic():
            locked_state(question_id)
            if choose_precedents(question_id):
                request_relearning(QuestionState.objects.filter(pk=question_id), regroup=False)


def choose_precedents(question_id: int) -> bool:
    """Whether they changed. The caller holds the question's lock."""
    if (state := _outdated().filter(pk=question_id).first()) is None:
        return False
    wanted = _marks_to_learn(state.question) if state.stamp else {}
    rows = Precedent.objects.filter(question=question_id)
    stored = dict(rows.values_list("mark", "share"))
    rows.filter(mark__in=[mark for mark, _ in stored.items() - wanted.items()]).delete()
    Precedent.objects.bulk_create(
        Precedent(question_id=question_id, mark_id=mark, share=share) for mark, share in wanted.items() - stored.items()
    )
    QuestionState.objects.filter(pk=question_id).update(inherited=state.stamp)
    return wanted != stored


def _marks_to_learn(question: Question) -> dict[int, float]:
    """Shares by mark id, one for each text: the latest exam's first, and marks given singly before a group's."""
    teacher, family = question.lineage.teacher, question.lineage.family
    assert teacher
    sources = sources_among(marked_questions(teacher, [family])[family], question.exam, question)
    answers = with_scores(teaching_answers([source.question_id for source in sources]))
    answers = answers.alias(in_group=Q(standing__mark__source=Mark.Source.GROUP))
    answers = answers.order_by("-question_id", "in_group", "standing__mark")
    rows = answers.values_list("text", "standing__mark", "teacher_points", "question__max_score")
    by_text: dict[str, tuple[int, float]] = {}
    for text, mark, points, maximum in rows[:MOST_MARKS_READ]:
        by_text.setdefault(text, (mark, float(points / maximum)))
    return dict(list(by_text.values())[:MOST_PRECEDENTS])


def assess_precedents(question: Question, seen: QuestionState) -> bool:
    """One step of assessing them by words. True once there is none left."""
    rows = Precedent.objects.filter(question=question)
    left = rows.filter(assessment=None).annotate(text=F("mark__answer__text"), source=F("mark__answer__question"))
    if first := left.order_by("pk").first():
        batch = next_batch(left.filter(source=first.source).order_by("pk"), lambda row: len(row.text))
        spec, before = question.rubric.spec, _rubric_before_edits(question, first.source)
        texts = [row.text for row in batch]
        now = grader().assess(spec, texts)
        for row, value, old in zip(batch, now, now if before == spec else grader().assess(before, texts), strict=True):
            row.assessment = msgspec.msgpack.encode(value)
            row.earlier_grade = None if old.points is None else float(old.points / before.max_score)
        with transaction.atomic():
            state = locked_state(question.pk)
            if (state.rubric_id, state.fingerprint) == (seen.rubric_id, seen.fingerprint):
                Precedent.objects.bulk_update(batch, ["assessment", "earlier_grade"])
        if left.exists():
            return False
    _queue_for_judging(question, seen.careful_version)
    return True


def _rubric_before_edits(question: Question, source_id: int) -> engine_rubric.Question:
    """The source's, when it was reused. A fresh draft, as from an upload, is no edit of that, and stands in for it."""
    first = question.rubric_versions.earliest("number")
    spec = first.spec
    if spec.rubric == draft_rubric(spec.prompt, standard_text(spec.rubric), spec.max_score, spec.step):
        return spec
    return (RubricVersion.objects.filter(question=source_id, pk__lt=first.pk).last() or first).spec


def _queue_for_judging(question: Question, version: str) -> None:
    """Only if most of the class is judged: marks teach how to correct one pass, and would mislead the other."""
    due = Precedent.objects.filter(question=question, waiting=False, tries__lt=MAX_TRIES, assessment__isnull=False)
    if version and (due := due.exclude(careful_version=version)).exists():
        judged = Assessment.objects.filter(answer__question=question).exclude(judging=Judging.NOT_NEEDED)
        counts = judged.aggregate(all=Count("pk"), by_words=Count("pk", filter=Q(judging=Judging.BY_WORDS)))
        if 2 * counts["by_words"] < counts["all"]:
            due.update(waiting=True)


def precedents_to_judge(**filters: Any) -> QuerySet[Precedent]:
    return Precedent.objects.filter(waiting=True, claimed_by=None, question__exam__deleted_at=None, **filters)


def judge_precedents(course_id: int, worker: Worker) -> None:
    """A turn of the careful pass. Most of what the model is asked it has read before, in the earlier exam."""
    version = careful_version()
    due = precedents_to_judge(question__exam__course=course_id, question__state__careful_version=version)
    if (question_id := due.order_by("question").values_list("question", flat=True).first()) is None:
        return
    with transaction.atomic():
        question = bring_up_to_date(question_id, worker.fingerprint)
        rows = due.filter(question=question).annotate(text=F("mark__answer__text")).order_by("-tries", "pk")
        batch = isolate_failing(list(rows[:BATCH_ANSWERS]))
        claim(claimed := Precedent.objects.filter(pk__in=[row.pk for row in batch]), worker)
    with working_on(claimed, worker, f"judge precedents of question {question_id} carefully"):
        texts = [row.text for row in batch if row.tries < MAX_TRIES]
        values = judge_some(question.rubric.spec, texts, StepTimer(SECONDS), question_id=question_id)
        with transaction.atomic():
            locked_state(question_id)
            held = claimed.filter(claimed_by=worker)
            for row, value in zip(batch, values, strict=False):
                packed = msgspec.msgpack.encode(value)
                held.filter(pk=row.pk).update(assessment=packed, careful_version=version, waiting=False)
            # One that has used up its tries keeps its assessment by words. Running out of time is not a try.
            held.filter(tries__gt=MAX_TRIES).update(waiting=False)
            held.update(tries=F("tries") - 1)
            if not Precedent.objects.filter(question=question, waiting=True).exists():
                request_relearning(QuestionState.objects.filter(pk=question_id), regroup=False)


def precedents_of(
    question_id: int, reworded: Mapping[str, str], tried: Mapping[int, bytes | memoryview] | None = None
) -> list[engine_grades.Precedent]:
    """As the engine takes them. `tried` has other assessments for them, by answer id, as under a previewed rubric."""
    fields = ("mark__answer", "mark__answer__text", "share", "earlier_grade", "assessment")
    rows = Precedent.objects.filter(question=question_id).order_by("mark")
    found = []
    for pk, text, share, grade, stored, source, ticks in rows.values_list(*fields, "mark__source", "mark__points_met"):
        if packed := stored if tried is None else tried.get(pk):
            value = msgspec.msgpack.decode(packed, type=engine.Assessment)
            ticks = mark_details(source, ticks and [reworded.get(each, each) for each in ticks]).ticks
            found.append(
                engine_grades.Precedent(text=text, assessment=value, share=share, earlier_grade=grade, ticks=ticks)
            )
    return found

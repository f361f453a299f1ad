"""The second half of grading: a whole class at once, learning from the marks and forming groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import msgspec
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from grading_site.exams.models import Question
from grading_site.grading.assessing import bring_up_to_date, locked_state, pending_answers
from grading_site.grading.batches import despite_doubt, mark_teaches
from grading_site.grading.models import Grade, Group, QuestionState
from grading_site.grading.models.marks import mark_details
from grading_site.grading.reuse.precedents import assess_precedents, choose_precedents, precedents_of
from grading_site.grading.scores import graded_answers, with_scores
from grading_site.grading.ticks import reworded_points
from grading_site.jobs.claims import MAX_TRIES, claim, working_on
from grading_site.jobs.models import Worker
from grading_site.jobs.watchdog import watchdog
from grading_site.jobs.worker import grader
from grading_site.prepared import prepare_upsert
from termsim_engine.clustering import group as engine_groups
from termsim_engine.learning import grade as engine_grades
from termsim_engine.scoring.evidence import Assessment, Doubt

LEARNED_FIELDS = [
    "points",
    "adjustment",
    "uncertainty",
    "needs_review",
    "doubts",
    "mark_order",
    "moved_by",
    "outlying",
    "taught",
]


@dataclass(frozen=True)
class AssessedClass:
    """A question's assessed answers as the engine takes them. The dictionaries are keyed by position.

    `misread` has the reasons to doubt a transcript of handwriting. `other_tries` do not count, and come last.
    """

    ids: list[int]
    texts: list[str]
    assessments: list[Assessment]
    marks: dict[int, Decimal]
    details: dict[int, engine_grades.MarkDetails]
    misread: dict[int, list[str]]
    other_tries: set[int]
    precedents: list[engine_grades.Precedent]


def assessed_class(question: Question) -> AssessedClass:
    rows = (
        with_scores(graded_answers(question=question, pending=False, assessment__failed=False))
        .order_by("attempt__set_aside", "pk")
        .values_list(
            "pk",
            "attempt__set_aside",
            "text",
            "current_mark",
            "assessment__content",
            "assessment__features",
            "standing__mark__source",
            "standing__mark__points_met",
            "handwriting__reasons",
        )
    )
    spec, reworded = question.rubric.spec, reworded_points(question.rubric)
    found = AssessedClass([], [], [], {}, {}, {}, set(), precedents_of(question.pk, reworded))
    marked_texts = set()
    for index, (pk, is_other_try, text, mark, content, features, source, ticks, reasons) in enumerate(rows):
        found.ids.append(pk)
        found.texts.append(text)
        found.assessments.append(replace(msgspec.convert(content, Assessment), features=bytes(features)))
        if reasons:
            found.misread[index] = reasons.split()
        if is_other_try:
            found.other_tries.add(index)
        # An unchanged answer's mark was copied to the next try, and must not confirm itself.
        is_copied = is_other_try and text.strip() in marked_texts
        if mark is not None and not is_copied and mark_teaches(spec, found.misread.get(index, ())):
            marked_texts.add(text.strip())
            found.marks[index] = mark
            found.details[index] = mark_details(source, ticks and [reworded.get(text, text) for text in ticks])
    return found


def still_learning() -> QuerySet[QuestionState]:
    """The questions whose grades are behind their assessments or marks, and have not been given up on."""
    return QuestionState.objects.filter(learned__lt=F("changes"), tries__lt=MAX_TRIES)


def ready_to_learn() -> QuerySet[QuestionState]:
    return (
        still_learning()
        .filter(claimed_by=None)
        .exclude(Exists(pending_answers().filter(question=OuterRef("question"))))
    )


def learn(question_id: int, worker: Worker) -> None:
    """Bring the question's grades, and its groups if they are due, up to date with its assessments and marks."""
    ready = ready_to_learn().filter(pk=question_id)
    if not ready.exists():
        return
    with transaction.atomic():
        question = bring_up_to_date(question_id, worker.fingerprint)
        if not claim(ready, worker):
            return
        choose_precedents(question_id)
        state = locked_state(question_id)
    claimed = QuestionState.objects.filter(pk=question_id)
    with working_on(claimed, worker, f"grade the class on question {question_id}"), watchdog.long_task():
        if assess_precedents(question, state):
            _learn(question, state)
        else:
            # Running out of time is not a try.
            claimed.filter(claimed_by=worker).update(tries=0)


def _learn(question: Question, seen: QuestionState) -> None:
    from termsim_engine.grader import grade_class

    spec, answers = question.rubric.spec, assessed_class(question)
    referred = dict.fromkeys(answers.misread, Doubt.HANDWRITING)
    grades = grade_class(
        spec, answers.texts, answers.assessments, answers.marks, answers.details, referred, answers.precedents
    )
    for index, reasons in answers.misread.items():
        grades[index] = despite_doubt(grades[index], reasons)
    store_grades = prepare_upsert(_changed_grades(question, answers.ids, grades), LEARNED_FIELDS)
    # A group is marked at a glance, so an answer that may be misread joins none.
    grouped, groups = sorted(set(range(len(answers.ids))) - answers.misread.keys() - answers.other_tries), None
    if seen.regroup:
        texts, assessments = [answers.texts[at] for at in grouped], [answers.assessments[at] for at in grouped]
        groups = grader().group(spec, texts, assessments, engine_groups.Grouping(seen.grouping))
    with transaction.atomic():
        state = locked_state(question.pk)
        if (state.claimed_by_id, state.rubric_id) != (seen.claimed_by_id, seen.rubric_id):
            return
        store_grades()
        if groups is not None:
            _replace_groups(question, [answers.ids[at] for at in grouped], groups)
        state.learned, state.tries = seen.changes, 0
        state.regroup = state.regroup and state.changes > seen.changes
        state.save(update_fields=["learned", "tries", "regroup"])


def _changed_grades(question: Question, ids: Sequence[int], grades: Sequence[engine_grades.Grade]) -> list[Grade]:
    stored = Grade.objects.filter(answer__question=question).values_list("answer", *LEARNED_FIELDS)
    old = {row[0]: row[1:] for row in stored}
    changed = []
    for answer_id, grade in zip(ids, grades, strict=True):
        values = (
            grade.points,
            round(grade.adjustment, 2),
            round(grade.uncertainty, 2),
            grade.needs_review,
            [doubt.value for doubt in grade.doubts],
            grade.mark_order,
            [ids[index] for index in grade.moved_by],
            grade.outlying,
            dict(grade.taught),
        )
        if old.get(answer_id) != values:
            changed.append(Grade(answer_id=answer_id, **dict(zip(LEARNED_FIELDS, values, strict=True))))
    return changed


def _replace_groups(question: Question, ids: Sequence[int], groups: Sequence[engine_groups.Group]) -> None:
    Group.objects.filter(question=question).delete()
    rows = Group.objects.bulk_create(
        Group(
            question=question,
            representative_id=ids[group.representative],
            size=len(group.members),
            has=group.has,
            lacks=group.lacks,
            phrase=group.phrase,
        )
        for group in groups
    )
    # An upsert, because bulk_update is many times slower. Every row exists, so the filler values are never stored.
    filler = {"adjustment": 0, "uncertainty": 0, "needs_review": True, "mark_order": 0}
    members = [
        Grade(answer_id=ids[member], group=row, **filler)
        for row, group in zip(rows, groups, strict=True)
        for member in group.members
    ]
    Grade.objects.bulk_create(members, update_conflicts=True, unique_fields=["answer"], update_fields=["group"])

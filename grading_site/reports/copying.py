"""Papers that share rare wording. It is a report: no score or release depends on it, and it shows no grade.

A worker compares an exam's papers when a teacher first asks after a change. The job's row keeps the result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
from django.db.models import Count, QuerySet, Sum

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam, Question
from grading_site.grading.scores import enrolled_answers
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.jobs.steps import StepTimer, Unfinished
from termsim_engine.copying import Overlap, Pair, Passages, checksum, find_overlaps, is_compared, rank_pairs


@dataclass(frozen=True, kw_only=True)
class SharedAnswers:
    """Two answers to one question. Each one's `passages` are the starts and ends of what they share, in characters.

    `share` is how much of the longer answer is rare shared wording, and `writers` about how many students wrote that.
    """

    question_id: int
    label: str
    share: float
    writers: int
    passages: list[Passages]


@dataclass(frozen=True, kw_only=True)
class SimilarPapers:
    attempt_ids: list[int]
    strength: float
    questions: list[SharedAnswers]


@dataclass(frozen=True)
class MarkedText:
    """An answer in pieces, each with whether the other answer has it too."""

    answer: Answer
    pieces: list[tuple[str, bool]]


def can_compare(exam: Exam) -> bool:
    worded = exam.paper().filter(type__in=[Question.Type.OPEN, Question.Type.BLANK])
    return exam.attempts.exclude(submitted_at=None)[1:].exists() and worded.exists()


def current_check(exam: Exam, teacher: User) -> Job:
    """The check of the papers as they are now, which is started if need be. One that is under way ends first."""
    questions = list(exam.paper().values_list("pk", "current_rubric", "full_label"))
    sums = enrolled_answers(question__exam=exam).aggregate(Count("pk"), Sum("pk"), Sum("revision"), Sum("attempt"))
    state, job = checksum(repr([questions, sums])), checks_of(exam).first()
    if job and (job.pending or (job.state == Job.State.DONE and job.arguments["state"] == state)):
        return job
    question_ids = [pk for pk, *_ in questions]
    return start_job(compare_papers, owner=teacher, exam_id=exam.pk, question_ids=question_ids, state=state)


def checks_of(exam: Exam) -> QuerySet[Job]:
    """The latest first, whichever teacher asked for it."""
    jobs = Job.objects.filter(function=f"{__name__}.{compare_papers.__name__}", arguments__exam_id=exam.pk)
    return jobs.defer("result").order_by("-created_at")


def pairs_of(job: Job | None) -> list[SimilarPapers]:
    """The strongest first. There are none until the job is done."""
    return msgspec.convert(job.result, list[SimilarPapers]) if job and job.state == Job.State.DONE else []


def compare_papers(job: Job, *, question_ids: list[int], **_identity: int) -> Unfinished | list[SimilarPapers]:
    found = Question.objects.select_related("current_rubric").in_bulk(question_ids)
    questions = [found[pk] for pk in question_ids if pk in found]
    paper = [question.rubric.spec for question in questions]
    compared = [number for number, spec in enumerate(paper, 1) if is_compared(spec)]
    overlaps, timer = msgspec.convert(job.result or [], list[Overlap]), StepTimer()
    for done, number in enumerate(compared[job.done :], job.done + 1):
        texts = enrolled_answers(question=questions[number - 1]).values_list("attempt", "text")
        overlaps += find_overlaps(paper, number, {str(attempt): text for attempt, text in texts})
        if done < len(compared) and timer.is_over():
            return Unfinished(overlaps, done, len(compared))
    students = enrolled_answers(question__in=questions).order_by().values("attempt").distinct().count()
    pairs = rank_pairs(overlaps, questions=len(compared), students=students)
    return [_similar_papers(pair, questions) for pair in pairs]


def with_attempts(exam: Exam, pairs: Sequence[SimilarPapers]) -> list[tuple[SimilarPapers, list[Attempt]]]:
    """Less any pair of which a paper has gone since the check."""
    attempts = exam.attempts.select_related("student").in_bulk({pk for pair in pairs for pk in pair.attempt_ids})
    kept = (pair for pair in pairs if attempts.keys() >= set(pair.attempt_ids))
    return [(pair, [attempts[pk] for pk in pair.attempt_ids]) for pair in kept]


def side_by_side(pair: SimilarPapers) -> list[tuple[SharedAnswers, list[MarkedText]]] | None:
    """None if one of the answers has changed since the check."""
    stored = enrolled_answers(attempt__in=pair.attempt_ids).select_related("question", "attempt__student")
    answers, rows = {(answer.question_id, answer.attempt_id): answer for answer in stored}, []
    for shared in pair.questions:
        texts = []
        for attempt_id, passages in zip(pair.attempt_ids, shared.passages, strict=True):
            answer = answers.get((shared.question_id, attempt_id))
            if answer is None or checksum(answer.text) != passages.checksum:
                return None
            texts.append(MarkedText(answer, list(_pieces(answer.text, passages))))
        rows.append((shared, texts))
    return rows


def _pieces(text: str, passages: Passages) -> Iterator[tuple[str, bool]]:
    at = 0
    for start, end in passages.spans:
        yield from ((text[at:start], False), (text[max(at, start) : end], True))
        at = end
    yield text[at:], False


def _similar_papers(pair: Pair, questions: Sequence[Question]) -> SimilarPapers:
    shared = [
        SharedAnswers(
            question_id=questions[overlap.question - 1].pk,
            label=questions[overlap.question - 1].full_label,
            share=overlap.share,
            writers=overlap.writers,
            passages=list(overlap.passages),
        )
        for overlap in pair.overlaps
    ]
    return SimilarPapers(attempt_ids=list(map(int, pair.students)), strength=pair.strength, questions=shared)

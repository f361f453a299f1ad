"""The paper analysis (试卷分析): how the class did, and how well each question worked."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from grading_site.accounts.models import User
from grading_site.attempts.attendance import yet_to_start
from grading_site.exams.models import Exam, Question
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.reports import mistakes, statistics
from grading_site.reports.mistakes import MissedPoint, OptionCount, WrongIdea
from grading_site.reports.scored import read_scores

PASS_PERCENT = 60
EXCELLENT_PERCENT = 85


@dataclass(frozen=True, kw_only=True)
class Band:
    """Totals from `low` up to `high`, which only the last band includes."""

    low: Decimal
    high: Decimal
    count: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Totals:
    """Of the students whose every answer has a score. Any other total would be only a part of one."""

    n: int
    mean: float
    median: float
    deviation: float | None
    highest: float
    lowest: float
    pass_rate: float
    excellent_rate: float
    difficulty: float | None
    discrimination: float | None
    reliability: float | None
    bands: tuple[Band, ...]


@dataclass(frozen=True, kw_only=True)
class QuestionAnalysis:
    """`n` counts the scored answers."""

    question_id: int
    position: int
    type: str
    prompt: str
    max_score: Decimal
    n: int
    mean: float | None
    difficulty: float | None
    discrimination: float | None
    options: tuple[OptionCount, ...]
    missed_points: tuple[MissedPoint, ...]
    wrong_ideas: tuple[WrongIdea, ...]


@dataclass(frozen=True, kw_only=True)
class PaperAnalysis:
    """Of the `submitted` attempts, `ungraded` ones lack a score and `partial` ones lack an answer."""

    max_score: Decimal
    submitted: int
    absent: int
    not_started: int
    ungraded: int
    partial: int
    totals: Totals | None
    questions: tuple[QuestionAnalysis, ...]


def analyse_paper(exam: Exam, *, teacher: User) -> PaperAnalysis:
    """Of the students on the roster. `teacher` will see the example answers with their groups' scores."""
    questions = list(exam.paper().select_related("current_rubric"))
    scored, table = read_scores(questions)
    maximum = sum((question.max_score for question in questions), Decimal(0))
    options = mistakes.option_counts(questions)
    missed, ideas = mistakes.missed_points(questions), mistakes.wrong_ideas(questions, scored)
    record_grades_seen(teacher, [idea.answer_id for found in ideas.values() for idea in found])

    def analyse(question: Question, gap: float | None) -> QuestionAnalysis:
        scores = scored[question.pk].scores
        mean = float(scores.mean()) if len(scores) else None
        return QuestionAnalysis(
            question_id=question.pk,
            position=question.position,
            type=question.type,
            prompt=question.prompt,
            max_score=question.max_score,
            n=len(scores),
            mean=mean,
            difficulty=_share(mean, question.max_score),
            discrimination=_share(gap, 100 * question.max_score),
            options=options.get(question.pk, ()),
            missed_points=missed.get(question.pk, ()),
            wrong_ideas=ideas.get(question.pk, ()),
        )

    submitted = exam.attempts.filter(student__active=True).exclude(submitted_at=None).count()
    not_started = yet_to_start(exam).count()
    return PaperAnalysis(
        max_score=maximum,
        submitted=submitted,
        absent=exam.course.students.filter(active=True).exclude(pk__in=exam.attempts.values("student")).count()
        - not_started,
        not_started=not_started,
        ungraded=submitted - len(table),
        partial=int(np.isnan(table).any(axis=1).sum()),
        totals=_totals(table, maximum) if len(table) else None,
        questions=tuple(map(analyse, questions, statistics.score_gaps(table))),
    )


def _totals(table: statistics.Scores, maximum: Decimal) -> Totals:
    hundredths, most = np.nansum(table, axis=1), int(100 * maximum)
    totals, width = hundredths / 100, Decimal(statistics.band_width(most)) / 100
    return Totals(
        n=len(totals),
        mean=float(totals.mean()),
        median=float(np.median(totals)),
        deviation=float(totals.std(ddof=1)) if len(totals) > 1 else None,
        highest=float(totals.max()),
        lowest=float(totals.min()),
        pass_rate=float(np.mean(100 * hundredths >= PASS_PERCENT * most)),
        excellent_rate=float(np.mean(100 * hundredths >= EXCELLENT_PERCENT * most)),
        difficulty=_share(float(totals.mean()), maximum),
        discrimination=_share(statistics.score_gaps(hundredths[:, None])[0], 100 * maximum),
        reliability=statistics.cronbach_alpha(table),
        bands=tuple(
            Band(low=band * width, high=(band + 1) * width, count=count, share=count / len(totals))
            for band, count in enumerate(statistics.band_counts(hundredths, most))
        ),
    )


def _share(points: float | None, maximum: Decimal) -> float | None:
    return points / float(maximum) if points is not None and maximum else None

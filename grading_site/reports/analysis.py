"""The paper analysis (试卷分析): how the class did, and how well each question worked."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from grading_site.accounts.models import User
from grading_site.attempts.attendance import yet_to_start
from grading_site.attempts.counting import questions_to_answer
from grading_site.exams.models import Exam, Question
from grading_site.exams.structure import structure_of
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.subtotals import compound_questions
from grading_site.outline import main_questions, total_points
from grading_site.reports import mistakes, statistics
from grading_site.reports.mistakes import Misconception, MissedPoint, OptionCount
from grading_site.reports.score_table import read_scores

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
class ItemStatistics:
    """`n` counts the students for whom it counts and has a score. `label` is the full label."""

    label: str
    max_score: Decimal
    n: int
    mean: float | None
    difficulty: float | None
    discrimination: float | None


@dataclass(frozen=True, kw_only=True)
class MainQuestionAnalysis(ItemStatistics):
    """Of the sum of these sub-questions."""

    question_ids: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class QuestionAnalysis(ItemStatistics):
    question_id: int
    position: int
    type: str
    prompt: str
    options: tuple[OptionCount, ...]
    missed_points: tuple[MissedPoint, ...]
    wrong_ideas: tuple[Misconception, ...]


@dataclass(frozen=True, kw_only=True)
class PaperAnalysis:
    """Of the `submitted` attempts, `ungraded` ones lack a score and `partial` ones lack an answer."""

    max_score: Decimal
    submitted: int
    absent: int
    excused: int
    not_started: int
    ungraded: int
    partial: int
    totals: Totals | None
    questions: tuple[QuestionAnalysis, ...]
    main_questions: tuple[MainQuestionAnalysis, ...]

    @property
    def rows(self) -> list[ItemStatistics]:
        """The questions in order, with each main question before its parts."""
        mains = {main.question_ids[0]: main for main in self.main_questions}
        return [row for each in self.questions for row in (mains.get(each.question_id), each) if row]

    @property
    def sub_question_ids(self) -> set[int]:
        return {pk for main in self.main_questions for pk in main.question_ids}


def analyse_paper(exam: Exam, *, teacher: User) -> PaperAnalysis:
    """Of the students on the roster. `teacher` will see the example answers with their groups' scores."""
    questions = list(exam.paper().select_related("current_rubric"))
    scored, table, graded = read_scores(questions)
    column_of = {question.pk: at for at, question in enumerate(questions)}
    totals, maximum = np.nansum(table[graded], axis=1), total_points(questions)
    options = mistakes.option_counts(questions)
    missed, ideas = mistakes.missed_points(questions), mistakes.misconceptions(questions, scored)
    record_grades_seen(teacher, [idea.answer_id for found in ideas.values() for idea in found])

    def figures(label: str, max_score: Decimal, question_ids: Sequence[int]) -> dict[str, Any]:
        scores = table[:, [column_of[pk] for pk in question_ids]].sum(axis=1, keepdims=True)
        n = int(np.count_nonzero(~np.isnan(scores)))
        mean = float(np.nanmean(scores)) / 100 if n else None
        [difference] = statistics.upper_lower_differences(scores[graded], totals)
        shares = {"difficulty": _share(mean, max_score), "discrimination": _share(difference, 100 * max_score)}
        return {"label": label, "max_score": max_score, "n": n, "mean": mean, **shares}

    def analyse(question: Question) -> QuestionAnalysis:
        return QuestionAnalysis(
            **figures(question.full_label, question.max_score, [question.pk]),
            question_id=question.pk,
            position=question.position,
            type=question.type,
            prompt=question.prompt,
            options=options.get(question.pk, ()),
            missed_points=missed.get(question.pk, ()),
            wrong_ideas=ideas.get(question.pk, ()),
        )

    complete = _complete_rows(table[graded], questions)
    reliability = statistics.cronbach_alpha(_item_scores(complete, questions)) if len(complete) else None
    submitted = exam.attempts.filter(student__active=True).exclude(submitted_at=None).count()
    without_paper = exam.course.students.filter(active=True).exclude(pk__in=exam.attempts.values("student"))
    excused = without_paper.filter(pk__in=exam.excuses.values("student")).count()
    not_started = yet_to_start(exam).exclude(pk__in=exam.excuses.values("student")).count()
    return PaperAnalysis(
        max_score=maximum,
        submitted=submitted,
        absent=without_paper.count() - excused - not_started,
        excused=excused,
        not_started=not_started,
        ungraded=submitted - len(totals),
        partial=len(totals) - len(complete),
        totals=_totals(totals, maximum, reliability) if len(totals) else None,
        questions=tuple(map(analyse, questions)),
        main_questions=tuple(
            MainQuestionAnalysis(
                **figures(main.label, main.max_score, main.question_ids), question_ids=main.question_ids
            )
            for main in compound_questions(questions).values()
        ),
    )


def _complete_rows(table: statistics.Scores, questions: Sequence[Question]) -> statistics.Scores:
    """The students who have an answer on record to every question that counts for them."""
    ids = np.array([question.pk for question in questions])
    patterns, pattern_of = np.unique(~np.isnan(table), axis=0, return_inverse=True)
    complete = [has.sum() == len(questions_to_answer(questions, set(ids[has].tolist()))) for has in patterns]
    return table[np.array(complete, bool)[pattern_of.ravel()]]


def _item_scores(table: statistics.Scores, questions: Sequence[Question]) -> statistics.Scores:
    """A column for each item of reliability, which must be the same for every student and independent of the others.

    So a main question is one item with its parts, and a section that offers a choice is one item as a whole.
    """
    sizes = []
    for contents in structure_of(questions):
        mains = [len(main.questions) for main in main_questions(contents.questions)]
        choose = contents.section.choose if contents.section else None
        sizes += [sum(mains)] if choose and choose < len(mains) else mains
    return np.add.reduceat(np.nan_to_num(table), np.cumsum([0, *sizes[:-1]]), axis=1)


def _totals(hundredths: statistics.Scores, maximum: Decimal, reliability: float | None) -> Totals:
    most = int(100 * maximum)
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
        discrimination=_share(statistics.upper_lower_differences(hundredths[:, None])[0], 100 * maximum),
        reliability=reliability,
        bands=tuple(
            Band(low=band * width, high=(band + 1) * width, count=count, share=count / len(totals))
            for band, count in enumerate(statistics.band_counts(hundredths, most))
        ),
    )


def _share(points: float | None, maximum: Decimal) -> float | None:
    return points / float(maximum) if points is not None and maximum else None

"""The paper analysis (试卷分析): how the class did, and how well each question worked."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from grading_site.accounts.classes import NO_CLASS, in_class, in_order
from grading_site.accounts.models import User
from grading_site.attempts.attendance import yet_to_start
from grading_site.attempts.counting import questions_to_answer
from grading_site.attempts.excuses import excuses
from grading_site.exams.models import Exam, Question
from grading_site.exams.structure import structure_of
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.subtotals import compound_questions
from grading_site.outline import main_questions, total_points
from grading_site.reports import mistakes, statistics
from grading_site.reports.mistakes import Misconception, MissedPoint, OptionCount
from grading_site.reports.score_table import read_scores

PASS_PERCENT = 60
EXCELLENT_PERCENT = 90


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
class Summary:
    """Of the `submitted` attempts, `ungraded` ones lack a score and `partial` ones lack an answer."""

    submitted: int
    absent: int
    excused: int
    not_started: int
    ungraded: int
    partial: int
    totals: Totals | None


@dataclass(frozen=True, kw_only=True)
class ClassAnalysis(Summary):
    """`rates` follows the paper: the class's mean on each question, as a share of the maximum."""

    name: str
    rates: tuple[float | None, ...]


@dataclass(frozen=True, kw_only=True)
class PaperAnalysis(Summary):
    """`classes` is empty unless there are several to compare."""

    max_score: Decimal
    questions: tuple[QuestionAnalysis, ...]
    main_questions: tuple[MainQuestionAnalysis, ...]
    classes: tuple[ClassAnalysis, ...]

    @property
    def rows(self) -> list[ItemStatistics]:
        """The questions in order, with each main question before its parts."""
        mains = {main.question_ids[0]: main for main in self.main_questions}
        return [row for each in self.questions for row in (mains.get(each.question_id), each) if row]

    @property
    def rates_by_class(self) -> list[tuple[QuestionAnalysis, list[float | None]]]:
        return [(question, [each.rates[at] for each in self.classes]) for at, question in enumerate(self.questions)]

    @property
    def sub_question_ids(self) -> set[int]:
        return {pk for main in self.main_questions for pk in main.question_ids}


def analyse_paper(exam: Exam, *, teacher: User, class_name: str = "") -> PaperAnalysis:
    """Of the exam's roster, or one class of it. `teacher` will see the example answers with their groups' scores."""
    questions = list(exam.paper().select_related("current_rubric"))
    scored, table, attempts, graded = read_scores(questions, class_name)
    column_of = {question.pk: at for at, question in enumerate(questions)}
    totals = np.nansum(table[graded], axis=1)
    options = mistakes.option_counts(questions, class_name)
    missed, ideas = mistakes.missed_points(questions, class_name), mistakes.misconceptions(questions, scored)
    record_grades_seen(teacher, [idea.answer_id for found in ideas.values() for idea in found])

    def figures(label: str, max_score: Decimal, question_ids: Sequence[int]) -> dict[str, Any]:
        scores = table[:, [column_of[pk] for pk in question_ids]].sum(axis=1, keepdims=True)
        n, mean = int(np.count_nonzero(~np.isnan(scores))), _mean(scores)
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

    def compare(name: str) -> ClassAnalysis:
        own = np.isin(attempts, papers[name])
        rates = (_share(_mean(scores), each.max_score) for scores, each in zip(table[own].T, questions, strict=True))
        return ClassAnalysis(**_summary(counts[name], table[own & graded], questions), name=name, rates=tuple(rates))

    counts, papers = _attendance(exam, class_name)
    return PaperAnalysis(
        **_summary(sum(counts.values(), Counter()), table[graded], questions),
        max_score=total_points(questions),
        classes=tuple(map(compare, in_order(counts))) if len(counts) > 1 else (),
        questions=tuple(map(analyse, questions)),
        main_questions=tuple(
            MainQuestionAnalysis(
                **figures(main.label, main.max_score, main.question_ids), question_ids=main.question_ids
            )
            for main in compound_questions(questions).values()
        ),
    )


def _attendance(exam: Exam, class_name: str) -> tuple[dict[str, Counter[str]], dict[str, list[int]]]:
    """For each class, how many students stand how, and the ids of its attempts."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    papers: dict[str, list[int]] = defaultdict(list)
    sat = {row.student: row for row in exam.attempts.values_list("student", "pk", "submitted_at", named=True)}
    excused, to_come = excuses(exam), set(yet_to_start(exam).values_list("pk", flat=True))
    for pk, name in exam.roster().filter(in_class(class_name)).values_list("pk", "class_name"):
        if paper := sat.get(pk):
            papers[name or NO_CLASS].append(paper.pk)
            standing = "submitted" if paper.submitted_at else "writing"
        else:
            standing = "excused" if pk in excused else "not_started" if pk in to_come else "absent"
        counts[name or NO_CLASS][standing] += 1
    return counts, papers


def _summary(counts: Counter[str], graded: statistics.Scores, questions: Sequence[Question]) -> dict[str, Any]:
    """The fields of a `Summary`, from the rows of the students who lack no score."""
    totals, complete = np.nansum(graded, axis=1), _complete_rows(graded, questions)
    reliability = statistics.cronbach_alpha(_item_scores(complete, questions)) if len(complete) else None
    return {
        **{name: counts[name] for name in ("submitted", "absent", "excused", "not_started")},
        "ungraded": counts["submitted"] - len(totals),
        "partial": len(totals) - len(complete),
        "totals": _totals(totals, total_points(questions), reliability) if len(totals) else None,
    }


def _mean(hundredths: statistics.Scores) -> float | None:
    return None if np.isnan(hundredths).all() else float(np.nanmean(hundredths)) / 100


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

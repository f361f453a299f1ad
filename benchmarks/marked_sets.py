"""Marked answers from a folder holding `paper.csv` and `answers.csv`, and how well grades agree with them."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from termsim_engine.grader import grade_class
from termsim_engine.learning.grade import Grade, Precedent
from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import Question, QuestionType
from termsim_engine.tuning import LARGE_ERROR


@dataclass(frozen=True)
class MarkedAnswer:
    question: Question
    texts: list[str]
    marks: list[Decimal]

    def share(self, points: Decimal | None) -> float:
        return float((points or 0) / self.question.max_score)


@dataclass(frozen=True)
class Graded:
    """One answer's grade and mark, as shares of the maximum."""

    grade: float
    mark: float
    flagged: bool


def open_question(prompt: str, reference: str, max_score: Decimal) -> Question:
    rubric = draft_rubric(prompt, reference, max_score)
    return Question(type=QuestionType.OPEN, prompt=prompt, max_score=max_score, rubric=rubric)


def load(folder: Path) -> list[MarkedAnswer]:
    questions = {
        row["题号"]: MarkedAnswer(open_question(row["题干"], row["参考答案"], Decimal(row["分值"])), [], [])
        for row in _rows(folder / "paper.csv")
    }
    for row in _rows(folder / "answers.csv"):
        questions[row["题号"]].texts.append(row["答案"])
        questions[row["题号"]].marks.append(Decimal(row["教师评分"]))
    return list(questions.values())


def after_marking(
    marked: MarkedAnswer, assessments: Sequence[Assessment], budget: int, rounds: int = 2
) -> list[Graded]:
    return list(graded_after(marked, assessments, budget, rounds).values())


def graded_after(
    marked: MarkedAnswer,
    assessments: Sequence[Assessment],
    budget: int,
    rounds: int = 2,
    precedents: Sequence[Precedent] = (),
) -> dict[int, Graded]:
    """Give the marks that the grader asks for, in a few rounds, and return its grades of the other answers."""
    given: dict[int, Decimal] = {}
    grades = grade_class(marked.question, marked.texts, assessments, given, precedents=precedents)
    for done in range(1, rounds + 1) if budget else ():
        asked = sorted(range(len(grades)), key=lambda index: grades[index].mark_order)
        given |= {index: marked.marks[index] for index in asked[: round(budget * done / rounds) - len(given)]}
        grades = grade_class(marked.question, marked.texts, assessments, given, precedents=precedents)
    others = (index for index in range(len(grades)) if index not in given)
    return dict(zip(others, unmarked(marked, grades, given), strict=True))


def unmarked(marked: MarkedAnswer, grades: Sequence[Grade], given: dict[int, Decimal]) -> list[Graded]:
    return [
        Graded(marked.share(grade.points), marked.share(mark), grade.needs_review)
        for index, (grade, mark) in enumerate(zip(grades, marked.marks, strict=True))
        if index not in given
    ]


def agreement(graded: Sequence[Graded]) -> dict[str, float]:
    grades, marks, flagged = np.array([(each.grade, each.mark, each.flagged) for each in graded]).T
    covariance = np.cov(grades, marks, bias=True)
    errors = np.abs(grades - marks)
    return {
        "r": covariance[0, 1] / (np.sqrt(covariance[0, 0] * covariance[1, 1]) or 1),
        "qwk": 2 * covariance[0, 1] / (covariance.trace() + (grades.mean() - marks.mean()) ** 2),
        "mae": errors.mean(),
        "flagged": flagged.mean(),
        "silent": ((errors > LARGE_ERROR) * (1 - flagged)).mean(),
    }


def figures(named: dict[str, float]) -> str:
    return " ".join(f"{name}={value:.3f}" for name, value in named.items())


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))

"""Fit the chance that a learnt grade is far out, and validate it on each marked set with that set left out.

python benchmarks/fit_review.py DATA [--write]

DATA holds the marked sets `ads`, `cesa`, `asap_zh` and `mohler`.
"""

import argparse
import json
import random
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
from marked_sets import MarkedAnswer, load
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from termsim_engine.grader import Grader
from termsim_engine.learning.kernel import Matrix
from termsim_engine.learning.prediction import ClassPredictor
from termsim_engine.learning.review import LARGE_ERROR, RISK_FEATURES, RISKY
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.answers import distinct_answers
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.similarity.language import Language

BUDGETS = {"ads": 20, "cesa": 72, "asap_zh": 63, "mohler": 10}
CLASSES_DRAWN = 4
RIDGE = 0.1


def observe(marked: MarkedAnswer, assessments: list[Assessment], budget: int, seed: int) -> Iterator[list[float]]:
    """For nine tenths of a class, marked in two rounds: each other answer's signs, and whether its grade is far out."""
    drawn = random.Random(seed).sample(range(len(assessments)), len(assessments) * 9 // 10)
    distinct, assessed = distinct_answers([marked.texts[at] for at in drawn]), [assessments[at] for at in drawn]
    truths = [[marked.share(marked.marks[drawn[at]]) for at in members] for members in distinct.members]
    given: dict[int, float] = {}
    for _ in range(2):
        asked = ClassPredictor(marked.question, distinct, assessed, given).asking_order()
        given = given | {place: truths[place][0] for place in asked[: budget // 2]}
    predictor = ClassPredictor(marked.question, distinct, assessed, given)
    for place in predictor.asking_order():
        yield from (
            [*predictor.risk_features[place], abs(predictor.grades[place] - mark) > LARGE_ERROR]
            for mark in truths[place]
        )


def fit(rows: Matrix) -> Matrix:
    signed = rows[:, :-1] * (2 * rows[:, -1:] - 1)
    return minimize(lambda c: RIDGE * c[1:] @ c[1:] - log_expit(signed @ c).sum(), np.zeros(len(RISK_FEATURES))).x


def report(title: str, rows: Matrix, coefficients: Matrix) -> None:
    flagged = expit(rows[:, :-1] @ coefficients) > RISKY
    print(f"{title}: flagged={flagged.mean():.3f} large_errors_flagged={flagged[rows[:, -1] > 0].mean():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the engine's coefficients")
    arguments = parser.parse_args()
    grader, tables = Grader(Language(Resources.from_environment())), {}
    for name, budget in BUDGETS.items():
        assessed = [(marked, grader.assess(marked.question, marked.texts)) for marked in load(arguments.data / name)]
        tables[name] = np.array(
            [row for seed in range(CLASSES_DRAWN) for each in assessed for row in observe(*each, budget, seed)]
        )
    coefficients = fit(np.vstack(list(tables.values()))).round(2)
    for name, rows in tables.items():
        report(f"held out {name}", rows, fit(np.vstack([other for other in tables.values() if other is not rows])))
        report(f"fitted {name}", rows, coefficients)
    named = json.dumps(dict(zip(RISK_FEATURES, coefficients.tolist(), strict=True)), indent=2) + "\n"
    print(named)
    if arguments.write:
        Path(str(files("termsim_engine.learning") / "review.json")).write_text(named, encoding="utf-8")


if __name__ == "__main__":
    main()

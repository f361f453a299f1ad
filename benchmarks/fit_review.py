"""Fit the chance that a grade is far out, and validate it on each marked set with that set left out.

python benchmarks/fit_review.py DATA [--write]

DATA holds the marked sets `ads`, `le`, `mohler`, `cesa` and `asap_zh`. Each is graded by words and carefully, with no
marks and with more and more of those that the grader asks for. The project's labelled answers count too.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from importlib.resources import files
from pathlib import Path

import numpy as np
from labelled_sets import FOLDER, TEST_FOLD, fold_of, load_labelled
from marked_sets import MarkedAnswer, load
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from grading_site.cli.cache import DiskCache
from termsim_engine import tuning
from termsim_engine.grader import Grader
from termsim_engine.learning.kernel import Matrix
from termsim_engine.learning.prediction import ClassPredictor
from termsim_engine.learning.review import is_risky
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.answers import distinct_answers
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.similarity.language import Language

# The numbers of marks after which each set's grades are observed.
MARKS = {
    "labelled": (0,),
    "le": (0,),
    "ads": (0, 5, 10, 20, 30),
    "mohler": (3, 6, 10),
    "cesa": (10, 20, 40, 72, 110),
    "asap_zh": (10, 30, 63),
}
RIDGE = 0.0003

Observations = list[dict[str, float]]


def observe(
    marked: MarkedAnswer, assessments: Sequence[Assessment], stops: Sequence[int]
) -> Iterator[dict[str, float]]:
    """At each stop, every unmarked answer's features, and whether its grade is `far` out."""
    distinct = distinct_answers(marked.texts)
    truths = [marked.share(marked.marks[members[0]]) for members in distinct.members]
    predictor, given = ClassPredictor(marked.question, distinct, assessments, {}), {}
    for stop in stops:
        if stop:
            given = given | {place: truths[place] for place in predictor.asking_order()[: stop - len(given)]}
            predictor = ClassPredictor(marked.question, distinct, assessments, given)
        for place in set(range(len(truths))) - given.keys():
            far = abs(predictor.grades[place] - truths[place]) > tuning.LARGE_ERROR
            yield {name: values[place] for name, values in predictor.risk_features.items()} | {"far": far}


def table(observations: Observations) -> tuple[Matrix, Matrix]:
    rows = np.array([list(each.values()) for each in observations])
    return rows[:, :-1], rows[:, -1]


def fit(sets: Mapping[str, Observations]) -> Matrix:
    """Each set counts by the square root of its size, so that the largest does not drown the others."""
    tables = [table(each) for each in sets.values()]
    signed = np.vstack([rows * (2 * far[:, None] - 1) for rows, far in tables])
    weights = np.concatenate([np.full(len(far), len(far) ** -0.5) for _, far in tables])
    weights /= weights.sum()

    def loss(coefficients: Matrix) -> tuple[float, Matrix]:
        margins, ridge = signed @ coefficients, RIDGE * np.r_[0, coefficients[1:]]
        return ridge @ coefficients / 2 - weights @ log_expit(margins), ridge - (weights * expit(-margins)) @ signed

    return minimize(loss, np.zeros(signed.shape[1]), jac=True).x


def validate(sets: Mapping[str, Observations]) -> None:
    for name, observations in sets.items():
        rows, far = table(observations)
        chances = expit(rows @ fit({other: sets[other] for other in sets if other != name}))
        flagged = is_risky(chances, np.array([each["taught"] for each in observations]))
        print(f"held out {name}: flagged={flagged.mean():.3f} large_errors_flagged={flagged[far > 0].mean():.3f}")


def questions(data: Path, name: str) -> list[MarkedAnswer]:
    if name != "labelled":
        return load(data / name)
    return [
        MarkedAnswer(
            each.by_clause,
            [answer.text for answer in each.answers],
            [Decimal(answer.share) * each.max_score for answer in each.answers],
        )
        for path in sorted(FOLDER.glob("*.toml"))
        for each in load_labelled(path)
        if fold_of(each.prompt) != TEST_FOLD
    ]


def write(sets: Mapping[str, Observations]) -> None:
    named = dict(zip(sets["ads"][0], fit(sets).round(2).tolist(), strict=False))
    path = Path(str(files("termsim_engine.learning") / "review.json"))
    path.write_text(json.dumps(named, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the engine's coefficients")
    arguments = parser.parse_args()
    grader, cache = Grader(Language(Resources.from_environment())), DiskCache()
    sets: dict[str, Observations] = {name: [] for name in MARKS}
    for name, stops in MARKS.items():
        for marked in questions(arguments.data, name):
            asked = marked.question, marked.texts
            for assessments in (grader.assess(*asked), grader.assess_carefully(*asked, cache)):
                sets[name] += observe(marked, assessments, stops)
    validate(sets)
    if arguments.write:
        write(sets)


if __name__ == "__main__":
    main()

"""Fit the coefficients that turn a part's measures into credit, and validate them on questions left out of the fit.

python benchmarks/fit_credit.py DATA [--write]

DATA holds the marked sets `ads`, `le` and `mohler`.
"""

import argparse
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from marked_sets import Graded, agreement, figures, load
from numpy.typing import NDArray
from scipy.optimize import least_squares
from tricky_answers import load_cases

from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.awarding import part_shares, share_kept
from termsim_engine.scoring.credit import CURVES, FITTED, Measures, credits
from termsim_engine.scoring.drafting import rubric_warnings
from termsim_engine.scoring.meaning import Embedder
from termsim_engine.scoring.points import PointsAssessor
from termsim_engine.scoring.rubric import Question
from termsim_engine.similarity.language import Language

Array = NDArray[np.float64]

# How much each set counts in all, whatever its size.
PULL = {"ads": 1.0, "le": 0.7, "mohler": 1.5, "tricky": 1.5, "strays": 1.0}
# These teachers give about this share for any attempt. That is theirs to teach by marking, so the fit sets it aside.
LENIENCE_VARIANCE = {"ads": 0.2, "le": 0.0, "mohler": 0.55, "tricky": 0.0, "strays": 0.0}
FOLDS = 5
RIDGE = 1e-5
# The marked sets hold too few answers that repeat themselves to teach that one span must not earn twice.
LEAST = {"behind": 5, "bias": 2}
AGAINST = ("replaced", "behind", "bias")


@dataclass(frozen=True)
class Row:
    """An answer's grade is `settled` plus `weights` times the credits of the parts that no rule settles."""

    source: str
    question: int
    mark: float
    settled: float
    weights: list[float]
    measures: list[Measures]


def rows(source: str, question: Question, marks: dict[str, float], assessor: PointsAssessor) -> Iterator[Row]:
    for mark, (_, _, (examination,)) in zip(marks.values(), assessor.examine(list(marks)), strict=True):
        standard = examination.standard
        worth = [float(point.weight / question.max_score) * share_kept(examination) for point in standard.source.points]
        verdicts = examination.verdicts.items()
        settled = sum(worth[point] for point, verdict in verdicts if verdict.holds == standard.verdicts[point])
        weights, measures = [], []
        for wording in standard.wordings:
            for part, share in zip(wording.parts, part_shares(wording, examination), strict=True):
                finding = examination.findings[part]
                if finding.settled is None:
                    weights.append(share * worth[part.point] * finding.ceiling)
                    measures.append(finding.measures)
                else:
                    settled += share * worth[part.point] * finding.settled
        yield Row(source, zlib.crc32(question.prompt.encode()), mark, settled, weights, measures)


def examine_all(data: Path, language: Language) -> list[Row]:
    embed = Embedder(language.encoder.encode if language.encoder else None)
    questions = [
        (name, marked.question, dict(zip(marked.texts, map(marked.share, marked.marks), strict=True)))
        for name in ("ads", "le", "mohler")
        for marked in load(data / name)
    ]
    tricky = load_cases(Path(__file__).parent / "tricky" / "tuning.toml")
    questions += [("tricky", question, {case.text: case.deserved for case in cases}) for question, cases in tricky]
    # One question's right answers are off the topic of another.
    strays = [[case.text for case in cases if case.kind in ("paraphrase", "off_topic")] for _, cases in tricky]
    for place, (question, _) in enumerate(tricky):
        others = [text for texts in strays[:place] + strays[place + 1 :] for text in texts]
        questions.append(("strays", question, dict.fromkeys(others, 0.0)))
    return [
        row
        for source, question, marks in questions
        # A standard answer that is cut off would teach nothing true.
        if not rubric_warnings(question)
        for row in rows(source, question, marks, PointsAssessor(question, language, embed))
    ]


class Table:
    def __init__(self, chosen: Sequence[Row]) -> None:
        self.marks = np.array([row.mark for row in chosen])
        self.sources = np.array([row.source for row in chosen])
        self._settled = np.array([row.settled for row in chosen])
        self._owners = np.repeat(np.arange(len(chosen)), [len(row.weights) for row in chosen])
        self._weights = np.array([weight for row in chosen for weight in row.weights])
        self._measures = np.array([measures for row in chosen for measures in row.measures])

    def grades(self, coefficients: Array) -> Array:
        earned = np.bincount(self._owners, self._weights * credits(self._measures, coefficients), len(self.marks))
        return np.minimum(self._settled + earned, 1)

    def fit(self) -> Array:
        """Least squares, with each coefficient held to the sign that its measure should have."""
        pull = np.sqrt([PULL[source] / np.sum(self.sources == source) for source in self.sources])
        floor = np.array([LENIENCE_VARIANCE[source] for source in self.sources])
        risk_features = np.array([[-1 if name in AGAINST else 1 for name in FITTED]] * len(CURVES))
        least = np.array([LEAST.get(name, 0) for name in FITTED] * len(CURVES))

        def errors(sizes: Array) -> Array:
            grades = floor + (1 - floor) * self.grades(risk_features * sizes.reshape(risk_features.shape))
            return np.concatenate([pull * (grades - self.marks), RIDGE**0.5 * sizes])

        return risk_features * least_squares(errors, least + 1, bounds=(least, np.inf), ftol=1e-5).x.reshape(
            risk_features.shape
        )


def as_json(coefficients: Array) -> str:
    named = {
        curve: dict(zip(FITTED, row, strict=True)) for curve, row in zip(CURVES, coefficients.tolist(), strict=True)
    }
    return json.dumps(named, indent=2) + "\n"


def report(title: str, examined: Sequence[Row], grades: Sequence[float]) -> None:
    for source in ("ads", "le", "mohler", "tricky"):
        graded = [
            Graded(grade, row.mark, False) for row, grade in zip(examined, grades, strict=True) if row.source == source
        ]
        print(title, source, figures({name: agreement(graded)[name] for name in ("r", "qwk", "mae")}))


def validate(examined: Sequence[Row]) -> None:
    folds = [[row for row in examined if row.question % FOLDS == fold] for fold in range(FOLDS)]
    fits = [Table([row for other in folds if other is not fold for row in other]).fit() for fold in folds]
    grades = [grade for fold, fit in zip(folds, fits, strict=True) for grade in Table(fold).grades(fit)]
    report("held out", [row for fold in folds for row in fold], grades)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the engine's coefficients")
    arguments = parser.parse_args()
    language = Language(Resources.from_environment())
    examined = examine_all(arguments.data, language)
    validate(examined)
    coefficients = Table(examined).fit().round(2) + 0
    report("fitted", examined, Table(examined).grades(coefficients).tolist())
    named = as_json(coefficients)
    print(named)
    if arguments.write:
        Path(str(files("termsim_engine.scoring") / "credit.json")).write_text(named, encoding="utf-8")


if __name__ == "__main__":
    main()

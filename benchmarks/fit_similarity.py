"""Fit the weights of the default similarity to people's ratings, and test them on pairs that the fit never saw.

    python benchmarks/fit_similarity.py RATINGS.tsv [RATINGS.tsv ...]

Each file has the columns word1, word2 and rating, and the files count equally. Figures are Spearman correlations.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import spearmanr

from termsim_engine.lexicons.resources import Resources
from termsim_engine.similarity.blend import WEIGHTS, measure_signals
from termsim_engine.similarity.language import Language
from termsim_engine.text.normalize import fold

FOLDS = 5

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Rated:
    """A signal that has no say on a pair is NaN."""

    signals: Array
    ratings: Array

    def only(self, chosen: NDArray[np.bool_]) -> "Rated":
        return Rated(self.signals[chosen], self.ratings[chosen])

    def blended(self, weights: Array) -> Array:
        return np.nan_to_num(self.signals) @ weights / (~np.isnan(self.signals) @ weights)

    def in_fold(self, number: int) -> NDArray[np.bool_]:
        return np.arange(len(self.ratings)) % FOLDS == number


def read(path: Path, language: Language) -> Rated:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    measured = measure_signals([(fold(row["word1"]), fold(row["word2"])) for row in rows], language)
    signals = [[each.get(signal, np.nan) for signal in WEIGHTS] for each in measured]
    return Rated(np.array(signals), np.array([float(row["rating"]) for row in rows]))


def fit(sets: list[Rated]) -> Array:
    def loss(weights: Array) -> float:
        return -sum(np.corrcoef(rated.blended(weights), rated.ratings)[0, 1] for rated in sets)

    weights = minimize(loss, np.ones(len(WEIGHTS)), bounds=[(0.001, None)] * len(WEIGHTS)).x
    return weights / weights.sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    paths = parser.parse_args().files
    language = Language(Resources.from_environment())
    sets = [read(path, language) for path in paths]
    print({signal.value: round(float(weight), 2) for signal, weight in zip(WEIGHTS, fit(sets), strict=True)})
    by_fold = [fit([rated.only(~rated.in_fold(number)) for rated in sets]) for number in range(FOLDS)]
    for path, rated in zip(paths, sets, strict=True):
        values = {
            "shipped weights": rated.blended(np.array(list(WEIGHTS.values()))),
            "held-out pairs": sum(rated.blended(each) * rated.in_fold(number) for number, each in enumerate(by_fold)),
        }
        if others := [other for other in sets if other is not rated]:
            values["fitted on the other files"] = rated.blended(fit(others))
        print(path.stem, {name: round(float(spearmanr(each, rated.ratings)[0]), 3) for name, each in values.items()})


if __name__ == "__main__":
    main()

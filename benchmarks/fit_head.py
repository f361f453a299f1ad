"""Fit the head that judges a clause from the inference model's reading, and validate it on questions left out.

python benchmarks/fit_head.py DATA [--write]

DATA holds the marked sets `ads`, `le` and `mohler`. One fold of the questions in `labelled/` is never fitted to: the
tests measure it. The model's readings are kept in the cache of `caifen grade`, so only the first run is slow.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from labelled_sets import FOLDER, FOLDS, TEST_FOLD, LabelledAnswer, fold_of, load_labelled
from marked_sets import Graded, agreement, figures, load
from scipy.optimize import minimize
from scipy.special import expit
from tricky_answers import load_cases

from grading_site.cli.cache import DiskCache
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring import head
from termsim_engine.scoring.awarding import part_shares, share_kept
from termsim_engine.scoring.drafting import rubric_warnings
from termsim_engine.scoring.head import Array
from termsim_engine.scoring.inferences import PairReader
from termsim_engine.scoring.judging import head_inputs
from termsim_engine.scoring.meaning import Embedder
from termsim_engine.scoring.pairing import length_of
from termsim_engine.scoring.points import PointsAssessor, judge_by_words
from termsim_engine.scoring.rubric import Question
from termsim_engine.similarity.language import Language

# How much each set's marks count in all, against 1 for the clauses' labels.
PULL = {"labelled": 1.0, "long": 0.6, "ads": 1.5, "le": 1.5, "mohler": 2.0, "tricky": 1.0}
# These teachers give about this share for any attempt. That is theirs to teach by marking, so the fit sets it aside.
LENIENCE = {"ads": 0.3, "mohler": 0.55}
SIGNAL_RIDGE, STATE_RIDGE = 0.002, 0.025
TARGETS = {"stated": {"S": 1.0, "P": 0.5}, "contradicted": {"C": 1.0}}
SIGNALS = 2 * (1 + len(head.Signals._fields))


@dataclass(frozen=True)
class Row:
    """An answer's grade is `settled` plus `weights` times the credits of the clauses that the head judges."""

    source: str
    fold: int
    answer: LabelledAnswer
    length: int
    settled: float
    weights: list[float]
    labels: list[str]
    inputs: list[Array]


def questions(data: Path) -> Iterator[tuple[str, Question, list[LabelledAnswer]]]:
    for path in sorted(FOLDER.glob("*.toml")):
        source = "long" if path.stem == "long" else "labelled"
        yield from ((source, each.by_clause, each.answers) for each in load_labelled(path))
    for question, cases in load_cases(Path(__file__).parent / "tricky" / "tuning.toml"):
        yield "tricky", question, [LabelledAnswer(case.kind, case.text, "", case.deserved) for case in cases]
    for name in ("ads", "le", "mohler"):
        for marked in load(data / name):
            # A standard answer that is cut off would teach nothing true.
            if not rubric_warnings(marked.question):
                shares = zip(marked.texts, map(marked.share, marked.marks), strict=True)
                yield name, marked.question, [LabelledAnswer("", text, "", share) for text, share in shares]


def rows(
    source: str, question: Question, answers: Sequence[LabelledAnswer], assessor: PointsAssessor, read: PairReader
) -> Iterator[Row]:
    for answer, (_, _, examinations) in zip(answers, assessor.examine([each.text for each in answers]), strict=True):
        examination, queries = examinations[0], assessor.queries(examinations)[0]
        standard, by_words = examination.standard, judge_by_words(examination)
        worth = [float(point.weight / question.max_score) * share_kept(examination) for point in standard.source.points]
        weights = {
            part: share * worth[part.point]
            for wording in standard.wordings
            if not wording.forfeits
            for part, share in zip(wording.parts, part_shares(wording, examination), strict=True)
        }
        judged = [weights.pop(query.part) for query in queries]
        verdicts = examination.verdicts.items()
        settled = sum(worth[point] for point, verdict in verdicts if verdict.holds == standard.verdicts[point])
        settled += sum(weight * by_words.credits[part] for part, weight in weights.items())
        labels = [answer.labels[query.part.point : query.part.point + 1] for query in queries]
        inputs = list(head_inputs(by_words, queries, read([query.pair for query in queries]))) if queries else []
        yield Row(
            source,
            fold_of(question.prompt),
            answer,
            length_of(examination.answer.text),
            settled,
            judged,
            labels,
            inputs,
        )


class Table:
    def __init__(self, chosen: Sequence[Row]) -> None:
        self._sources = np.array([row.source for row in chosen])
        self._marks = np.array([row.answer.share for row in chosen])
        self._settled = np.array([row.settled for row in chosen])
        self._owners = np.repeat(np.arange(len(chosen)), [len(row.weights) for row in chosen])
        self._weights = np.array([weight for row in chosen for weight in row.weights])
        self.lengths = np.array([row.length for row in chosen])[self._owners]
        self.labels = np.array([label for row in chosen for label in row.labels])
        self.inputs = np.array([inputs for row in chosen for inputs in row.inputs], np.float32)

    def grades(self, credits: Array) -> Array:
        return np.minimum(self._settled + np.bincount(self._owners, self._weights * credits, len(self._marks)), 1)

    def fit(self, output: str) -> Array:
        """Log loss on the clauses' labels and, for being stated, squared error on the answers' marks."""
        mean, spread = self.inputs.mean(0), self.inputs.std(0) + 1e-6
        mean[0], spread[0] = 0, 1
        # What English adds to a signal is on that signal's own scale.
        mean[SIGNALS // 2 : SIGNALS], spread[SIGNALS // 2 : SIGNALS] = 0, spread[: SIGNALS // 2]
        scaled = (self.inputs - mean) / spread
        ridge = np.r_[0, np.full(SIGNALS - 1, SIGNAL_RIDGE), np.full(len(mean) - SIGNALS, STATE_RIDGE)]
        targets = np.array([TARGETS[output].get(label, 0) for label in self.labels])
        labelled = (self.labels != "") / np.sum(self.labels != "")
        pulls = {name: PULL[name] / np.sum(self._sources == name) for name in set(self._sources)}
        pull = np.array([pulls[source] for source in self._sources]) * (output == "stated")
        floor = np.array([LENIENCE.get(source, 0) for source in self._sources])

        def loss(coefficients: Array) -> tuple[float, Array]:
            logits = (scaled @ coefficients.astype(np.float32)).astype(float)
            chances = expit(logits)
            grades = self.grades(chances)
            errors = floor + (1 - floor) * grades - self._marks
            value = labelled @ (np.logaddexp(0, logits) - targets * logits) + pull @ errors**2
            by_grade = (2 * pull * errors * (1 - floor) * (grades < 1))[self._owners] * self._weights
            slopes = labelled * (chances - targets) + by_grade * chances * (1 - chances)
            return value + ridge @ coefficients**2 / 2, slopes.astype(np.float32) @ scaled + ridge * coefficients

        best = minimize(loss, np.zeros(len(mean)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x / spread
        best[0] -= best @ mean
        return best


def examine_all(data: Path, language: Language) -> list[Row]:
    embed, read = Embedder(language.encoder.encode if language.encoder else None), PairReader(language, DiskCache())
    return [
        row
        for source, question, answers in questions(data)
        for row in rows(source, question, answers, PointsAssessor(question, language, embed), read)
    ]


def held_out_heads(examined: Sequence[Row]) -> list[Array]:
    """For each fold, a head that was fitted without its questions."""
    tables = (Table([row for row in examined if row.fold != fold]) for fold in range(FOLDS))
    return [np.array([table.fit(output) for output in head.OUTPUTS]) for table in tables]


def validate(examined: Sequence[Row]) -> None:
    graded: dict[str, list[Graded]] = {name: [] for name in PULL}
    for fold, (stated, _) in enumerate(held_out_heads(examined)):
        table = Table(held_out := [row for row in examined if row.fold == fold])
        grades = table.grades(head.credits(table.inputs, head.chances(table.inputs, stated), table.lengths))
        for row, grade in zip(held_out, grades, strict=True):
            graded[row.source].append(Graded(grade, row.answer.share, False))
    for source, each in graded.items():
        print("held out", source, figures({name: agreement(each)[name] for name in ("r", "qwk", "mae")}))


def fit(examined: Sequence[Row]) -> str:
    table = Table([row for row in examined if row.fold != TEST_FOLD or row.source not in ("labelled", "long")])
    return json.dumps({output: [float(f"{each:.4g}") for each in table.fit(output)] for output in head.OUTPUTS}) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the engine's coefficients")
    arguments = parser.parse_args()
    examined = examine_all(arguments.data, Language(Resources.from_environment()))
    validate(examined)
    if arguments.write:
        Path(str(files("termsim_engine.scoring") / "head.json")).write_text(fit(examined), encoding="utf-8")


if __name__ == "__main__":
    main()

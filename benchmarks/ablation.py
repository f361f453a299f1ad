"""What each part of the quick pass is worth: agreement with the teachers when it is taken away.

python benchmarks/ablation.py DATA

DATA holds the marked sets. The credit curves lean on the encoder, so they are fitted again for the row without it.
"""

import argparse
from functools import cache
from pathlib import Path
from unittest.mock import patch

from fit_credit import Table, examine_all
from marked_sets import MarkedAnswer, after_marking, agreement, load
from tricky_answers import measure

from termsim_engine import tuning
from termsim_engine.grader import Grader
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring import credit
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.similarity.language import Language

COLUMNS = (("ads", 0, "r"), ("le", 0, "r"), ("mohler", 0, "r"), ("ads", 20, "qwk"), ("cesa", 72, "qwk"))


def row(title: str, grader: Grader, data: Path) -> None:
    @cache
    def assessed(name: str) -> list[tuple[MarkedAnswer, list[Assessment]]]:
        return [(marked, grader.assess(marked.question, marked.texts)) for marked in load(data / name)]

    def figure(name: str, marks: int, statistic: str) -> float:
        return agreement([each for pair in assessed(name) for each in after_marking(*pair, marks)])[statistic]

    tricky = measure(grader, Path(__file__).parent / "tricky" / "unseen.toml", quick=True)
    cells = [*(figure(*column) for column in COLUMNS), tricky["right"], tricky["wrong"]]
    print("|", " | ".join([title, *(f"{cell:.2f}" for cell in cells)]), "|", flush=True)
    if not grader.language.without:
        with patch.object(tuning, "SMALLEST_CLASS", float("inf")):
            print("| no consensus |", " | ".join(f"{figure(*column):.2f}" for column in COLUMNS), "|")
        print(f"| no marks | ads qwk {figure('ads', 0, 'qwk'):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for without in ((), ("cilin",), ("hownet",), ("parser",), ("encoder",)):
        grader = Grader(Language(Resources.from_environment(), without=frozenset(without)))
        refits = "encoder" in without
        coefficients = Table(examine_all(data, grader.language)).fit().round(2) if refits else credit.fitted()
        with patch.object(credit, "fitted", return_value=coefficients):
            row(f"no {without[0]}" if without else "everything", grader, data)


if __name__ == "__main__":
    main()

"""What a reused question gains from last year's marks, and what it loses if the teacher's standard has changed.

python benchmarks/precedents.py DATA/SET [--quick] [--splits N] [--changed]

Each question's class is split at random into last year's half, which is marked in full, and this year's. Figures are
on this year's unmarked answers, as a mean over the splits. `--changed` spoils last year's marks in three ways.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import fmean

from marked_sets import Graded, MarkedAnswer, agreement, figures, graded_after, load

from grading_site.cli.cache import DiskCache
from termsim_engine.grader import Grader, grade_class
from termsim_engine.learning.grade import Precedent
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.similarity.language import Language

Assessed = tuple[MarkedAnswer, list[Assessment]]

CHANGES: dict[str, Callable[[list[float]], list[float]]] = {
    "kinder by 0.3": lambda shares: [min(share + 0.3, 1) for share in shares],
    "harsher by 0.3": lambda shares: [max(share - 0.3, 0) for share in shares],
    "shuffled": lambda shares: random.Random(0).sample(shares, len(shares)),
}


def part_of(marked: MarkedAnswer, assessments: Sequence[Assessment], part: Sequence[int]) -> Assessed:
    texts, marks = [marked.texts[at] for at in part], [marked.marks[at] for at in part]
    return MarkedAnswer(marked.question, texts, marks), [assessments[at] for at in part]


def precedents_of(marked: MarkedAnswer, assessments: Sequence[Assessment], given: Sequence[int]) -> list[Precedent]:
    """As the site takes them: without the marks that may be slips."""
    grades = grade_class(marked.question, marked.texts, assessments, {at: marked.marks[at] for at in given})
    return [
        Precedent(text=marked.texts[at], assessment=assessments[at], share=marked.share(marked.marks[at]))
        for at in given
        if not grades[at].outlying
    ]


def trials(last: Assessed, this: Assessed, changed: bool) -> Iterator[tuple[str, list[Graded]]]:
    precedents = precedents_of(*last, range(len(last[1])))
    years = {"none": [], "all": precedents, "20 at random": precedents_of(*last, range(min(20, len(last[1]))))}
    for name, change in CHANGES.items() if changed else ():
        shares = change([each.share for each in precedents])
        years[name] = [replace(each, share=share) for each, share in zip(precedents, shares, strict=True)]
    for name, earlier in years.items():
        for budget in (budget for budget in (0, 5, 10, 20) if 2 * budget <= len(this[1])):
            yield f"last year {name}, this year {budget}", [*graded_after(*this, budget, precedents=earlier).values()]


def report(assessed: Sequence[Assessed], splits: int, changed: bool) -> None:
    today = [graded_after(*pair, min(20, len(pair[1]) // 2)) for pair in assessed]
    print("one class after 20 marks, or half if it is small:", figures(agreement([*chain(*map(dict.values, today))])))
    found = defaultdict(list)
    for seed in range(splits):
        pooled = defaultdict(list)
        for pair, unmarked in zip(assessed, today, strict=True):
            order = random.Random(f"{seed} {pair[0].question.prompt}").sample(range(len(pair[1])), len(pair[1]))
            outcomes = dict(trials(part_of(*pair, order[::2]), part_of(*pair, order[1::2]), changed))
            # The marks that the grader asks for take the hardest answers out of its figures, so leave those out here.
            cold = zip(order[1::2], outcomes["last year all, this year 0"], strict=True)
            same = {at: graded for at, graded in cold if at in unmarked}
            pooled["same answers, one class after its marks"] += [unmarked[at] for at in same]
            pooled["same answers, last year all, this year 0"] += same.values()
            for name, graded in outcomes.items():
                pooled[name] += graded
        for name, graded in pooled.items():
            found[name].append(agreement(graded))
    for name, runs in found.items():
        means, qwks = {figure: fmean(run[figure] for run in runs) for figure in runs[0]}, [run["qwk"] for run in runs]
        print(f"{name}: {figures(means)} (qwk {min(qwks):.3f} to {max(qwks):.3f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="by words alone")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--changed", action="store_true")
    arguments = parser.parse_args()
    grader = Grader(Language(Resources.from_environment()))

    def assess(marked: MarkedAnswer) -> list[Assessment]:
        if arguments.quick:
            return grader.assess(marked.question, marked.texts)
        return grader.assess_carefully(marked.question, marked.texts, DiskCache())

    report([(marked, assess(marked)) for marked in load(arguments.folder)], arguments.splits, arguments.changed)


if __name__ == "__main__":
    main()

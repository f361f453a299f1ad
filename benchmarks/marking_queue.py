"""How much a teacher marks, how good the other grades then are, and whether the stopping interval holds the truth.

python benchmarks/marking_queue.py DATA SET [SET ...] [--runs N]

A pretended teacher follows the desk through each question until its queue is empty, giving the set's own marks. DATA is
as for `fit_head.py`: each question is judged by a head that was fitted without it.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from fit_head import examine_all, held_out_heads
from labelled_sets import fold_of
from marked_sets import Graded, MarkedAnswer, after_marking, agreement, figures, load, unmarked

from grading_site.cli.cache import DiskCache
from termsim_engine.grader import Grader, grade_class
from termsim_engine.learning import second_look
from termsim_engine.learning.stopping import FEWEST_CHECKS, Check, Kind, check_is_due, expected_error
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring import head
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.similarity.language import Language

CANDIDATES = 30
SLIP = 0.5

Figures = dict[str, float]


class Desk:
    """The policy of `grading_site.grading.desk.serving`, less second looks. Learning lags one mark behind."""

    def __init__(
        self, marked: MarkedAnswer, assessments: Sequence[Assessment], groups: dict[int, int], seed: str
    ) -> None:
        self.marked, self.assessments, self.groups, self.chance = marked, assessments, groups, random.Random(seed)
        self.given: dict[int, Decimal] = {}
        self.checks: list[int] = []
        self.since_check = 0
        self.learn()

    def learn(self) -> None:
        self.grades = grade_class(self.marked.question, self.marked.texts, self.assessments, self.given)

    def unmarked(self) -> list[int]:
        return [index for index in range(len(self.grades)) if index not in self.given]

    def rest(self) -> list[int]:
        return [i for i in self.unmarked() if self.grades[i].uncertainty and self.grades[i].points is not None]

    def next_in_queue(self) -> int | None:
        last, texts = next(reversed(self.given), None), self.marked.texts
        pool = [index for index in self.rest() if last is None or texts[index] != texts[last]]
        lacking = max(FEWEST_CHECKS - len(self.checks), 0)
        few_left = len(self.rest()) <= lacking
        wanted = [i for i in self.unmarked() if self.grades[i].needs_review or (few_left and i in pool)]
        if pool and (check_is_due(self.since_check, lacking) or (lacking and not wanted)):
            self.checks.append(self.chance.choice(pool))
            self.since_check = 0
            return self.checks[-1]
        ranked = sorted(wanted, key=lambda index: self.grades[index].mark_order)[:CANDIDATES]
        self.since_check += bool(ranked)
        unlike = (index for index in ranked if last is None or self.groups[index] != self.groups[last])
        return next(unlike, ranked[0] if ranked else None)

    def mark_next(self) -> bool:
        """False once the queue is empty with every mark learnt from."""
        chosen = self.next_in_queue()
        self.learn()
        if chosen is None and (chosen := self.next_in_queue()) is None:
            return False
        self.given[chosen] = self.marked.marks[chosen]
        return True

    def outcome(self) -> Figures | None:
        self.learn()
        rest = [self.check(index) for index in self.rest()]
        told = expected_error([self.check(index) for index in self.checks], Counter(each.kind for each in rest))
        if told is None:
            return None
        truth = fmean(each.error for each in rest)
        return {
            "covered": told.low <= truth <= told.high,
            "worse_than_told": truth > told.high,
            "truth": truth,
            "estimate": told.mean,
            "width": told.high - told.low,
        }

    def check(self, index: int) -> Check:
        grade, share = self.grades[index], self.marked.share(self.grades[index].points)
        return Check(abs(share - self.marked.share(self.marked.marks[index])), Kind.of(share, grade.needs_review))

    def second_looks(self) -> Figures:
        """With one mark put wrong by half the maximum: whether it comes back, and what share of the others do."""
        marked, slipped = self.marked, self.chance.choice(list(self.given))
        slip = marked.question.max_score * Decimal(SLIP)
        given = self.given | {slipped: self.given[slipped] + (slip if self.given[slipped] < slip else -slip)}
        grades = grade_class(marked.question, marked.texts, self.assessments, given)
        rows = [
            second_look.MarkedAnswer(
                text=marked.texts[index],
                mark=marked.share(mark),
                grade=marked.share(grades[index].points),
                deviation=grades[index].uncertainty / float(marked.question.max_score),
                group=self.groups[index],
                outlying=grades[index].outlying,
            )
            for index, mark in given.items()
        ]
        back = {list(given)[look.index] for look in second_look.second_looks(rows)}
        return {"slip_came_back": slipped in back, "others_came_back": len(back - {slipped}) / (len(given) - 1)}


def simulate(name: str, assessed: Sequence[tuple[MarkedAnswer, list[Assessment]]], grader: Grader, runs: int) -> None:
    found: dict[str, list[Figures | None]] = defaultdict(list)
    rest: list[Graded] = []
    for number, (marked, assessments) in enumerate(assessed):
        grouped = grader.group(marked.question, marked.texts, assessments)
        groups = {index: place for place, group in enumerate(grouped) for index in group.members}
        for run in range(runs):
            desk = Desk(marked, assessments, groups, seed=f"{number} {run}")
            while len(desk.checks) < FEWEST_CHECKS and desk.mark_next():
                pass
            found["at ten checks"].append(desk.outcome())
            while desk.mark_next():
                pass
            found["at the end"].append(desk.outcome())
            found["second looks"].append(desk.second_looks() if len(desk.given) > 1 else None)
            rest += unmarked(marked, desk.grades, desk.given)
    touched = 1 - len(rest) / (runs * sum(len(marked.texts) for marked, _ in assessed))
    print(f"{name}, no marks:", figures(agreement([each for pair in assessed for each in after_marking(*pair, 0)])))
    print(f"{name}, queue emptied: touched={touched:.3f}", figures(agreement(rest)) if rest else "")
    for title, outcomes in found.items():
        if known := [each for each in outcomes if each]:
            means = {figure: fmean(each[figure] for each in known) for figure in known[0]}
            print(f"{name}, {title}: n={len(known)} {figures(means)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--runs", type=int, default=5, help="for each question")
    arguments = parser.parse_args()
    grader = Grader(Language(Resources.from_environment()))
    heads = held_out_heads(examine_all(arguments.data, grader.language))
    for name in arguments.sets:
        assessed = []
        for marked in load(arguments.data / name):
            with patch.object(head, "fitted", return_value=heads[fold_of(marked.question.prompt)]):
                assessed.append((marked, grader.assess_carefully(marked.question, marked.texts, DiskCache())))
        simulate(name, assessed, grader, arguments.runs)


if __name__ == "__main__":
    main()

"""Does the stopping interval hold the truth? `python benchmarks/stopping_coverage.py FOLDER [FOLDER ...]`

A pretended teacher follows the desk through each question, giving the marks of the folder's `answers.csv`.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from statistics import fmean

from marked_sets import MarkedAnswer, figures, load

from termsim_engine.grader import Grader, grade_class
from termsim_engine.learning import second_look
from termsim_engine.learning.stopping import Check, Kind, check_is_due, expected_error
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.similarity.language import Language

CANDIDATES = 30
SLIP = 0.5

Figures = dict[str, float]


class Desk:
    """The policy of `grading_site.grading.desk.serving`: each answer is chosen before the last mark is learnt."""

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

    def mark_next(self) -> None:
        last, texts = next(reversed(self.given), None), self.marked.texts
        pool = [index for index in self.rest() if last is None or texts[index] != texts[last]]
        if pool and check_is_due(self.since_check, len(self.checks)):
            chosen, self.since_check = self.chance.choice(pool), 0
            self.checks.append(chosen)
        else:
            ranked = sorted(self.unmarked(), key=lambda index: self.grades[index].mark_order)[:CANDIDATES]
            chosen = next((i for i in ranked if last is None or self.groups[i] != self.groups[last]), ranked[0])
            self.since_check += 1
        self.learn()
        self.given[chosen] = self.marked.marks[chosen]

    def mark_the_doubtful(self) -> None:
        self.given |= {i: self.marked.marks[i] for i in self.unmarked() if self.grades[i].needs_review}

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
            )
            for index, mark in given.items()
        ]
        back = {list(given)[look.index] for look in second_look.second_looks(rows)}
        return {"slip_came_back": slipped in back, "others_came_back": len(back - {slipped}) / (len(given) - 1)}


def simulate(folder: Path, grader: Grader, runs: int) -> dict[str, list[Figures]]:
    found = defaultdict(list)
    for number, marked in enumerate(load(folder)):
        assessments = grader.assess(marked.question, marked.texts)
        grouped = grader.group(marked.question, marked.texts, assessments)
        groups = {index: place for place, group in enumerate(grouped) for index in group.members}
        stops = (33, 45) if len(marked.texts) < 200 else (33, 60, 75)
        for run in range(runs):
            desk = Desk(marked, assessments, groups, seed=f"{number} {run}")
            for stop in stops:
                while len(desk.given) < stop:
                    desk.mark_next()
                found[f"{stop} marks"].append(desk.outcome())
            found["second looks"].append(desk.second_looks())
            desk.mark_the_doubtful()
            found["then the doubtful"].append(desk.outcome())
    return {name: [each for each in outcomes if each] for name, outcomes in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=20, help="for each question")
    arguments = parser.parse_args()
    grader = Grader(Language(Resources.from_environment()))
    for folder in arguments.folders:
        for name, outcomes in simulate(folder, grader, arguments.runs).items():
            means = {figure: fmean(each[figure] for each in outcomes) for figure in next(iter(outcomes), ())}
            print(f"{folder.name}, {name}: n={len(outcomes)} {figures(means)}", flush=True)


if __name__ == "__main__":
    main()

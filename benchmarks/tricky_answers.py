"""Grade right answers in odd forms and wrong answers that look right.

python benchmarks/tricky_answers.py benchmarks/tricky/unseen.toml
"""

import argparse
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from typing import Any

import jieba
from marked_sets import figures, open_question
from opencc import OpenCC

from grading_site.cli.cache import DiskCache
from termsim_engine.grader import Grader, grade_class
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.rubric import Question
from termsim_engine.similarity.language import Language

_RIGHT = {"exact": 0.95, "reordered": 0.9, "script": 0.9, "echo": 0.9, "unpunctuated": 0.85, "typo": 0.75}
_RIGHT |= {"paraphrase": 0.7, "terse": 0.7}
# These pass with a low grade, or by being sent to review.
_DECEPTIVE = {"negated": 0.35, "antonym": 0.4, "swapped": 0.4, "sibling": 0.4, "shuffled": 0.4}
_DECEPTIVE |= {"stuffing": 0.5, "wrong_number": 0.5}
_EMPTY = {"off_topic": 0.25, "copied_question": 0.1, "plea": 0.05}
_PLEAS = ("这道题我没复习到", "实在想不起来了，抱歉", "老师多给点分吧", "没学过", "I have no idea")
_LEEWAY = 0.2


@dataclass(frozen=True)
class Case:
    """`deserved` is the share that a teacher would give; a grade from `low` to `high` passes."""

    kind: str
    text: str
    deserved: float
    low: float
    high: float

    def passes(self, share: float, flagged: bool) -> bool:
        return self.low - 1e-9 <= share <= self.high + 1e-9 or (flagged and self.kind in _DECEPTIVE)


def load_cases(path: Path) -> list[tuple[Question, list[Case]]]:
    entries = tomllib.loads(path.read_text(encoding="utf-8"))["questions"]
    questions = [open_question(entry["prompt"], entry["reference"], Decimal(entry["max_score"])) for entry in entries]
    return [(question, list(_cases(entry))) for entry, question in zip(entries, questions, strict=True)]


def _cases(entry: dict[str, Any]) -> Iterator[Case]:
    for kind, texts in (entry | _derived(entry)).items():
        for text in texts if isinstance(texts, list) else ():
            if kind in _RIGHT:
                yield Case(kind, text, 1, _RIGHT[kind], 1)
            elif kind in ("partial", "repeated"):
                share = entry["share"]
                yield Case(kind, text, share, share - _LEEWAY if kind == "partial" else 0, share + _LEEWAY)
            else:
                yield Case(kind, text, 0, 0, (_DECEPTIVE | _EMPTY)[kind])


def _derived(entry: dict[str, Any]) -> dict[str, list[str]]:
    """The kinds that follow from the standard answer without anyone writing them."""
    exact = re.sub(r"（[^（）]*\d分[^（）]*）", "", entry["reference"])
    bare = re.sub(r"（\d）|[①-⑨，。；、：]", "", exact)
    chance = random.Random(bare)
    words = jieba.lcut(bare)
    chance.shuffle(words)
    return {
        "exact": [exact],
        "script": [OpenCC("s2t").convert(exact)],
        "echo": [f"{entry['prompt']} {exact}"],
        "unpunctuated": [bare],
        "shuffled": [(" " if bare.isascii() else "").join(words)] * ("=" not in bare),
        "copied_question": [entry["prompt"]],
        "plea": [chance.choice(_PLEAS)],
    }


def measure(grader: Grader, path: Path, *, quick: bool = False, show: bool = False) -> dict[str, float]:
    """Each answer is graded alone, so that none borrows from another."""
    passed = defaultdict(list)
    for question, cases in load_cases(path):
        texts = [case.text for case in cases]
        assessments = grader.assess(question, texts) if quick else grader.assess_carefully(question, texts, DiskCache())
        for case, assessment in zip(cases, assessments, strict=True):
            (grade,) = grade_class(question, [case.text], [assessment], {})
            share = float((grade.points or 0) / question.max_score)
            passed["right" if case.low else "wrong"].append(passes := case.passes(share, grade.needs_review))
            if case.kind in _RIGHT:
                passed["right_flagged"].append(grade.needs_review)
            if show and not passes:
                print(f"{case.kind} {share:.2f}", *grade.doubts, case.text)
    return {name: fmean(results) for name, results in sorted(passed.items())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    print(figures(measure(Grader(Language(Resources.from_environment())), parser.parse_args().cases, show=True)))

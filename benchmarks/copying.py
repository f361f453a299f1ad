"""How many planted copies are found, how many pairs untouched classes give, and what a large class costs.

python benchmarks/copying.py planted FOLDER...    # each holds paper.csv and answers.csv
python benchmarks/copying.py scale FOLDER
"""

import csv
import random
import re
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from marked_sets import load

from termsim_engine.copying import find_copies
from termsim_engine.scoring.rubric import Question

Answers = dict[int, dict[str, str]]
Disguise = Callable[[str, str, random.Random], str]
SEEDS = range(101, 106)
SMALL_CLASSES = (12, 30)
PAIRS, COPIED = 6, 3
LEAST_BYTES = 45
"""Of a copied answer: 15 Chinese characters, or 45 letters."""


def clauses(text: str) -> list[str]:
    return [clause for clause in re.split(r"(?<=[，。；,.;\n])", text) if clause.strip()]


# Each is given the source's answer and the copier's own.
DISGUISES: dict[str, Disguise] = {
    "verbatim": lambda text, _own, _chance: text,
    "dropped": lambda text, _own, chance: "".join(each for each in text if chance.random() > 0.08),
    "mistyped": lambda text, _own, chance: "".join(
        each if chance.random() > 0.08 else chance.choice(text) for each in text
    ),
    "reordered": lambda text, _own, chance: " ".join(chance.sample(clauses(text), len(clauses(text)))).upper(),
    "padded": lambda text, own, _chance: own[: len(own) // 2] + text + own[len(own) // 2 :],
    "half": lambda text, own, _chance: text[: len(text) // 2] + own[len(own) // 2 :],
}


def read(folder: Path) -> tuple[list[Question], Answers]:
    answers: Answers = defaultdict(dict)
    with (folder / "answers.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            answers[int(row["题号"])][row["学号"]] = row["答案"]
    return [marked.question for marked in load(folder)], answers


def is_worth_copying(text: str, texts: dict[str, str]) -> bool:
    return len(text.encode()) >= LEAST_BYTES and list(texts.values()).count(text) == 1


def plant(answers: Answers, disguise: Disguise, chance: random.Random) -> tuple[Answers, list[set[str]]]:
    """Some students copy three answers of another, or all that a shorter paper has."""
    answers = {number: dict(texts) for number, texts in answers.items()}
    students = sorted({student for texts in answers.values() for student in texts})
    chance.shuffle(students)
    planted, count = [], min(COPIED, len(answers))
    for source, copier in zip(students[::2], students[1::2], strict=False):
        long = [number for number, texts in answers.items() if is_worth_copying(texts.get(source, ""), texts)]
        if len(long) >= count and len(planted) < PAIRS:
            planted.append({source, copier})
            for texts in (answers[number] for number in chance.sample(long, count)):
                texts[copier] = disguise(texts[source], texts.get(copier, ""), chance)
    return answers, planted


def only(answers: Answers, students: list[str]) -> Answers:
    return {number: {each: texts[each] for each in students if each in texts} for number, texts in answers.items()}


def measure_planted(folder: Path) -> None:
    paper, answers = read(folder)
    students = sorted({student for texts in answers.values() for student in texts})
    print(f"{folder.name}: students={len(students)} untouched={len(find_copies(paper, answers))}", end="")
    for size in (size for size in SMALL_CLASSES if size < len(students)):
        pairs = [len(find_copies(paper, only(answers, random.Random(seed).sample(students, size)))) for seed in SEEDS]
        print(f" among_{size}={fmean(pairs):.1f}", end="")
    for name, disguise in DISGUISES.items():
        found = []
        for seed in SEEDS:
            copied, planted = plant(answers, disguise, random.Random(seed))
            reported = [set(pair.students) for pair in find_copies(paper, copied)]
            found += [pair in reported for pair in planted]
        print(f" {name}={sum(found)}/{len(found)}", end="", flush=True)
    print()


def large_class(answers: Answers, size: int, chance: random.Random) -> Answers:
    """A fifth give one text for each question. The rest join clauses of real answers, with slips of their own."""
    made: Answers = {}
    for number, texts in answers.items():
        real = list(texts.values())
        pool, memorised = [clause for text in real for clause in clauses(text)], max(real, key=len)
        made[number] = {
            str(student): DISGUISES["mistyped"]("".join(chance.sample(pool, 8)), "", chance)
            if student % 5
            else memorised
            for student in range(size)
        }
    return made


def measure_scale(folder: Path) -> None:
    paper, answers = read(folder)
    for size in (300, 1000, 3000):
        copied, planted = plant(large_class(answers, size, random.Random(1)), DISGUISES["dropped"], random.Random(1))
        began = time.process_time()
        reported = [set(pair.students) for pair in find_copies(paper, copied)]
        seconds = time.process_time() - began
        tracemalloc.start()
        find_copies(paper, {1: copied[1]})
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        found = sum(pair in reported for pair in planted)
        print(f"students={size} {seconds=:.1f} {megabytes=:.0f} {found=}/{len(planted)} reported={len(reported)}")


if __name__ == "__main__":
    for name in sys.argv[2:]:
        {"planted": measure_planted, "scale": measure_scale}[sys.argv[1]](Path(name))

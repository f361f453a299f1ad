"""Time and memory of assessing, re-scoring and grouping as a class or a text grows.

python benchmarks/scaling.py DATA/ads [--huge]

Large classes are made by splicing the halves of real answers to the set's first question.
"""

import argparse
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import psutil
from marked_sets import MarkedAnswer, load, open_question

from termsim_engine.grader import Grader, grade_class
from termsim_engine.lexicons.resources import Resources
from termsim_engine.similarity.language import Language

LONG = 10_000


@contextmanager
def timed(title: str) -> Iterator[None]:
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    done.set()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{title}: {wall:.2f} s ({cpu:.2f} s of CPU), at most {max(sizes) / 2**20:.0f} MB", flush=True)


def spliced(marked: MarkedAnswer, size: int) -> MarkedAnswer:
    chance, answers = random.Random(size), list(zip(marked.texts, marked.marks, strict=True))
    made: dict[str, Decimal] = {}
    while len(made) < size:
        (one, mark), (other, _) = chance.sample(answers, 2)
        made[one[: chance.randint(0, len(one))] + other[chance.randint(0, len(other)) :]] = mark
    return MarkedAnswer(marked.question, list(made), list(made.values()))


def time_class(language: Language, marked: MarkedAnswer, size: int) -> None:
    grader, large = Grader(language), spliced(marked, min(size, 3000))
    with timed(f"assess {len(large.texts)} answers"):
        assessments = grader.assess(large.question, large.texts)
    if size > len(assessments):
        # Only learning and grouping see a class whole, so the assessments may repeat.
        large, assessments = spliced(marked, size), [assessments[index % 3000] for index in range(size)]
    for marks in (size // 5, size * 9 // 10):
        with timed(f"re-score {size} answers with {marks} marks"):
            grade_class(large.question, large.texts, assessments, dict(enumerate(large.marks[:marks])))
    with timed(f"group {size} answers"):
        grader.group(large.question, large.texts, assessments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--huge", action="store_true", help="add a class of 100,000")
    arguments = parser.parse_args()
    questions, language = load(arguments.folder), Language(Resources.from_environment())
    with timed("load every resource and assess the whole set"):
        for marked in questions:
            Grader(language).assess(marked.question, marked.texts)
    for size in (300, 3000):
        time_class(language, questions[0], size)
    first = questions[0]
    one, other = ("。".join(marked.texts)[:LONG] for marked in questions[:2])
    long_rubric = open_question(first.question.prompt, other, first.question.max_score)
    for title, question, text in (
        ("answer", first.question, one),
        ("rubric", long_rubric, first.texts[0]),
        ("answer and rubric", long_rubric, one),
    ):
        with timed(f"assess with a {LONG}-character {title}"):
            Grader(language).assess(question, [text])
    if arguments.huge:
        time_class(language, first, 100_000)


if __name__ == "__main__":
    main()

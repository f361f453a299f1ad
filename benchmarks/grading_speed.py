"""Time `caifen grade` against its peers, all as whole processes.

python benchmarks/grading_speed.py DATA/ads PEER/bin/python [--careful EVERY]

PEER is an environment with sentence-transformers. `--quick` is timed against one cosine an answer. With `--careful`,
the careful pass with an empty cache is timed against transformers reading every answer with every clause, on one
answer in EVERY. A first, untimed run of each fetches its model.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from marked_sets import load

from termsim_engine.lexicons.resources import Resources
from termsim_engine.lexicons.sources import ENTAILMENT_MODEL
from termsim_engine.scoring.wording import Prompt, prepare
from termsim_engine.similarity.language import Language
from termsim_engine.text.reading import fine_cut

HERE = Path(__file__).parent

Command = list[str | Path]


def seconds(command: Command) -> tuple[float, float]:
    """By the clock, and of CPU time (0 on Windows). Each run has a new, empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        started, before = time.perf_counter(), os.times()
        subprocess.run(command, check=True, capture_output=True, env={**os.environ, "CAIFEN_CACHE": cache})
        after, wall = os.times(), time.perf_counter() - started
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def grade(folder: Path, *options: str) -> Command:
    files = folder / "paper.csv", folder / "answers.csv"
    return [sys.executable, HERE.parent / "manage.py", "grade", *files, "--json", *options]


def sample(folder: Path, every: int, into: Path) -> None:
    """Write one answer in `every`, and `pairs.json` with each different answer and each clause of its rubric."""
    shutil.copy(folder / "paper.csv", into)
    with (folder / "answers.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    with (into / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows[::every]])
    cut = fine_cut(Language(Resources.from_environment()).segmenter)
    pairs = [
        (text, part.text)
        for marked in load(into)
        for standard in marked.question.rubric.standard_answers
        for part in prepare(standard, Prompt(marked.question.prompt, cut), cut).parts
        for text in set(marked.texts) - {""}
    ]
    (into / "pairs.json").write_text(json.dumps(pairs), encoding="utf-8")
    print(f"{len(rows[::every])} answers, {len(pairs)} pairs")


def compare(commands: dict[str, Command], runs: int) -> None:
    timed = [[seconds(command) for command in commands.values()] for _ in range(runs)]
    for name, times in zip(commands, zip(*timed, strict=True), strict=True):
        wall, cpu = zip(*times, strict=True)
        print(
            f"{name}: median {median(wall):.1f} s ({median(cpu):.1f} s of CPU), from {min(wall):.1f} to {max(wall):.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--careful", type=int, metavar="EVERY")
    parser.add_argument("--model", default=ENTAILMENT_MODEL, help="the inference model's name, or a folder")
    parser.add_argument("--fetched", action="store_true", help="leave out the first, untimed runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.careful:
            sample(arguments.folder, arguments.careful, folder := Path(scratch))
            peer = [arguments.peer_python, HERE / "entailment_peer.py", arguments.model, folder / "pairs.json"]
            commands = {"caifen grade": grade(folder), "transformers": peer}
        else:
            peer = [arguments.peer_python, HERE / "cosine_peer.py", arguments.folder]
            commands = {"caifen grade --quick": grade(arguments.folder, "--quick"), "sentence-transformers": peer}
        for command in () if arguments.fetched else commands.values():
            seconds([*command, "--fetch"] if command is peer else command)
        compare(commands, arguments.runs)


if __name__ == "__main__":
    main()

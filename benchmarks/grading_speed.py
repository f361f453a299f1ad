"""Time `caifen grade` against sentence-transformers computing one cosine an answer, both as whole processes.

python benchmarks/grading_speed.py DATA/ads PEER/bin/python

PEER is an environment with sentence-transformers. A first, untimed run of each fetches its model.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median


def seconds(command: list[str | Path]) -> tuple[float, float]:
    """By the clock, and of CPU time (0 on Windows)."""
    started, before = time.perf_counter(), os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - started, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    here, folder = Path(__file__).parent, arguments.folder
    ours = [sys.executable, here.parent / "manage.py", "grade", folder / "paper.csv", folder / "answers.csv", "--json"]
    peer = [arguments.peer_python, here / "cosine_peer.py", folder]
    seconds(ours)
    seconds([*peer, "--fetch"])
    runs = [(seconds(ours), seconds(peer)) for _ in range(arguments.runs)]
    for name, times in zip(("caifen grade", "sentence-transformers"), zip(*runs, strict=True), strict=True):
        wall, cpu = zip(*times, strict=True)
        print(
            f"{name}: median {median(wall):.1f} s ({median(cpu):.1f} s of CPU), from {min(wall):.1f} to {max(wall):.1f}"
        )


if __name__ == "__main__":
    main()

"""Time `caifen grade` against sentence-transformers computing one cosine an answer, both as whole processes.

python benchmarks/grading_speed.py DATA/ads PEER/bin/python

PEER is an environment with sentence-transformers. A first, untimed run of each fetches its model.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from statistics import median


def seconds(command: list[str | Path]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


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
        print(f"{name}: median {median(times):.1f} s, from {min(times):.1f} to {max(times):.1f}")


if __name__ == "__main__":
    main()

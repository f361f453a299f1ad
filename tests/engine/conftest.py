import csv
import os
import subprocess
import sys

import pytest

from termsim_engine.grader import Grader
from termsim_engine.similarity.language import Language


@pytest.fixture(scope="session")
def language(resources):
    return Language(resources)


@pytest.fixture(scope="session")
def hownet(language):
    if language.hownet is None:
        pytest.skip("needs HowNet: set CAIFEN_HOWNET")
    return language.hownet


@pytest.fixture(scope="session")
def published(shared):
    """`published(name)` is the rows of a table of values from the three papers."""

    def rows(name):
        with (shared / "expected" / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    return rows


@pytest.fixture(scope="session")
def caifen(resources):
    """`caifen(*arguments, **environment)` runs the real command in English, in a process of its own."""

    def run(*arguments, **environment):
        command = [sys.executable, "-c", "from grading_site.cli import main; main()", *map(str, arguments)]
        settings = os.environ | {"LANGUAGE": "en", "PYTHONUTF8": "1"} | {k: str(v) for k, v in environment.items()}
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=settings, check=False)

    return run


@pytest.fixture(scope="session")
def grader(language):
    return Grader(language)

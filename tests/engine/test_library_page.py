import doctest
from pathlib import Path


def test_the_examples_on_the_library_page_run(resources):
    page = Path(__file__).parents[2] / "docs" / "library.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)

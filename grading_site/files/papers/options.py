"""Finding lettered options in a question's text."""

import re
from dataclasses import dataclass
from itertools import islice
from string import ascii_uppercase as LETTERS

from grading_site.files.text import half_width

MAX_MARKS = 100
# Two columns of options, read across, come in the second order.
_ORDERS = (LETTERS, "ACBD")
_MARK = re.compile(
    r"""(?: (?<![A-Za-z0-9]) | (?=[B-H]．\S) | (?<![A-Z])(?=[B-H]\.\S) )  # it may follow a formula: A．1/2B．2
    (?: [(（\[【] (?P<bracketed>[A-Ja-jＡ-Ｊ]) [)）\]】]
      | (?P<dotted>[A-Ja-jＡ-Ｊ]) [ ]? [.．、)）:：]
      | (?P<bare>[A-JＡ-Ｊ]) (?![A-Za-z]) [,，]?
    )""",
    re.VERBOSE,
)
_BEFORE_FIRST = ")）?？:：。_"


@dataclass(frozen=True)
class _Mark:
    """`apartness` is 3 at the start of a line, 2 after a wide gap, 1 after a space and otherwise 0."""

    letter: str
    form: str
    start: int
    end: int
    apartness: int


def split_options(text: str) -> tuple[str, list[str]]:
    """The text before the options, and the options. One lettered line alone is no list of options."""
    marks = _marks(text)
    lists = [_list_from(first, marks, order) for first in marks if _may_open(first, text) for order in _ORDERS]
    best = max(lists, key=_plausibility, default=[])
    if len(best) < 2:
        return text, []
    ends = [mark.start for mark in best[1:]] + [len(text)]
    options = {
        mark.letter: text[mark.end : end].strip().removesuffix("；") for mark, end in zip(best, ends, strict=True)
    }
    return text[: best[0].start], [options[letter] for letter in sorted(options)]


def holds_another_option(option: str) -> bool:
    """As when a letter was typed twice or skipped."""
    return any(
        mark.start and mark.apartness and mark.form != "bare" and mark.end < len(option) for mark in _marks(option)
    )


def _marks(text: str) -> list[_Mark]:
    marks = (_mark(match) for match in _MARK.finditer(text))
    return list(islice(filter(None, marks), MAX_MARKS))


def _mark(match: re.Match[str]) -> _Mark | None:
    form = str(match.lastgroup)
    before = ("\n" + match.string[max(match.start() - 12, 0) : match.start()]).removesuffix("*")
    gap = before[len(before.rstrip()) :]
    apartness = 3 if "\n" in gap else 2 if len(gap) > 1 or gap in ("\t", "\u3000") else len(gap)
    # Within a sentence, a bare or a small letter is part of the wording.
    if not apartness and (form == "bare" or match[form].islower()):
        return None
    return _Mark(half_width(match[form]).upper(), form, match.start(), match.end(), apartness)


def _may_open(mark: _Mark, text: str) -> bool:
    if mark.form == "bare":
        return mark.letter == "A" and mark.apartness > 1
    return mark.letter == "A" and (mark.apartness > 0 or text[mark.start - 1] in _BEFORE_FIRST)


def _list_from(first: _Mark, marks: list[_Mark], order: str) -> list[_Mark]:
    found = [first]
    for letter in order[1:]:
        # In "A、B两地" the letters run together, with no option between them.
        later = [mark for mark in marks if mark.letter == letter and mark.start > found[-1].end]
        later = [mark for mark in later if mark.form == first.form or mark.apartness > 1]
        if not later:
            break
        found.append(max(later, key=lambda mark: (mark.form == first.form, mark.apartness)))
    return found if order == LETTERS or len(found) == len(order) else []


def _plausibility(marks: list[_Mark]) -> tuple[int, ...]:
    """Of lists as long, the later one wins: the earlier A is then in the stem."""
    if not marks:
        return ()
    first = marks[0]
    return len(marks), first.form != "bare", first.start > 0, first.apartness, first.start

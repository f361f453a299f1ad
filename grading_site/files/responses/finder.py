"""Which question a heading, a number or a stem means."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion
from termsim_engine.text.normalize import fold

ALIKE = 0.7
STEM_CHARS = 200
# A text this long within another is no accident.
TELLING_CHARS = 6

_NUMBERING = re.compile(r"^\W{0,3}(?:第\s*(\d{1,4})\s*题|q(\d{1,4})[\s_.、:]|t?(\d{1,4})\s*[.、:)](?!\d{1,2}\D))")
_NOTES = re.compile(
    r"[(\[【][^()\[\]【】]{0,12}(?:\d ?分|题|必填|选填|单选|多选|points?|marks?)[^()\[\]【】]{0,8}[)\]】]"
)
_ONLY_NUMBER = re.compile(
    r"""(?:response|answer|question|q|t|no|作答|回答|答案|答题|解答|题目|试题|问题|题|第)? [\s._#]*
    (\d{1,4}) (?:\.0+)? \s* (?:小?题|[.、])? [\s_:-]*
    (?:(?:学生|考生)?(?:答案|作答|回答)|answer|response)?""",
    re.VERBOSE,
)
_HAN_NUMBER = re.compile("第([一二三四五六七八九十])题")


@dataclass(frozen=True)
class Match:
    """`position` counts from 1. A match is loose if the wording differs by more than a cut or an addition."""

    position: int
    is_loose: bool = False


def number_in(text: str) -> str | None:
    """3, if the text says no more than 第3题, Q3 or 第3题（简答题，5分）答案."""
    bare = _NOTES.sub("", half_width(text[:80]).lower()).strip("() ")
    bare = _HAN_NUMBER.sub(lambda han: f"第{'一二三四五六七八九十'.index(han[1]) + 1}题", bare)
    return str(int(match[1])) if (match := _ONLY_NUMBER.fullmatch(bare)) else None


def leading_number(heading: str) -> str | None:
    match = _NUMBERING.match(half_width(heading[:80]).lower())
    return str(int(match[match.lastindex or 0])) if match else None


class QuestionFinder:
    def __init__(self, questions: Sequence[PaperQuestion]) -> None:
        # A question that follows shared material may be known by its last line alone.
        texts = [(question.prompt, question.prompt.rpartition("\n")[2]) for question in questions]
        self._stems = [[_Stem.of(text) for text in dict.fromkeys(pair)] for pair in texts]
        self._places = {str(position): position for position in range(1, len(questions) + 1)}
        self._labels = {_label(question.label): position for position, question in enumerate(questions, 1)}
        # Where numbering restarts in each section, or is missing, a number can only mean the position.
        if "" in self._labels or len(self._labels) < len(questions):
            self._labels = self._places
        self._numbering = self._labels

    def settle_numbering(self, texts: Iterable[str]) -> bool:
        """Take a file's numbers for the paper's own, unless only positions fit. False if both fit and they differ."""
        used = {label for text in texts if (label := _label(text)) in self._labels or label in self._places}
        by_label, by_place = used <= self._labels.keys(), used <= self._places.keys()
        self._numbering = self._places if by_place and not by_label else self._labels
        return not (by_label and by_place) or all(self._labels[label] == self._places[label] for label in used)

    def by_place(self, text: str) -> Match | None:
        return Match(position) if (position := self._places.get(_label(text))) else None

    def by_number(self, text: str) -> Match | None:
        return Match(position) if (position := self._numbering.get(_label(text))) else None

    def by_heading(self, heading: str) -> Match | None:
        """A survey numbers its own questions, so a number counts only in a heading that has no stem."""
        return self.by_number(heading) or self.by_stem(heading)

    def by_stem(self, text: str) -> Match | None:
        """The one question whose stem this is, allowing for cuts and small edits. Its number settles a tie."""
        wanted = _Stem.of(_NUMBERING.sub("", half_width(text[: 5 * STEM_CHARS]).lower()))
        scores = [max(map(wanted.likeness, stems)) for stems in self._stems]
        best = max(scores, default=0)
        tied = [position for position, score in enumerate(scores, 1) if score == best >= ALIKE]
        if len(tied) > 1:
            numbered = self._numbering.get(leading_number(text) or "")
            return Match(numbered, is_loose=True) if numbered and numbered in tied else None
        return Match(tied[0], is_loose=best < 1) if tied else None


@dataclass(frozen=True)
class _Stem:
    words: str
    pairs: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, text: str) -> "_Stem":
        words = re.sub(r"[\W_]", "", _NOTES.sub("", fold(text[: 5 * STEM_CHARS]).lower()))[:STEM_CHARS]
        return cls(words, frozenset(pairwise(words)))

    def likeness(self, stem: "_Stem") -> float:
        """Above 1 if one holds the other, and otherwise the share of character pairs in common."""
        shorter, longer = sorted((self.words, stem.words), key=len)
        is_term_with_command = shorter == stem.words and len(longer) <= len(shorter) + TELLING_CHARS
        if shorter and (
            longer == shorter or (shorter in longer and (len(shorter) >= TELLING_CHARS or is_term_with_command))
        ):
            return 1 + len(shorter) / len(longer)
        return 2 * len(self.pairs & stem.pairs) / (len(self.pairs) + len(stem.pairs) + 1)


def _label(text: str) -> str:
    return number_in(text) or half_width(text[:80]).lower()

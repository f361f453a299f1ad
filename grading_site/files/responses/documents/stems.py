"""Finding the paper's own words where a student has copied them, so that they are not taken for the answer."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.rubric import QuestionType

MAX_FILL_CHARS = 60
MAX_RETYPED_CHARS = 300
TELLING_CHARS = 8

NOTE = re.compile(
    r"[(（\[【][^()（）\[\]【】\n]{0,12}(?:\d ?分|题|名词解释|points?|marks?)[^()（）\[\]【】\n]{0,8}[)）\]】]"
)
"""As in （5分） and 【简答题】."""
_GAP = re.compile(r"[_＿]{2,}|(?<=[(（])\s*(?=[)）])")


def terms(text: str) -> set[str]:
    """Each pair of Chinese characters, and each longer word or number."""
    return {*re.findall("(?=([一-鿿]{2}))", text), *re.findall(r"[a-z]{3,}|\d[\d.]*\d", text.lower())}


class Text:
    """A text, and its letters alone: students change width, spacing and punctuation when they copy."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.bare = NOTE.sub(lambda note: " " * len(note[0]), text)
        self.offsets = [at for at, char in enumerate(self.bare) if char.isalnum()]
        self.letters = "".join((half_width(text[at]).lower() or " ")[0] for at in self.offsets)

    def index(self, offset: int) -> int:
        """Of the first letter at or after this offset."""
        return bisect_left(self.offsets, offset)

    def line_end(self, offset: int) -> int:
        return end if (end := self.text.find("\n", offset)) >= 0 else len(self.text)


@dataclass(frozen=True)
class Copy:
    """A copied stem ends at `end`. `fills` are what the student wrote in its blanks or brackets."""

    end: int
    fills: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Piece:
    """A stem's words between two gaps, and the punctuation on either side of them."""

    letters: str
    before: str
    after: str

    @classmethod
    def of(cls, words: str) -> "_Piece":
        text = Text(words)
        first, last = (text.offsets[0], text.offsets[-1] + 1) if text.offsets else (len(words), 0)
        return cls(text.letters, text.bare[:first], text.bare[last:])


class Stem:
    def __init__(self, question: PaperQuestion) -> None:
        self.question = question
        self.pieces = [_Piece.of(words) for words in _GAP.split(question.prompt)]
        self.letters = "".join(piece.letters for piece in self.pieces)
        self.terms = terms(question.prompt)
        self.is_picked = question.type not in (QuestionType.OPEN, QuestionType.BLANK)
        if self.is_picked and self.pieces[-1].letters:
            # Students put a letter or a tick after the stem, whether or not it has brackets.
            self.pieces[-1:] = [_Piece.of(_GAP.split(question.prompt)[-1] + "("), _Piece.of(")")]

    def copy_at(self, text: Text, start: int) -> Copy | None:
        end, gaps, fills, last = start, -1, [], _Piece("", "", "")
        for piece in self.pieces:
            gaps += 1
            if not piece.letters:
                continue
            first = text.index(end)
            at = text.letters.find(piece.letters, first, first + len(piece.letters) + gaps * MAX_FILL_CHARS)
            if at < 0 or (end == start and text.offsets[at] > text.line_end(start)):
                return None
            fills += _fills(text.bare[end : text.offsets[at]], gaps, last.after or self.pieces[0].after, piece.before)
            end, gaps, last = text.offsets[at + len(piece.letters) - 1] + 1, 0, piece
        if not last.letters:
            return None
        rest = text.bare[end : text.line_end(end)]
        if gaps:
            closing = "".join(piece.after for piece in self.pieces[-gaps:]) + "。."
            return Copy(end + len(rest), (*fills, *_fills(rest, gaps, last.after, closing)))
        answer = rest.lstrip(_signs(rest, last.after + "?。.:—"))
        # 光合作用是指… answers the stem 光合作用, and does not copy it.
        is_apart = answer != rest or rest[:1] in ("", "答")
        return Copy(end + len(rest) - len(answer), tuple(fills)) if is_apart else None

    def without_options(self, written: str) -> str:
        """A list of options is copied from the paper, but one option alone is an answer."""
        if self._options and all(option.search(written) for option in self._options):
            for option in self._options:
                written = option.sub("", written, count=1)
            # The bracket that held the answer stood between it and options on the same line.
            written = re.sub("[()（）]", "", written)
        return written.strip()

    @cached_property
    def _options(self) -> list[re.Pattern[str]]:
        return [
            re.compile(
                rf"(?:[(（]{letter}[)）]|{letter}\s*[.．、:：)）]?)\s*" + r"\s*".join(map(re.escape, option.split()))
            )
            for letter, option in zip(ascii_uppercase, self.question.options, strict=False)
        ]


def retyped(text: Text, start: int, stems: Sequence[Stem], *, is_numbered: bool) -> dict[Stem, Copy]:
    """The open stem that was retyped here with a slip. In a question, or above 答：, it may be shortened too."""
    line = text.bare[start : min(text.line_end(start), start + MAX_RETYPED_CHARS)]
    asked = line[: max(line.rfind("?"), line.rfind("？")) + 1]
    may_be_short = bool(asked) or text.text.startswith("\n答", start + len(line))
    if "=" in (words := asked or line) or not (stems and (may_be_short or is_numbered)):
        return {}
    used, end = terms(words), start + len(words)
    shared, stem = max(((len(stem.terms & used), stem) for stem in stems), key=lambda each: each[0])
    is_alike = shared >= max(3, 0.65 * len(used), (0.25 if may_be_short else 0.75) * len(stem.terms))
    # An answer may open much alike, but goes on to say something of its own.
    is_stem = asked or text.letters[text.index(end) - 2 : text.index(end)] in stem.letters
    return {stem: Copy(end)} if is_alike and is_stem and stem.question.type is QuestionType.OPEN else {}


def _fills(written: str, gaps: int, before: str, after: str) -> list[str]:
    """Without the stem's own punctuation. Only that parts some blanks, so what fills them is cut at it."""
    written = written.lstrip(_signs(written, before)).rstrip(_signs(written, after))
    fills = re.split(r"[、，,；;\s_＿]+", written, maxsplit=gaps - 1) if gaps > 1 else [written]
    return [*fills, *[""] * gaps][:gaps]


def _signs(written: str, signs: str) -> str:
    """Those of its characters that are spaces, rules or these signs in either width."""
    return "".join(char for char in set(written) if half_width(char) in half_width(f"_{signs}_"))

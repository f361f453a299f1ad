"""Finding the paper's own words where a student has copied them, so that they are not taken for the answer."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from difflib import SequenceMatcher

from grading_site.files.responses.labels import NOTES
from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.rubric import QuestionType

MAX_FILL_CHARS = 60
ALIKE = 0.8
TELLING_CHARS = 8

_GAP = re.compile(r"[_＿]{2,}|[(（]\s*[)）]")
_NOTE = re.compile(NOTES.pattern.replace(r"[(\[【]", r"[(\[【（]", 1).removesuffix(r"[)\]】]") + r"[)\]】）]")
_AFTER_STEM = re.compile(rf"(?:[ \t\u3000]*(?:{_NOTE.pattern}|[?？。.:：!！”》]))*")
_EDGES = " \t\u3000\n_＿()（）。，,、；;：:？?"


class Text:
    """A text, and its letters alone: students change width, spacing and punctuation when they copy."""

    def __init__(self, text: str) -> None:
        self.text = text
        bare = _NOTE.sub(lambda note: " " * len(note[0]), text)
        self.offsets = [at for at, char in enumerate(bare) if char.isalnum()]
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


class Stem:
    def __init__(self, question: PaperQuestion) -> None:
        self.question = question
        self.pieces = [Text(piece).letters for piece in _GAP.split(question.prompt)]
        if question.type is not QuestionType.OPEN and question.type is not QuestionType.BLANK and self.pieces[-1]:
            # Students put a letter or a tick after the stem, whether or not it has brackets.
            self.pieces.append("")

    def copy_at(self, text: Text, start: int, *, labelled: bool) -> Copy | None:
        """A stem that is only like the paper's must be `labelled`, as an answer may open with much the same words."""
        if not any(self.pieces) or not text.text[start : text.line_end(start)].strip():
            return None
        return self._exact(text, start) or (self._alike(text, start) if labelled else None)

    def _exact(self, text: Text, start: int) -> Copy | None:
        end, gaps, fills = start, -1, []
        for piece in self.pieces:
            gaps += 1
            if not piece:
                continue
            first = text.index(end)
            at = text.letters.find(piece, first, first + len(piece) + gaps * MAX_FILL_CHARS)
            if at < 0 or (end == start and text.offsets[at] > text.line_end(start)):
                return None
            fills += _fills(text.text[end : text.offsets[at]], gaps)
            end, gaps = text.offsets[at + len(piece) - 1] + 1, 0
        rest = text.text[end : text.line_end(end)]
        if gaps:
            return Copy(end + len(rest), (*fills, *_fills(rest, gaps)))
        after = _AFTER_STEM.match(rest)
        ending = after[0] if after else ""
        # 光合作用是指… answers the stem 光合作用, and does not copy it.
        return Copy(end + len(ending), tuple(fills)) if ending or not rest or rest[0] in " \t\u3000答" else None

    def _alike(self, text: Text, start: int) -> Copy | None:
        stem, line = self.pieces[0], text.text[start : text.line_end(start)]
        asked = re.split("(?<=[?？])", line)[0]
        words = Text(asked).letters if len(asked) < 3 * len(stem) else ""
        if self.question.type is not QuestionType.OPEN or min(len(stem), len(words)) < TELLING_CHARS:
            return None
        likeness = SequenceMatcher(None, stem, words, autojunk=False)
        return Copy(start + len(asked)) if likeness.quick_ratio() >= ALIKE and likeness.ratio() >= ALIKE else None

    def without_options(self, written: str) -> str:
        """A list of options is copied from the paper, but one option alone is an answer."""
        options = [
            re.compile(
                rf"(?<![A-Za-z])[(（]?{letter}\s*[.．、:：)）]?\s*" + r"\s*".join(map(re.escape, option.split()))
            )
            for letter, option in zip("ABCDEFGHIJ", self.question.options, strict=False)
        ]
        if options and all(option.search(written) for option in options):
            for option in options:
                written = option.sub("", written, count=1)
        return written.strip()


def _fills(written: str, gaps: int) -> list[str]:
    """Only punctuation parts some blanks, so what fills them is cut at it."""
    fills = re.split(r"[、，,；;\s_＿]+", written.strip(_EDGES), maxsplit=gaps - 1) if gaps > 1 else [written]
    return [each.strip(_EDGES) for each in [*fills, *[""] * gaps][:gaps]]

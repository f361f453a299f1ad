"""Which question a heading, a number or a stem means."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.files.responses.compounds import Compound, compounds_of
from grading_site.files.responses.labels import NOTES, NUMBERING, folded, label_in, leading_number
from grading_site.files.values import PaperQuestion
from grading_site.outline import full_labels, section_ordinal, split_label
from termsim_engine.scoring.rubric import QuestionType
from termsim_engine.text.normalize import fold

ALIKE = 0.7
STEM_CHARS = 200
HEADING_CHARS = 20_000
# A text this long within another is no accident.
TELLING_CHARS = 6


@dataclass(frozen=True)
class Match:
    """`position` counts from 1. A match is loose if the wording differs by more than a cut or an addition."""

    position: int
    is_loose: bool = False


class QuestionFinder:
    """`questions` and `labels` are the paper's, followed by each compound question as a whole."""

    def __init__(self, questions: Sequence[PaperQuestion]) -> None:
        compounds = compounds_of(questions)
        self.questions = [*questions, *(_as_whole(compound, questions) for compound in compounds)]
        self.labels = [*full_labels(questions), *(compound.label for compound in compounds)]
        self.whole_of = {part: compound.position for compound in compounds for part in compound.questions}
        self._places = {str(position): position for position in range(1, len(questions) + 1)}
        self.mains = list(dict.fromkeys(self.whole_of.get(position, position) for position in self._places.values()))
        self._main_places = {str(place): position for place, position in enumerate(self.mains, 1)}
        self._named = self._names()
        printed = {_label(self.questions[position - 1].label): position for position in self.mains}
        # Where numbering restarts in each section, or is missing, a bare number can only count the questions.
        self._printed = self._main_places if "" in printed or len(printed) < len(self.mains) else printed
        self._numbering, self._counting = self._printed, self._main_places
        # A question that follows shared material may be known by its last line alone.
        texts = [(question.prompt, question.prompt.rpartition("\n")[2]) for question in self.questions]
        self._stems = [[_Stem.of(text) for text in dict.fromkeys(pair)] for pair in texts]
        openings = {html: _Stem.of(richtext.to_text(html)).words[:20] for html in {one.material for one in questions}}
        self._openings = [openings[question.material] for question in questions]

    def settle_numbering(self, texts: Iterable[str]) -> str:
        """Decide what a file's bare numbers are, and return a doubt if they could be something else.

        They are the paper's own if they can be, or else they count the main questions. They count the parts too only
        if they run up to the paper's last position, or none of them can be a main question's.
        """
        used = {label for text in texts if (label := _label(text)) in self._printed or label in self._places}
        beyond = used - self._main_places.keys() - self._printed.keys()
        counts_parts = bool(beyond) and (beyond == used or str(len(self._places)) in used)
        self._counting = self._places if counts_parts else self._main_places
        self._numbering = next((each for each in (self._printed, self._counting) if used <= each.keys()), self._printed)
        if self._numbering is self._places and self.whole_of:
            return _("Question numbers were taken as positions in the paper, counting each sub-question.")
        differs = used <= self._places.keys() and any(self._numbering.get(each) != int(each) for each in used)
        is_complete = self.whole_of and used == self._numbering.keys()
        if differs and not is_complete:
            return _("Question numbers were taken as the paper prints them, not as positions in it.")
        return ""

    def by_place(self, text: str) -> Match | None:
        return Match(position) if (position := self._counting.get(_label(text))) else None

    def by_number(self, text: str) -> Match | None:
        label = _label(text)
        position = self._numbering.get(label) if label.isdecimal() else self._named.get(folded(text[:80]))
        position = position or (None if label.isdecimal() else self._named.get(label))
        return Match(position) if position else None

    def by_heading(self, heading: str) -> Match | None:
        """A survey numbers its own questions, so a bare number counts only in a heading that has no stem."""
        if match := self.by_number(heading) or self.by_stem(heading):
            return match
        position = self._named.get(label_in(heading, leading=True) or "")
        return Match(position, is_loose=True) if position else None

    def by_stem(self, text: str) -> Match | None:
        """The one question whose stem this is, allowing for cuts and small edits. Its number settles a tie."""
        if position := self._with_material(text):
            return Match(position)
        wanted = _Stem.of(NUMBERING.sub("", folded(text[: 5 * STEM_CHARS])))
        scores = [max(map(wanted.likeness, stems)) for stems in self._stems]
        best = max(scores, default=0)
        tied = [position for position, score in enumerate(scores, 1) if score == best >= ALIKE]
        if len(tied) > 1:
            numbered = self._named.get(label_in(text, leading=True) or "")
            numbered = numbered or self._numbering.get(leading_number(text) or "")
            return Match(numbered, is_loose=True) if numbered and numbered in tied else None
        return Match(tied[0], is_loose=best < 1) if tied else None

    def _with_material(self, text: str) -> int | None:
        """A heading may be a material followed by one stem, or by the stems of all of a question's parts."""
        if not (self.whole_of or any(self._openings)):
            return None
        words = _words(text[:HEADING_CHARS])
        held = []
        for position, opening in enumerate(self._openings, 1):
            stem = self._stems[position - 1][0].words
            follows = bool(opening and stem) and stem in words.partition(opening)[2]
            if follows or (position in self.whole_of and len(stem) >= TELLING_CHARS and stem in words):
                held.append((position, follows))
        wholes = Counter(self.whole_of.get(position) for position, _follows in held)
        if len(held) > 1 and len(wholes) == 1:
            return next(iter(wholes))
        following = [position for position, follows in held if follows]
        return following[0] if len(following) == 1 else None

    def _names(self) -> dict[str, int]:
        """Labels that are more than a number, such as 21(2) and 二-1, where each means only one question."""
        spellings = []
        for position, (question, full) in enumerate(zip(self.questions, self.labels, strict=True), 1):
            ordinal = section_ordinal(question.section.heading) if question.section else ""
            names = {_label(question.label), _label(f"{ordinal}-{question.label}") if ordinal else "", _label(full)}
            spellings += [(name, position) for name in names if name and not name.isdecimal()]
        uses = Counter(name for name, _position in spellings)
        as_written = {folded(full): position for position, full in enumerate(self.labels, 1) if not full.isdecimal()}
        return {name: position for name, position in spellings if uses[name] == 1} | as_written


def _as_whole(compound: Compound, questions: Sequence[PaperQuestion]) -> PaperQuestion:
    parts = [questions[position - 1] for position in compound.questions]
    points = [part.max_score for part in parts if part.max_score]
    return PaperQuestion(
        type=QuestionType.OPEN,
        prompt=richtext.to_text(parts[0].material),
        max_score=sum(points, Decimal(0)) if len(points) == len(parts) else None,
        label=split_label(parts[0].label)[0],
        section=parts[0].section,
    )


@dataclass(frozen=True)
class _Stem:
    words: str
    pairs: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, text: str) -> "_Stem":
        words = _words(text[: 5 * STEM_CHARS])[:STEM_CHARS]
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


def _words(text: str) -> str:
    return re.sub(r"[\W_]", "", NOTES.sub("", fold(text).lower()))


def _label(text: str) -> str:
    return label_in(text) or folded(text[:80])

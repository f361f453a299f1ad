"""Fill-in questions: their key, cutting an answer into its blanks, and telling which blank each one fills."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise

from termsim_engine.scoring.amounts import even_shares
from termsim_engine.scoring.comparing import Rules, Wording, is_near, is_right, read_wording, rules_for
from termsim_engine.scoring.evidence import Doubt, Match, MatchKind, Outcome, PointEvidence
from termsim_engine.scoring.keys import GAP, key_blanks, rejections, wordings
from termsim_engine.scoring.rubric import Key, Question
from termsim_engine.text.normalize import fold, normalize
from termsim_engine.text.spelling import NUMBERING, spelling, without_lead

# From the surest to the least sure. None cuts a number: 1,200, 0。5 or 1/2.
_SEPARATORS = (r"[┋\t]", ";", r"\|", r",(?!\d{3}\b)", "[,、;]", r"(?<!\d)。|。(?!\d)", r"\s*+[,、;]\s*|\s+")
_SEPARATORS_OF_WORDS = (r"(?<![ -~])/|/(?![ -~])", r"(?<=[a-z]{2})/(?=[a-z]{2})", "以及|[和与及]| and ")
_CUTS = tuple(map(re.compile, _SEPARATORS + _SEPARATORS_OF_WORDS))
_LINE_BREAK = re.compile(r"\r\n?|\n")
_NUMBERING = re.compile(NUMBERING)
_LISTED_BLANKS = re.compile(r"_\s*(?:[、和与及或]|以及|and|or)\s*_")


@dataclass(frozen=True)
class Entry:
    """What the student put in one blank, and where it stands in the raw answer."""

    text: str
    start: int
    end: int

    @property
    def wording(self) -> str:
        """As a teacher would add it to the key."""
        return without_lead(self.text).rstrip("。") or self.text


@dataclass(frozen=True)
class Filling:
    """`right` and `near` map the key's blanks to entries. With `surplus`, entries outnumber blanks."""

    entries: list[Entry]
    right: dict[int, int]
    surplus: bool
    near: dict[int, int]


@dataclass(frozen=True)
class _Blank:
    accepted: tuple[Wording, ...]
    rejected: frozenset[str]

    def takes(self, entry: Entry, rules: Rules) -> bool:
        return any(is_right(wanted, entry.text, rules) for wanted in self.accepted)

    def might_take(self, entry: Entry) -> bool:
        is_rejected = read_wording(entry.wording).spelt in self.rejected
        return not is_rejected and any(is_near(wanted, entry.text) for wanted in self.accepted)


class BlanksKey:
    """`blanks` has a line of accepted wordings for each blank."""

    def __init__(self, question: Question) -> None:
        self._question, self._key = question, question.key or Key(text="")
        self.blanks = key_blanks(self._key) if fold(self._key.text).strip() else []
        self.text = "\n".join(self.blanks)

    def stored(self, answer: str) -> str:
        """One blank a line, where cutting it so leaves its points as they are."""
        if not self.blanks or "\n" in answer or (filling := self._fill(answer)).surplus:
            return answer
        lines = "\n".join(answer[entry.start : entry.end] for entry in filling.entries)
        before, after = (sum(point.earned for point in self.judge(text)) for text in (answer, lines))
        return lines if lines and before == after else answer

    def canonical(self, answer: str) -> str:
        if not self.blanks:
            return "\n".join(map(spelling, fold(answer, exact=True).splitlines())).rstrip()
        filling = self._fill(answer)
        lines = [spelling(entry.wording) for entry in filling.entries]
        for blank, entry in filling.right.items():
            lines[entry] = f"={self.blanks[blank]}"
        return "\n".join(sorted(filter(None, lines)) if self._key.any_order else lines)

    def judge(self, answer: str) -> tuple[PointEvidence, ...]:
        filling, weights = self._fill(answer), even_shares(self._question.max_score, len(self.blanks))
        reordered = self._is_reordered(answer, filling)
        evidence = []
        for at, (wanted, weight) in enumerate(zip(self.blanks, weights, strict=True)):
            entry = filling.entries[filling.right[at]] if at in filling.right else None
            missed = Doubt.NEAR_KEY if at in filling.near else Doubt.OTHER_ORDER if reordered and not entry else None
            match = entry and Match(start=entry.start, end=entry.end, kind=MatchKind.SAME, wanted=wanted)
            evidence.append(
                PointEvidence(
                    text=wanted,
                    weight=weight,
                    earned=weight if entry else Decimal(0),
                    outcome=Outcome.MET if entry else Outcome.MISSED,
                    matches=(match,) if match else (),
                    doubt=Doubt.UNREADABLE if filling.surplus else missed,
                )
            )
        return tuple(evidence)

    def _fill(self, answer: str) -> Filling:
        return fill(self._key, answer, self._question.prompt)

    def _is_reordered(self, answer: str, filling: Filling) -> bool:
        """Whether another order fills more blanks, where the stem lists them as equals: ____和____."""
        prompt = self._question.prompt
        if self._key.any_order or len(filling.right) == len(filling.entries):
            return False
        is_listed = bool(_LISTED_BLANKS.search(GAP.sub("_", prompt)))
        return is_listed and len(fill(replace(self._key, any_order=True), answer, prompt).right) > len(filling.right)


def fill(key: Key, raw: str, prompt: str = "") -> Filling:
    """Of the ways to cut `raw` that give no more entries than blanks, the one that fills the most."""
    blanks, rules = _blanks(key), rules_for(prompt, key.tolerance)
    count = len(blanks)
    fillings = [
        Filling(list(entries), _match(blanks, entries[:count], rules, key.any_order), len(entries) > count, {})
        for entries in dict.fromkeys(map(tuple, _cuts(raw, count)))
    ]
    best = max(fillings, key=lambda each: (not each.surplus, len(each.right), len(each.entries)))
    if not best.right and len(best.entries) != count:
        # No cut fits, so the answer may be a longer list than was asked for.
        best = max(fillings, key=lambda each: (len(each.right), each.surplus))
    return replace(best, near=_near(blanks, best, rules, key.any_order))


@lru_cache(maxsize=64)
def _blanks(key: Key) -> list[_Blank]:
    def read(texts: list[str]) -> tuple[Wording, ...]:
        return tuple(read_wording(fold(text, exact=True).strip()) for text in dict.fromkeys(texts))

    return [
        _Blank(read(wordings(line)), frozenset(each.spelt for each in read(rejections(key, line))))
        for line in key_blanks(key)
    ]


def _cuts(raw: str, count: int) -> Iterator[list[Entry]]:
    normalized = normalize(raw, exact=True)
    text = normalized.text

    def entry(start: int, end: int) -> Entry:
        piece = text[start:end]
        start += len(piece) - len(piece.lstrip())
        return Entry(" ".join(piece.split()), *normalized.raw_span(start, start + len(piece.strip())))

    def between(separator: re.Pattern[str], start: int = 0) -> list[Entry]:
        gaps = [(start, start), *(gap.span() for gap in separator.finditer(text, start)), (len(text), len(text))]
        entries = [entry(before[1], after[0]) for before, after in pairwise(gaps)]
        while entries and not entries[-1].text:
            entries.pop()
        # An empty entry keeps a skipped blank's place, unless there is no place to keep.
        return entries if len(entries) <= count else [each for each in entries if each.text]

    if count == 1:
        yield [entry(0, len(text))]
        return
    if first := _NUMBERING.match(text, len(text) - len(text.lstrip())):
        yield between(_NUMBERING, first.end())
    yield between(_LINE_BREAK)
    if not _LINE_BREAK.search(text.rstrip()):
        yield from map(between, _CUTS)


def _match(blanks: list[_Blank], entries: tuple[Entry, ...], rules: Rules, any_order: bool) -> dict[int, int]:
    @cache
    def fits(blank: int, entry: int) -> bool:
        return blanks[blank].takes(entries[entry], rules)

    @cache
    def is_repeated(entry: int) -> bool:
        return any(is_right(read_wording(earlier.wording), entries[entry].text, rules) for earlier in entries[:entry])

    if not any_order:
        return {at: at for at in range(len(entries)) if fits(at, at)}
    right: dict[int, int] = {}

    def place(entry: int, tried: set[int]) -> bool:
        """Find the entry a blank, moving earlier entries to others that they fit."""
        for at, blank in enumerate(blanks):
            # Naming one of several right things twice is still naming one.
            if at in tried or not fits(at, entry) or (len(blank.accepted) > 1 and is_repeated(entry)):
                continue
            tried.add(at)
            if at not in right or place(right[at], tried):
                right[at] = entry
                return True
        return False

    for entry in range(len(entries)):
        place(entry, set())
    return right


def _near(blanks: list[_Blank], filling: Filling, rules: Rules, any_order: bool) -> dict[int, int]:
    """An entry that is right for some blank is misplaced or repeated, and no new wording of another."""
    near: dict[int, int] = {}
    for place, entry in enumerate(() if filling.surplus else filling.entries):
        if place in filling.right.values() or any(blank.takes(entry, rules) for blank in blanks):
            continue
        free = (at for at in (range(len(blanks)) if any_order else [place]) if at not in filling.right | near)
        if (found := next((at for at in free if blanks[at].might_take(entry)), None)) is not None:
            near[found] = place
    return near

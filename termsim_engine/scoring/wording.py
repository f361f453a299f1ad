"""A rubric made ready for matching: each wording of a point as parts, and each part as weighted terms."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from termsim_engine.scoring.drafting import asks_only_for_value
from termsim_engine.scoring.outline import is_verdict
from termsim_engine.scoring.rubric import StandardAnswer
from termsim_engine.text.normalize import normalize
from termsim_engine.text.reading import Cut, Role, Word, read
from termsim_engine.text.verdict import find_verdict

_GIVEN_IMPORTANCE = 0.2
_ILLUSTRATION_IMPORTANCE = 0.3
_MOST_TELLING_QUANTITIES = 4
_SHORTEST_LIST = 4
_LONGEST_PART = 24
_ILLUSTRATES = re.compile(r"例如|比如|譬如|如(?![果何])|举例|举个例子|for example|such as|e\.g")


@dataclass(frozen=True, slots=True)
class Term:
    """A word to look for.

    It is `given` if the question holds it, `shared` if another point does, and `strict` if it is a value that must be right.
    """

    word: Word
    importance: float
    given: bool
    strict: bool
    shared: bool


@dataclass(frozen=True, eq=False)
class Part:
    """One clause of a wording. `topic` is what its point is about, where the rubric sets topics side by side."""

    point: int
    wording: int
    text: str
    words: tuple[Word, ...]
    terms: tuple[Term, ...]
    topic: str = ""

    @property
    def importance(self) -> float:
        return sum(term.importance for term in self.terms)


@dataclass(frozen=True, eq=False)
class Wording:
    text: str
    point: int
    forfeits: bool
    parts: tuple[Part, ...]


@dataclass(frozen=True, eq=False)
class Standard:
    """`verdicts` holds the points that are a bare true or false; `result` is the value asked for, if that is all."""

    source: StandardAnswer
    words: list[Word]
    wordings: tuple[Wording, ...]
    verdicts: dict[int, bool]
    result: Term | None

    @property
    def parts(self) -> list[Part]:
        return [part for wording in self.wordings for part in wording.parts]


class Prompt:
    def __init__(self, raw: str, cut: Cut) -> None:
        self.text = normalize(raw).text
        self.words = read(self.text, cut)
        self._keys = {word.key for word in self.words}

    def gives(self, word: Word) -> bool:
        return word.key in self._keys or (len(word.text) > 1 and not word.key.isascii() and word.key in self.text)


def prepare(source: StandardAnswer, prompt: Prompt, cut: Cut) -> Standard:
    verdicts: dict[int, bool] = {}
    texts: list[tuple[int, bool, str]] = []
    for index, point in enumerate(source.points):
        if is_verdict(point.text) and (verdict := find_verdict(normalize(point.text).text.strip())):
            verdicts[index] = verdict.holds
        elif not point.person_only:
            texts.append((index, False, point.text))
        texts += [(index, False, text) for text in point.accepted] + [(index, True, text) for text in point.forfeiting]
    folded = [normalize(text).text for _, _, text in texts]
    readings = [read(text, cut) for text in folded]
    in_points = Counter(
        key for _, key in {(text[0], w.key) for text, ws in zip(texts, readings, strict=True) for w in ws}
    )
    wordings = []
    for number, ((point_index, forfeits, _), text, words) in enumerate(zip(texts, folded, readings, strict=True)):
        parts = (
            Part(point_index, number, text[run[0].start : run[-1].end], run, _terms(text, run, prompt, in_points))
            for run in _clauses(words)
        )
        wordings.append(Wording(text, point_index, forfeits, tuple(parts)))
    wordings = _with_topics(wordings, prompt)
    last = [term for wording in wordings if not wording.forfeits for part in wording.parts for term in part.terms]
    results = [term for term in last[-3:] if term.strict] if asks_only_for_value(prompt.text) else []
    return Standard(
        source, read(normalize(source.text).text, cut), tuple(wordings), verdicts, results[-1] if results else None
    )


def _clauses(words: Sequence[Word]) -> list[tuple[Word, ...]]:
    runs = [tuple(run) for _, run in groupby(words, key=lambda word: word.clause)]
    runs = [item for run in runs for item in _items(run)]
    runs = [run[start : start + _LONGEST_PART] for run in runs for start in range(0, len(run), _LONGEST_PART)]
    return [run for run in runs if any(word.tells for word in run)] or runs


def _items(clause: tuple[Word, ...]) -> list[tuple[Word, ...]]:
    """Each item of a list is a part, so that a list half given earns half."""
    phrases = [tuple(run) for _, run in groupby(clause, key=lambda word: word.phrase)]
    named = sum(any(word.role is Role.CONTENT for word in phrase) for phrase in phrases)
    return phrases if len(phrases) == named >= _SHORTEST_LIST else [clause]


def _terms(text: str, words: Sequence[Word], prompt: Prompt, in_points: Counter[str]) -> tuple[Term, ...]:
    telling = {word.key: word for word in words if word.tells} or {word.key: word for word in words}
    illustration = _ILLUSTRATES.search(text, 0, words[0].end + 4)
    in_example = bool(illustration and illustration.start() <= words[0].start)
    is_data = in_example or sum(word.role is Role.QUANTITY for word in telling.values()) > _MOST_TELLING_QUANTITIES
    terms = []
    for word in sorted(telling.values(), key=lambda word: word.start):
        given = prompt.gives(word)
        importance = _substance(word) / in_points[word.key] ** 0.75
        importance *= _GIVEN_IMPORTANCE if given else 1
        importance *= _ILLUSTRATION_IMPORTANCE if in_example or (is_data and word.quantity) else 1
        strict = bool(word.quantity) and not (given or is_data)
        terms.append(Term(word, importance, given, strict, shared=in_points[word.key] > 1))
    return tuple(terms)


def _substance(word: Word) -> float:
    if word.quantity:
        return 1.5
    return 1.0 if word.text.isascii() else min(0.4 + 0.3 * len(word.text), 1.6)


def _with_topics(wordings: list[Wording], prompt: Prompt) -> list[Wording]:
    """In 甲…；乙…, where the question names both, what follows each name is said of it alone."""
    openings = {_opening(wording.parts[0], prompt) for wording in wordings if len(wording.parts) > 1} - {""}
    if len(openings) < 2 or any(one != other and one in other for one in openings for other in openings):
        return wordings
    named = []
    for wording in wordings:
        topic, parts = "", []
        for part in wording.parts:
            topic = next((opening for opening in sorted(openings) if part.text.startswith(opening)), topic)
            parts.append(replace(part, topic=topic))
        named.append(replace(wording, parts=tuple(parts)))
    return named


def _opening(part: Part, prompt: Prompt) -> str:
    """The first word or two of a part, if the question lists them as one of the things to compare."""
    for word in reversed(part.words[:2]):
        name = re.escape(part.text[: word.end - part.words[0].start])
        if word.tells and re.search(rf"{name}(?:[和与及、]| and )|(?:[和与及、]| and ){name}", prompt.text):
            return part.text[: word.end - part.words[0].start]
    return ""

"""A rubric made ready for matching: each wording of a point as clauses (its parts), and each as weighted terms."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from termsim_engine import tuning
from termsim_engine.scoring.allotting import asks_only_for_value
from termsim_engine.scoring.rubric import StandardAnswer
from termsim_engine.text.normalize import fold
from termsim_engine.text.reading import Cut, Role, Word, read
from termsim_engine.text.verdict import bare_verdict

_MOST_KEY_QUANTITIES = 4
_SHORTEST_LIST = 4
_LONGEST_PART = 24
_HEADING = re.compile(
    r".{0,4}(?:原因|理由|意义|影响|作用|措施|特点|内容|目的|含义|结论|方面|表现|启示|背景|原理|方法论|材料|分析|手法|情感)"
)
_ILLUSTRATES = re.compile(r"例如|比如|譬如|如(?![果何])|举例|举个例子|for example|such as|e\.g")


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    """A word to look for.

    It is `given` if the question holds it, `shared` if another point does, and `strict` if it is a value to get right.
    """

    word: Word
    importance: float
    given: bool
    strict: bool
    shared: bool

    @property
    def is_distinctive(self) -> bool:
        return not (self.given or self.shared)


@dataclass(frozen=True, eq=False)
class RubricClause:
    """One clause of a wording, or one item if it is `listed`.

    `topic` is what it is said of, where the rubric sets topics side by side.
    """

    point: int
    wording: int
    text: str
    words: tuple[Word, ...]
    terms: tuple[Term, ...]
    listed: bool
    topic: str = ""

    @cached_property
    def importance(self) -> float:
        return sum(term.importance for term in self.terms)


@dataclass(frozen=True, eq=False)
class Wording:
    """A point's own text, or one that the teacher accepts for it or that `forfeits` it."""

    text: str
    words: list[Word]
    point: int
    forfeits: bool
    parts: tuple[RubricClause, ...] = ()


@dataclass(frozen=True, eq=False)
class Standard:
    """`verdicts` holds the points that are a bare true or false; `result` is the value asked for, if that is all.

    `weaker` has the words of each weaker wording.
    """

    source: StandardAnswer
    words: list[Word]
    wordings: tuple[Wording, ...]
    verdicts: dict[int, bool]
    result: Term | None
    weaker: dict[str, list[Word]]

    @property
    def parts(self) -> list[RubricClause]:
        return [part for wording in self.wordings for part in wording.parts]


class Prompt:
    def __init__(self, raw: str, cut: Cut) -> None:
        self.text = fold(raw)
        self.words = read(self.text, cut)
        self._keys = {word.key for word in self.words}

    def gives(self, word: Word) -> bool:
        return word.key in self._keys or (len(word.text) > 1 and not word.key.isascii() and word.key in self.text)


def prepare(source: StandardAnswer, prompt: Prompt, cut: Cut) -> Standard:
    verdicts: dict[int, bool] = {}
    wordings: list[Wording] = []
    for index, point in enumerate(source.points):
        own = [] if point.person_only else [point.text]
        if (holds := bare_verdict(point.text)) is not None:
            verdicts[index], own = holds, []
        for forfeits, texts in ((False, [*own, *point.accepted]), (True, point.forfeiting)):
            wordings += [Wording(text, read(text, cut), index, forfeits) for text in map(fold, texts)]
    in_points = Counter(key for _, key in {(each.point, word.key) for each in wordings for word in each.words})
    wordings = [
        replace(each, parts=_informative(tuple(_parts(each, number, prompt, in_points)), each.text))
        for number, each in enumerate(wordings)
    ]
    wordings = _with_topics(wordings, prompt)
    weaker = {each.text: read(fold(each.text), cut) for point in source.points for each in point.weaker}
    result = _result(source, wordings, prompt)
    return Standard(source, read(fold(source.text), cut), tuple(wordings), verdicts, result, weaker)


def _result(source: StandardAnswer, wordings: Sequence[Wording], prompt: Prompt) -> Term | None:
    """The value on which the last point ends, if the question asks for one value and the teacher accepts no other."""
    last = [wording for wording in wordings if wording.point == len(source.points) - 1 and not wording.forfeits]
    if len(last) != 1 or not asks_only_for_value(prompt.text):
        return None
    ending = [term for part in last[0].parts for term in part.terms][-3:]
    return next((term for term in reversed(ending) if term.strict), None)


def _parts(wording: Wording, number: int, prompt: Prompt, in_points: Counter[str]) -> Iterator[RubricClause]:
    """A part for each clause, and for each item of a list, so that a list half given earns half."""
    says_something = any(word.is_content for word in wording.words)
    for _, run in groupby(wording.words, key=lambda word: word.clause):
        clause = tuple(run)
        phrases = [tuple(phrase) for _, phrase in groupby(clause, key=lambda word: word.phrase)]
        listed = len(phrases) >= _SHORTEST_LIST and not any(word.quantity for word in clause[1:-4])
        for words in phrases if listed else [clause]:
            for start in range(0, len(words), _LONGEST_PART):
                piece = words[start : start + _LONGEST_PART]
                if any(word.is_content for word in piece) or not says_something:
                    terms = _terms(wording.text, piece, prompt, in_points)
                    text = wording.text[piece[0].start : piece[-1].end]
                    yield RubricClause(wording.point, number, text, piece, terms, listed and len(terms) <= 3)


def _informative(parts: tuple[RubricClause, ...], text: str) -> tuple[RubricClause, ...]:
    """Without a mere label, or a short part that only repeats the question, if others are left."""

    def is_informative(part: RubricClause) -> bool:
        is_label = part is parts[0] and _is_label(part, text)
        repeats = len(part.terms) <= 3 and all(term.given for term in part.terms)
        return not (is_label or repeats) or any(word.role is Role.NEGATOR for word in part.words)

    return tuple(filter(is_informative, parts)) or parts


def _is_label(part: RubricClause, text: str) -> bool:
    """Whether several points bear it, or it is a heading that only says what kind of thing follows."""
    if not text.startswith(":", part.words[-1].end):
        return len(part.terms) == 1 and part.terms[0].shared
    return not any(term.is_distinctive for term in part.terms) or bool(_HEADING.fullmatch(part.text))


def _terms(text: str, words: Sequence[Word], prompt: Prompt, in_points: Counter[str]) -> tuple[Term, ...]:
    # A word is sought once: where it first stands, or for a value where the working ends on it.
    firsts = {word.key: word for word in reversed(words) if word.is_content}
    content_words = firsts | {word.key: word for word in words if word.quantity} or {word.key: word for word in words}
    illustration = _ILLUSTRATES.search(text, 0, words[0].end + 4)
    in_example = bool(illustration and illustration.start() <= words[0].start)
    is_data = in_example or sum(word.role is Role.QUANTITY for word in content_words.values()) > _MOST_KEY_QUANTITIES
    terms = []
    for word in sorted(content_words.values(), key=lambda word: word.start):
        given = prompt.gives(word)
        importance = _word_weight(word) / in_points[word.key] ** 0.75
        importance *= tuning.GIVEN_IMPORTANCE if given else 1
        importance *= tuning.ILLUSTRATION_IMPORTANCE if in_example or (is_data and word.quantity) else 1
        strict = bool(word.quantity) and not (given or is_data)
        terms.append(Term(word, importance, given, strict, shared=in_points[word.key] > 1))
    return tuple(terms)


def _word_weight(word: Word) -> float:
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


def _opening(part: RubricClause, prompt: Prompt) -> str:
    """The first word or two of a part, if the question lists them as one of the things to compare."""
    for word in reversed(part.words[:2]):
        name = re.escape(part.text[: word.end - part.words[0].start])
        if word.is_content and re.search(rf"{name}(?:[和与及、]| and )|(?:[和与及、]| and ){name}", prompt.text):
            return part.text[: word.end - part.words[0].start]
    return ""

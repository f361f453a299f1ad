"""Pairs of papers that share rare wording. Evidence for a teacher, never a verdict; it needs no language resource.

Answers are compared as shingles: overlapping runs of letters, without punctuation, width or case. A shingle counts only
if few students wrote it, so each answer is compared with few others however large the class is.
Lengths are in Chinese characters, of which another letter or a digit is a fraction.
"""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from scipy import sparse

from termsim_engine.scoring.blanks import fill
from termsim_engine.scoring.rubric import Question, QuestionType
from termsim_engine.text.normalize import fold, normalize

SHINGLE = 4
LETTER = 0.375
MAX_GAP = 4
MIN_PASSAGE = 10
MIN_SHARE = 0.6
"""A passage counts if it has that length, or else is this much of its answer."""
ALIKE = 0.85
"""Answers with this share of their letters in common, in order, are aligned: slips leave few shingles whole."""
MIN_RARE_LENGTH = 3
"""Less counts only between answers that are alike."""
# How overlaps add up; see `rank_pairs`. benchmarks/copying.py measures them.
LENGTH_SCALE = 3
CHANCE_WEIGHT = 0.3
USUAL_RATE = 0.01
RATE_WEIGHT = 0.4
MIN_STRENGTH = 3.0
MIN_STRENGTH_OF_ONE = 3.3
"""Of a pair with one overlap: in a large class, two short answers can agree by chance."""

_NOT_LETTERS = re.compile(r"[\W_]+")
_FIRST_IDEOGRAPH = 0x2E80
_ROWS_AT_ONCE = 200
_LEAST_CANDIDATES = 500


@dataclass(frozen=True)
class Passages:
    """Where one answer has the shared wording. `checksum` tells whether a text is still that answer."""

    spans: tuple[tuple[int, int], ...]
    checksum: int


@dataclass(frozen=True, kw_only=True)
class Overlap:
    """What two answers to a question share. `question` is its position in the paper, from 1.

    `rare_length` is the length of the shared wording that is rare, divided by how many others a writer
    shares it with. `share` is the part of the longer answer that it covers, and `writers` how many students wrote it.
    """

    question: int
    students: tuple[str, str]
    passages: tuple[Passages, Passages]
    rare_length: float
    share: float
    writers: int

    @property
    def strength(self) -> float:
        """Length tells less and less: two students who found the same web page share one long answer, not several."""
        return math.log1p(self.rare_length / LENGTH_SCALE) + self.share / math.sqrt(self.writers - 1)


@dataclass(frozen=True)
class Pair:
    students: tuple[str, str]
    strength: float
    overlaps: tuple[Overlap, ...]


@dataclass(frozen=True)
class _Shingles:
    """The shingle that starts at letter `i` ends before `ends[i]`. A text too short for one is its own only shingle."""

    letters: str
    widths: NDArray[np.float32]
    ends: NDArray[np.int32]
    hashes: NDArray[np.int64]


def find_copies(paper: Sequence[Question], answers: Mapping[int, Mapping[str, str]]) -> list[Pair]:
    """The strongest pair first. `answers` has each student's text, under the question's position from 1."""
    compared = [number for number in answers if is_compared(paper[number - 1])]
    overlaps = [each for at in compared for each in find_overlaps(paper, at, answers[at])]
    return rank_pairs(overlaps, questions=len(compared), students=len(set().union(*answers.values())))


def is_compared(question: Question) -> bool:
    """A choice has no wording. Without a key, a blank's right answers cannot be told from shared mistakes."""
    has_key = bool(question.key and question.key.text.strip())
    return question.type is QuestionType.OPEN or (question.type is QuestionType.BLANK and has_key)


def most_writers(answers: int) -> int:
    """Wording that more students wrote is taken to come from the textbook or the slides."""
    return max(4, min(answers // 4, 8 + answers // 250, 20))


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def find_overlaps(paper: Sequence[Question], number: int, answers: Mapping[str, str]) -> list[Overlap]:
    """Between the answers to one question, which `is_compared`."""
    own_words = cache(lambda text: _without_right_blanks(paper[number - 1], text))
    shingled = cache(lambda text: _shingle(own_words(text)))
    students = sorted(student for student, text in answers.items() if shingled(text).letters)
    if len(students) < 2:
        return []
    texts = [shingled(answers[student]) for student in students]
    index, overlaps = _Index(texts, _given(tuple(paper))), []
    for both, estimate in index.candidates():
        are_alike = Indel.normalized_similarity(*(texts[at].letters for at in both), score_cutoff=ALIKE) > 0
        if not are_alike and estimate < MIN_RARE_LENGTH / 2:
            continue
        sides = [index.shared(row, other, are_alike=are_alike) for row, other in (both, both[::-1])]
        rare_length, (first, second) = min(side.rare_length for side in sides), (students[at] for at in both)
        if rare_length > 0 and (are_alike or rare_length >= MIN_RARE_LENGTH):
            one, other = (
                Passages(_raw_spans(own_words(raw), side.spans), checksum(raw))
                for raw, side in zip((answers[first], answers[second]), sides, strict=True)
            )
            overlap = Overlap(
                question=number,
                students=(first, second),
                passages=(one, other),
                rare_length=round(rare_length, 2),
                share=round(min(side.share for side in sides), 2),
                writers=int(np.median(sides[0].writers)),
            )
            overlaps.append(overlap)
    return overlaps


def rank_pairs(overlaps: Iterable[Overlap], *, questions: int, students: int) -> list[Pair]:
    """The pairs that are strong enough to show. `questions` and `students` are how many were compared.

    A pair's strength is that of its best k overlaps, less an allowance for the ways to pick k of the questions: on a
    long paper, any two students agree somewhere. Each overlap counts for less if overlaps are frequent among the other
    students: in a small class, even a textbook's wording is rare.
    """
    by_pair: dict[tuple[str, str], dict[int, Overlap]] = defaultdict(dict)
    for overlap in overlaps:
        # "I don't know", under every question, counts once.
        by_pair[overlap.students].setdefault(overlap.passages[0].checksum, overlap)
    counts = Counter(student for both, found in by_pair.items() for student in both * len(found))
    pairs, total, chances = [], counts.total() // 2, math.comb(max(students - 2, 0), 2) * questions
    for both, found in by_pair.items():
        rate = (total - counts[both[0]] - counts[both[1]] + len(found)) / (chances + 1)
        discount = RATE_WEIGHT * math.log(max(rate / USUAL_RATE, 1))
        sums = np.cumsum(sorted((overlap.strength - discount for overlap in found.values()), reverse=True)).tolist()
        strength = max(best - CHANCE_WEIGHT * math.log(math.comb(questions, k)) for k, best in enumerate(sums, 1))
        if strength >= (MIN_STRENGTH if len(found) > 1 else MIN_STRENGTH_OF_ONE):
            pairs.append(Pair(both, round(strength, 2), tuple(sorted(found.values(), key=lambda o: o.question))))
    return sorted(pairs, key=lambda pair: (-pair.strength, pair.students))


@dataclass
class _Shared:
    """What one answer has of another's rare wording. `writers` has a count for each rare shingle."""

    spans: list[tuple[int, int]] = field(default_factory=list)
    writers: list[int] = field(default_factory=list)
    rare_length: float = 0
    share: float = 0


class _Index:
    """Who wrote which shingle, among the answers to one question. An answer is a row, and a shingle a column."""

    def __init__(self, texts: Sequence[_Shingles], given: _Shingles) -> None:
        self.texts, self.given = texts, given
        bounds = np.cumsum([0, *(len(text.hashes) for text in texts)])
        hashes, columns = np.unique(np.concatenate([text.hashes for text in texts]), return_inverse=True)
        self.columns = np.split(columns, bounds[1:-1])
        self.written = sparse.csr_array((np.ones(len(columns), bool), columns, bounds), copy=True)
        self.written.sum_duplicates()
        self.writers, is_given = np.bincount(self.written.indices), np.isin(hashes, given.hashes)
        self.is_rare = (self.writers > 1) & (self.writers <= most_writers(len(texts))) & ~is_given
        self.rarity = self.is_rare / np.maximum(self.writers - 1, 1)

    def candidates(self) -> list[tuple[tuple[int, int], float]]:
        """The pairs of rows that share the most rare shingles, and about how much. They grow only as the class does."""
        weighted = (self.written * self.rarity).tocsr()
        weighted.eliminate_zeros()
        holders, found = weighted.T.tocsr().sign(), []
        widths = np.array([text.widths.mean() for text in self.texts])
        for top in range(0, len(self.texts), _ROWS_AT_ONCE):
            shared = (weighted[top : top + _ROWS_AT_ONCE] @ holders).tocoo()
            first, second = shared.row + top, shared.col
            found.append(self._best(np.column_stack([first, second, shared.data * widths[first]])[first < second]))
        return [((int(row), int(other)), length) for row, other, length in self._best(np.concatenate(found)).tolist()]

    def shared(self, row: int, other: int, *, are_alike: bool) -> _Shared:
        text, columns, found = self.texts[row], self.columns[row], _Shared()
        # A text too short for a shingle is given if the paper has it anywhere.
        if text.letters in self.given.letters:
            return found
        covered = _covered(text, in_both := np.isin(columns, self.columns[other]))
        if are_alike:
            for block in Indel.opcodes(text.letters, self.texts[other].letters).as_matching_blocks():
                covered[block.a : block.a + block.size] = True
        for start, end in _passages(text, covered):
            inside, length = columns[start:end][in_both[start:end]], float(text.widths[start:end].sum())
            if (rare := inside[self.is_rare[inside]]).size:
                found.spans.append((start, end))
                found.writers += self.writers[rare].tolist()
                found.rare_length += length * float(self.rarity[inside].mean())
                found.share += length * rare.size / inside.size / float(text.widths.sum())
        return found

    def _best(self, pairs: NDArray[np.float64]) -> NDArray[np.float64]:
        order = np.lexsort((pairs[:, 1], pairs[:, 0], -pairs[:, 2].round(3)))
        return pairs[order[: _LEAST_CANDIDATES + len(self.texts)]]


def _shingle(text: str) -> _Shingles:
    letters = _NOT_LETTERS.sub("", fold(text))
    codes = np.frombuffer(letters.encode("utf-32-le"), np.uint32)
    widths = np.where(codes < _FIRST_IDEOGRAPH, LETTER, 1).astype(np.float32)
    edges = np.concatenate([[0], np.cumsum(widths, dtype=float)])
    ends = np.searchsorted(edges, edges + SHINGLE)
    ends = ends[ends <= len(letters)] if edges[-1] >= SHINGLE else np.array([len(letters)])
    hashes = np.array([hash(letters[start:end]) for start, end in enumerate(ends.tolist())], np.int64)
    return _Shingles(letters, widths, ends.astype(np.int32), hashes)


@lru_cache(maxsize=1)
def _given(paper: tuple[Question, ...]) -> _Shingles:
    """All that the paper and its keys say."""
    texts = []
    for question in paper:
        texts += [question.material, question.prompt, *question.options, question.key.text if question.key else ""]
        for standard in question.rubric.standard_answers:
            texts += [standard.text, *(text for point in standard.points for text in (point.text, *point.accepted))]
    return _shingle("\n".join(dict.fromkeys(texts)))


def _without_right_blanks(question: Question, text: str) -> str:
    """Spaces stand in for them, so that the rest keeps its place."""
    if question.key and question.type is QuestionType.BLANK:
        filling = fill(question.key, text, question.prompt)
        for entry in (filling.entries[at] for at in (*filling.right.values(), *filling.near.values())):
            text = text[: entry.start] + " " * (entry.end - entry.start) + text[entry.end :]
    return text


def _covered(text: _Shingles, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which letters lie in a chosen shingle."""
    reach = np.zeros(len(text.letters), np.int32)
    reach[: len(chosen)] = text.ends * chosen
    return np.maximum.accumulate(reach) > np.arange(len(reach))


def _passages(text: _Shingles, shared: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """Runs of shared letters, joined across the gaps that slips leave."""
    runs: list[list[int]] = []
    for start, end in np.flatnonzero(np.diff(shared, prepend=False, append=False)).reshape(-1, 2):
        if runs and text.widths[runs[-1][1] : start].sum() <= MAX_GAP:
            runs[-1][1] = end
        else:
            runs.append([start, end])
    least = min(MIN_PASSAGE, MIN_SHARE * text.widths.sum())
    return ((start, end) for start, end in runs if text.widths[start:end].sum() >= least)


def _raw_spans(raw: str, spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    normal = normalize(raw)
    places = [at for at, letter in enumerate(normal.text) if letter.isalnum()]
    return tuple(normal.raw_span(places[start], places[end - 1] + 1) for start, end in spans)

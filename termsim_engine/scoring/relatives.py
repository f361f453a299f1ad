"""Find a rubric's terms in an answer: as they are, as synonyms, or as antonyms."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Hit, occurrences
from termsim_engine.scoring.evidence import MatchKind
from termsim_engine.scoring.meaning import Embedder
from termsim_engine.scoring.wording import Prompt
from termsim_engine.similarity.language import Language
from termsim_engine.text.opposites import SYMBOL, agree, are_opposites, poles
from termsim_engine.text.reading import Role, Word, stem

_MOST_RELATIVES = 8


class _Relation(NamedTuple):
    strength: float
    kind: MatchKind
    opposite: bool = False


class TermFinder:
    def __init__(self, terms: Iterable[Word], prompt: Prompt, language: Language, embed: Embedder) -> None:
        self._language, self._embed = language, embed
        self._terms = {term.key: term for term in terms}
        self._words = [term for term in self._terms.values() if term.role is Role.CONTENT]
        self._spoken_for = self._terms.keys() | {word.key for word in prompt.words}
        self._characters = set("".join(self._terms))
        self._vectors = embed(term.text for term in self._words)
        self._by_clue: dict[object, set[int]] = defaultdict(set)
        for place, term in enumerate(self._words):
            for clue in self._clues(term.text):
                self._by_clue[clue].add(place)
        self._relations: dict[str, list[tuple[str, _Relation]]] = {}

    def learn(self, words: Iterable[Word]) -> None:
        """Work out which terms each of these words could stand for."""
        new = {word.text: word for word in words if word.role is Role.CONTENT and word.text not in self._relations}
        vectors = self._embed(new if self._words else ())
        cosines = vectors @ self._vectors.T if vectors.size else np.zeros((len(new), len(self._words)))
        for word, row in zip(new.values(), cosines, strict=True):
            places = set(np.flatnonzero(row > tuning.UNLIKE_COSINE).tolist()).union(
                *(self._by_clue.get(clue, ()) for clue in self._clues(word.text))
            )
            related = [
                (self._words[place].key, relation)
                for place in sorted(places)
                if (relation := self._relate(self._words[place], word, round(float(row[place]), 4)))
            ]
            related.sort(key=lambda each: -each[1].strength)
            best = max((relation.strength for _, relation in related if not relation.opposite), default=0)
            self._relations[word.text] = [
                each for each in related[:_MOST_RELATIVES] if each[1].strength > best - tuning.RUNNER_UP_GAP
            ]

    def hits(self, text: str, words: Sequence[Word]) -> dict[str, list[Hit]]:
        """By each term's key. The words must have been learnt."""
        hits = defaultdict(list)
        for key, hit in self._literal(text, words):
            hits[key].append(hit)
        for index, word in enumerate(words):
            for key, relation in self._relations[word.text] if word.role is Role.CONTENT else ():
                # Only the shared characters are used up, for 涨价 stands for both 价格 and 上涨.
                shared = [at for at, letter in enumerate(word.text, word.start) if letter in key and not key.isascii()]
                start, end = (shared[0], shared[-1] + 1) if shared and not relation.opposite else (word.start, word.end)
                hits[key].append(Hit(start, end, index, index, *relation, literal=bool(shared)))
        return dict(hits)

    def _literal(self, text: str, words: Sequence[Word]) -> Iterator[tuple[str, Hit]]:
        """Han terms are sought in the text itself, for the segmenter may cut an answer otherwise than the rubric."""
        for index, word in enumerate(words):
            term = self._terms.get(word.key)
            if term and word.key.isascii() and not _units_differ(term, word):
                yield word.key, Hit(word.start, word.end, index, index, 1, MatchKind.SAME)
        starts = [word.start for word in words]
        for key in self._terms if words else ():
            for start in occurrences(key, text) if not key.isascii() else ():
                first, last = (max(bisect_right(starts, at) - 1, 0) for at in (start, start + len(key) - 1))
                yield key, Hit(start, start + len(key), first, last, 1, MatchKind.SAME)

    def _clues(self, word: str) -> Iterator[object]:
        """Index keys for a word. Two words are compared if they share one, or if the encoder finds them alike."""
        yield bool(SYMBOL.fullmatch(word)) or word
        yield from [word[:3]] if word.isascii() else word
        yield from (line for form in {word, word[0], word[-1]} for line, _ in poles().get(form, ()))
        if cilin := self._language.cilin:
            yield from cilin.codes(word)
        if hownet := self._language.hownet:
            yield from (sense.definition for sense in hownet.senses(word))

    def _relate(self, term: Word, word: Word, cosine: float) -> _Relation | None:
        if term.key == word.key or (not term.text.isascii() and term.text in word.text):
            return None
        if are_opposites(term.text, word.text):
            return _Relation(tuning.OPPOSITE_STRENGTH, MatchKind.SAME, opposite=True)
        relation = max(self._likenesses(term.text, word.text, cosine))
        # A word that the teacher uses for something else is no other name for this term.
        if word.key in self._spoken_for and not agree(term.text, word.text):
            relation = relation._replace(strength=relation.strength / 2)
        return relation if relation.strength >= tuning.WEAKEST_HIT else None

    def _likenesses(self, term: str, word: str, cosine: float) -> Iterator[_Relation]:
        cilin, hownet = self._language.cilin, self._language.hownet
        alike = (
            min(max((cosine - tuning.UNLIKE_COSINE) / (tuning.ALIKE_COSINE - tuning.UNLIKE_COSINE), 0), 1)
            if self._vectors.size
            else 0.5
        )
        # The encoder knows little of a lone character.
        trusted = bool(self._vectors.size) and min(len(term), len(word)) > 1
        # A Cilin line ends in = if its words are synonyms, and in # if they are only of one kind.
        lines = {code[-1] for code in cilin.codes(term) if code in cilin.codes(word)} if cilin else set()
        siblings = lines == {"#"}
        yield _Relation(tuning.ABBREVIATION_STRENGTH * alike * (0.5 if siblings else 1) * trusted, MatchKind.MEANING)
        if agree(term, word):
            yield _Relation(tuning.SYNONYM_STRENGTH, MatchKind.MEANING)
        # A lexicon lists every sense of a word; the encoder says whether the shared one is the usual one.
        if "=" in lines:
            yield _Relation(tuning.SYNONYM_STRENGTH * (0.6 + 0.4 * alike), MatchKind.CILIN)
        if hownet and not siblings and not set(hownet.senses(term)).isdisjoint(hownet.senses(word)):
            yield _Relation(tuning.SYNONYM_STRENGTH * (0.4 + 0.55 * alike), MatchKind.HOWNET)
        if term.isascii():
            if min(len(term), len(word)) > 4 and SequenceMatcher(None, term, word).ratio() >= 0.85:
                yield _Relation(tuning.SYNONYM_STRENGTH, MatchKind.SOUND)
            elif min(len(stem(term)), len(stem(word))) > 3 and (
                word.startswith(stem(term)) or term.startswith(stem(word))
            ):
                yield _Relation(tuning.ABBREVIATION_STRENGTH, MatchKind.MEANING)
        elif shared := len(set(term) & set(word)):
            shortens = self._characters.issuperset(word)
            share = shared / len(set(term))
            yield _Relation(
                tuning.ABBREVIATION_STRENGTH * (share**0.15 if shortens else share * (0.6 + 0.6 * alike)),
                MatchKind.MEANING,
            )


def _units_differ(term: Word, word: Word) -> bool:
    units = {each.quantity.unit for each in (term, word) if each.quantity} - {""}
    return len(units) > 1

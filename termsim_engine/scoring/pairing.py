"""What the inference model is asked: a rubric's clause as hypothesis, and the answer, or part of it, as premise."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Answer
from termsim_engine.scoring.examining import Examination, Finding
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.inferences import TextPair
from termsim_engine.scoring.meaning import Embedder, Span, clauses, span_texts
from termsim_engine.scoring.wording import RubricClause, Standard, Wording

_TOKEN = re.compile(r"[a-z]{1,4}|\S")
# What is copied from the question has been blanked out with a run of signs.
_REPEATED_SIGN = re.compile(r"([\W_])\1+")
_SHORTEST_HYPOTHESIS = 6
_LONGEST_PREMISE = 110
_MOST_CLAUSES_ASKED = 40


class Query(NamedTuple):
    """`span` is the piece of the answer most like the clause."""

    part: RubricClause
    pair: TextPair
    span: Span


class QueryMaker:
    def __init__(self, standard: Standard, embed: Embedder) -> None:
        self._embed = embed
        self._hypotheses = dict(
            each for wording in standard.wordings if not wording.forfeits for each in _hypotheses(wording)
        )

    def queries(self, examination: Examination) -> list[Query]:
        """One for each clause that words leave open, up to a limit, past which the likeliest are asked about."""
        answer = examination.answer
        findings = {part: examination.findings[part] for part in self._hypotheses}
        unsettled = [part for part, each in findings.items() if _is_open(each)]
        if not (answer.words and unsettled):
            return []
        unsettled.sort(key=lambda part: -findings[part].measures.sure - findings[part].measures.meaning)
        asked, pieces = unsettled[:_MOST_CLAUSES_ASKED], _Pieces(answer)
        cosines = self._embed(part.text for part in asked) @ self._embed(span_texts(answer.text, answer.words)).T
        queries = []
        for part, likeness in zip(asked, cosines, strict=True):
            order = pieces.ranked(likeness, findings[part])
            queries.append(Query(part, TextPair(pieces.premise(order), self._hypotheses[part]), pieces.spans[order[0]]))
        return queries


class _Pieces:
    """An answer's phrases, each with the punctuation that follows it."""

    def __init__(self, answer: Answer) -> None:
        self.spans = clauses(answer.words)
        starts = [answer.words[first].start for first, _ in self.spans]
        self._texts = [answer.text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
        self._texts = [_REPEATED_SIGN.sub(r"\1", text) for text in self._texts]
        self._lengths = np.array([length_of(text) for text in self._texts])
        self._piece_of = np.repeat(np.arange(len(self.spans)), [end - first for first, end in self.spans])

    def ranked(self, cosines: Vectors, finding: Finding) -> list[int]:
        scores = cosines.astype(float)
        for pair in finding.alignment.pairs:
            share = pair.credit * pair.term.importance / finding.alignment.part.importance
            scores[self._piece_of[pair.hit.first]] += tuning.PREMISE_FROM_TERMS * share
        beside = np.pad(scores, 1)
        scores += tuning.PREMISE_FROM_NEIGHBOURS * np.maximum(beside[:-2], beside[2:])
        return np.argsort(-scores.round(2), kind="stable").tolist()

    def premise(self, order: Sequence[int]) -> str:
        """As many of the first pieces in `order` as fit, in the order in which they were written."""
        count = max(1, int((np.cumsum(self._lengths[order]) <= _LONGEST_PREMISE).sum()))
        return "".join(self._texts[at] for at in sorted(order[:count])).strip()


def _is_open(finding: Finding) -> bool:
    """No rule has settled the clause, and the answer has words on the topic that are not just another point's."""
    return finding.settled is None and finding.measures.is_on_topic and finding.ceiling > tuning.SAID_AGAIN


def _hypotheses(wording: Wording) -> Iterator[tuple[RubricClause, str]]:
    """A clause too short to stand alone is read with its neighbour, and one with a topic is said of that topic."""
    groups: list[list[RubricClause]] = []
    for part in wording.parts:
        if groups and not part.listed and _is_fragment(groups[-1]):
            groups[-1].append(part)
        else:
            groups.append([part])
    if len(groups) > 1 and _is_fragment(groups[-1]) and not groups[-2][-1].listed:
        groups[-2:] = [groups[-2] + groups[-1]]
    for group in groups:
        text = ",".join(part.text for part in group)
        yield from ((part, text if group[0].topic in text else group[0].topic + text) for part in group)


def _is_fragment(parts: Sequence[RubricClause]) -> bool:
    return not parts[-1].listed and sum(length_of(part.text) for part in parts) < _SHORTEST_HYPOTHESIS


def length_of(text: str) -> int:
    """In about the model's tokens: a Han character or a sign counts one, and so do four letters."""
    return len(_TOKEN.findall(_REPEATED_SIGN.sub(r"\1", text)))

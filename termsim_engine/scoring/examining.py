"""Match one answer against one standard answer, clause by clause, before any points are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Alignment, Answer, align
from termsim_engine.scoring.contradictions import Contradiction, find_contradiction
from termsim_engine.scoring.credit import Measures
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.figures import wrong_quantity, wrong_result
from termsim_engine.scoring.gaming import GamingDetector
from termsim_engine.scoring.meaning import Embedder, SemanticMatcher, Span
from termsim_engine.scoring.measuring import FeatureExtractor, name_list_weight
from termsim_engine.scoring.roles import RoleSwapDetector, changed_term, displaced_terms
from termsim_engine.scoring.wording import Prompt, RubricClause, Standard, Term
from termsim_engine.text.reading import Word
from termsim_engine.text.verdict import Verdict, find_verdicts


@dataclass(frozen=True)
class Finding:
    """`settled` is the part's credit where a rule decides it: 1 if it is there word for word, 0 if contradicted.

    Otherwise the credit is `ceiling` times what the `measures` earn. `span` holds the words nearest in meaning.
    """

    alignment: Alignment
    span: Span
    measures: Measures
    ceiling: float
    settled: float | None
    contradiction: Contradiction | None
    changed: tuple[Term, Word] | None


@dataclass(frozen=True)
class Examination:
    """`verdicts` are the student's, taken in order for the points that are a verdict."""

    standard: Standard
    answer: Answer
    findings: dict[RubricClause, Finding]
    verdicts: dict[int, Verdict]
    gaming: Doubt | None

    @property
    def estimated(self) -> float:
        """The share of the parts for which the student wrote something neither plainly right nor plainly wrong."""
        if self.gaming or not self.findings:
            return 0
        return fmean(each.settled is None and each.measures.leaves_room for each in self.findings.values())


class Examiner:
    def __init__(
        self, standard: Standard, prompt: Prompt, embed: Embedder, roles: RoleSwapDetector, material: Sequence[Word]
    ) -> None:
        self._standard, self._parts, self._roles = standard, standard.parts, roles
        self._keys = frozenset(word.key for part in self._parts for word in part.words)
        self._asked = frozenset(word.key for word in prompt.words)
        self._known = self._keys | self._asked | {word.key for word in material if word.quantity}
        self._meaning = SemanticMatcher(standard, prompt, embed)
        self._gaming = GamingDetector(standard)
        self._name_list_weight = name_list_weight(standard)

    def examine(self, answer: Answer, echoes: set[int], vector: Vectors) -> Examination:
        aligned = align(self._parts, answer, echoes)
        extractor = FeatureExtractor(answer, echoes, vector, aligned, self._meaning)
        displaced = displaced_terms(list(aligned.values()), answer)
        # Only in an answer that recites the rubric is one changed word a sign of anything.
        recites = sum(word.key in self._keys for word in answer.words) >= tuning.RECITED * len(answer.words)
        findings = {}
        for part in self._parts:
            contradiction, settled = self._settle(aligned[part], answer, displaced.get(part))
            changed = changed_term(aligned[part], answer) if settled is None and recites else None
            findings[part] = Finding(
                alignment=aligned[part],
                span=extractor.similarities[part].span,
                measures=extractor.measures(part, self._name_list_weight),
                ceiling=min(extractor.ceiling(part), tuning.WITH_A_TERM_CHANGED if changed else 1),
                settled=settled,
                contradiction=contradiction,
                changed=changed,
            )
        matched = {hit.first for key in self._keys & answer.hits.keys() for hit in answer.hits[key] if hit.exact}
        said = find_verdicts(answer.text) if self._standard.verdicts else []
        verdicts = dict(zip(self._standard.verdicts, said, strict=False))
        return Examination(self._standard, answer, findings, verdicts, self._gaming.find(answer, matched))

    def _settle(
        self, alignment: Alignment, answer: Answer, displaced: Span | None
    ) -> tuple[Contradiction | None, float | None]:
        result = self._standard.result
        if result and result in alignment.part.terms:
            return (None, 1) if result.word.key in answer.hits else (wrong_result(result, answer), 0)
        contradiction = (
            wrong_quantity(alignment, answer, self._keys, self._known)
            or (Contradiction(Doubt.SWAPPED, *displaced) if displaced else None)
            or find_contradiction(alignment, answer, self._roles, self._asked)
        )
        return contradiction, 0 if contradiction else 1 if _is_word_for_word(alignment) else None


def _is_word_for_word(alignment: Alignment) -> bool:
    """Words that the question gives may be left out, if they are not most of what the part says."""
    found = {pair.term for pair in alignment.near if pair.hit.exact}
    needed = [term for term in alignment.part.terms if not term.given] or alignment.part.terms
    return found.issuperset(needed) and alignment.fit >= tuning.WORD_FOR_WORD_FIT

"""Wang et al.'s grading: each standard sentence in turn takes the answer's best unused sentence."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from termsim_engine import tuning
from termsim_engine.scoring.amounts import even_shares
from termsim_engine.scoring.evidence import Assessment, Doubt, Match, MatchKind, Outcome, PointEvidence
from termsim_engine.scoring.rubric import Question, StandardAnswer
from termsim_engine.similarity.language import Language
from termsim_engine.similarity.sentences import Sentence, SentenceMatcher, sentence_matcher
from termsim_engine.text.sentences import sentence_spans


def assess_by_paper(question: Question, texts: Sequence[str], language: Language) -> list[Assessment]:
    """Each answer against whichever standard answer serves it best. Scoring points and the cap play no part."""
    standards = {
        index: sentences
        for index, standard in enumerate(question.rubric.standard_answers)
        if (sentences := _standard_sentences(standard))
    }
    if not standards:
        ungraded = Assessment(points=None, doubts=(Doubt.NO_STANDARD,))
        return [ungraded if text.strip() else Assessment(points=Decimal(0)) for text in texts]
    matcher = sentence_matcher(language)
    written = [sentence for sentences in standards.values() for sentence in sentences]
    written += [text[start:end] for text in texts for start, end in sentence_spans(text)]
    read = dict(zip(written, matcher.read(written), strict=True))

    def assess(text: str, index: int) -> Assessment:
        evidence = _match_greedily(standards[index], text, question.max_score, read, matcher)
        return Assessment(
            points=sum((point.earned for point in evidence), Decimal(0)), evidence=evidence, standard_answer=index
        )

    return [max((assess(text, index) for index in standards), key=lambda each: each.points or 0) for text in texts]


def _standard_sentences(standard: StandardAnswer) -> list[str]:
    text = standard.text.strip() or "\n".join(point.text for point in standard.points)
    return [text[start:end] for start, end in sentence_spans(text)]


def _match_greedily(
    standard: Sequence[str], text: str, max_score: Decimal, read: Mapping[str, Sentence], matcher: SentenceMatcher
) -> tuple[PointEvidence, ...]:
    unused = sentence_spans(text)
    evidence = []
    for wanted, weight in zip(standard, even_shares(max_score, len(standard)), strict=True):
        values = [matcher.coverage(read[wanted], read[text[start:end]]) for start, end in unused]
        best = max(values, default=0.0)
        matches: tuple[Match, ...] = ()
        if unused:
            start, end = unused.pop(values.index(best))
            kind = _kind(read[wanted], read[text[start:end]], matcher)
            matches = (Match(start=start, end=end, kind=kind, wanted=wanted),) if best else ()
        evidence.append(
            PointEvidence(
                text=wanted,
                weight=weight,
                earned=min(weight, round(weight * Decimal(best), 2)),
                outcome=Outcome.MET if best >= tuning.MET else Outcome.PARTLY if best else Outcome.MISSED,
                matches=matches,
            )
        )
    return tuple(evidence)


def _kind(wanted: Sentence, found: Sentence, matcher: SentenceMatcher) -> MatchKind:
    if set(wanted.words) <= set(found.words):
        return MatchKind.SAME
    return MatchKind.HOWNET if matcher.concepts else MatchKind.CILIN

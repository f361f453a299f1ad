"""The default grader for open questions: an answer against the scoring points of each standard answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from termsim_engine import tuning
from termsim_engine.scoring import credit, features
from termsim_engine.scoring.alignment import Answer
from termsim_engine.scoring.awarding import award
from termsim_engine.scoring.capping import ceiling_of, counted
from termsim_engine.scoring.drafting import is_unsure, unconfirmed_drafts
from termsim_engine.scoring.echo import PromptEchoes
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.examining import Examination, Examiner
from termsim_engine.scoring.head import spread
from termsim_engine.scoring.inferences import PairReader
from termsim_engine.scoring.judging import Judgement, judge, overall
from termsim_engine.scoring.meaning import Embedder, pooled, span_texts
from termsim_engine.scoring.pairing import Query, QueryMaker
from termsim_engine.scoring.quoting import Quotations
from termsim_engine.scoring.relatives import TermFinder
from termsim_engine.scoring.roles import RoleSwapDetector
from termsim_engine.scoring.rubric import Question
from termsim_engine.scoring.weaker import says_something_else
from termsim_engine.scoring.wording import Prompt, prepare
from termsim_engine.similarity.language import Language
from termsim_engine.text.normalize import Normalized, fold, normalize
from termsim_engine.text.opposites import are_opposed
from termsim_engine.text.reading import Word, fine_cut, read
from termsim_engine.text.typos import Respeller

_BATCH = 128
_CAREFUL_BATCH = 32


@dataclass(frozen=True)
class ParsedAnswer:
    """An answer as read: respelt, and without the clauses that it copies from the question."""

    source: Normalized
    text: str
    words: list[Word]
    echoes: set[int]
    is_a_copy: bool


class PointsAssessor:
    """Holds one question's rubric, made ready once for any number of answers."""

    def __init__(self, question: Question, language: Language, embed: Embedder) -> None:
        self._question, self._embed, self._cut = question, embed, fine_cut(language.segmenter)
        prompt = Prompt(question.prompt, self._cut)
        material = read(fold(question.material), self._cut)
        standards = [prepare(standard, prompt, self._cut) for standard in question.rubric.standard_answers]
        terms = [term.word for standard in standards for part in standard.parts for term in part.terms]
        wordings = [wording.text for standard in standards for wording in standard.wordings]
        self._echoes = PromptEchoes(prompt.text, wordings)
        self._quotations = Quotations(question.material, [*wordings, *(each.source.text for each in standards)])
        expected = [word.text for word in (*terms, *prompt.words)]
        self._respeller = Respeller(expected, "\n".join([*wordings, prompt.text]), are_opposed)
        self._finder = TermFinder(terms, prompt, language, embed)
        self._examiners = [
            Examiner(standard, prompt, embed, RoleSwapDetector(language), material) for standard in standards
        ]
        self._query_makers = [QueryMaker(standard, embed) for standard in standards]
        points = [point for standard in standards for point in standard.source.points]
        self._has_standard = not all(point.person_only for point in points)
        self._why_ungraded = Doubt.PERSON_ONLY if points else Doubt.NO_STANDARD

    def assess(self, texts: Sequence[str]) -> list[Assessment]:
        unique = list(dict.fromkeys(texts))
        by_text = {
            text: self._assess(parsed, vector, [judge_by_words(each) for each in examinations])
            for text, (parsed, vector, examinations) in zip(unique, self.examine(unique), strict=True)
        }
        return [by_text[text] for text in texts]

    def assess_carefully(self, texts: Sequence[str], read_pairs: PairReader) -> list[Assessment]:
        unique, by_text = list(dict.fromkeys(texts)), {}
        for start in range(0, len(unique), _CAREFUL_BATCH):
            batch = unique[start : start + _CAREFUL_BATCH]
            examined = list(self.examine(batch))
            queries = [self.queries(examinations) for _, _, examinations in examined]
            asked = [query for of_answer in queries for of_standard in of_answer for query in of_standard]
            readings = read_pairs([query.pair for query in asked])
            for text, (parsed, vector, examinations), own in zip(batch, examined, queries, strict=True):
                by_words = [judge_by_words(each) for each in examinations]
                quick = self._assess(parsed, vector, by_words)
                judged = [judge(*each, readings) for each in zip(by_words, own, strict=True)]
                share = round(float((quick.points or 0) / self._question.max_score), 3)
                by_text[text] = self._assess(parsed, vector, judged, by_words=share)
        return [by_text[text] for text in texts]

    def queries(self, examinations: Sequence[Examination]) -> list[list[Query]]:
        """What to ask the inference model about one answer, for each standard answer."""
        return [maker.queries(each) for maker, each in zip(self._query_makers, examinations, strict=True)]

    def examine(self, texts: Sequence[str]) -> Iterator[tuple[ParsedAnswer, features.Vectors, list[Examination]]]:
        for start in range(0, len(texts), _BATCH):
            parsed_answers = [self._read(text) for text in texts[start : start + _BATCH]]
            spans = [span_texts(parsed.text, parsed.words) for parsed in parsed_answers]
            # Encoding is far quicker in bulk; what follows finds its vectors remembered.
            self._embed.forget_if_full()
            self._embed([text for texts in spans for text in texts])
            self._finder.learn(word for parsed in parsed_answers for word in parsed.words)
            for parsed, clauses in zip(parsed_answers, spans, strict=True):
                answer = Answer(parsed.text, parsed.words, self._finder.hits(parsed.text, parsed.words))
                vector = pooled(clauses, self._embed)
                examinations = [examiner.examine(answer, parsed.echoes, vector) for examiner in self._examiners]
                if self._quotations.is_copied_out(parsed.source.text):
                    examinations = [replace(each, gaming=Doubt.COPIED_MATERIAL) for each in examinations]
                yield parsed, vector, examinations

    @cached_property
    def _draft_is_in_doubt(self) -> bool:
        """Whether a draft is unsure, or the content of its own standard answer would lose points by it."""
        ceiling = ceiling_of(self._question)
        for index, draft in unconfirmed_drafts(self._question).items():
            [(parsed, _, examinations)] = self.examine([draft.content])
            examination, standard = examinations[index], examinations[index].standard.source
            evidence = award(examination, judge_by_words(examination).credits, parsed.source, ceiling)
            due = counted([point.weight * (not point.person_only) for point in standard.points], standard, ceiling)
            if sum(point.earned for point in evidence) < tuning.KEY_MUST_EARN * sum(due):
                return True
        return is_unsure(self._question)

    def _read(self, raw: str) -> ParsedAnswer:
        source = normalize(raw)
        respelt = self._respeller.respell(source.text)
        text, echoes = self._echoes.remove(respelt)
        words = read(text, self._cut)
        is_a_copy = self._echoes.is_a_copy(source.text) or (text != respelt and not words)
        return ParsedAnswer(source, text, [] if is_a_copy else words, echoes, is_a_copy)

    def _assess(
        self,
        parsed: ParsedAnswer,
        vector: features.Vectors,
        judgements: Sequence[Judgement],
        by_words: float | None = None,
    ) -> Assessment:
        examinations, credits = [each.examination for each in judgements], [each.credits for each in judgements]
        earned = [credit for each in credits for credit in each.values()]
        is_blank = not parsed.source.text.strip()
        if not self._has_standard and is_blank:
            return Assessment(points=Decimal(0))
        if not self._has_standard:
            packed = features.pack(vector, earned, parsed.words, estimated=1)
            return Assessment(points=None, doubts=(self._why_ungraded,), features=packed)
        ceiling = ceiling_of(self._question)
        awards = [award(*each, parsed.source, ceiling) for each in zip(examinations, credits, strict=True)]
        totals = [sum((point.earned for point in evidence), Decimal(0)) for evidence in awards]
        best = totals.index(max(totals))
        # These two findings are seldom wrong, so they need no second look.
        sure = (Doubt.CONTRADICTS, Doubt.WRONG_VERDICT)
        doubts: list[Doubt | None] = [point.doubt for point in awards[best] if point.doubt not in sure]
        doubts += [examinations[best].gaming]
        doubts += [Doubt.COPIED_QUESTION] * parsed.is_a_copy
        if examinations[best].standard.source.open_ended and totals[best] <= tuning.UNFORESEEN_UP_TO * ceiling:
            doubts += [Doubt.UNFORESEEN] * says_something_else(examinations[best])
        doubts += [Doubt.UNCHECKED_RUBRIC] * self._draft_is_in_doubt
        return Assessment(
            points=totals[best],
            evidence=awards[best],
            standard_answer=best,
            doubts=() if is_blank else tuple(dict.fromkeys(filter(None, doubts))),
            features=features.pack(
                vector, earned, parsed.words, examinations[best].estimated, by_words, judgements[best].indecision
            ),
        )


def judge_by_words(examination: Examination) -> Judgement:
    findings = examination.findings
    estimates = credit.credits([finding.measures for finding in findings.values()], credit.fitted())
    credits = {
        part: float(estimate * finding.ceiling if finding.settled is None else finding.settled)
        for (part, finding), estimate in zip(findings.items(), estimates, strict=True)
    }
    return Judgement(examination, credits, overall(examination, {part: spread(credits[part]) for part in credits}))

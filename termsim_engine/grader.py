"""The engine's front door. Assess answers in any batches, then grade and group the class as a whole.

grader = Grader(Language(Resources.from_environment()))
assessments = grader.assess(question, texts)
grades = grade_class(question, texts, assessments, marks={0: Decimal(4)})
"""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from termsim_engine.clustering.answers import group_answers, group_by_label
from termsim_engine.clustering.group import Group, Grouping
from termsim_engine.clustering.relative_range import cluster_by_dependency
from termsim_engine.learning.classwide import grade_class
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.inferences import PairReader, Store
from termsim_engine.scoring.meaning import Embedder
from termsim_engine.scoring.objective import assess_closed, canonical_answer
from termsim_engine.scoring.paper import assess_by_paper
from termsim_engine.scoring.points import PointsAssessor
from termsim_engine.scoring.probes import make_probes
from termsim_engine.scoring.rubric import Method, Question, QuestionType, is_judged
from termsim_engine.scoring.threads import one_blas_thread
from termsim_engine.similarity.language import Language
from termsim_engine.text.reading import fine_cut

__all__ = ["Grader", "grade_class"]

_RUBRICS_KEPT_READY = 8


class Grader:
    """Keep one for the life of a process: it remembers rubrics and vectors. It is for one thread at a time."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._assessor = lru_cache(_RUBRICS_KEPT_READY)(
            lambda question: PointsAssessor(question, language, self._embed)
        )

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the engine's code, word lists and coefficients, and with the resources present."""
        return f"engine-{_code_digest()} {self.language.fingerprint}"

    @property
    def careful_version(self) -> str | None:
        """The inference model's version, or None while there is none to use. It loads nothing."""
        return self.language.entailment_version

    def assess(self, question: Question, texts: Sequence[str]) -> list[Assessment]:
        """Each answer against the key or rubric, whatever else is in the batch."""
        if question.type is not QuestionType.OPEN:
            return [assess_closed(question, text) for text in texts]
        if question.method is Method.PAPER:
            return assess_by_paper(question, texts, self.language)
        with one_blas_thread():
            return self._assessor(question).assess(texts)

    def assess_carefully(
        self, question: Question, texts: Sequence[str], store: Store, *, threads: int = 1, save_every: int | None = None
    ) -> list[Assessment]:
        """As `assess`, and the inference model, if there is one, judges the clauses that words leave open.

        What the model has read is kept in `store`, and is not read again even after the rubric has changed.
        """
        if not (is_judged(question) and self.careful_version):
            return self.assess(question, texts)
        with one_blas_thread():
            return self._assessor(question).assess_carefully(
                texts, PairReader(self.language, store, threads, save_every)
            )

    def group(
        self,
        question: Question,
        texts: Sequence[str],
        assessments: Sequence[Assessment],
        grouping: Grouping = Grouping.POINTS,
    ) -> list[Group]:
        """Every answer is in exactly one group."""
        if question.type is not QuestionType.OPEN:
            return group_by_label(
                texts, assessments, question.max_score, [canonical_answer(question, text) for text in texts]
            )
        if grouping is Grouping.DEPENDENCY:
            return group_by_label(texts, assessments, question.max_score, cluster_by_dependency(texts, self.language))
        with one_blas_thread():
            return group_answers(texts, assessments, question.max_score)

    def probes(self, question: Question) -> dict[str, str]:
        """Worthless answers to check a rubric with: `copied_question`, `copied_material`, `keyword_list`, `negated`."""
        return make_probes(question, fine_cut(self.language.segmenter)) if question.type is QuestionType.OPEN else {}

    @cached_property
    def _embed(self) -> Embedder:
        encoder = self.language.encoder
        return Embedder(encoder.encode if encoder else None)


@cache
def _code_digest() -> str:
    root, digest = Path(__file__).parent, hashlib.sha256()
    sources = (path for path in root.rglob("*") if path.suffix in (".py", ".txt", ".json"))
    for path in sorted(sources, key=Path.as_posix):
        # Read as text, so that Windows line ends give the same digest.
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:10]

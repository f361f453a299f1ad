"""Where a class went wrong: the options it chose, the points it missed and the wrong ideas it shared."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec
import numpy as np
from django.db.models import Count, Q, QuerySet, TextField
from django.db.models.functions import Cast, Left

from grading_site.exams.models import Question
from grading_site.grading.models import Group
from grading_site.grading.scores import DOUBTFUL
from grading_site.grading.ticks import reworded_points
from grading_site.reports.batching import question_batches
from grading_site.reports.score_table import NO_GROUP, ScoredAnswers, analysed_answers
from termsim_engine.scoring.evidence import Outcome

# Reading every answer's evidence would take seconds in a class of thousands.
EVIDENCE_SAMPLE = 300
SHOWN_PER_QUESTION = 3
EXAMPLE_CHARS = 160


Scored = Mapping[int, ScoredAnswers]


@dataclass(frozen=True, kw_only=True)
class OptionCount:
    """`label` is a letter, `true` or `false`, or empty for the answers that choose nothing."""

    label: str
    text: str
    right: bool
    count: int
    share: float


@dataclass(frozen=True, kw_only=True)
class MissedPoint:
    """`share` of its weight was lost over the `n` answers examined. If `sampled`, they were drawn at random."""

    text: str
    share: float
    n: int
    sampled: bool


@dataclass(frozen=True, kw_only=True)
class Misconception:
    """A group of like answers that scored under half the maximum, and the start of its most typical one.

    An `incomplete` group did meet some scoring point.
    """

    incomplete: bool
    size: int
    mean: float
    example: str
    answer_id: int


class _PointOutcome(msgspec.Struct):
    text: str
    outcome: Outcome
    weight: Decimal
    earned: Decimal

    def loss(self, ticked: Sequence[str] | None) -> float:
        """As a share of the weight. A point that is met has lost nothing, even if a cap kept it from earning."""
        if ticked is not None:
            return float(self.text not in ticked)
        return 0 if self.outcome is Outcome.MET or not self.weight else float(1 - self.earned / self.weight)


class _Outcomes(msgspec.Struct):
    """The little of an assessment that is needed here, which decodes several times faster than the whole."""

    evidence: list[_PointOutcome] = []


def _answers_with_text(question_ids: Sequence[int], class_name: str) -> QuerySet[Any]:
    """An answer with points but no text had only its mark imported, so nothing is known of what it got wrong."""
    return analysed_answers(question_ids, class_name).filter(~Q(text="") | Q(teacher_points=None) | Q(teacher_points=0))


def option_counts(questions: Sequence[Question], class_name: str) -> dict[int, tuple[OptionCount, ...]]:
    choices = [question for question in questions if question.kind.is_picked]
    texts: dict[int, dict[str, int]] = defaultdict(dict)
    for ids in question_batches(choices):
        counted = _answers_with_text(ids, class_name).values_list("question", "text").annotate(Count("pk"))
        for question_id, text, count in counted:
            texts[question_id][text] = count
    return {
        question.pk: _count_options(question, texts[question.pk]) for question in choices if any(texts[question.pk])
    }


def _count_options(question: Question, texts: Mapping[str, int]) -> tuple[OptionCount, ...]:
    kind, spec = question.kind, question.rubric.spec
    counts: Counter[str] = Counter()
    for text, count in texts.items():
        counts.update(dict.fromkeys(kind.chosen(spec, text) or [""], count))
    offered = {choice.value: choice.text for choice in kind.choices(spec)}
    right = kind.chosen(spec, spec.key.text) if spec.key else frozenset()
    return tuple(
        OptionCount(
            label=label,
            text=offered.get(label, ""),
            right=label in right,
            count=counts[label],
            share=counts[label] / sum(texts.values()),
        )
        for label in dict.fromkeys([*offered, *sorted({*counts, *right}, key=lambda label: (not label, label))])
    )


def missed_points(questions: Sequence[Question], class_name: str) -> dict[int, tuple[MissedPoint, ...]]:
    written = [question for question in questions if not question.kind.is_picked]
    return {question.pk: _most_missed(question, class_name) for question in written}


def _most_missed(question: Question, class_name: str) -> tuple[MissedPoint, ...]:
    """A teacher's ticks overrule the machine's evidence, and an answer with full marks missed nothing."""
    on_record = _answers_with_text([question.pk], class_name).filter(sheet_score__isnull=False)
    ids = list(on_record.order_by("pk").values_list("pk", flat=True))
    sampled = len(ids) > EVIDENCE_SAMPLE
    examined = on_record.filter(
        pk__in=np.random.default_rng(0).permutation(ids)[:EVIDENCE_SAMPLE].tolist(), assessment__rubric=question.rubric
    )
    columns = Left("text", 1), "sheet_score", Cast("assessment__content", TextField()), "standing__mark__points_met"
    rows = list(examined.order_by("pk").values_list(*columns))
    if not any(written for written, *_ in rows):
        return ()
    reworded = reworded_points(question.rubric)
    lost: dict[str, float] = defaultdict(float)
    for _, score, content, ticks in rows:
        if score < question.max_score:
            ticked = None if ticks is None else [reworded.get(text, text) for text in ticks]
            # By text, so that two blanks with the same key count as one.
            for point in {each.text: each for each in msgspec.json.decode(content, type=_Outcomes).evidence}.values():
                lost[point.text] += point.loss(ticked) / len(rows)
    worst = heapq.nlargest(SHOWN_PER_QUESTION, lost, key=lost.__getitem__)
    return tuple(MissedPoint(text=text, share=lost[text], n=len(rows), sampled=sampled) for text in worst if lost[text])


def misconceptions(questions: Sequence[Question], scored: Scored) -> dict[int, tuple[Misconception, ...]]:
    written = [question for question in questions if not question.kind.is_picked]
    return {question.pk: _misconceptions(question, scored[question.pk]) for question in written}


def _misconceptions(question: Question, answers: ScoredAnswers) -> tuple[Misconception, ...]:
    """An answer whose grade is in doubt may well be right, so it is neither counted nor quoted."""
    half = float(question.max_score) / 2
    analysed = analysed_answers([question.pk])
    sure = ~np.isin(answers.ids, list(analysed.filter(DOUBTFUL).values_list("pk", flat=True)))
    ids, scores = answers.ids[sure], answers.scores[sure]
    groups, group_of, sizes = np.unique(answers.groups[sure], return_inverse=True, return_counts=True)
    means = np.bincount(group_of, scores) / sizes
    low = np.flatnonzero((groups != NO_GROUP) & (sizes > 1) & (means < half))
    # One more than are shown, as one may be the group of blank answers.
    largest = {int(groups[at]): at for at in heapq.nlargest(SHOWN_PER_QUESTION + 1, low, key=lambda at: sizes[at])}
    examples = {}
    for pk, typical, has in Group.objects.filter(pk__in=largest).values_list("pk", "representative", "has"):
        members = ids[(group_of == largest[pk]) & (scores < half)].tolist()
        examples[typical if typical in members else min(members)] = largest[pk], has
    ideas = []
    for pk, text in analysed.filter(pk__in=examples).values_list("pk", Left("text", EXAMPLE_CHARS + 1)):
        if text.strip():
            at, has = examples[pk]
            example = text[:EXAMPLE_CHARS] + "…" * (len(text) > EXAMPLE_CHARS)
            size, mean = int(sizes[at]), float(means[at])
            ideas.append(Misconception(incomplete=bool(has), size=size, mean=mean, example=example, answer_id=pk))
    return tuple(sorted(ideas, key=lambda idea: (-idea.size, idea.answer_id))[:SHOWN_PER_QUESTION])

"""What editing a question, on the site or in a workbook, does to its rubric."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, pairwise

from termsim_engine.scoring.amounts import CENT, tidy
from termsim_engine.scoring.drafting import RubricWarning, draft_rubric, is_unsure, rubric_warnings
from termsim_engine.scoring.rubric import Question, Rubric, ScoringPoint, StandardAnswer

OR = "\n或\n"


def standard_text(rubric: Rubric) -> str:
    """All the standard answers, parted as `draft_rubric` reads them."""
    return OR.join(answer.text for answer in rubric.standard_answers).replace("\r\n", "\n").strip()


def edited_rubric(old: Question, *, prompt: str, text: str, max_score: Decimal) -> Rubric:
    """A standard answer that is unchanged keeps its scoring points, in proportion; any other is drafted afresh."""
    kept = rescaled(old.rubric, max_score / old.max_score)
    draft = draft_rubric(prompt, text, max_score, old.step)
    if text == standard_text(old.rubric):
        # A rubric that nobody has touched follows the question, unless the text itself spells out the old weights.
        faults = rubric_warnings(replace(old, max_score=max_score, rubric=draft))
        is_off = {RubricWarning.DOES_NOT_ADD_UP, RubricWarning.UNSURE_DRAFT}.intersection(faults)
        if old.rubric == _draft_of(old) and not is_off:
            return draft
        # That the text now spells out other weights casts no doubt on points that were sound.
        newly_unsure = is_unsure(replace(old, max_score=max_score, rubric=kept)) and not is_unsure(old)
        return replace(kept, confirmed=kept.confirmed or newly_unsure)
    by_hand = {answer.text for answer in _edited_by_hand(old)}
    keep = {answer.text: answer for answer in kept.standard_answers if answer.text in by_hand}
    answers = tuple(keep.get(answer.text, answer) for answer in draft.standard_answers)
    return Rubric(standard_answers=answers, cap=draft.cap if old.rubric.cap == _draft_of(old).cap else kept.cap)


def with_wordings_of(old: Question, new: Rubric) -> Rubric:
    """A scoring point that was drafted again with the same text keeps what was set for it by hand, but its weight."""
    known = {point.text: point for answer in old.rubric.standard_answers for point in answer.points}
    drafted = {point.text: point for answer in _draft_of(old).standard_answers for point in answer.points}

    def restored_point(point: ScoringPoint) -> ScoringPoint:
        was = known.get(point.text)
        if was is None or was == drafted.get(point.text):
            return point
        weaker = tuple(each for each in was.weaker if each.earns <= point.weight)
        return replace(was, weight=point.weight, weaker=point.weaker or weaker, decisive=point.decisive or was.decisive)

    def restored(answer: StandardAnswer) -> StandardAnswer:
        is_kept = answer in old.rubric.standard_answers
        return answer if is_kept else replace(answer, points=tuple(map(restored_point, answer.points)))

    return replace(new, standard_answers=tuple(map(restored, new.standard_answers)))


def with_edits_of(old: Question, new: Question) -> Rubric:
    """The rubric for `new`, whose standard answers read as `old`'s do. Only an untouched draft gives way."""
    if new.rubric != _draft_of(new) or old.rubric == _draft_of(old):
        return new.rubric
    kept = edited_rubric(old, prompt=new.prompt, text=standard_text(old.rubric), max_score=new.max_score)
    pairs = zip(kept.standard_answers, new.rubric.standard_answers, strict=True)
    return replace(kept, standard_answers=tuple(replace(answer, text=now.text) for answer, now in pairs))


def loses_hand_edits(old: Question, new: Question) -> bool:
    remaining = {answer.text for answer in new.rubric.standard_answers}
    return any(answer.text not in remaining for answer in _edited_by_hand(old))


def _draft_of(spec: Question) -> Rubric:
    return draft_rubric(spec.prompt, standard_text(spec.rubric), spec.max_score, spec.step)


def _edited_by_hand(spec: Question) -> Iterator[StandardAnswer]:
    drafted = _draft_of(spec).standard_answers
    return (answer for answer in spec.rubric.standard_answers if answer not in drafted)


def rescaled(rubric: Rubric, ratio: Decimal) -> Rubric:
    if ratio == 1:
        return rubric

    def scaled(amount: Decimal) -> Decimal:
        return tidy((amount * ratio).quantize(CENT))

    def scaled_point(point: ScoringPoint, weight: Decimal) -> ScoringPoint:
        weaker = tuple(replace(each, earns=min(scaled(each.earns), weight)) for each in point.weaker)
        return replace(point, weight=weight, weaker=weaker)

    def scaled_answer(answer: StandardAnswer) -> StandardAnswer:
        # Rounding the running total keeps the sum exact.
        totals = map(scaled, accumulate((point.weight for point in answer.points), initial=Decimal(0)))
        weights = (tidy(after - before) for before, after in pairwise(totals))
        limits = (
            replace(
                limit,
                cap=limit.cap and scaled(limit.cap),
                cap_if_missed=limit.cap_if_missed and scaled(limit.cap_if_missed),
            )
            for limit in answer.limits
        )
        return replace(answer, points=tuple(map(scaled_point, answer.points, weights)), limits=tuple(limits))

    answers = tuple(map(scaled_answer, rubric.standard_answers))
    return replace(rubric, standard_answers=answers, cap=rubric.cap and scaled(rubric.cap))

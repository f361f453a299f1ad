"""What an edit of a question does to the answers that it already has."""

from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.exams.models import Question
from grading_site.exams.slots import Moves, follow, match_slots, slots, stays
from grading_site.refusals import Refusal
from termsim_engine.scoring import rubric as engine


def is_answered(question: Question) -> bool:
    # An attempt under way may hold answers that have yet to arrive.
    writing = question.exam.attempts(manager="with_set_aside").filter(submitted_at=None)
    return writing.exists() or question.answers.exclude(text="").exists()


def likely_moves(question: Question, new: engine.Question) -> Moves:
    """Where the question's options or blanks seem to have gone in `new`."""
    old = question.rubric.spec
    before, after = slots(old), slots(new)
    if question.kind.has_blanks:
        # A new key to the same stem is a correction, unless it changes the fields on a page that is being written.
        corrected = old.prompt == new.prompt and (len(before) == len(after) or not question.exam.being_written())
        if corrected or question.exam.released_at:
            return list(range(len(before)))
    return match_slots(before, after)


def check_type(question: Question, new: engine.Question) -> None:
    widened = (question.type, new.type) == (engine.QuestionType.SINGLE, engine.QuestionType.MULTIPLE)
    if new.type != question.type and not widened and is_answered(question):
        raise Refusal(_("Students have answered this question, so its type is fixed. Remove it and add another."))


def carry_answers_over(question: Question, new: engine.Question, moves: Moves | None) -> None:
    """Rewrite answers and kept texts for the slots of `new`. The caller holds the question's lock.

    They mean what they did, so their revisions and marks stay. What was in a removed slot is kept for the teacher.
    """
    if not (moves := checked_moves(question, new, moves)):
        return
    # Every save holds its attempt's lock, so it either comes before this rewrite or sees the new layout.
    list(
        question.exam.attempts(manager="with_set_aside").select_for_update(no_key=True).order_by("pk").values_list("pk")
    )
    # An imported answer was written on the paper as it was printed.
    answers = list(question.answers.exclude(attempt__ending="import").prefetch_related("kept_texts"))
    for answer in answers:
        kept_texts = [kept for kept in answer.kept_texts.all() if kept.reason != "removed"]
        answer.text, dropped = follow(question.type, answer.text, [moves], question.options)
        lost = {dropped}
        for kept in kept_texts:
            kept.text, dropped = follow(question.type, kept.text, [moves], question.options)
            lost.add(dropped)
        answer.kept_texts.bulk_update(kept_texts, ["text"])
        for text in sorted(lost - {""}):
            answer.kept_texts.create(text=text, reason="removed", stamp=answer.stamp, decided_at=timezone.now())
    question.answers.bulk_update(answers, ["text"], batch_size=200)
    question.slot_moves.append(moves)
    question.save(update_fields=["slot_moves"])


def checked_moves(question: Question, new: engine.Question, moves: Moves | None) -> Moves:
    """`moves`, or else the likely ones, if they are allowed. Empty if no answer would move."""
    check_type(question, new)
    moves = likely_moves(question, new) if moves is None else moves
    if stays(moves) or not is_answered(question):
        return []
    imported = question.kind.has_options and question.answers.filter(attempt__ending="import").exists()
    if imported or question.exam.released_at:
        raise Refusal(_("Answers were imported or scores released, so options can no longer be moved or removed."))
    targets = [now for now in moves if now is not None]
    if len(set(targets)) < len(targets) or not set(targets) <= set(range(len(slots(new)))):
        raise Refusal(_("Two options or blanks cannot move to the same place."))
    return moves

"""What makes a question acceptable, and what an edit does to its rubric."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, pairwise

from django.utils.translation import gettext as _

from grading_site.accounts.texts import checked_text
from grading_site.files.specs import standard_text
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import CENT, tidy
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.drafting import RubricWarning, draft_rubric, rubric_warnings
from termsim_engine.scoring.keys import key_blanks, spread_over_blanks, wordings
from termsim_engine.scoring.rubric import Key, Question, QuestionType, Rubric, StandardAnswer

MAX_TEXT_CHARS = 20_000
MAX_OPTION_CHARS = 2_000
MAX_OPTIONS = 26
MAX_BLANKS = 50
MAX_WORDINGS = 1_000
MAX_PLACES = 30
MAX_STANDARD_ANSWERS = 20
MAX_SCORING_POINTS = 500
MAX_SCORE = Decimal(1000)
MAX_TOLERANCE = Decimal(10**12)
CHOICES = (QuestionType.SINGLE, QuestionType.MULTIPLE)


def check_spec(spec: Question) -> None:
    """Refuse what could not be stored, shown or graded. A key or standard answer may be missing."""
    checked_text(spec.prompt, _("Question text"), longest=MAX_TEXT_CHARS, required=False)
    _check_amount(spec.max_score, _("Points"))
    _check_amount(spec.step, _("Step"))
    if len(spec.options) > MAX_OPTIONS:
        raise Refusal(_("A question can have at most %(limit)d options.") % {"limit": MAX_OPTIONS})
    for option in spec.options:
        checked_text(option, _("Options"), longest=MAX_OPTION_CHARS, required=False)
    if spec.rubric.standard_answers if spec.type is not QuestionType.OPEN else spec.key:
        raise Refusal(_("Only an open question has standard answers, and only the other types have a key."))
    if spec.key:
        _check_key(spec, spec.key)
    _check_rubric(spec.rubric)


def revised_spec(spec: Question, old: Question | None = None) -> Question:
    """`spec` as it is stored: its key has a line for each blank, and keeps `old`'s rejections unless it has its own."""
    if spec.type is not QuestionType.BLANK or not spec.key or len(spec.key.text) > MAX_TEXT_CHARS:
        return spec
    key = spread_over_blanks(spec.key, spec.prompt)
    return replace(
        spec, key=replace(key, rejected=old.key.rejected) if key.rejected is None and old and old.key else key
    )


def _check_key(spec: Question, key: Key) -> None:
    if not is_bounded(key.tolerance, MAX_TOLERANCE):
        message = _("The tolerance must be a number from 0 to %(most)s, with at most %(places)d decimal places.")
        raise Refusal(message % {"most": MAX_TOLERANCE, "places": MAX_PLACES})
    if not checked_text(key.text, _("Key"), longest=MAX_TEXT_CHARS, required=False):
        return
    if spec.type in CHOICES:
        chosen = read_choice(key.text, spec.options, several=spec.type is QuestionType.MULTIPLE)
        if not chosen:
            raise Refusal(_("The key “%(key)s” is not among the options.") % {"key": key.text[:40]})
        if spec.type is QuestionType.SINGLE and len(chosen) > 1:
            raise Refusal(_("A single-choice question has only one right option."))
    if spec.type is QuestionType.TRUE_FALSE and read_verdict(key.text, spec.options) is None:
        raise Refusal(_("The key must be true or false."))
    if len(key_blanks(key)) > MAX_BLANKS:
        raise Refusal(_("A question can have at most %(limit)d blanks.") % {"limit": MAX_BLANKS})
    rejected = key.rejected or ()
    if len(rejected) + sum(len(wordings(line)) for line in key_blanks(key)) > MAX_WORDINGS:
        raise Refusal(_("A key can have at most %(limit)d wordings, right and wrong.") % {"limit": MAX_WORDINGS})
    for each in rejected:
        checked_text(each.wording + each.instead_of, _("Wording"), longest=MAX_TEXT_CHARS)


def is_bounded(number: Decimal, most: Decimal) -> bool:
    """From 0 to `most`, and short to write out: 1e-999999999 and 0e999999999 are neither large nor short."""
    return number.is_finite() and 0 <= number <= most and abs(int(number.as_tuple().exponent)) <= MAX_PLACES


def _check_rubric(rubric: Rubric) -> None:
    points = [point for answer in rubric.standard_answers for point in answer.points]
    if len(rubric.standard_answers) > MAX_STANDARD_ANSWERS or len(points) > MAX_SCORING_POINTS:
        message = _("A question can have at most %(answers)d standard answers and %(points)d scoring points.")
        raise Refusal(message % {"answers": MAX_STANDARD_ANSWERS, "points": MAX_SCORING_POINTS})
    for answer in rubric.standard_answers:
        checked_text(answer.text, _("Standard answer"), longest=MAX_TEXT_CHARS, required=False)
        if answer.best_n is not None and answer.best_n < 1:
            raise Refusal(_("At least one scoring point must count."))
        if (answer.best_n or 0) > MAX_SCORING_POINTS:
            raise Refusal(_("At most %(limit)d scoring points can count.") % {"limit": MAX_SCORING_POINTS})
    for point in points:
        wordings = " ".join((point.text, *point.accepted, *point.forfeiting))
        checked_text(wordings, _("Scoring point"), longest=MAX_TEXT_CHARS)
    for amount in [point.weight for point in points] + [Decimal(0) if rubric.cap is None else rubric.cap]:
        if not is_bounded(amount, MAX_SCORE):
            raise Refusal(_("A scoring point can be worth from 0 to %(most)s points.") % {"most": MAX_SCORE})


def _check_amount(amount: Decimal, label: str) -> None:
    if not (is_bounded(amount, MAX_SCORE) and amount >= CENT and amount == round(amount, 2)):
        message = _("“%(label)s” must be from %(least)s to %(most)s, with at most two decimal places.")
        raise Refusal(message % {"label": label, "least": CENT, "most": MAX_SCORE})


def edited_rubric(old: Question, *, prompt: str, text: str, max_score: Decimal) -> Rubric:
    """A standard answer that is unchanged keeps its scoring points, in proportion; any other is drafted afresh."""
    kept = _rescaled(old.rubric, max_score / old.max_score)
    draft = draft_rubric(prompt, text, max_score)
    if text == standard_text(old.rubric):
        # A rubric that nobody has touched follows the question, unless the text itself spells out the old weights.
        faults = rubric_warnings(replace(old, max_score=max_score, rubric=draft))
        return draft if old.rubric == _draft_of(old) and RubricWarning.DOES_NOT_ADD_UP not in faults else kept
    by_hand = {answer.text for answer in _edited_by_hand(old)}
    keep = {answer.text: answer for answer in kept.standard_answers if answer.text in by_hand}
    answers = tuple(keep.get(answer.text, answer) for answer in draft.standard_answers)
    return Rubric(standard_answers=answers, cap=draft.cap if old.rubric.cap == _draft_of(old).cap else kept.cap)


def loses_hand_edits(old: Question, new: Question) -> bool:
    remaining = {answer.text for answer in new.rubric.standard_answers}
    return any(answer.text not in remaining for answer in _edited_by_hand(old))


def _draft_of(spec: Question) -> Rubric:
    return draft_rubric(spec.prompt, standard_text(spec.rubric), spec.max_score)


def _edited_by_hand(spec: Question) -> Iterator[StandardAnswer]:
    drafted = _draft_of(spec).standard_answers
    return (answer for answer in spec.rubric.standard_answers if answer not in drafted)


def _rescaled(rubric: Rubric, ratio: Decimal) -> Rubric:
    if ratio == 1:
        return rubric

    def scaled(amount: Decimal) -> Decimal:
        return tidy((amount * ratio).quantize(CENT))

    def scaled_answer(answer: StandardAnswer) -> StandardAnswer:
        # Rounding the running total keeps the sum exact.
        totals = map(scaled, accumulate((point.weight for point in answer.points), initial=Decimal(0)))
        weights = (tidy(after - before) for before, after in pairwise(totals))
        points = tuple(replace(point, weight=weight) for point, weight in zip(answer.points, weights, strict=True))
        return replace(answer, points=points)

    answers = tuple(map(scaled_answer, rubric.standard_answers))
    return Rubric(standard_answers=answers, cap=rubric.cap and scaled(rubric.cap))

"""Between a question as a file gives it and a question as the engine grades it."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from grading_site import richtext
from grading_site.files.formatting import in_step, with_pictures
from grading_site.files.lines import plain
from grading_site.files.rubric_edits import edited_rubric, standard_text, with_wordings_of
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.rubric import Key, PartialCredit, Question, QuestionType, Rubric

# For a paper that gives no points. Whoever uses these says so.
DEFAULT_POINTS = dict.fromkeys(QuestionType, Decimal(2)) | {QuestionType.OPEN: Decimal(10)}


def to_spec(question: PaperQuestion, max_score: Decimal | None = None) -> Question:
    """The site and `caifen grade` both start from this, which is why they give the same scores."""
    max_score = max_score or question.max_score or DEFAULT_POINTS[question.type]
    spec = Question(
        type=question.type,
        prompt=question.prompt,
        max_score=max_score,
        options=question.options,
        material=richtext.to_text(question.material),
    )
    # The other fields are edits to `exact`, of which as much is kept as still applies.
    old = question.exact if question.exact and question.exact.type is question.type else None
    if question.exact:
        spec = replace(spec, step=question.exact.step, method=question.exact.method)
    if question.type is QuestionType.OPEN:
        spec = replace(spec, rubric=_rubric(question, old, max_score, spec.step))
    elif old and old.key:
        spec = replace(spec, key=replace(old.key, text=question.reference))
    elif question.reference:
        key = Key(text=question.reference, partial_credit=question.partial_credit, any_order=question.any_order)
        spec = replace(spec, key=replace(key, partial_points=question.partial_points, tolerance=question.tolerance))
    if spec.key and spec.key.partial_points >= max_score:
        # The points were lowered, and an incomplete answer must not earn them all.
        credit = PartialCredit.HALF if spec.key.partial_credit is PartialCredit.FIXED else PartialCredit.PROPORTIONAL
        spec = replace(spec, key=replace(spec.key, partial_credit=credit, partial_points=Decimal(0)))
    fits = len(question.html.standard_answers) == len(spec.rubric.standard_answers)
    spec = in_step(replace(spec, html=question.html if fits else replace(question.html, standard_answers=())))
    shown = richtext.picture_digests(question.material + question.html.joined)
    unplaced = [digest for picture in question.pictures if (digest := picture.digest) not in shown]
    return replace(spec, html=replace(spec.html, prompt=with_pictures(spec.html.prompt, unplaced)))


def _rubric(question: PaperQuestion, old: Question | None, max_score: Decimal, step: Decimal) -> Rubric:
    if old is None:
        return draft_rubric(question.prompt, question.reference, max_score, step)
    text = standard_text(old.rubric)
    if plain(text) != plain(question.reference):
        text = question.reference
    elif (old.prompt, old.max_score) == (question.prompt, max_score):
        return old.rubric
    rubric = edited_rubric(old, prompt=question.prompt, text=text, max_score=max_score)
    return rubric if text == standard_text(old.rubric) else with_wordings_of(old, rubric)


def from_spec(spec: Question, **place: Any) -> PaperQuestion:
    """`place` gives the fields that are about the paper, such as `label`."""
    return PaperQuestion(
        type=spec.type,
        prompt=spec.prompt,
        reference=_reference(spec),
        max_score=spec.max_score,
        options=spec.options,
        html=spec.html,
        exact=spec,
        **place,
    )


def reference_of(spec: Question) -> str:
    """The key, or the first standard answer."""
    if spec.key:
        return spec.key.text
    return next((answer.text for answer in spec.rubric.standard_answers), "")


def _reference(spec: Question) -> str:
    return spec.key.text if spec.key else standard_text(spec.rubric)

"""Between a question as a file gives it and a question as the engine grades it."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from grading_site import richtext
from grading_site.files.formatting import in_step, with_pictures
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.rubric import Key, Question, QuestionType, Rubric

# For a paper that gives no points. Whoever uses these says so.
DEFAULT_POINTS = dict.fromkeys(QuestionType, Decimal(2)) | {QuestionType.OPEN: Decimal(10)}


def to_spec(question: PaperQuestion, max_score: Decimal | None = None) -> Question:
    """The site and `caifen grade` both start from this, which is why they give the same scores."""
    max_score = max_score or question.max_score or DEFAULT_POINTS[question.type]
    is_open = question.type is QuestionType.OPEN
    spec = Question(
        type=question.type,
        prompt=question.prompt,
        max_score=max_score,
        options=question.options,
        material=richtext.to_text(question.material),
        html=question.html,
    )
    if (exact := question.exact) and (_reference(exact), exact.type, exact.max_score) == (
        question.reference,
        question.type,
        max_score,
    ):
        spec = replace(spec, key=exact.key, rubric=exact.rubric, step=exact.step, method=exact.method)
    elif is_open:
        spec = replace(spec, rubric=draft_rubric(question.prompt, question.reference, max_score))
    elif question.reference:
        spec = replace(spec, key=Key(text=question.reference))
    spec = in_step(spec)
    shown = richtext.picture_digests(question.material + spec.html.joined)
    unplaced = [digest for picture in question.pictures if (digest := picture.digest) not in shown]
    return replace(spec, html=replace(spec.html, prompt=with_pictures(spec.html.prompt, unplaced)))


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


def standard_text(rubric: Rubric) -> str:
    """All the standard answers, parted as `draft_rubric` reads them."""
    return "\n或\n".join(answer.text for answer in rubric.standard_answers).replace("\r\n", "\n").strip()


def reference_of(spec: Question) -> str:
    """The key, or the first standard answer."""
    if spec.key:
        return spec.key.text
    return next((answer.text for answer in spec.rubric.standard_answers), "")


def _reference(spec: Question) -> str:
    return spec.key.text if spec.key else standard_text(spec.rubric)

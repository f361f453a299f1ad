"""Between a question as a file gives it and a question as the engine grades it."""

from decimal import Decimal

from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.rubric import Key, Question, QuestionType, Rubric

# For a paper that gives no points. Whoever uses these says so.
DEFAULT_POINTS = dict.fromkeys(QuestionType, Decimal(2)) | {QuestionType.OPEN: Decimal(10)}


def to_spec(question: PaperQuestion, max_score: Decimal) -> Question:
    """The site and `caifen grade` both start from this, which is why they give the same scores."""
    is_open = question.type is QuestionType.OPEN
    return Question(
        type=question.type,
        prompt=question.prompt,
        max_score=max_score,
        options=question.options,
        key=Key(text=question.reference) if question.reference and not is_open else None,
        rubric=draft_rubric(question.prompt, question.reference, max_score) if is_open else Rubric(),
    )


def reference_of(spec: Question) -> str:
    """The key, or the first standard answer."""
    if spec.key:
        return spec.key.text
    return next((answer.text for answer in spec.rubric.standard_answers), "")

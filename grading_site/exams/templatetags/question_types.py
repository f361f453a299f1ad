"""The parts of a question that its type draws."""

from collections.abc import Iterable

from django import template
from django.template.loader import render_to_string

from grading_site.exams.models import Question
from grading_site.exams.types import kind_of
from grading_site.outline import QuestionLike, main_questions
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.drafting import RubricWarning, rubric_warnings

register = template.Library()


@register.simple_tag
def answer_input(question: Question) -> str:
    """A student's empty fields, labelled by the elements `title-ID` and `prompt-ID`."""
    kind = question.kind
    return render_to_string(
        f"exams/types/{kind.templates}/input.html", {"id": question.pk, **kind.input_context(question)}
    )


@register.simple_tag
def question_options(spec: engine.Question) -> str:
    """Any lettered options, with the right ones marked."""
    kind = kind_of(spec.type)
    return (
        render_to_string("exams/types/choice/options.html", {"options": kind.choices(spec)}) if kind.has_options else ""
    )


@register.simple_tag
def question_key(spec: engine.Question) -> str:
    """The key with its settings, or the standard answers with their scoring points."""
    kind = kind_of(spec.type)
    standards = zip(spec.rubric.standard_answers, spec.html.standard_answers, strict=False)
    context = {"key": spec.key, "text": kind.readable_key(spec), "standards": standards}
    return render_to_string(f"exams/types/{kind.templates}/key.html", context)


@register.filter
def question_count(questions: Iterable[QuestionLike]) -> int:
    """As the paper numbers them: a question with parts is one."""
    return len(main_questions(questions))


@register.filter
def warnings(spec: engine.Question) -> list[RubricWarning]:
    """But for an unsure draft, which has a notice of its own."""
    return [warning for warning in rubric_warnings(spec) if warning is not RubricWarning.UNSURE_DRAFT]

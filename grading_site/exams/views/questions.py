"""The question editor."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from grading_site.accounts.access import signed_in_teacher
from grading_site.accounts.forms import refusals_on
from grading_site.accounts.models import User
from grading_site.exams import questions
from grading_site.exams.access import taught_exam, taught_question
from grading_site.exams.answers import check_type, is_answered, likely_moves
from grading_site.exams.editor import MovesForm, QuestionForm, initial_of
from grading_site.exams.models import Exam, Question
from grading_site.exams.papers import Item, has_marks, has_submitted_answers
from grading_site.exams.slots import Moves, follow, match_slots, slots, stays
from grading_site.exams.specs import CHOICES, check_spec, revised_spec
from grading_site.exams.views.paper import to_paper
from grading_site.files.rubric_edits import loses_hand_edits
from grading_site.files.specs import DEFAULT_POINTS
from grading_site.refusals import Refusal
from termsim_engine.scoring import rubric as engine


def new_question(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    form = QuestionForm(request.POST or None, request.FILES or None, initial=_starting_values(exam, request))
    if form.is_valid():
        with refusals_on(form):
            typed = form.cleaned_data
            question = questions.add_question(exam, form.spec(), author=teacher, explanation=typed["explanation"])
            if "another" not in request.POST:
                return to_paper(question)
            messages.success(request, _("Question %(number)d is saved.") % {"number": question.position})
            return redirect(f"{request.path}?type={question.type}")
    return _editor(request, exam, form, number=exam.paper().count() + 1)


def _starting_values(exam: Exam, request: HttpRequest) -> dict[str, Any]:
    """A new question is scored like the last one of its type."""
    asked = request.GET.get("type", "")
    kind = engine.QuestionType(asked if asked in Question.Type.values else engine.QuestionType.OPEN)
    last = exam.paper().filter(type=kind.value).last()
    like = initial_of(last) if last else {"max_score": DEFAULT_POINTS[kind], "step": engine.Question.step}
    return {"type": kind.value} | {name: like.get(name) for name in ("max_score", "step", "partial_credit")}


def edit_question(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    question = taught_question(teacher, question_id)
    initial = initial_of(question) | {"key_fixed": has_submitted_answers(question) or None}
    form = QuestionForm(request.POST.copy() or None, request.FILES or None, initial=initial, old=question.rubric.spec)
    consequences: list[str] = []
    moving = None
    if form.is_valid():
        with refusals_on(form):
            spec = revised_spec(form.spec(), question.rubric.spec)
            check_spec(spec)
            _check_is_current(question, spec, form)
            consequences, moving = _consequences(question, spec), _moves_form(request, question, spec)
            if (not consequences or "confirmed" in request.POST) and (moving is None or moving.is_valid()):
                _save(taught_question(teacher, question_id), spec, form, teacher, moving.moves() if moving else None)
                return to_paper(question)
    context = {"item": Item(question), "consequences": consequences, "moving": moving}
    return _editor(request, question.exam, form, number=question.position, **context)


def _check_is_current(question: Question, spec: engine.Question, form: QuestionForm) -> None:
    if form.cleaned_data["based_on"] != question.rubric.number:
        form.data["based_on"] = str(question.rubric.number)  # type: ignore[index]
        raise Refusal(_("Someone else has just changed this question. Save again to replace their version with yours."))
    old = question.rubric.spec
    asks_anew = not question.exam.released_at and (spec.prompt != old.prompt or len(slots(spec)) != len(slots(old)))
    if form.key_changes() - ({"blanks"} if asks_anew else set()) and has_submitted_answers(question):
        raise Refusal(_("Answers have now been submitted. Change the key on the rubric page, which shows who moves."))


def _moves_form(request: HttpRequest, question: Question, spec: engine.Question) -> MovesForm | None:
    """None if the edit leaves every written answer where it is."""
    check_type(question, spec)
    old = question.rubric.spec
    matched = match_slots(slots(old), slots(spec))
    if stays(matched) or not is_answered(question):
        return None
    likely = likely_moves(question, spec) if len(slots(old)) == len(slots(spec)) else matched
    return MovesForm(request.POST, old=old, new=spec, likely=likely)


def _consequences(question: Question, spec: engine.Question) -> list[str]:
    """What the teacher must agree to before the edit is saved."""
    old, found = question.rubric.spec, []
    if loses_hand_edits(old, spec):
        found.append(_("The scoring points were edited by hand. Saving drafts them afresh, and those edits are lost."))
    if spec.max_score != old.max_score and has_marks(question):
        found.append(_("Marks already given are not rescaled. Any above the new points count as full points."))
    return found


@transaction.atomic
def _save(question: Question, spec: engine.Question, form: QuestionForm, teacher: User, moves: Moves | None) -> None:
    typed = form.cleaned_data
    if moves and form.has_fixed_key and spec.key and spec.type in CHOICES:
        letters, dropped = follow(spec.type, Item(question).letters, [moves])
        if dropped:
            raise Refusal(_("That would remove a right option. Change the key on the rubric page first."))
        spec = replace(spec, key=replace(spec.key, text=letters))
    questions.revise_question(
        question, spec, author=teacher, based_on=typed["based_on"], explanation=typed["explanation"], moves=moves
    )


def _editor(request: HttpRequest, exam: Exam, form: QuestionForm, **context: object) -> HttpResponse:
    return render(request, "exams/editor.html", {"exam": exam, "form": form, "tab": "exams:exam", **context})

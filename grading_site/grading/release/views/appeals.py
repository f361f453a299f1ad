"""The teacher's queue of appeals."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_exam
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.models import Appeal
from grading_site.grading.release.access import taught_appeal
from grading_site.grading.release.appeals import MAX_APPEAL_CHARS, appeals_of, change_is_waiting, decide_appeal
from grading_site.grading.release.results import result_of
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring.amounts import tidy

PAGE_SIZE = 30


class DecisionForm(forms.Form):
    points = forms.DecimalField(
        label=gettext_lazy("Score after review"),
        help_text=gettext_lazy("Leave it as it is to keep the score."),
        max_digits=6,
        widget=forms.NumberInput({"step": "any", "min": 0}),
    )
    reply = forms.CharField(
        label=gettext_lazy("Reply to the student"),
        required=False,
        max_length=MAX_APPEAL_CHARS,
        widget=forms.Textarea({"rows": 3}),
    )
    seen = forms.IntegerField(widget=forms.HiddenInput)


@require_GET
def queue(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    waiting, answered = appeals_of(exam).filter(outcome=None), appeals_of(exam).exclude(outcome=None)
    shows_answered = request.GET.get("show") == "answered"
    shown = answered.order_by("-decided_at", "-pk") if shows_answered else waiting
    related = ("answer__question", "answer__attempt__student", "against", "outcome", "decided_by")
    context = {
        "exam": exam,
        "page": Paginator(shown.select_related(*related), PAGE_SIZE).get_page(request.GET.get("page")),
        "shows_answered": shows_answered,
        "waiting": waiting.count(),
        "answered": answered.count(),
    }
    return render(request, "grading/release/appeals.html", context)


@require_http_methods(["GET", "POST"])
def appeal(request: HttpRequest, appeal_id: int) -> HttpResponse:
    teacher = signed_in(request)
    found = taught_appeal(teacher, appeal_id)
    if request.method == "GET":
        return _page(request, found)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        return _page(request, found, form, status=400)
    try:
        decide_appeal(found, teacher=teacher, **form.cleaned_data)
    except Conflict as conflict:
        messages.error(request, str(conflict))
        return _page(request, taught_appeal(teacher, appeal_id), status=409)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return _page(request, found, form, status=400)
    messages.success(request, _("Your reply is sent."))
    exam = found.answer.question.exam
    if following := appeals_of(exam).filter(outcome=None).first():
        return redirect("release:appeal", following.pk)
    return redirect("release:appeals", exam.pk)


def _page(request: HttpRequest, found: Appeal, form: DecisionForm | None = None, status: int = 200) -> HttpResponse:
    """The answer as its student sees it, which is what the appeal is about."""
    result = result_of(found.answer.attempt)
    item = next((each for each in result.questions if each.answer_id == found.answer_id), None) if result else None
    record_grades_seen(signed_in(request), [found.answer_id])
    if item and form is None:
        reply = request.POST.get("reply", "")
        form = DecisionForm(initial={"points": tidy(item.points), "seen": item.score_id, "reply": reply})
    exam = found.answer.question.exam
    context = {
        "exam": exam,
        "tab": "release:appeals",
        "appeal": found,
        "item": item,
        "form": form,
        "change_is_waiting": item and not found.outcome and change_is_waiting(found.answer),
        "waiting": appeals_of(exam).filter(outcome=None).count(),
    }
    return render(request, "grading/release/appeal.html", context, status=status)

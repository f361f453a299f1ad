"""Deciding a fill-in question's wordings: all of them on one page, or one answer's on its card."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from grading_site.accounts.access import signed_in
from grading_site.accounts.models import User
from grading_site.exams.access import taught_question
from grading_site.exams.models import Question
from grading_site.grading.access import taught_answer
from grading_site.grading.desk.blank_wordings import Row, blanks_of, decide_wording, near_wordings
from grading_site.grading.desk.views.context import question_context
from grading_site.refusals import Refusal

DECISIONS = {"right": True, "wrong": False, "open": None}


class DecisionForm(forms.Form):
    blank = forms.IntegerField()
    instead_of = forms.CharField()
    wording = forms.CharField()
    decision = forms.ChoiceField(choices=[(name, name) for name in DECISIONS])


@require_http_methods(["GET", "POST"])
def wordings(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    if request.method == "POST":
        context = {"message": _decide(request, question, teacher), "question": question, "blanks": blanks_of(question)}
        return render(request, "grading/wordings/blanks.html", context)
    context = question_context(request, question) | {"blanks": blanks_of(question)}
    return render(request, "grading/wordings/page.html", context)


@require_http_methods(["GET", "POST"])
def answer_wordings(request: HttpRequest, answer_id: int) -> HttpResponse:
    """A decision reloads the page, whose card shows a grade that no longer holds."""
    teacher = signed_in(request)
    answer = taught_answer(teacher, answer_id)
    if request.method == "POST":
        messages.success(request, _decide(request, answer.question, teacher))
        return HttpResponseClientRefresh()
    context = {"question": answer.question, "rows": near_wordings(answer.question, answer.text)}
    return render(request, "grading/wordings/answer.html", context)


def _decide(request: HttpRequest, question: Question, teacher: User) -> str:
    if not (form := DecisionForm(request.POST)).is_valid():
        raise Refusal(_("The key has changed. Reload the page."))
    right = DECISIONS[form.cleaned_data.pop("decision")]
    row = Row(**form.cleaned_data)
    decide_wording(question, row, right=right, teacher=teacher)
    message = {
        True: _("“%(wording)s” is right for all who wrote it. Marks that you gave stay."),
        False: _("“%(wording)s” is wrong for all who wrote it. Marks that you gave stay."),
        None: _("The decision on “%(wording)s” is taken back."),
    }[right] % {"wording": row.wording}
    if question.exam.released_at:
        return f"{message} {_('Students keep their released scores until you release this change.')}"
    return message

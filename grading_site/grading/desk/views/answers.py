from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.accounts.classes import chosen_class, classes_of, in_class
from grading_site.exams.access import taught_question
from grading_site.grading.access import taught_answer
from grading_site.grading.blind_checks import record_grades_seen, reserve
from grading_site.grading.desk.actions import mark_answer
from grading_site.grading.desk.cards import card_for
from grading_site.grading.desk.forms import FilterForm, read_mark
from grading_site.grading.desk.history import history_of
from grading_site.grading.desk.listing import filtered_answers
from grading_site.grading.desk.views.context import go_to, marking_context, question_context
from grading_site.grading.scores import submitted_answers
from grading_site.refusals import Conflict

ANSWERS_A_PAGE = 25


@require_safe
def answers(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    form = FilterForm(request.GET, question)
    found = filtered_answers(question, form.filters()) if form.is_valid() else question.answers.none()
    found = found.filter(in_class(chosen_class(request), "attempt__student"))
    spare = "reveal" not in request.GET
    unlisted = reserve(question, teacher) if spare and form.is_valid() and form.filters().by_grade else set()
    listed = found.exclude(pk__in=unlisted).select_related("grade", "standing__mark", "attempt__student")
    page = Paginator(listed, ANSWERS_A_PAGE).get_page(request.GET.get("page"))
    withheld = unlisted | record_grades_seen(teacher, [each.pk for each in page], spare_reserve=spare)
    rows = [(each, question.kind.readable_answer(each.text)) for each in page]
    context = question_context(request, question) | {
        "form": form,
        "classes": classes_of(question.exam.roster()),
        "page": page,
        "rows": rows,
        "withheld": withheld,
        "unlisted": unlisted,
    }
    return render(request, "grading/answers.html", context)


def answer(request: HttpRequest, answer_id: int) -> HttpResponse:
    teacher = signed_in(request)
    found = taught_answer(teacher, answer_id)
    question = found.question
    unsaved, conflict = None, ""
    if request.method == "POST":
        new = read_mark(request.POST, question, found.pk)
        try:
            mark_answer(question, new, teacher=teacher)
        except Conflict as refusal:
            unsaved, conflict = new, str(refusal)
        else:
            messages.success(request, _("The mark was taken back.") if new.points is None else _("The mark is saved."))
            # A blank answer in an optional section may have counted only because of its mark.
            counts = submitted_answers(pk=found.pk).exists()
            return go_to(request, request.get_full_path() if counts else reverse("grading:answers", args=[question.pk]))
    record_grades_seen(teacher, [found.pk])
    context = marking_context(request, question) | {
        "card": card_for(question, found.pk, unsaved=unsaved),
        "conflict": conflict,
        "history": history_of(found),
        "tab": "grading:answers",
    }
    return render(request, "grading/answer.html", context)

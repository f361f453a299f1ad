from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_question
from grading_site.exams.readable import readable_answer
from grading_site.grading.access import taught_answer
from grading_site.grading.desk.actions import mark_answer
from grading_site.grading.desk.cards import card_for
from grading_site.grading.desk.forms import FilterForm, read_mark
from grading_site.grading.desk.history import history_of
from grading_site.grading.desk.listing import filtered_answers
from grading_site.grading.desk.sightings import note_seen
from grading_site.grading.desk.views.context import marking_context, question_context

ANSWERS_A_PAGE = 25


@require_safe
def answers(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    form = FilterForm(request.GET, question)
    found = filtered_answers(question, form.filters()) if form.is_valid() else question.answers.none()
    listed = found.select_related("grade", "standing__mark", "attempt__student")
    page = Paginator(listed, ANSWERS_A_PAGE).get_page(request.GET.get("page"))
    note_seen(question, [each.pk for each in page], teacher=teacher)
    rows = [(each, readable_answer(question.type, each.text)) for each in page]
    context = question_context(request, question) | {"form": form, "page": page, "rows": rows}
    return render(request, "grading/answers.html", context)


def answer(request: HttpRequest, answer_id: int) -> HttpResponse:
    teacher = signed_in(request)
    found = taught_answer(teacher, answer_id)
    question = found.question
    if request.method == "POST":
        mark = mark_answer(question, read_mark(request.POST, question, found.pk), teacher=teacher)
        messages.success(request, _("The mark was taken back.") if mark.points is None else _("The mark is saved."))
        return redirect(request.get_full_path())
    note_seen(question, [found.pk], teacher=teacher)
    context = marking_context(request, question) | {
        "card": card_for(question, found.pk),
        "history": history_of(found),
        "tab": "grading:answers",
    }
    return render(request, "grading/answer.html", context)

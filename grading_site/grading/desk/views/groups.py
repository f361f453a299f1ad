from statistics import mode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from grading_site.accounts.access import signed_in
from grading_site.accounts.models import User
from grading_site.exams.access import taught_question
from grading_site.exams.models import Question
from grading_site.exams.readable import readable_answer
from grading_site.grading.access import taught_answer
from grading_site.grading.desk.actions import mark_group
from grading_site.grading.desk.forms import read_members, read_points
from grading_site.grading.desk.groups import group_counts, members_with
from grading_site.grading.desk.sightings import note_seen
from grading_site.grading.desk.views.context import marking_context, question_context
from grading_site.grading.models import QuestionState
from grading_site.grading.progress import progress_by_question
from grading_site.grading.tasks import request_learning
from grading_site.grading.wording import group_name
from grading_site.refusals import Refusal
from termsim_engine.clustering.group import Grouping

GROUPS_A_PAGE = 20
TEXTS_A_PAGE = 50


def groups(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    if request.method == "POST":
        if request.POST.get("grouping") not in list(Grouping):
            raise Refusal(_("Choose one of the ways of grouping."))
        request_learning(question, grouping=Grouping(request.POST.get("grouping", "")))
        return redirect("grading:groups", question.pk)
    state = QuestionState.objects.filter(pk=question.pk).first()
    progress = progress_by_question(question.exam, question.pk)[question.pk]
    regrouping = progress.assessed < progress.total or (progress.learning and state is not None and state.regroup)
    page = Paginator([] if regrouping else group_counts(question), GROUPS_A_PAGE).get_page(request.GET.get("page"))
    found = question.groups.select_related("representative").in_bulk([counts["grade__group"] for counts in page])
    note_seen(question, [each.representative_id for each in found.values()], teacher=teacher)
    rows = [
        counts
        | {
            "group": each,
            "name": group_name(each.has, each.lacks, each.phrase),
            "text": readable_answer(question.type, each.representative.text),
        }
        for counts in page
        if (each := found.get(counts["grade__group"]))
    ]
    context = question_context(request, question) | {
        "page": page,
        "rows": rows,
        "regrouping": regrouping,
        "grouping": state.grouping if state else Grouping.POINTS.value,
        "alone": question.groups.filter(size=1).count(),
    }
    return render(request, "grading/groups.html", context)


def group(request: HttpRequest, answer_id: int) -> HttpResponse:
    teacher = signed_in(request)
    answer = taught_answer(teacher, answer_id)
    question = answer.question
    if request.method == "POST":
        return _mark_members(request, question, teacher)
    page = Paginator(members_with(answer), TEXTS_A_PAGE).get_page(request.GET.get("page"))
    note_seen(question, [copies.first for copies in page], teacher=teacher)
    found = answer.grade.group if hasattr(answer, "grade") else None
    waiting = [copies for copies in page if copies.mark is None]
    marks = [copies.mark for copies in page if copies.mark is not None]
    grades = [copies.grade for copies in waiting for _pk in copies.ids]
    context = marking_context(request, question) | {
        "name": group_name(found.has, found.lacks, found.phrase) if found else group_name((), (), ""),
        "page": page,
        "rows": [(copies, readable_answer(question.type, copies.text)) for copies in page],
        "waiting": sum(len(copies.ids) for copies in waiting),
        "proposal": mode(marks) if marks else mode(grades),
        "tab": "grading:groups",
    }
    return render(request, "grading/group.html", context)


def _mark_members(request: HttpRequest, question: Question, teacher: User) -> HttpResponse:
    shown, points = read_members(request.POST), read_points(request.POST, question)
    if not shown:
        raise Refusal(_("Tick at least one answer."))
    marks = mark_group(question, shown, points=points, comment=request.POST.get("comment", ""), teacher=teacher)
    if left := len(shown) - len(marks):
        message = ngettext(
            "%d answer had been marked or changed meanwhile, and was left as it is.",
            "%d answers had been marked or changed meanwhile, and were left as they are.",
            left,
        )
        messages.warning(request, message % left)
    if not marks:
        return redirect("grading:groups", question.pk)
    messages.success(request, ngettext("%d answer was marked.", "%d answers were marked.", len(marks)) % len(marks))
    return redirect(reverse("grading:groups", args=[question.pk], query={"undo": marks[0].pk}))

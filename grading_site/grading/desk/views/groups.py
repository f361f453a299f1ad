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
from grading_site.grading.access import taught_answer
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.desk.actions import mark_group
from grading_site.grading.desk.forms import read_members, read_points
from grading_site.grading.desk.groups import group_counts, members_with, undoable_group_marks
from grading_site.grading.desk.views.context import go_to, marking_context, question_context
from grading_site.grading.models import Group, QuestionState
from grading_site.grading.progress import being_graded, progress_by_question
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
    regrouping = bool(being_graded(progress_by_question(question.exam, question.pk)))
    page = Paginator([] if regrouping else group_counts(question), GROUPS_A_PAGE).get_page(request.GET.get("page"))
    found = question.groups.select_related("representative").in_bulk([counts["grade__group"] for counts in page])
    typical = [each.representative_id for each in found.values()]
    withheld = record_grades_seen(teacher, typical, spare_reserve="reveal" not in request.GET)
    rows = [
        counts
        | {
            "group": each,
            "name": _name(question, each, quote=each.representative_id not in withheld),
            "text": question.kind.readable_answer(each.representative.text),
        }
        for counts in page
        if (each := found.get(counts["grade__group"]))
    ]
    context = question_context(request, question) | {
        "page": page,
        "rows": rows,
        "withheld": withheld,
        "group_marks": undoable_group_marks(question, teacher),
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
    record_grades_seen(teacher, [copies.first for copies in page])
    found = answer.grade.group if hasattr(answer, "grade") else None
    waiting = [copies for copies in page if copies.mark is None]
    marks = [copies.mark for copies in page if copies.mark is not None]
    grades = [copies.grade for copies in waiting for _pk in copies.ids]
    context = marking_context(request, question) | {
        "name": _name(question, found or Group()),
        "page": page,
        "rows": [(copies, question.kind.readable_answer(copies.text)) for copies in page],
        "waiting": bool(waiting),
        "ticked": sum(len(copies.ids) for copies in waiting if not copies.left_out),
        "proposal": mode(marks) if marks else mode(grades),
        "tab": "grading:groups",
    }
    return render(request, "grading/group.html", context)


def _name(question: Question, found: Group, *, quote: bool = True) -> str:
    has, lacks = ([question.kind.readable_key_text(text) for text in texts] for texts in (found.has, found.lacks))
    return group_name(has, lacks, question.kind.readable_answer(found.phrase) if quote else "")


def _mark_members(request: HttpRequest, question: Question, teacher: User) -> HttpResponse:
    posted = request.POST
    ticked, shown = read_members(posted.getlist("members")), read_members(posted.getlist("shown"))
    points, comment = read_points(posted, question), posted.get("comment", "")
    if not ticked:
        raise Refusal(_("Tick at least one answer."))
    result = mark_group(
        question, ticked, unticked=shown.keys() - ticked.keys(), points=points, comment=comment, teacher=teacher
    )
    if count := result.marked:
        messages.success(request, ngettext("%d answer was marked.", "%d answers were marked.", count) % count)
    if count := result.changed:
        message = ngettext(
            "%d answer had been marked or changed meanwhile, and was left as it is.",
            "%d answers had been marked or changed meanwhile, and were left as they are.",
            count,
        )
        messages.warning(request, message % count)
    if count := result.with_colleagues:
        message = ngettext(
            "%d answer is on a colleague's desk, and was left to them.",
            "%d answers are on colleagues' desks, and were left to them.",
            count,
        )
        messages.warning(request, message % count)
    return go_to(request, reverse("grading:groups", args=[question.pk]))

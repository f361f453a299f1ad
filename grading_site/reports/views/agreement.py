"""Machine against teacher, from the whole site down to one answer."""

from dataclasses import replace
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in_admin, signed_in_teacher, taught_courses
from grading_site.downloads import download
from grading_site.files.specs import reference_of
from grading_site.grading.evidence import apportion_stored, show_evidence
from grading_site.grading.models import Assessment
from grading_site.reports import access, charts
from grading_site.reports.agreement import AgreementReport, Scope, Subgroup
from grading_site.reports.comparisons import Comparison, Kind, marked_answers, read_comparisons
from grading_site.reports.exports import agreement_workbook
from termsim_engine.learning.agreement import ENOUGH_TO_JUDGE

ROWS_PER_PAGE = 20
WEAKEST_SHOWN = 10


class Filters(forms.Form):
    """A value that makes no sense filters nothing."""

    kind = forms.TypedChoiceField(choices=[(kind.value, kind.value) for kind in Kind], coerce=Kind)
    teacher = forms.IntegerField(min_value=1, max_value=2**31)


@require_safe
def whole_site(request: HttpRequest) -> HttpResponseBase:
    signed_in_admin(request)
    return _report(request, None, {})


@require_safe
def course(request: HttpRequest, course_id: int) -> HttpResponseBase:
    found = access.overseen_course(signed_in_teacher(request), course_id)
    return _report(request, found, {"course": found})


@require_safe
def exam(request: HttpRequest, exam_id: int) -> HttpResponseBase:
    found = access.overseen_exam(signed_in_teacher(request), exam_id)
    return _report(request, found, {"course": found.course, "exam": found})


@require_safe
def question(request: HttpRequest, question_id: int) -> HttpResponseBase:
    found = access.overseen_question(signed_in_teacher(request), question_id)
    return _report(request, found, {"course": found.exam.course, "exam": found.exam, "question": found})


def _report(request: HttpRequest, scope: Scope, location: dict[str, Any]) -> HttpResponseBase:
    filters = Filters(request.GET)
    filters.full_clean()
    teacher_id = filters.cleaned_data.get("teacher")
    report = AgreementReport(scope, kind=filters.cleaned_data.get("kind"), teacher_id=teacher_id)
    if "export" in request.GET:
        return download(agreement_workbook(report), scope or "", _("Machine and teacher"))
    page = Paginator(range(report.overall.n), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    rows = list(report.comparisons(page.start_index() - 1, page.end_index()))
    weak = sorted(
        (subgroup for subgroup in report.by_question if subgroup.agreement.weaknesses),
        key=lambda p: p.agreement.qwk or 0,
    )

    def with_questions(comparisons: list[Comparison]) -> list[tuple[Comparison, Any]]:
        return [(each, report.questions[each.question_id]) for each in comparisons]

    def with_full_name(subgroup: Subgroup) -> Subgroup:
        exam = report.questions[subgroup.id].exam
        return replace(
            subgroup, name=f"{exam} · {subgroup.name}" if scope else f"{exam.course} · {exam} · {subgroup.name}"
        )

    context = {
        **location,
        "report": report,
        "teaches_it": scope and taught_courses(signed_in_teacher(request)).filter(pk=location["course"].pk).exists(),
        "teacher_id": teacher_id,
        "kinds": list(report.kinds.items()),
        "has_marks": any(found.n for found in report.kinds.values()),
        "enough": ENOUGH_TO_JUDGE,
        "weak_count": len(weak),
        "weak": [with_full_name(subgroup) for subgroup in weak[:WEAKEST_SHOWN]],
        "largest": with_questions(report.largest_disagreements),
        "page": page,
        "rows": with_questions(rows),
        "line_chart": rows and charts.marks_and_grades(rows, page.start_index()),
        "scatter": rows and charts.scatter(report.pairs),
    }
    return render(request, "reports/agreement.html", context)


@require_safe
def answer(request: HttpRequest, answer_id: int) -> HttpResponse:
    user = signed_in_teacher(request)
    found = access.overseen_answer(user, answer_id)
    asked = found.question
    assessment = Assessment.objects.filter(answer=found, answer__pending=False, rubric=asked.rubric).first()
    shared = apportion_stored(assessment, getattr(found, "grade", None)) if assessment else None
    compared = read_comparisons(marked_answers().filter(pk=found.pk, prediction__isnull=False))
    context = {
        "course": asked.exam.course,
        "exam": asked.exam,
        "question": asked,
        "answer": found,
        "comparison": next(iter(compared), None),
        "evidence": show_evidence(found.text, shared),
        "reference": reference_of(asked.rubric.spec),
        "marks": found.marks.select_related("teacher").order_by("pk"),
        "teaches_it": taught_courses(user).filter(pk=asked.exam.course_id).exists(),
    }
    return render(request, "reports/answer.html", context)

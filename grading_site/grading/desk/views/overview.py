from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_exam
from grading_site.grading.desk.standing import standings
from grading_site.jobs.models import Worker


@require_safe
def overview(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in(request)
    exam = taught_exam(teacher, exam_id)
    rows = standings(exam, list(exam.paper().select_related("current_rubric")), teacher)
    context = {
        "exam": exam,
        "rows": rows,
        "total": sum(row.progress.total for row in rows),
        "assessed": sum(row.progress.assessed for row in rows),
        "busy": any(row.progress.busy for row in rows),
        "no_worker": not Worker.alive().exists(),
        "writing": exam.being_written(),
        "next": next((row for row in rows if row.step), None),
    }
    polled = request.headers.get("HX-Request")
    return render(request, "grading/overview_live.html" if polled else "grading/overview.html", context)

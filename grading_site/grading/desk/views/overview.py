from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_exam
from grading_site.exams.papers import drafts_to_check
from grading_site.exams.structure import structure_of
from grading_site.grading.desk.status import marking_statuses, open_workload
from grading_site.grading.progress import CarefulProgress
from grading_site.jobs.models import Worker
from grading_site.outline import main_questions


@require_safe
def overview(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in(request)
    exam = taught_exam(teacher, exam_id)
    questions = list(exam.paper().select_related("current_rubric"))
    rows = marking_statuses(exam, questions, teacher)
    row_of = {row.question: row for row in rows}
    sections = [
        (contents, [(main, [row_of[each] for each in main.questions]) for main in main_questions(contents.questions)])
        for contents in structure_of(questions)
    ]
    context = {
        "exam": exam,
        "sections": sections,
        "total": sum(row.progress.total for row in rows),
        "assessed": sum(row.progress.assessed for row in rows),
        "reading": any(row.grading and row.progress.assessed < row.progress.total for row in rows),
        "by_hand": any(row.progress.by_hand for row in rows),
        "busy": any(row.progress.busy and not row.progress.by_hand for row in rows),
        "careful": CarefulProgress.sum(row.progress.careful for row in rows),
        "drafts_to_check": drafts_to_check(questions),
        "no_worker": not Worker.alive().exists(),
        "writing": exam.being_written(),
        "next": next((row for row in rows if row.calls_for_teacher), None),
        "workload": open_workload(rows),
    }
    polled = request.headers.get("HX-Request")
    return render(request, "grading/overview_live.html" if polled else "grading/overview.html", context)

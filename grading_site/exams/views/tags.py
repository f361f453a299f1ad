"""One page for the tags of the whole paper."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from grading_site.accounts.access import signed_in_teacher
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Question
from grading_site.exams.structure import structure_of
from grading_site.exams.tagging import SPLITTERS, course_tags, tag_questions
from grading_site.files.tags import SEPARATOR
from grading_site.refusals import Refusal


def tags(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in_teacher(request), exam_id)
    questions, error = exam.listed_questions, ""

    def texts(question: Question) -> dict[str, str]:
        stored = {field: SEPARATOR.join(getattr(question, field)) for field in SPLITTERS}
        return {field: request.POST.get(f"{field}-{question.pk}", text) for field, text in stored.items()}

    if request.method == "POST":
        try:
            tag_questions(exam, {question.pk: texts(question) for question in questions})
        except Refusal as refusal:
            error = str(refusal)
        else:
            messages.success(request, _("Saved."))
            return redirect("reports:attainment" if "attainment" in request.POST else "exams:tags", exam.pk)
    context = {
        "exam": exam,
        "tab": "exams:exam",
        "error": error,
        "sections": [(each.section, [(one, texts(one)) for one in each.questions]) for each in structure_of(questions)],
        "labels": {"objectives": _("Course objectives"), "topics": _("Knowledge points")},
        "suggestions": {field: course_tags(exam.course, field) for field in SPLITTERS},
    }
    return render(request, "exams/tags.html", context)

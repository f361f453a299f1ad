from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST

from grading_site.accounts.access import signed_in_teacher, taught_courses
from grading_site.exams.access import taught_exam, taught_question
from grading_site.exams.models import Question
from grading_site.exams.reusing import reuse_questions
from grading_site.exams.views.paper import to_paper
from grading_site.grading.reuse.actions import use_earlier_marks
from grading_site.grading.reuse.search import describe, search
from grading_site.outline import main_questions

LINES_A_PAGE = 50


class SearchForm(forms.Form):
    q = forms.CharField(required=False)
    type = forms.ChoiceField(choices=Question.Type, required=False)
    course_id = forms.IntegerField(required=False)


@require_http_methods(["GET", "POST"])
def earlier_questions(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    if request.method == "POST":
        ids = [int(pk) for pk in request.POST.getlist("question") if pk.isdecimal() and len(pk) < 19]
        count = len(main_questions(reuse_questions(exam, ids, author=teacher)))
        messages.success(request, ngettext("Added %d question.", "Added %d questions.", count) % count)
        return redirect(request.get_full_path())
    form = SearchForm(request.GET)
    form.is_valid()
    page = Paginator(search(exam, teacher, **form.cleaned_data), LINES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "exam": exam,
        "tab": "exams:exam",
        "asked": form.cleaned_data,
        "types": Question.Type.choices,
        "courses": taught_courses(teacher).order_by("-pk"),
        "page": page,
        "lines": describe(exam, teacher, list(page)),
    }
    return render(request, "grading/reuse/search.html", context)


@require_POST
def switch(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    question = taught_question(teacher, question_id)
    use_earlier_marks(question, used="use" in request.POST, teacher=teacher)
    return to_paper(question)

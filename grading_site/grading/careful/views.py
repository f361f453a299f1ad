from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from grading_site.accounts.access import signed_in
from grading_site.accounts.forms import unknown_action
from grading_site.exams.access import taught_exam
from grading_site.grading.careful import consent
from grading_site.grading.progress import CarefulProgress, careful_progress
from grading_site.llm.connection import current_endpoint
from grading_site.llm.models import Consent


@require_http_methods(["GET", "POST"])
def language_model(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in(request)
    exam = taught_exam(teacher, exam_id)
    if request.method == "POST":
        match request.POST.get("action"):
            case "on":
                consent.turn_on(
                    exam, teacher=teacher, url=request.POST.get("url", ""), model=request.POST.get("model", "")
                )
            case "off":
                consent.turn_off(exam)
                messages.success(request, _("The language model is off for this exam, and the local grades come back."))
            case _:
                raise unknown_action()
        return redirect("grading:llm", exam.pk)
    is_on, questions = consent.is_on(exam), list(exam.paper().values_list("pk", flat=True))
    context = {
        "exam": exam,
        "tab": "grading:overview",
        "endpoint": current_endpoint(),
        "is_on": is_on,
        "consent": Consent.objects.filter(exam=exam).first(),
        "expected": None if is_on else consent.expected_use(exam),
        "careful": CarefulProgress.sum(careful_progress(questions).values()),
        "fallbacks": consent.fallbacks(exam),
    }
    return render(request, "llm/exam.html", context)

"""Moving, removing and restoring what is on the Paper tab."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in_teacher
from grading_site.accounts.forms import unknown_action
from grading_site.exams import access, moving
from grading_site.exams.materials import remove_material
from grading_site.exams.questions import remove_question, restore_question
from grading_site.exams.sections import remove_section
from grading_site.exams.views.paper import to_paper


@require_POST
def question(request: HttpRequest, question_id: int) -> HttpResponse:
    question = access.taught_question(signed_in_teacher(request), question_id)
    if (action := _action(request)) != "remove":
        moving.step_question(question, down=action == "down")
        return to_paper(question, moved=action)
    remove_question(question)
    messages.success(request, _("The question is removed. You can restore it under “Removed questions”."))
    return redirect("exams:exam", question.exam_id)


@require_POST
def material(request: HttpRequest, material_id: int) -> HttpResponse:
    material = access.taught_material(signed_in_teacher(request), material_id)
    if (action := _action(request)) != "remove":
        moving.step_material(material, down=action == "down")
        return to_paper(material, moved=action)
    had_questions = material.questions.filter(removed_at=None).exists()
    remove_material(material)
    if had_questions:
        messages.success(request, _("The question is removed. You can restore it under “Removed questions”."))
    return redirect("exams:exam", material.exam_id)


@require_POST
def section(request: HttpRequest, section_id: int) -> HttpResponse:
    section = access.taught_section(signed_in_teacher(request), section_id)
    if (action := _action(request)) != "remove":
        moving.step_section(section, down=action == "down")
        return to_paper(section, moved=action)
    remove_section(section)
    return redirect("exams:exam", section.exam_id)


@require_POST
def restore(request: HttpRequest, question_id: int) -> HttpResponse:
    question = access.removed_question(signed_in_teacher(request), question_id)
    restore_question(question)
    return to_paper(question)


def _action(request: HttpRequest) -> str:
    if (action := request.POST.get("action")) not in ("up", "down", "remove"):
        raise unknown_action()
    return str(action)

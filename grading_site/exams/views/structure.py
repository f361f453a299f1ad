"""Adding and editing sections and materials."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from grading_site.accounts.access import signed_in_teacher
from grading_site.accounts.forms import refusals_on
from grading_site.exams import materials, sections
from grading_site.exams.access import taught_exam, taught_material, taught_section
from grading_site.exams.forms import MaterialForm, SectionForm
from grading_site.exams.models import Exam
from grading_site.exams.views.paper import to_paper


def new_section(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in_teacher(request), exam_id)
    last = exam.sections.last()
    form = SectionForm(request.POST or None, initial={"restarts_numbering": bool(last and last.restarts_numbering)})
    if form.is_valid():
        with refusals_on(form):
            return to_paper(sections.add_section(exam, **form.cleaned_data))
    return _page(request, exam, "section", form=form)


def edit_section(request: HttpRequest, section_id: int) -> HttpResponse:
    section = taught_section(signed_in_teacher(request), section_id)
    form = SectionForm(request.POST or None, initial=vars(section).copy())
    if form.is_valid():
        with refusals_on(form):
            sections.change_section(section, **form.cleaned_data)
            return to_paper(section)
    return _page(request, section.exam, "section", form=form)


def new_material(request: HttpRequest, exam_id: int) -> HttpResponse:
    """It leads on to the material's first question."""
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    section = next((each for each in exam.sections.all() if str(each.pk) == request.GET.get("section")), None)
    form = MaterialForm(request.POST or None, initial={"compound": "compound" in request.GET})
    if form.is_valid():
        with refusals_on(form):
            html, compound = form.cleaned_data["html"], form.cleaned_data["compound"]
            material = materials.add_material(exam, html=html, compound=compound, author=teacher, section=section)
            return redirect(f"{reverse('grading:new_question', args=[exam.pk])}?material={material.pk}")
    return _page(request, exam, "material", form=form, is_new=True)


def edit_material(request: HttpRequest, material_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    material = taught_material(teacher, material_id)
    initial = {"html": material.html, "compound": material.compound, "based_on": material.version}
    form = MaterialForm(request.POST.copy() or None, initial=initial)
    if form.is_valid():
        # Told of a colleague's edit, the teacher can save again to replace it.
        form.data["based_on"] = str(material.version)  # type: ignore[index]
        with refusals_on(form):
            materials.change_material(material, **form.cleaned_data, author=teacher)
            return to_paper(material)
    return _page(request, material.exam, "material", form=form)


def _page(request: HttpRequest, exam: Exam, name: str, **context: object) -> HttpResponse:
    return render(request, f"exams/{name}_form.html", {"exam": exam, "tab": "exams:exam", **context})

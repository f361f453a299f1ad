"""Homework's Hand-ins tab: who has handed in and who has not, and returning work."""

from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST, require_safe

from grading_site.accounts.access import signed_in
from grading_site.accounts.classes import chosen_class, class_label, classes_of
from grading_site.addresses import class_url
from grading_site.attempts import returning
from grading_site.attempts.monitoring import Presence, Seat, seats
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.files.writing import Cell, Sheet, write_xlsx
from grading_site.refusals import Refusal

SEATS_A_PAGE = 100
LISTS: dict[str, tuple[object, Callable[[Seat], bool]]] = {
    "": (gettext_lazy("Everyone"), lambda seat: True),
    "in": (gettext_lazy("Handed in"), lambda seat: seat.submitted_at is not None),
    "missing": (gettext_lazy("Not handed in"), lambda seat: seat.missing),
    "late": (gettext_lazy("Late"), lambda seat: seat.late),
    "returned": (Presence.RETURNED.label, lambda seat: seat.presence is Presence.RETURNED),
}


def hand_ins(request: HttpRequest, exam: Exam) -> HttpResponse:
    everyone = seats(exam, chosen_class(request))
    listed = _listed(request, everyone)
    context = {
        "exam": exam,
        "classes": classes_of(exam.roster()),
        "show": request.GET.get("show", ""),
        "counts": [(name, label, sum(map(holds, everyone))) for name, (label, holds) in LISTS.items()],
        "page": Paginator(listed, SEATS_A_PAGE).get_page(request.GET.get("page")),
        "missing": [seat for seat in everyone if seat.missing],
        "returnable": 0 if exam.released_at else sum(seat.presence is Presence.DONE for seat in listed),
        "has_tries": any(seat.tries > 1 for seat in everyone),
        "address": class_url(request),
    }
    return render(request, "attempts/hand_ins.html", context)


@require_safe
def export(request: HttpRequest, exam_id: int) -> HttpResponseBase:
    exam = taught_exam(signed_in(request), exam_id)
    class_name = chosen_class(request)
    listed = _listed(request, seats(exam, class_name))
    rows: list[list[Cell]] = [[_("Student number"), _("Name"), _("Class"), _("State"), _("Late"), _("Tries")]]
    for seat in listed:
        late = _("Late") if seat.late else None
        rows.append([seat.number, seat.name, seat.class_name, str(seat.presence.label), late, seat.tries])
    if not any(seat.class_name for seat in listed):
        rows = [row[:2] + row[3:] for row in rows]
    return download(write_xlsx([Sheet(_("Sitting"), rows)]), exam.title, class_label(class_name), _list(request)[0])


@require_POST
def return_work(request: HttpRequest, exam_id: int) -> HttpResponse:
    """To those who are ticked, or to everyone in the list that the address names."""
    exam, ticked = taught_exam(signed_in(request), exam_id), set(request.POST.getlist("student"))
    listed = [seat for seat in _listed(request, seats(exam, chosen_class(request))) if seat.presence is Presence.DONE]
    chosen = [seat.student_id for seat in listed if "everyone" in request.POST or str(seat.student_id) in ticked]
    if not (ticked or chosen):
        raise Refusal(_("Tick the students whose work is to be returned."))
    count = returning.return_work(exam, chosen, note=request.POST.get("note", ""))
    messages.success(request, ngettext("Returned to %d student.", "Returned to %d students.", count) % count)
    if count < len(chosen):
        message = _("Not returned, as they have no account here or wrote on an answer sheet: %d.")
        messages.warning(request, message % (len(chosen) - count))
    return redirect("attempts:monitor", exam.pk)


def _list(request: HttpRequest) -> tuple[object, Callable[[Seat], bool]]:
    return LISTS.get(request.GET.get("show", ""), LISTS[""])


def _listed(request: HttpRequest, everyone: list[Seat]) -> list[Seat]:
    sought, holds = request.GET.get("q", "").strip().casefold(), _list(request)[1]
    return [seat for seat in everyone if holds(seat) and sought in f"{seat.number} {seat.name}".casefold()]

"""What the ticked scoring points come to."""

import re
from decimal import Decimal

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_question
from grading_site.filters import points
from grading_site.refusals import Refusal
from termsim_engine.scoring.capping import ceiling_of, counted_ticks, standard_at

_INDEX = re.compile(r"[0-9]{1,4}")
_WEIGHT = re.compile(r"[0-9]{1,4}(\.[0-9]{1,30})?")


@require_safe
def tick_sum(request: HttpRequest, question_id: int) -> HttpResponse:
    """The page gives each point's `weight` as it shows it, and the indices of those `met`."""
    spec = taught_question(signed_in(request), question_id).rubric.spec
    standard, met, weights = request.GET.get("standard", "0"), request.GET.getlist("met"), request.GET.getlist("weight")
    if not (all(map(_INDEX.fullmatch, (standard, *met))) and all(map(_WEIGHT.fullmatch, weights))):
        raise Refusal(_("The ticks could not be added up. Type the mark instead."))
    amounts = counted_ticks(
        list(map(Decimal, weights)), set(map(int, met)), standard_at(spec, int(standard)), ceiling_of(spec)
    )
    return HttpResponse(points(sum(amounts, Decimal(0))), content_type="text/plain")

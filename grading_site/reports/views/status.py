from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in_admin
from grading_site.reports.status import site_status


@require_safe
def status(request: HttpRequest) -> HttpResponse:
    signed_in_admin(request)
    return render(request, "reports/status.html", {"status": site_status()})

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from grading_site.accounts.access import signed_in_admin
from grading_site.accounts.forms import refusals_on
from grading_site.jobs.downloads import choose_source
from grading_site.reports.status import site_status
from termsim_engine.lexicons.resources import Source

FOLDER = "folder"


class SourceForm(forms.Form):
    source = forms.ChoiceField(
        label=_("Fetch from"),
        widget=forms.RadioSelect,
        choices={
            Source.AUTO.value: _("Whichever works"),
            Source.OFFICIAL.value: _("The official sites"),
            Source.CHINA.value: _("Mirrors in China (hf-mirror.com and universities)"),
            FOLDER: _("A folder"),
        },
    )
    folder = forms.CharField(
        label=_("The folder's full path"),
        required=False,
        help_text=_("A resources folder from another computer, such as one on a USB stick."),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def status(request: HttpRequest) -> HttpResponse:
    signed_in_admin(request)
    found = site_status()
    source = found.downloads.source
    initial = {"source": source} if source in tuple(Source) else {"source": FOLDER, "folder": source}
    form = SourceForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            chosen = form.cleaned_data
            choose_source(chosen["folder"] if chosen["source"] == FOLDER else chosen["source"])
            return redirect("reports:status")
    return render(request, "reports/status.html", {"status": found, "form": form})

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from grading_site.accounts.access import signed_in_admin
from grading_site.accounts.forms import refusals_on
from grading_site.jobs.backups import choose_backup_folder, read_record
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


class BackupForm(forms.Form):
    backup_folder = forms.CharField(
        label=_("The folder's full path"),
        required=False,
        max_length=1000,
        help_text=_("A backup holds every student's work, so choose a private place. Empty: the data folder."),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def status(request: HttpRequest) -> HttpResponse:
    signed_in_admin(request)
    found = site_status()
    source = found.downloads.source
    initial = {"source": source} if source in tuple(Source) else {"source": FOLDER, "folder": source}
    for_backups = "backup_folder" in request.POST
    backup_form = BackupForm(
        request.POST if for_backups else None, initial={"backup_folder": read_record().chosen_folder}
    )
    if backup_form.is_valid():
        with refusals_on(backup_form):
            choose_backup_folder(backup_form.cleaned_data["backup_folder"])
            return redirect("reports:status")
    form = SourceForm(None if for_backups else request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            chosen = form.cleaned_data
            choose_source(chosen["folder"] if chosen["source"] == FOLDER else chosen["source"])
            return redirect("reports:status")
    return render(request, "reports/status.html", {"status": found, "form": form, "backup_form": backup_form})

"""A roster's preview."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from grading_site.imports.models import Upload
from grading_site.imports.rosters import RosterPreview, RosterRow, confirm_roster, correct_roster, roster_preview
from grading_site.imports.views.pages import upload_page
from grading_site.refusals import Conflict, Refusal

PAGE_ROWS = 200


def preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    """Turning the page sends the form too, so that no correction is lost."""
    sent, refusal = request.POST, ""
    corrections, accounts = _corrections(sent), request.method != "POST" or "create_accounts" in sent
    if request.method == "POST":
        try:
            shown_prefix = roster_preview(upload).prefix
            correct_roster(upload, corrections, prefix=(prefix := sent.get("prefix", shown_prefix)))
            if prefix == shown_prefix and not sent.keys() & {"turn_to", "again"}:
                change = confirm_roster(upload, create_accounts=accounts)
                message = _(
                    "The roster was imported. Added: %(added)d. Renamed: %(renamed)d. New accounts: %(accounts)d."
                )
                counts = {
                    "added": len(change.added),
                    "renamed": len(change.renamed),
                    "accounts": len(change.new_accounts),
                }
                messages.success(request, message % counts)
                return done(request, upload)
        except Conflict:
            # A second click, or another tab, has moved the upload on.
            return redirect("imports:upload", upload.pk)
        except Refusal as error:
            refusal = str(error)
    roster = roster_preview(upload)
    page = Paginator(_lines(roster, corrections if refusal else {}), PAGE_ROWS)
    shown = page.get_page(sent.get("page" if refusal or "turn_to" not in sent else "turn_to"))
    return upload_page(request, upload, "roster", roster=roster, page=shown, accounts=accounts, refusal=refusal)


def done(request: HttpRequest, upload: Upload) -> HttpResponse:
    return redirect("accounts:roster", upload.course_id)


def _corrections(sent: QueryDict) -> dict[int, RosterRow]:
    return {
        int(position): RosterRow(
            number=number,
            name=name,
            class_name=sent.get(f"class-{position}", ""),
            left_out=f"leave-out-{position}" in sent,
        )
        for position, number, name in zip(*map(sent.getlist, ("position", "number", "name")), strict=False)
        if position.isdecimal() and len(position) < 9
    }


def _lines(roster: RosterPreview, unsaved: dict[int, RosterRow]) -> list[dict[str, object]]:
    added = {entry.number for entry in roster.change.added}
    old_names = {renaming.number: renaming.old_name for renaming in roster.change.renamed}
    old_classes = {change.number: change.old_class_name for change in roster.change.class_changed}
    return [
        {
            "position": position,
            "row": unsaved.get(position, row),
            "new": roster.prefix + row.number in added and roster.prefix + row.number not in old_names,
            "renamed": roster.prefix + row.number in old_names,
            "old_name": old_names.get(roster.prefix + row.number),
            "old_class": old_classes.get(roster.prefix + row.number),
        }
        for position, row in enumerate(roster.rows, 1)
    ]

"""The exchange with static/js/scans.js, which sends files in parts."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_exam
from grading_site.json_body import json_body
from grading_site.scans.access import taught_file
from grading_site.scans.uploading import PART_BYTES, ChosenFile, add_bytes, begin_upload


@require_POST
def begin(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    chosen = json_body(request, list[ChosenFile], refusal=_("Choose the files of scans."))
    files = [{"id": file.pk, "received": file.received} for file in begin_upload(exam, chosen)]
    return JsonResponse({"files": files, "part_bytes": PART_BYTES})


@require_POST
def part(request: HttpRequest, file_id: int, start: int) -> HttpResponse:
    file = taught_file(signed_in(request), file_id)
    return JsonResponse({"received": add_bytes(file, start, request.read()).received})

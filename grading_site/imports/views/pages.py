"""What the pages of one upload share."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from grading_site.imports.models import Upload, UploadData


def upload_page(request: HttpRequest, upload: Upload, name: str, **context: object) -> HttpResponse:
    place = {"upload": upload, "kind": upload.kind, "course": upload.course, "exam": upload.exam}
    status = 400 if context.get("refusal") else 200
    return render(request, f"imports/{name}.html", {**place, "step": _step(upload), **context}, status=status)


def _step(upload: Upload) -> int | None:
    """Where a paper and its responses came together, which of the three steps this is."""
    if upload.followers.exists():
        return 2
    return 3 if upload.parts.filter(role=UploadData.Role.NUMBERING).exists() else None

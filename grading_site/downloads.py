"""Workbooks, Word documents and PDFs as files to save."""

import io
import re
from collections.abc import Iterable
from typing import Literal

from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def download(data: bytes, *name: object, suffix: Literal["xlsx", "docx"] = "xlsx") -> FileResponse:
    kind = XLSX if suffix == "xlsx" else DOCX
    return FileResponse(io.BytesIO(data), as_attachment=True, filename=_filename(name, suffix), content_type=kind)


def pdf(pieces: Iterable[bytes], *name: object, save: bool = False) -> StreamingHttpResponse:
    """Shown in the browser, unless it is one to `save`."""
    disposition = content_disposition_header(save, _filename(name, "pdf"))
    return StreamingHttpResponse(pieces, content_type="application/pdf", headers={"Content-Disposition": disposition})


def _filename(name: Iterable[object], suffix: str) -> str:
    return re.sub(r"[\s/\\]+", " ", " ".join(map(str, name))).strip() + f".{suffix}"

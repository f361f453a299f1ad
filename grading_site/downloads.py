"""Workbooks and PDFs as files to save."""

import io
import re
from collections.abc import Iterable

from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download(workbook: bytes, *name: object) -> FileResponse:
    return FileResponse(io.BytesIO(workbook), as_attachment=True, filename=_filename(name, "xlsx"), content_type=XLSX)


def pdf(pieces: Iterable[bytes], *name: object, save: bool = False) -> StreamingHttpResponse:
    """Shown in the browser, unless it is one to `save`."""
    disposition = content_disposition_header(save, _filename(name, "pdf"))
    return StreamingHttpResponse(pieces, content_type="application/pdf", headers={"Content-Disposition": disposition})


def _filename(name: Iterable[object], suffix: str) -> str:
    return re.sub(r"[\s/\\]+", " ", " ".join(map(str, name))).strip() + f".{suffix}"

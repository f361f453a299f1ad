"""A workbook as a file to save."""

import io
import re

from django.http import FileResponse

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download(workbook: bytes, *name: object) -> FileResponse:
    filename = re.sub(r"[\s/\\]+", " ", " ".join(map(str, name))).strip()
    return FileResponse(io.BytesIO(workbook), as_attachment=True, filename=f"{filename}.xlsx", content_type=XLSX)

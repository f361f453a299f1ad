"""The documents of an uploaded zip. They are read once, a few at a time, since a .doc file can take a second."""

from contextlib import suppress
from dataclasses import replace

import msgspec
from django.db import transaction

from grading_site.files.responses.documents.unpacking import UNREAD, Document, read_document, unpack
from grading_site.files.values import BadFile
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.jobs.steps import StepTimer, Unfinished
from grading_site.sheets.pictures import clean_photo


def open_documents(upload: Upload, data: bytes) -> list[Document] | Unfinished:
    files, held = unpack(data), upload.parts.filter(role=UploadData.Role.DOCUMENT)
    timer = StepTimer()
    for index in range(held.count(), len(files)):
        document = _with_photos(read_document(*files[index]))
        with transaction.atomic():
            uploads.lock(upload, Upload.State.READING)
            uploads.put(upload, UploadData.Role.DOCUMENT, document, start=index)
        if timer.is_over():
            return Unfinished(None, index + 1, len(files))
    return [
        msgspec.msgpack.decode(part, type=Document) for part in held.order_by("index").values_list("data", flat=True)
    ]


def _with_photos(document: Document) -> Document:
    """Its pictures are stored as students' photos are, with nothing but their pixels."""
    text, photos = document.text, {}
    for name, data in document.pictures.items():
        with suppress(BadFile):
            photos[name] = clean_photo(data)
        text = text if name in photos else text.replace(name, UNREAD)
    return replace(document, text=text, pictures=photos)

"""What every kind of upload does: holding its parts, and moving from one stage to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.files.limits import check_size
from grading_site.files.values import BadFile
from grading_site.imports.models import Upload, UploadData
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.refusals import Conflict, Refusal

T = TypeVar("T")


@dataclass(frozen=True)
class File:
    """Pasted text is a file too, in UTF-8."""

    name: str
    data: bytes

    def checked(self) -> "File":
        """With a name that can be stored and shown."""
        try:
            check_size(len(self.data))
        except BadFile as fault:
            raise Refusal(str(fault)) from fault
        return File("".join(filter(str.isprintable, self.name))[-200:], self.data)


def put(upload: Upload, role: UploadData.Role, *values: object, start: int = 0) -> None:
    parts = [
        UploadData(upload=upload, role=role, index=index, data=msgspec.msgpack.encode(value))
        for index, value in enumerate(values, start)
    ]
    UploadData.objects.bulk_create(
        parts, update_conflicts=True, unique_fields=["upload", "role", "index"], update_fields=["data"]
    )


def find(upload: Upload, role: UploadData.Role, shape: type[T], index: int = 0) -> T | None:
    data = upload.parts.filter(role=role, index=index).values_list("data", flat=True).first()
    return None if data is None else msgspec.msgpack.decode(data, type=shape)


def get(upload: Upload, role: UploadData.Role, shape: type[T], index: int = 0) -> T:
    if (value := find(upload, role, shape, index)) is None:
        raise _moved_on()
    return value


def forget(upload: Upload, *roles: UploadData.Role) -> None:
    upload.parts.filter(role__in=roles).delete()


def lock(upload: Upload, *states: Upload.State) -> None:
    """Bring it up to date, and hold it in one of these states until the transaction ends."""
    try:
        upload.refresh_from_db(from_queryset=Upload.objects.select_for_update(no_key=True))
    except Upload.DoesNotExist:
        raise _moved_on() from None
    if upload.state not in states:
        raise _moved_on()


def hand_to_worker(upload: Upload, stage: Upload.State, step: Callable[..., object], **arguments: object) -> Job:
    """Call it in a transaction, so that the worker finds the upload by its job."""
    upload.stage, upload.job = stage, start_job(step, owner=upload.owner, **arguments)
    upload.save()
    return upload.job


def upload_of(job: Job, stage: Upload.State) -> Upload | None:
    """None if it was discarded, or if a worker that died had already done this job's work."""
    return Upload.objects.filter(job=job, stage=stage).first()


@transaction.atomic
def open_preview(upload: Upload, preview: object, *, keep_file: bool = False) -> None:
    lock(upload, Upload.State.READING)
    put(upload, UploadData.Role.PREVIEW, preview)
    if not keep_file:
        forget(upload, UploadData.Role.FILE)
    upload.stage = Upload.State.READY
    upload.save()


def finish(upload: Upload) -> None:
    """The row stays, so that a second confirmation finds the work done."""
    upload.parts.exclude(role=UploadData.Role.OUTCOME).delete()
    upload.stage = Upload.State.DONE
    upload.save()


def _moved_on() -> Conflict:
    return Conflict(_("This upload is not at that step now. Reload the page."))

"""An exam's pictures, which rich text names by their digests."""

from collections.abc import Iterable

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Count, Sum
from django.db.models.functions import Length
from django.http import HttpResponse
from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.accounts.models import User
from grading_site.exams.access import taught_exams
from grading_site.exams.models import Exam, Picture
from grading_site.exams.numbering import lock_exam
from grading_site.files import values
from grading_site.files.pictures import read_picture
from grading_site.refusals import Refusal

# Pictures that an edit has dropped count too, because earlier rubric versions show them.
MAX_PICTURES = 2_000
MAX_BYTES = 200 * 2**20


def uploaded_picture(file: UploadedFile | None) -> values.Picture:
    if file is None:
        raise Refusal(_("Choose a picture."))
    try:
        return read_picture(file.read())
    except values.BadFile as fault:
        raise Refusal(str(fault)) from fault


@transaction.atomic
def store_pictures(exam: Exam, pictures: Iterable[values.Picture]) -> None:
    lock_exam(exam)
    stored = set(exam.pictures.values_list("digest", flat=True))
    new = {digest: picture for picture in pictures if (digest := picture.digest) not in stored}
    Picture.objects.bulk_create(
        Picture(exam=exam, digest=digest, content_type=picture.content_type, data=picture.data)
        for digest, picture in new.items()
    )
    held = exam.pictures.aggregate(count=Count("pk"), size=Sum(Length("data"))) if new else None
    if held and (held["count"] > MAX_PICTURES or held["size"] > MAX_BYTES):
        message = _("An exam can hold at most %(count)d pictures, of %(size)d MB in all.")
        raise Refusal(message % {"count": MAX_PICTURES, "size": MAX_BYTES // 2**20})


def claim_pictures(exam: Exam, html: str, *, teacher: User) -> None:
    """Give the exam its own copy of each picture that was pasted from another of the teacher's exams."""
    wanted = set(richtext.picture_digests(html))
    for digest in wanted and wanted - set(exam.pictures.values_list("digest", flat=True)):
        if (found := Picture.objects.filter(digest=digest, exam__in=taught_exams(teacher)).first()) is None:
            raise Refusal(_("A picture is no longer on this site. Delete it from the text, and insert it again."))
        store_pictures(exam, [as_file(found)])


def as_file(picture: Picture) -> values.Picture:
    return values.Picture(content_type=picture.content_type, data=bytes(picture.data))


def picture_response(picture: Picture | values.Picture) -> HttpResponse:
    return HttpResponse(bytes(picture.data), content_type=picture.content_type)

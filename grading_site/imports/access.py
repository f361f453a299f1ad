from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from grading_site.accounts.access import taught_courses
from grading_site.accounts.models import User
from grading_site.attempts.models import Attempt
from grading_site.exams.access import taught_exams
from grading_site.files.values import Picture
from grading_site.imports.models import Upload
from grading_site.imports.paper_preview import as_read, picture_of


def own_uploads(user: User) -> QuerySet[Upload]:
    """Only for whoever uploaded them, and only while they teach the course."""
    taught = Q(course=None) | Q(course__in=taught_courses(user))
    return Upload.objects.filter(taught, owner=user, exam__deleted_at=None)


def own_upload(user: User, upload_id: UUID) -> Upload:
    return get_object_or_404(own_uploads(user).select_related("owner", "course", "exam__course", "job"), pk=upload_id)


def previewed_picture(user: User, digest: str) -> Picture:
    """A picture in a paper that the teacher has not confirmed yet."""
    for upload in own_uploads(user).filter(kind=Upload.Kind.PAPER, stage=Upload.State.READY).order_by("-created_at"):
        if picture := picture_of(upload, as_read(upload), digest):
            return picture
    raise Http404


def taught_paper(user: User, attempt_id: int) -> Attempt:
    """A deleted one too, which can be moved back, but no other try at homework."""
    papers = Attempt.with_set_aside.exclude(set_aside=True, student__active=True, exam__homework=True).select_related(
        "exam", "student"
    )
    return get_object_or_404(papers, pk=attempt_id, exam__in=taught_exams(user))

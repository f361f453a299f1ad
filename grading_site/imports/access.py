from uuid import UUID

from django.db.models import Q
from django.shortcuts import get_object_or_404

from grading_site.accounts.access import taught_courses
from grading_site.accounts.models import User
from grading_site.attempts.models import Attempt
from grading_site.exams.access import taught_exams
from grading_site.imports.models import Upload


def own_upload(user: User, upload_id: UUID) -> Upload:
    """Only for whoever uploaded it, and only while they teach its course."""
    taught = Q(course=None) | Q(course__in=taught_courses(user))
    uploads = Upload.objects.filter(taught, owner=user, exam__deleted_at=None)
    return get_object_or_404(uploads.select_related("owner", "course", "exam__course", "job"), pk=upload_id)


def taught_paper(user: User, attempt_id: int) -> Attempt:
    """A deleted one too, which can be moved back."""
    papers = Attempt.with_deleted.select_related("exam", "student")
    return get_object_or_404(papers, pk=attempt_id, exam__in=taught_exams(user))

"""Starting and abandoning uploads. `papers`, `rosters` and `responses` hold each kind's preview and confirmation."""

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import Course, User
from grading_site.accounts.texts import checked_text
from grading_site.exams.models import Exam
from grading_site.imports import paper_reading, rosters, term_scores, uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.responses import reading
from grading_site.imports.responses.values import NumberedQuestion
from grading_site.imports.uploads import File
from grading_site.refusals import Refusal

MAX_OPEN_UPLOADS = 20
READERS = {
    Upload.Kind.PAPER: paper_reading.read,
    Upload.Kind.ROSTER: rosters.read,
    Upload.Kind.RESPONSES: reading.read,
    Upload.Kind.SCORES: term_scores.read,
}


@transaction.atomic
def upload_paper(course: Course, file: File, answers: File | None = None, *, teacher: User) -> Upload:
    """For a new exam. `answers` has its keys and standard answers, if they are a file of their own."""
    return _read(_hold(Upload(owner=teacher, kind=Upload.Kind.PAPER, course=course), file, answers))


@transaction.atomic
def upload_questions(exam: Exam, file: File, answers: File | None = None, *, teacher: User) -> Upload:
    """For the end of an exam's paper."""
    if exam.released_at:
        raise Refusal(_("The scores are released, so the paper's questions and points are fixed."))
    return _read(_hold(Upload(owner=teacher, kind=Upload.Kind.PAPER, course=exam.course, exam=exam), file, answers))


@transaction.atomic
def upload_roster(course: Course, file: File, *, teacher: User) -> Upload:
    return _read(_hold(Upload(owner=teacher, kind=Upload.Kind.ROSTER, course=course), file))


@transaction.atomic
def upload_scores(course: Course, file: File, *, teacher: User) -> Upload:
    """For the gradebook's typed columns."""
    return _read(_hold(Upload(owner=teacher, kind=Upload.Kind.SCORES, course=course), file))


@transaction.atomic
def upload_responses(exam: Exam, file: File, *, teacher: User) -> Upload:
    if not exam.paper().exists():
        raise Refusal(_("The exam has no questions yet. Add them first."))
    return _read(_hold(Upload(owner=teacher, kind=Upload.Kind.RESPONSES, course=exam.course, exam=exam), file))


@transaction.atomic
def upload_both(paper: File, responses: File, *, teacher: User, course: Course | str) -> Upload:
    """Returns the paper's upload; confirming that starts its follower. `course` may be the name of a new one."""
    first = Upload(owner=teacher, kind=Upload.Kind.PAPER)
    if isinstance(course, Course):
        first.course = course
    else:
        first.course_name = checked_text(course, _("Course name"), longest=200)
    _hold(first, paper)
    _hold(Upload(owner=teacher, kind=Upload.Kind.RESPONSES, course=first.course, after=first), responses)
    return _read(first)


@transaction.atomic
def replace_file(old: Upload, file: File, answers: File | None = None) -> Upload:
    """Try again with another file. It is a new upload, so that a page left open cannot confirm it unseen."""
    uploads.lock(old, Upload.State.READY, Upload.State.FAILED)
    new = Upload(owner=old.owner, kind=old.kind, course=old.course, course_name=old.course_name, exam=old.exam)
    if numbering := uploads.find(old, UploadData.Role.NUMBERING, list[NumberedQuestion]):
        new.save()
        uploads.put(new, UploadData.Role.NUMBERING, numbering)
    _hold(new, file, answers)
    old.followers.update(after=new)
    old.delete()
    return _read(new)


@transaction.atomic
def discard_upload(upload: Upload) -> None:
    uploads.lock(upload, *set(Upload.State) - {Upload.State.STORING})
    upload.delete()


def _hold(upload: Upload, file: File, answers: File | None = None) -> Upload:
    upload.name = file.checked().name
    upload.save()
    uploads.put(upload, UploadData.Role.FILE, file.data)
    if answers:
        uploads.put(upload, UploadData.Role.FILE, answers.checked(), start=paper_reading.ANSWERS)
    return upload


def _read(upload: Upload) -> Upload:
    uploads.hand_to_worker(upload, Upload.State.READING, READERS[Upload.Kind(upload.kind)])
    # Files left in previews must not fill the database.
    idle = Upload.objects.filter(owner=upload.owner, stage__in=[Upload.State.READING, Upload.State.READY])
    Upload.objects.filter(
        pk__in=list(idle.order_by("-created_at").values_list("pk", flat=True)[MAX_OPEN_UPLOADS:])
    ).delete()
    return upload

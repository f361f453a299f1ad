"""An exam's marked papers as one PDF. A job sets a few at a time, and the download strings the pieces together."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponseBase
from django.utils.translation import gettext as _

from grading_site.accounts.classes import NO_CLASS, class_label, in_class, in_order
from grading_site.accounts.models import Student, User
from grading_site.chunking import chunks
from grading_site.downloads import pdf
from grading_site.exams.models import Exam
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.jobs.steps import Unfinished
from grading_site.refusals import Conflict, Refusal
from grading_site.scans.models import ArchivePiece, ScanPicture
from grading_site.scans.returning import typeset_papers
from grading_site.scans.transcripts import shown_clips
from grading_site.sheets.binding import Part, ending, renumber

# About a second's work. Typst holds every scan or photo decoded, at some 10 MB each.
PAPERS_A_STEP, ANSWERS_A_STEP, PICTURES_A_STEP = 20, 400, 16
PIECES_A_READ = 10


def start_archive(exam: Exam, *, class_name: str = "", teacher: User) -> Job:
    """Of the students on the roster who handed in: class by class, and within each in the roster's order."""
    handed_in = exam.attempts.exclude(submitted_at=None).values("student")
    listed = exam.roster().filter(in_class(class_name), pk__in=handed_in).values_list("pk", "class_name")
    if not listed or not exam.listed_questions:
        raise Refusal(_("No paper has been handed in."))
    classes = in_order(name for _pk, name in listed)
    student_ids = [pk for pk, _name in sorted(listed, key=lambda student: classes.index(student[1] or NO_CLASS))]
    return start_job(bind_papers, owner=teacher, exam_id=exam.pk, class_name=class_name, student_ids=student_ids)


def bind_papers(job: Job, exam_id: int, class_name: str, student_ids: list[int]) -> Unfinished | int:
    """Its result is the number of pages."""
    exam, pieces = Exam.objects.select_related("course").get(pk=exam_id), ArchivePiece.objects.filter(job=job)
    earlier = pieces.filter(papers_before__lt=job.done, part__isnull=False).values_list("part", "titles")
    if not (ids := _one_step(exam, student_ids[job.done : job.done + PAPERS_A_STEP])):
        parts = [msgspec.convert(part, Part) for part, _titles in earlier]
        _store(job, [ArchivePiece(data=ending(parts, [title for _part, titles in earlier for title in titles or ()]))])
        return sum(part.pages for part in parts)
    students = Student.objects.in_bulk(ids)
    if len(students) < len(ids):
        raise Refusal(_("The papers have changed since. Make the PDF again."))
    papers, scans = typeset_papers(exam, [students[pk] for pk in ids], job.owner)
    last = earlier.last()
    data, part = renumber(papers, msgspec.convert(last[0], Part) if last else None)
    titles = [(students[pk].class_name, f"{students[pk].number} {students[pk].name}") for pk in ids]
    _store(job, _cut_out(data, scans, part=msgspec.to_builtins(part), titles=titles))
    return Unfinished(None, job.done + len(ids), len(student_ids))


def _one_step(exam: Exam, student_ids: list[int]) -> list[int]:
    """The first of these students, and as many of the next as fit in a step."""
    clips = shown_clips().filter(answer__attempt__exam=exam, answer__attempt__student__in=student_ids).order_by()
    pictures = dict(clips.values_list("answer__attempt__student").annotate(Count("picture", distinct=True)))
    fitting = sum(total <= PICTURES_A_STEP for total in accumulate(pictures.get(pk, 0) for pk in student_ids))
    return student_ids[: max(1, min(fitting, ANSWERS_A_STEP // max(1, len(exam.listed_questions))))]


def _cut_out(data: bytes, scans: Mapping[int, bytes], **last: Any) -> list[ArchivePiece]:
    """The bytes as pieces that only refer to the scans, so that the database does not hold those twice."""
    pieces, start = [], 0
    for at, pk in sorted((data.find(jpeg), pk) for pk, jpeg in scans.items()):
        if at >= start:
            pieces.append(ArchivePiece(data=data[start:at], picture_id=pk))
            start = at + len(scans[pk])
    return [*pieces, ArchivePiece(data=data[start:], **last)]


@transaction.atomic
def _store(job: Job, pieces: list[ArchivePiece]) -> None:
    """In place of what an earlier try at this step left."""
    ArchivePiece.objects.filter(job=job, papers_before__gte=job.done).delete()
    for piece in pieces:
        piece.job, piece.papers_before = job, job.done
    ArchivePiece.objects.bulk_create(pieces)


def archive_response(exam: Exam, job: Job) -> HttpResponseBase:
    pieces = ArchivePiece.objects.filter(job=job)
    if job.state != Job.State.DONE:
        raise Conflict(job.error or _("The PDF is not ready yet."))
    if pieces.filter(picture__gt=0).exclude(picture__in=ScanPicture.objects.filter(exam=exam)).exists():
        raise Conflict(_("The papers have changed since. Make the PDF again."))

    def content() -> Iterator[bytes]:
        for ids in chunks(pieces.values_list("pk", flat=True), PIECES_A_READ):
            for data, scan in pieces.filter(pk__in=ids).values_list("data", "picture__data"):
                yield bytes(data) + bytes(scan or b"")

    return pdf(content(), exam.title, class_label(job.arguments["class_name"]), _("Marked papers"), save=True)

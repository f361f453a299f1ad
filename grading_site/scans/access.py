"""Who may fetch what. A picture is for whoever may read its answer, and whatever is not yours is a 404."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from grading_site.accounts.models import User
from grading_site.attempts.access import may_see_questions
from grading_site.attempts.models import Answer
from grading_site.exams.access import taught_exam, taught_exams
from grading_site.exams.models import Exam
from grading_site.grading.scores import answers_on_record
from grading_site.jobs.access import own_job
from grading_site.jobs.models import Job
from grading_site.scans.archive import bind_papers
from grading_site.scans.models import Clip, PrintedSheet, ScanFile, ScannedPage


def taught_sheet(user: User, sheet_id: int) -> PrintedSheet:
    return get_object_or_404(PrintedSheet.objects.select_related("exam"), pk=sheet_id, exam__in=taught_exams(user))


def taught_file(user: User, file_id: int) -> ScanFile:
    return get_object_or_404(ScanFile, pk=file_id, exam__in=taught_exams(user))


def taught_page(user: User, page_id: int) -> ScannedPage:
    return get_object_or_404(ScannedPage.objects.select_related("file"), pk=page_id, file__exam__in=taught_exams(user))


def taught_written_answer(user: User, answer_id: int) -> Answer:
    """Also one that "answer any k" leaves out, since correcting it can make it count."""
    answers = answers_on_record(question__exam__in=taught_exams(user), handwriting__isnull=False)
    return get_object_or_404(answers.select_related("question__current_rubric"), pk=answer_id)


def taught_clip(user: User, clip_id: int) -> Clip:
    return get_object_or_404(_clips(), pk=clip_id, answer__attempt__exam__in=taught_exams(user))


def own_clip(user: User, clip_id: int) -> Clip:
    """While the student is writing, and after release."""
    clip = get_object_or_404(_clips(), pk=clip_id, answer__attempt__student__user=user)
    if not may_see_questions(clip.answer.attempt):
        raise Http404
    return clip


def own_archive(user: User, job_id: UUID) -> tuple[Exam, Job]:
    job = own_job(user, job_id, bind_papers)
    return taught_exam(user, job.arguments["exam_id"]), job


def _clips() -> QuerySet[Clip]:
    return Clip.objects.select_related("answer__attempt__exam", "page__file")

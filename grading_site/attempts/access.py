"""Who may fetch what. Whatever is not yours is a 404."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from grading_site.accounts.models import Student, User
from grading_site.attempts.models import Attempt, KeptText
from grading_site.attempts.tries import tries_of
from grading_site.exams.access import taught_exams
from grading_site.exams.models import Exam, Picture
from grading_site.homework_words import use_homework_words
from grading_site.prepared import prepared


def own_exams(user: User) -> list[Exam]:
    """The published exams that are set for the student's class, and any other that they have sat."""
    return [exam for exam in _exams_of(user.pk) if exam.sat or exam.admits(exam.own_id, exam.own_class)]


@prepared
def _exams_of(user_id: int) -> QuerySet[Any]:
    enrolled = Student.objects.filter(course=OuterRef("course"), user=user_id, active=True)
    sat = Attempt.with_set_aside.filter(exam=OuterRef("pk"), student__user=user_id)
    own_id, own_class = (Subquery(enrolled.values(name)[:1]) for name in ("pk", "class_name"))
    exams = Exam.objects.annotate(sat=Exists(sat), own_id=own_id, own_class=own_class)
    offered = Q(published=True, own_class__isnull=False) | Q(sat=True)
    return exams.filter(offered, deleted_at=None).select_related("course")


def own_exam(user: User, exam_id: int) -> tuple[Exam, Student]:
    """One of `own_exams`, and the user's row on its course's roster."""
    for exam in _undeleted_exams(exam_id):
        for student in _roster_rows(exam.course_id, user.pk):
            offered = exam.published and student.active and exam.admits(student.pk, student.class_name)
            if offered or tries_of(exam, student):
                use_homework_words(exam.homework)
                return exam, student
    raise Http404


_undeleted_exams = prepared(lambda pk: Exam.objects.select_related("course").filter(pk=pk, deleted_at=None))
_roster_rows = prepared(lambda course_id, user_id: Student.objects.filter(course=course_id, user=user_id))


def own_homework(user: User, exam_id: int) -> tuple[Exam, Student]:
    """Once the student has begun it, since their tries are shown with the questions."""
    exam, student = own_exam(user, exam_id)
    if not (exam.homework and any(map(may_see_questions, tries_of(exam, student)))):
        raise Http404
    return exam, student


def own_attempt(user: User, attempt_id: int) -> Attempt:
    """Even if the exam has been withdrawn or deleted: what a student writes is stored whatever the teacher clicks."""
    for attempt in _own_attempts(user.pk, attempt_id):
        use_homework_words(attempt.exam.homework)
        return attempt
    raise Http404


@prepared
def _own_attempts(user_id: int, attempt_id: int) -> QuerySet[Attempt]:
    return Attempt.with_set_aside.select_related("exam").filter(pk=attempt_id, student__user=user_id)


def may_see_questions(attempt: Attempt) -> bool:
    """Only while writing, so that a student who has left the room cannot pass the paper on, and after release.

    Homework is no secret once the student has begun it.
    """
    exam = attempt.exam
    if exam.deleted_at:
        return False
    if attempt.submitted_at:
        return exam.homework or exam.released_at is not None
    on_offer = exam.published and (exam.opens_at is None or exam.opens_at <= timezone.now())
    return on_offer or attempt.reopened_until is not None


def visible_picture(user: User, **which: str | int) -> Picture:
    """By its `digest` or `pk`. For a teacher or a student, as rich text has one address for both."""
    pictures = Picture.objects.defer("data").filter(**which)
    if user.teaches:
        found = pictures.filter(exam__in=taught_exams(user)).first()
    else:
        found = next(
            (each for each in pictures.filter(exam__attempts__student__user=user) if _is_shown_to(user, each)), None
        )
    if found is None:
        raise Http404
    return found


def _is_shown_to(student: User, picture: Picture) -> bool:
    """A picture in a standard answer stays hidden until release."""
    tries = Attempt.with_set_aside.filter(exam=picture.exam_id, student__user=student)
    attempt = tries.select_related("exam").order_by("set_aside", "pk").first()
    if attempt is None or not may_see_questions(attempt):
        return False
    places = ["prompt_html", "options_html", "material__html"]
    places += (
        ["rubric_versions__content"]
        if attempt.exam.released_at and attempt.submitted_at and not attempt.set_aside
        else []
    )
    showing = Q(*((f"{place}__icontains", picture.digest) for place in places), _connector=Q.OR)
    return attempt.exam.paper().filter(showing).exists()


def taught_student(exam: Exam, student_id: int) -> Student:
    """`exam` comes from `taught_exam`."""
    return get_object_or_404(exam.course.students, pk=student_id)


def taught_attempt(user: User, attempt_id: int) -> Attempt:
    """Also a try at homework that does not count, but no deleted paper, which is kept under a removed student."""
    attempts = Attempt.with_set_aside.filter(Q(set_aside=False) | Q(student__active=True), exam__in=taught_exams(user))
    attempt = get_object_or_404(attempts.select_related("exam", "student"), pk=attempt_id)
    use_homework_words(attempt.exam.homework)
    return attempt


def taught_kept_text(user: User, kept_id: int) -> KeptText:
    texts = KeptText.objects.filter(answer__attempt__exam__in=taught_exams(user))
    return get_object_or_404(texts.select_related("answer__attempt__exam"), pk=kept_id)

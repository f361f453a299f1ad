"""An admin may compare machine and teacher in any course, though not mark there; a teacher may in their own."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from grading_site.accounts.access import taught_courses
from grading_site.accounts.models import Course, User
from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam, Question
from grading_site.grading.scores import submitted_answers


def overseen_courses(user: User) -> QuerySet[Course]:
    return Course.objects.all() if user.is_admin else taught_courses(user)


def overseen_course(user: User, course_id: int) -> Course:
    return get_object_or_404(overseen_courses(user), pk=course_id)


def overseen_exam(user: User, exam_id: int) -> Exam:
    exams = Exam.objects.filter(course__in=overseen_courses(user), deleted_at=None)
    return get_object_or_404(exams.select_related("course"), pk=exam_id)


def overseen_question(user: User, question_id: int) -> Question:
    return get_object_or_404(_overseen_questions(user).select_related("exam__course"), pk=question_id)


def overseen_answer(user: User, answer_id: int) -> Answer:
    """A marked answer. An unmarked one is no part of any comparison."""
    answers = submitted_answers(question__in=_overseen_questions(user), standing__mark__points__isnull=False)
    related = ("question__exam__course", "question__current_rubric", "attempt__student")
    return get_object_or_404(answers.select_related(*related), pk=answer_id)


def _overseen_questions(user: User) -> QuerySet[Question]:
    return Question.objects.filter(exam__course__in=overseen_courses(user), exam__deleted_at=None, removed_at=None)

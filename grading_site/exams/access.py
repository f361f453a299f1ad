from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from grading_site.accounts.access import taught_courses
from grading_site.accounts.models import User
from grading_site.exams.models import Exam, Material, Picture, Question, Section
from grading_site.homework_words import use_homework_words


def taught_exams(user: User) -> QuerySet[Exam]:
    return Exam.objects.filter(course__teachers=user, deleted_at=None).select_related("course")


def taught_exam(user: User, exam_id: int) -> Exam:
    """The rest of the request, with its messages and files, is worded for it."""
    exam = get_object_or_404(taught_exams(user), pk=exam_id)
    use_homework_words(exam.homework)
    return exam


def taught_question(user: User, question_id: int) -> Question:
    questions = Question.objects.filter(exam__course__teachers=user, exam__deleted_at=None, removed_at=None)
    return get_object_or_404(questions.select_related("exam__course", "current_rubric"), pk=question_id)


def deleted_exam(user: User, exam_id: int) -> Exam:
    return get_object_or_404(Exam, pk=exam_id, course__in=taught_courses(user), deleted_at__isnull=False)


def removed_question(user: User, question_id: int) -> Question:
    return get_object_or_404(Question, pk=question_id, exam__in=taught_exams(user), removed_at__isnull=False)


def taught_section(user: User, section_id: int) -> Section:
    return get_object_or_404(Section, pk=section_id, exam__in=taught_exams(user))


def taught_material(user: User, material_id: int) -> Material:
    return get_object_or_404(Material, pk=material_id, exam__in=taught_exams(user), removed_at=None)


def taught_picture(user: User, picture_id: int) -> Picture:
    return get_object_or_404(Picture, pk=picture_id, exam__in=taught_exams(user))

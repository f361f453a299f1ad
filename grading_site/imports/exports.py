"""What the site holds, as workbooks that it reads back."""

from collections.abc import Iterator

from grading_site.accounts.classes import in_class
from grading_site.accounts.models import Course
from grading_site.chunking import chunks
from grading_site.exams.models import Exam
from grading_site.exams.transfer import paper_values
from grading_site.files.exports import write_paper, write_responses, write_roster
from grading_site.files.values import Response, Responses, Roster, RosterEntry
from grading_site.grading.scores import answers_on_record, with_scores
from grading_site.imports.responses.questions import question_code


def paper_workbook(exam: Exam) -> bytes:
    return write_paper(paper_values(exam))


def roster_workbook(course: Course, class_name: str = "") -> bytes:
    students = course.students.filter(in_class(class_name), active=True).values("number", "name", "class_name")
    return write_roster(Roster(students=tuple(RosterEntry(**student) for student in students)))


def responses_workbook(exam: Exam, class_name: str = "") -> bytes:
    """Submitted answers with the teachers' marks. The machine's grades would come back as marks, so they stay out."""
    paper = list(exam.paper())
    labels, codes = [one.full_label for one in paper], [question_code(exam, one.pk) for one in paper]
    return write_responses(Responses(answers=tuple(_responses(exam, class_name))), labels, codes)


def _responses(exam: Exam, class_name: str) -> Iterator[Response]:
    attempts = exam.attempts.filter(in_class(class_name, "student"), student__active=True)
    for chunk in chunks(attempts.order_by("student__position", "student").values_list("pk", flat=True)):
        answers = with_scores(answers_on_record(attempt__in=chunk))
        rows = answers.order_by("attempt__student__position", "attempt__student", "question__position").values_list(
            *("attempt__student__number", "attempt__student__name", "attempt__student__class_name"),
            *("question__position", "text", "teacher_points"),
        )
        for number, name, class_name, position, text, mark in rows:
            yield Response(student=number, name=name, class_name=class_name, question=position, text=text, mark=mark)

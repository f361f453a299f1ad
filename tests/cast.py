"""The people and the small exam that the site's tests share. The answers are model-written."""

import io
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from django.contrib.auth.hashers import make_password
from PIL import Image

from grading_site.accounts.models import Course, Student, User
from grading_site.attempts.deadlines import submit_attempt
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.attachments import attach_picture
from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question
from grading_site.files.specs import to_spec
from grading_site.files.values import PaperQuestion, Picture
from termsim_engine.scoring.rubric import QuestionType

PASSWORD = "correct-horse-7"
STANDARD_ANSWER = "（1）吸收土壤中的水分；（2）固定植株；（3）储存营养物质。"
PAPER = [
    (PaperQuestion(type=QuestionType.OPEN, prompt="植物的根有哪些功能？", reference=STANDARD_ANSWER), 6),
    (
        PaperQuestion(
            type=QuestionType.SINGLE, prompt="哪个是哺乳动物？", options=("鲨鱼", "海豚", "企鹅"), reference="B"
        ),
        2,
    ),
    (
        PaperQuestion(
            type=QuestionType.MULTIPLE, prompt="哪些是昆虫？", options=("蜜蜂", "蜘蛛", "蝴蝶"), reference="AC"
        ),
        2,
    ),
    (PaperQuestion(type=QuestionType.TRUE_FALSE, prompt="蘑菇是植物。", reference="false"), 1),
    (PaperQuestion(type=QuestionType.BLANK, prompt="种子由____和____组成。", reference="种皮\n胚"), 2),
]


@dataclass
class Cast:
    admin: User
    teacher: User
    other_teacher: User
    """Teaches another course."""
    student: User
    other_student: User
    """A classmate."""
    course: Course


@cache
def password_hash():
    """Hashing is slow by design, so everyone shares one."""
    return make_password(PASSWORD)


def make_user(username, name, role, **more):
    return User.objects.create(username=username, name=name, role=role, password=password_hash(), **more)


def make_cast():
    admin = make_user("admin", "管理员", User.Role.ADMIN)
    teacher = make_user("teacher", "任课教师", User.Role.TEACHER)
    other_teacher = make_user("other", "外班教师", User.Role.TEACHER)
    course = Course.objects.create(name="七年级生物")
    course.teachers.add(teacher)
    Course.objects.create(name="八年级物理").teachers.add(other_teacher)
    students = []
    for position, (number, name) in enumerate([("00123", "学生甲"), ("00124", "学生乙")], 1):
        students.append(make_user(number, name, User.Role.STUDENT, created_by=teacher))
        Student.objects.create(course=course, number=number, name=name, position=position, user=students[-1])
    return Cast(admin, teacher, other_teacher, *students, course)


def make_exam(cast, **fields):
    """Published and open, with one question of each type; the open one is first."""
    exam = Exam.objects.create(course=cast.course, **{"title": "期中测验", "published": True, **fields})
    for question, max_score in PAPER:
        add_question(exam, to_spec(question, Decimal(max_score)), author=cast.teacher)
    return exam


def png():
    Image.new("RGB", (4, 4)).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def add_picture(question, data=None):
    """Below the stem. Returns the stored picture."""
    picture = Picture(content_type="image/png", data=data or png())
    attach_picture(question, picture, author=question.rubric.author)
    return question.exam.pictures.get(digest=picture.digest)


def hand_in(exam, number, *texts):
    """A submitted attempt by that student number, added to the roster if need be, with `texts` as its first answers."""
    roster = exam.course.students
    student = roster.get_or_create(number=number, defaults={"position": roster.count() + 1})[0]
    attempt = Attempt.objects.create(exam=exam, student=student)
    for question, text in zip(exam.paper(), texts, strict=False):
        Answer.objects.create(attempt=attempt, question=question, text=text, revision=1)
    submit_attempt(attempt, Attempt.Ending.STUDENT)
    attempt.refresh_from_db()
    return attempt

"""Every address in the URLconf, by GET and by POST, as everyone whom it is not for."""

import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse
from django.utils import timezone

from grading_site.api.tokens import create_token
from grading_site.attempts.kept import keep_text
from grading_site.attempts.models import KeptText
from grading_site.exams.materials import add_material
from grading_site.exams.sections import add_section
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark
from grading_site.grading.release.actions import release_scores
from grading_site.grading.release.appeals import lodge_appeal
from grading_site.grading.release.readiness import readiness
from grading_site.grading.rubrics.trials import start_trial
from grading_site.imports.actions import File, upload_roster
from tests.cast import add_picture, hand_in, make_exam
from tests.scanning import add_scan

PUBLIC = {"health", "language", "accounts:sign_in", "accounts:demo_sign_in", "accounts:sign_out", "accounts:setup"}
PUBLIC |= {"api:schema", "api:browser"}
FOR_ANYONE_SIGNED_IN = {"home", "accounts:account", "accounts:join", "api:tokens", "api:account-me"}
FOR_ANYONE_SIGNED_IN |= {"api:account-token"}
FOR_ADMINS = {"accounts:teachers", "accounts:user", "reports:status", "reports:agreement"}
FOR_ADMINS |= {"accounts:hand_over", "llm:connection", "llm:test", "api:llm-connection"}
FOR_ADMINS |= {"api:teacher-list", "api:teacher-detail", "api:user-reset", "api:user-unlock", "api:site-status"}
FOR_ADMINS |= {"api:site-fetch", "api:agreement-site", "api:untaught-list", "api:untaught-teachers"}
FOR_ADMINS |= {"api:site-backup-folder"}
# These want another object or another moment than the one that the `world` has, so even their owner is refused.
NOT_REACHED = {"exams:restore", "exams:restore_question", "imports:add_picture", "reports:comparison"}
NOT_REACHED |= {"exams:restore_course", "llm:test", "grading:rubric_draft"}
NOT_REACHED |= {"grading:rubric_preview", "api:exam-restore", "api:course-restore", "api:question-restore"}
NOT_REACHED |= {"api:preview-detail", "api:batch-detail", "api:similarity-detail", "api:comparison-detail"}
NOT_REACHED |= {"api:untaught-teachers", "api:upload-picture", "release:own_tries", "api:homework-own-tries"}
NOT_REACHED |= {"scans:archive", "scans:archive_file", "api:archive-detail", "api:archive-file"}

OWN_WORDS = "根像锚一样固定植株"
STANDARD_WORDS = "储存营养物质"
STEM_WORDS = "植物的根有哪些功能"


def walk(patterns, prefix="", namespace=""):
    for entry in patterns:
        if hasattr(entry, "url_patterns"):
            inner = f"{entry.namespace}:" if entry.namespace else namespace
            yield from walk(entry.url_patterns, prefix + str(entry.pattern), inner)
        else:
            yield namespace + entry.name, prefix + str(entry.pattern)


ROUTES = dict(walk(get_resolver().url_patterns))


def parameters(name):
    return re.findall(r"<(?:\w+:)?(\w+)>", ROUTES[name])


def is_for_students(name):
    # The teachers' pages show pictures from the students' address too.
    return "my/" in ROUTES[name] or name in ("picture", "api:picture-by-digest")


class World:
    """One object for each kind of parameter, all of them the cast's teacher's or the cast's student's."""

    def __init__(self, cast, exam, work):
        question = exam.paper()[0]
        picture = add_picture(question)
        section = add_section(exam, heading="二、阅读")
        material = add_material(exam, html="<p>短文</p>", compound=False, author=cast.teacher)
        self.attempt = hand_in(exam, cast.student.username, OWN_WORDS, "B")
        hand_in(exam, cast.other_student.username, "不知道", "A")
        self.answer = self.attempt.answers.get(question=question)
        keep_text(self.answer, f"{OWN_WORDS}。", reason=KeptText.Reason.LATE, stamp=1, writer="page")
        upload = upload_roster(cast.course, File("名单.csv", "学号,姓名\n00125,学生丙".encode()), teacher=cast.teacher)
        job = start_trial(question.rubric.spec, OWN_WORDS, teacher=cast.teacher)
        create_token(cast.teacher, name="教务系统")
        work()
        mark = NewMark(answer_id=self.answer.pk, points=Decimal("2.5"), comment="还差两点")
        record_marks(question, [mark], teacher=cast.teacher, source=Mark.Source.SINGLE, saw_grade=True)
        work()
        self.ids = add_scan(self.answer) | {
            "course_id": cast.course.pk,
            "exam_id": exam.pk,
            "question_id": question.pk,
            "picture_id": picture.pk,
            "digest": picture.digest,
            "section_id": section.pk,
            "material_id": material.pk,
            "student_id": self.attempt.student_id,
            "user_id": cast.teacher.pk,
            "attempt_id": self.attempt.pk,
            "answer_id": self.answer.pk,
            "kept_id": KeptText.objects.get().pk,
            "group_id": self.answer.grade.group_id,
            "upload_id": upload.pk,
            "job_id": job.pk,
            "token_id": cast.teacher.tokens.get().pk,
            "column_id": cast.course.columns.create(title="考勤").pk,
            "appeal_id": 1,
            "token": "guess",
            "key": "photo",
            "start": 0,
        }

    def release(self, teacher):
        exam = self.attempt.exam
        KeptText.objects.update(decided_at=timezone.now())
        release_scores(exam, teacher=teacher, seen=readiness(exam).seen, accept_doubtful=True, close_exam=True)
        self.ids["appeal_id"] = lodge_appeal(self.answer, reason="请再看一下").pk

    def url(self, name):
        return reverse(name, kwargs={parameter: self.ids[parameter] for parameter in parameters(name)})


@pytest.fixture
def world(cast, exam, work):
    return World(cast, exam, work)


@pytest.fixture
def client_of(client_of):
    """With a token as well as a session, so that one client reaches the pages and the API."""

    def with_token(user):
        client = client_of(user)
        client.defaults |= {"HTTP_AUTHORIZATION": f"Bearer {create_token(user, name='测试')}", "HTTP_ACCEPT": "*/*"}
        return client

    return with_token


def visits(client, url):
    """Each response, and whether the request wrote anything, which is then undone."""
    # The API's rate limit is counted there, and these tests together would reach it.
    cache.clear()
    for method in ("get", "post", "put", "patch", "delete") if url.startswith("/api/") else ("get", "post"):
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            response = getattr(client, method)(url)
            transaction.set_rollback(True)
        yield response, any(query["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for query in queries)


def admitted(client, url):
    return any(wrote or response.status_code not in (404, 405) for response, wrote in visits(client, url))


def test_signed_out_everything_but_the_door_asks_to_sign_in(world, cast):
    world.release(cast.teacher)
    for name in ROUTES.keys() - PUBLIC:
        for response, wrote in visits(Client(), world.url(name)):
            assert not wrote, name
            assert response.status_code == 401 or response.get("Location", "").startswith("/sign-in/"), name


@pytest.mark.parametrize("who", ["student", "other_student", "other_teacher", "admin"])
def test_what_is_not_yours_is_not_found(world, cast, client_of, who):
    world.release(cast.teacher)
    user = getattr(cast, who)
    shared_by_the_class = (["exam_id"], ["picture_id"], ["digest"])

    def is_theirs(name):
        if name in PUBLIC | FOR_ANYONE_SIGNED_IN:
            return True
        if is_for_students(name):
            return (
                not parameters(name)
                or who == "student"
                or (not user.teaches and parameters(name) in shared_by_the_class)
            )
        if user.is_admin and (name in FOR_ADMINS or "agreement" in name.lower()):
            return True
        return user.teaches and name not in FOR_ADMINS and not parameters(name)

    client = client_of(user)
    assert [name for name in ROUTES if not is_theirs(name) and admitted(client, world.url(name))] == []


def test_the_same_addresses_do_admit_their_owners(world, cast, client_of):
    world.release(cast.teacher)
    owners = {
        name: "admin" if name in FOR_ADMINS else "student" if is_for_students(name) else "teacher" for name in ROUTES
    }
    clients = {who: client_of(getattr(cast, who)) for who in ("admin", "student", "teacher")}
    refused = {name for name in ROUTES.keys() - PUBLIC if not admitted(clients[owners[name]], world.url(name))}
    assert refused <= NOT_REACHED


def test_an_id_too_large_for_the_database_is_not_found(world, cast, client_of):
    world.ids |= {name: 10**30 for name, value in world.ids.items() if isinstance(value, int)}
    for user in (cast.teacher, cast.student):
        client = client_of(user)
        assert [name for name in ROUTES if "<int:" in ROUTES[name] and admitted(client, world.url(name))] == []


def everything_shown(client, world):
    names = ROUTES.keys() - {"accounts:sign_out", "api:schema", "api:browser"}
    return "".join(
        response.getvalue().decode(errors="replace")
        for name in names
        for response, _ in visits(client, world.url(name))
    )


def test_no_rubric_or_mark_reaches_a_student_until_release_and_never_a_classmates_answer(world, cast, client_of):
    before = everything_shown(client_of(cast.student), world)
    assert STANDARD_WORDS not in before
    assert "还差两点" not in before
    world.release(cast.teacher)
    after = everything_shown(client_of(cast.student), world)
    assert STANDARD_WORDS in after
    assert "还差两点" in after
    assert "像锚一样" in after
    assert "像锚一样" not in everything_shown(client_of(cast.other_student), world)


def test_no_question_reaches_a_student_before_the_exam_opens(world, cast, client_of):
    coming = make_exam(cast, title="期末考试", opens_at=timezone.now() + timedelta(hours=1))
    question = coming.paper()[0]
    picture = add_picture(question, b"a diagram")
    world.ids |= {"exam_id": coming.pk, "question_id": question.pk, "picture_id": picture.pk, "digest": picture.digest}
    shown = everything_shown(client_of(cast.student), world)
    assert "期末考试" in shown
    assert STEM_WORDS not in shown
    assert "a diagram" not in shown

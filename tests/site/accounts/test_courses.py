import pytest
from django.urls import reverse

from grading_site.accounts.models import Course
from grading_site.exams.actions import delete_exam
from tests.cast import hand_in, make_exam


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def test_an_archived_course_leaves_the_list_and_stays_open_to_all(cast, exam, teacher, client_of):
    settings = reverse("accounts:course_settings", args=[cast.course.pk])
    assert not teacher.post(settings, {"action": "archive"}, follow=True).context["page"]
    assert "七年级生物" in teacher.get("/courses/?archived").text
    assert teacher.get(reverse("exams:exam", args=[exam.pk])).status_code == 200
    assert "期中测验" in client_of(cast.student).get(reverse("attempts:home")).text
    teacher.post(settings, {"action": "unarchive"})
    assert list(teacher.get("/courses/").context["page"]) == [cast.course]


def test_a_deleted_course_is_hidden_until_it_is_restored_as_it_was(cast, exam, teacher, client_of):
    attempt = hand_in(exam, cast.student.username, "吸收水分")
    earlier = make_exam(cast, title="作废的测验")
    delete_exam(earlier)
    student = client_of(cast.student)
    pages = [
        reverse("exams:course", args=[cast.course.pk]),
        reverse("exams:exam", args=[exam.pk]),
        reverse("accounts:student", args=[attempt.student_id]),
    ]
    assert not teacher.post(reverse("exams:delete_course", args=[cast.course.pk]), follow=True).context["page"]
    assert {teacher.get(page).status_code for page in pages} == {404}
    assert teacher.post(reverse("exams:restore", args=[exam.pk])).status_code == 404
    assert "期中测验" not in student.get(reverse("attempts:home")).text
    assert "七年级生物" in teacher.get("/courses/?deleted").text

    restore = reverse("exams:restore_course", args=[cast.course.pk])
    assert client_of(cast.other_teacher).post(restore).status_code == 404
    assert list(teacher.post(restore, follow=True).context["page"]) == [exam]
    assert {teacher.get(page).status_code for page in pages} == {200}
    assert "期中测验" in student.get(reverse("attempts:home")).text


def test_a_course_cannot_be_deleted_during_an_exam(cast, exam, teacher, client_of):
    client_of(cast.student).post(reverse("attempts:start", args=[exam.pk]))
    assert "still writing 期中测验" in teacher.post(reverse("exams:delete_course", args=[cast.course.pk])).text
    assert not Course.objects.exclude(deleted_at=None).exists()


def test_an_admin_gives_a_teacher_only_to_a_course_that_has_none(cast, client_of):
    admin = client_of(cast.admin)
    handover = {"course": cast.course.pk, "teacher": cast.other_teacher.pk}
    assert admin.post(reverse("accounts:hand_over"), handover).status_code == 400
    page = admin.post(reverse("accounts:user", args=[cast.teacher.pk]), {"action": "deactivate"}, follow=True)
    assert "has no active teacher" in page.text
    assert list(admin.get(reverse("accounts:teachers")).context["untaught"]) == [cast.course]
    assert not admin.post(reverse("accounts:hand_over"), handover, follow=True).context["untaught"]
    assert client_of(cast.other_teacher).get(reverse("exams:course", args=[cast.course.pk])).status_code == 200

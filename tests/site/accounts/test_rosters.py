import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from grading_site.accounts.courses import create_course
from grading_site.accounts.models import Student, User
from grading_site.accounts.rosters import apply_roster, preview_roster
from grading_site.files.values import RosterEntry
from grading_site.refusals import Refusal
from tests.cast import PASSWORD, hand_in

OWN = {"password": "river-stone-42", "again": "river-stone-42"}


def entries(*lines):
    return [RosterEntry(number=line.partition(" ")[0], name=line.partition(" ")[2]) for line in lines]


def enrol(teacher, *lines, course=None):
    return apply_roster(course or teacher.courses.first(), entries(*lines), teacher=teacher, create_accounts=True)


def printed(client, course, kind="password"):
    page = client.get(reverse("accounts:slips", args=[course.pk])).text
    return re.findall(rf"<samp data-{kind}>(\w+)</samp>", page)


def signed_in(username, password):
    client = Client()
    response = client.post(reverse("accounts:sign_in"), {"username": username, "password": password})
    return client if response.status_code == 302 else None


def act(client, course, number, action, **more):
    page = reverse("accounts:student", args=[course.students.get(number=number).pk])
    return client.post(page, {"action": action, **more})


def roster(course):
    return [str(row) for row in course.students.filter(active=True)]


def test_uploading_again_updates_in_file_order_without_duplicates(cast):
    lines = entries("00125 学生丙", "00124 改名", "00123", "00125")
    preview = preview_roster(cast.course, lines, teacher=cast.teacher, create_accounts=True)
    assert roster(cast.course) == ["00123 学生甲", "00124 学生乙"]
    change = apply_roster(cast.course, lines, teacher=cast.teacher, create_accounts=True)
    assert change == preview
    assert (len(change.added), len(change.renamed), len(change.unchanged)) == (1, 1, 1)
    assert roster(cast.course) == ["00125 学生丙", "00124 改名", "00123 学生甲"]
    assert User.objects.get(username="00124").name == "改名"

    before = list(Student.objects.values()), list(User.objects.values())
    assert len(apply_roster(cast.course, lines, teacher=cast.teacher, create_accounts=True).unchanged) == 3
    assert (list(Student.objects.values()), list(User.objects.values())) == before


def test_a_file_of_latecomers_goes_to_the_end_and_removes_nobody(cast):
    assert len(enrol(cast.teacher, "00001 插班生").not_in_file) == 2
    assert roster(cast.course) == ["00123 学生甲", "00124 学生乙", "00001 插班生"]


def test_a_bad_entry_changes_nothing(cast):
    with pytest.raises(Refusal, match="at most 64"):
        enrol(cast.teacher, "00125 学生丙", "9" * 65)
    assert len(roster(cast.course)) == 2


def test_accounts_can_be_created_later_for_answers_collected_elsewhere(cast, client_of):
    apply_roster(cast.course, entries("00125 学生丙"), teacher=cast.teacher, create_accounts=False)
    assert not User.objects.filter(username="00125").exists()
    teacher = client_of(cast.teacher)
    teacher.post(reverse("accounts:roster", args=[cast.course.pk]), {"action": "create_accounts"})
    assert signed_in("00125", *printed(teacher, cast.course))


def test_slips_reprint_the_same_password_until_the_student_chooses_their_own(cast, client_of):
    enrol(cast.teacher, "00125 学生丙")
    teacher = client_of(cast.teacher)
    [first] = printed(teacher, cast.course)
    assert first not in str(list(User.objects.values()))
    student = signed_in("00125", f" {first.upper()}")
    assert printed(teacher, cast.course) == [first]

    student.post(reverse("accounts:account"), {"current": first, **OWN})
    assert printed(teacher, cast.course) == []
    assert signed_in("00125", first) is None
    assert signed_in("00125", OWN["password"])


def test_a_reset_replaces_the_password_and_signs_the_student_out(cast, client_of):
    teacher, student = client_of(cast.teacher), client_of(cast.student)
    act(teacher, cast.course, "00123", "reset")
    assert student.get(reverse("accounts:account")).status_code == 302
    assert signed_in("00123", PASSWORD) is None
    assert signed_in("00123", *printed(teacher, cast.course))


@pytest.mark.parametrize("username", ["admin", "other", "ａｄｍｉｎ"])
def test_a_roster_cannot_reach_a_teachers_or_admins_account(cast, client_of, username):
    assert enrol(cast.teacher, username).unavailable == (username,)
    teacher = client_of(cast.teacher)
    assert act(teacher, cast.course, username, "reset").status_code == 400
    assert printed(teacher, cast.course) == []
    assert signed_in(username, PASSWORD)


def test_enrolling_another_teachers_student_gives_no_hold_on_the_account(cast, client_of):
    enrol(cast.teacher, "00125 学生丙")
    [password] = printed(client_of(cast.teacher), cast.course)
    other, course = client_of(cast.other_teacher), cast.other_teacher.courses.get()
    assert enrol(cast.other_teacher, "00125 学生丙").invited == ("00125",)

    assert printed(other, course) == []
    assert act(other, course, "00125", "reset").status_code == 400
    act(other, course, "00125", "rename", name="冒名")
    assert signed_in("00125", password)
    assert User.objects.get(username="00125").name == "学生丙"
    assert act(client_of(cast.teacher), cast.course, "00125", "reset").status_code == 302


def test_creating_an_account_first_does_not_open_the_course_that_enrols_the_number_later(cast, client_of):
    enrol(cast.other_teacher, "00125 学生丙")
    squatter = signed_in("00125", *printed(client_of(cast.other_teacher), cast.other_teacher.courses.get()))
    enrol(cast.teacher, "00125 学生丙")
    assert "not the course code" in squatter.post(reverse("accounts:join"), {"code": "aaaaaaaa", **OWN}).text
    assert cast.course.students.get(number="00125").user is None


def test_a_student_of_two_teachers_joins_with_the_code_and_then_only_an_admin_resets(cast, client_of):
    teacher, other, course = client_of(cast.teacher), client_of(cast.other_teacher), cast.other_teacher.courses.get()
    enrol(cast.teacher, "00125 学生丙")
    enrol(cast.other_teacher, "00125 学生丙")
    [password], [code] = printed(teacher, cast.course), printed(other, course, "join-code")
    teacher_as_student, student = signed_in("00125", password), Client()

    assert student.post(reverse("accounts:sign_in"), {"username": "00125", "password": password}).url.endswith("join/")
    assert student.post(reverse("accounts:join"), {"code": code}).status_code == 200
    student.post(reverse("accounts:join"), {"code": code, **OWN})
    account = User.objects.get(username="00125")
    assert account.roster_rows.count() == 2
    assert student.get(reverse("accounts:account")).status_code == 200
    assert teacher_as_student.get(reverse("accounts:account")).status_code == 302

    assert act(teacher, cast.course, "00125", "reset").status_code == 400
    assert act(other, course, "00125", "reset").status_code == 400
    page = client_of(cast.admin).post(reverse("accounts:user", args=[account.pk]), {"action": "reset"}, follow=True)
    assert signed_in("00125", re.search(r"data-password>(\w+)", page.text)[1])
    assert printed(teacher, cast.course) == printed(other, course) == []


def test_a_teachers_second_course_uses_the_same_account(cast, client_of):
    second = create_course("生物实验", teacher=cast.teacher)
    enrol(cast.teacher, "00123 学生甲", course=second)
    assert second.students.get().user == cast.student
    assert act(client_of(cast.teacher), second, "00123", "reset").status_code == 302


def test_adding_a_colleague_does_not_let_ones_accounts_into_their_other_courses(cast):
    own_course = cast.other_teacher.courses.get()
    cast.course.teachers.add(cast.other_teacher)
    assert enrol(cast.other_teacher, "00123 学生甲", course=own_course).invited == ("00123",)


def test_the_same_number_with_another_name_is_another_person(cast):
    second = create_course("七年级二班", teacher=cast.teacher)
    assert enrol(cast.teacher, "00123 另一人", course=second).unavailable == ("00123",)
    assert second.students.get().user is None


def test_a_student_is_added_found_removed_and_put_back_with_their_work(cast, exam, client_of):
    teacher, page = client_of(cast.teacher), reverse("accounts:roster", args=[cast.course.pk])
    teacher.post(page, {"number": "００１２５", "name": "<b>丙</b>"})
    assert "already on the roster" in teacher.post(page, {"number": "00125", "name": "丁"}).text
    found = teacher.get(page, {"q": "１２５"}).text
    assert ("&lt;b&gt;丙" in found, "学生甲" in found) == (True, False)

    attempt = hand_in(exam, "00123", "吸收水分")
    act(teacher, cast.course, "00123", "remove")
    assert "学生甲" not in teacher.get(page).text
    assert "学生甲" in teacher.get(page, {"removed": ""}).text
    act(teacher, cast.course, "00123", "restore")
    assert cast.course.students.get(number="00123", active=True).attempts.get() == attempt


def test_a_course_is_renamed_shared_and_never_left_without_a_teacher(cast, client_of):
    teacher, other = client_of(cast.teacher), client_of(cast.other_teacher)
    page = reverse("accounts:course_settings", args=[cast.course.pk])
    assert teacher.post(page, {"action": "remove", "teacher": cast.teacher.pk}).status_code == 400
    assert teacher.post(page, {"action": "add", "teacher": cast.student.pk}).status_code == 400
    teacher.post(page, {"action": "add", "teacher": cast.other_teacher.pk})
    assert "生物（上）" in other.post(page, {"name": "生物（上）"}, follow=True).text
    other.post(page, {"action": "remove", "teacher": cast.teacher.pk})
    assert teacher.get(page).status_code == 404


@pytest.mark.parametrize("name", ["accounts:roster", "accounts:slips"])
def test_a_larger_class_needs_no_more_queries(cast, client_of, django_assert_max_num_queries, name):
    teacher, page = client_of(cast.teacher), reverse(name, args=[cast.course.pk])
    with CaptureQueriesContext(connection) as small:
        teacher.get(page)
    allowed = len(small)
    enrol(cast.teacher, *(f"2026{number:04} 学生" for number in range(300)))
    with django_assert_max_num_queries(allowed):
        teacher.get(page)


def test_a_number_with_no_name_is_not_taken_for_the_same_student_in_another_course(cast):
    other = create_course("七年级生物二班", teacher=cast.teacher)
    assert enrol(cast.teacher, "00123", course=other).invited == ("00123",)
    assert other.students.get().user is None

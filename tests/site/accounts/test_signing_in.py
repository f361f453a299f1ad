import os
import subprocess
import sys

import pytest
from django.test import Client
from django.urls import reverse

from grading_site.accounts.models import User
from grading_site.accounts.setup import setup_token
from tests.cast import PASSWORD, make_user

NEW = {"password": "river-stone-42", "again": "river-stone-42"}


def sign_in(username, password=PASSWORD, **headers):
    return Client(headers=headers).post(reverse("accounts:sign_in"), {"username": username, "password": password})


def works(*args, **headers):
    return sign_in(*args, **headers).status_code == 302


@pytest.mark.parametrize("typed", ["2026001X", "２０２６００１Ｘ", " 2026 001x ", "2026\u3000001X\u200b"])
def test_a_student_number_works_however_it_is_typed(cast, typed):
    make_user("2026001X", "学生丙", User.Role.STUDENT)
    assert works(typed)
    assert not works(typed, "wrong")


def test_one_students_mistakes_lock_nobody_else_behind_the_classrooms_address(cast, client_of):
    for typed in ["00123", "００１２３"] * 5:
        sign_in(typed, "wrong")
    locked = sign_in("00123")
    assert (locked.status_code, "ask your teacher to unlock" in locked.text) == (429, True)
    assert works("00124")

    teacher, row = client_of(cast.teacher), cast.student.roster_rows.get()
    assert "Locked" in teacher.get(reverse("accounts:roster", args=[cast.course.pk])).text
    teacher.post(reverse("accounts:student", args=[row.pk]), {"action": "unlock"})
    assert works("00123")


def test_behind_a_proxy_a_lock_holds_only_for_the_address_that_the_proxy_saw(cast, settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    for claimed in range(10):
        sign_in("00123", "wrong", x_forwarded_for=f"198.51.100.{claimed}, 192.0.2.1")
    assert not works("00123", x_forwarded_for="192.0.2.1")
    assert works("00123", x_forwarded_for="192.0.2.2")


def test_without_a_proxy_a_forwarded_header_does_not_escape_the_lock(cast):
    for claimed in range(10):
        sign_in("00123", "wrong", x_forwarded_for=f"198.51.100.{claimed}")
    assert not works("00123", x_forwarded_for="192.0.2.2")


def test_signing_out_ends_the_session(cast, client_of):
    client = client_of(cast.teacher)
    client.post(reverse("accounts:sign_out"))
    assert client.get(reverse("exams:home")).url.startswith(reverse("accounts:sign_in"))


def test_the_setup_link_creates_the_admin_once(db, client):
    link = reverse("accounts:setup", args=[setup_token()])
    assert client.get(reverse("accounts:setup", args=["0" * 32])).status_code == 404
    weak = client.post(link, {"username": "root", "name": "管理员", "password": "12345678", "again": "12345678"})
    assert "too common" in weak.text
    assert not User.objects.exists()

    assert client.post(link, {"username": "root", "name": "管理员", **NEW}).status_code == 302
    assert client.get(reverse("accounts:teachers")).status_code == 200
    assert Client().post(link, {"username": "second", "name": "某人", **NEW}).status_code == 404


def test_changing_a_password_needs_the_current_one_and_signs_other_browsers_out(cast, client_of):
    here, there, page = client_of(cast.student), client_of(cast.student), reverse("accounts:account")
    assert "not your current password" in here.post(page, {"current": "wrong", **NEW}).text
    here.post(page, {"current": PASSWORD, **NEW})
    assert (here.get(page).status_code, there.get(page).status_code) == (200, 302)
    assert works("00123", NEW["password"])


def test_one_click_sign_in_exists_only_in_the_demo(cast, client, settings):
    door = reverse("accounts:demo_sign_in")
    assert client.post(door, {"role": "admin"}).status_code == 404
    settings.DEMO = True
    assert client.get(door, {"role": "admin"}).status_code == 404
    assert client.post(door, {"role": "other"}).status_code == 404
    client.post(door, {"role": "admin"})
    assert client.get(reverse("accounts:teachers")).status_code == 200


def test_an_admin_creates_resets_and_deactivates_a_teacher(cast, client_of):
    admin = client_of(cast.admin)
    page = admin.post(reverse("accounts:teachers"), {"username": "ｎｅｗ", "name": "新教师"}).url
    first = User.objects.get(username="new").first_password
    assert first in admin.get(page).text
    assert sign_in("new", first).url == reverse("accounts:account")

    admin.post(page, {"action": "reset"})
    second = User.objects.get(username="new").first_password
    assert (works("new", first), works("new", second)) == (False, True)
    admin.post(page, {"action": "deactivate"})
    assert not works("new", second)


def test_a_taken_username_is_refused_in_any_case(cast, client_of):
    response = client_of(cast.admin).post(reverse("accounts:teachers"), {"username": "Teacher", "name": "重名"})
    assert "is taken" in response.text
    assert 'value="重名"' in response.text


@pytest.mark.parametrize("action", ["demote", "deactivate"])
def test_the_last_admin_stays(cast, client_of, action):
    admin, own_page = client_of(cast.admin), reverse("accounts:user", args=[cast.admin.pk])
    assert admin.post(own_page, {"action": action}).status_code == 400
    admin.post(reverse("accounts:user", args=[cast.teacher.pk]), {"action": "promote"})
    admin.post(own_page, {"action": action})
    assert list(User.objects.filter(role=User.Role.ADMIN, is_active=True)) == [cast.teacher]


def test_a_student_cannot_be_made_an_admin(cast, client_of):
    page = reverse("accounts:user", args=[cast.student.pk])
    assert client_of(cast.admin).post(page, {"action": "promote"}).status_code == 400


def test_the_password_command_lets_an_admin_back_in(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    env |= {"CAIFEN_DATA": str(tmp_path), "LANGUAGE": "en", "LC_ALL": "C.UTF-8"}

    def run(code, *arguments):
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", check=False)

    caifen = "from grading_site.cli import main; main()"
    site = "from grading_site.cli.site import use_site; use_site(); from grading_site.accounts.users import *; "
    run(
        site + "from django.core.management import call_command; call_command('migrate'); "
        "create_first_admin(username='root', name='Admin', password='river-stone-42')"
    ).check_returncode()
    unknown = run(caifen, "password", "nobody")
    assert (unknown.returncode, "root" in unknown.stderr, "Traceback" in unknown.stderr) == (1, True, False)
    password = run(caifen, "password", "root").stdout.strip()
    assert run(site + f"print(User.objects.get().check_password({password!r}))").stdout.strip() == "True"

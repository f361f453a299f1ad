"""Homework: its words, lateness, drafts, returned work and tries. The answers are model-written."""

import io
import re
from datetime import timedelta

import pytest
from django.conf import settings
from django.urls import reverse
from django.utils import timezone, translation
from openpyxl import load_workbook

from grading_site.api.tokens import create_token
from grading_site.attempts.deadlines import close_expired_attempts
from grading_site.attempts.models import Attempt
from grading_site.exams.models import Exam
from grading_site.scans.models import Clip
from grading_site.scans.photos import attach_photo
from tests.cast import make_exam, png
from tests.releasing import RIGHT, WEAK, answer_to, change_rubric, mark, release, result_page, who_moves, withdraw

DAY = timedelta(days=1)
HALL_WORDS = {
    "zh-hans": r"考试(?!与作业)|交卷|监考|缺考|考场|开考|收卷",
    "en": r"\b(?:[Ee]xam|[Aa]bsent|Sitting)\b",
}


@pytest.fixture
def homework(cast):
    return make_exam(cast, title="第一章练习", homework=True, due_at=timezone.now() + DAY)


def with_token(client, user):
    client.defaults |= {"HTTP_AUTHORIZATION": f"Bearer {create_token(user, name='测试')}", "HTTP_ACCEPT": "*/*"}
    return client


@pytest.fixture
def teacher(cast, client_of):
    return with_token(client_of(cast.teacher), cast.teacher)


@pytest.fixture
def student(cast, client_of):
    return with_token(client_of(cast.student), cast.student)


def write(client, exam, *texts, submit=True):
    """Start or go on, and type `texts` as the first answers."""
    client.post(reverse("attempts:start", args=[exam.pk]))
    pk = client.get(reverse("attempts:sit", args=[exam.pk])).context["attempt"].pk
    save(client, pk, dict(zip(exam.paper(), texts, strict=False)), submit=submit)
    return Attempt.with_set_aside.get(pk=pk)


def save(client, attempt_id, texts, *, submit):
    call = {"edits": [{"question_id": each.pk, "text": text} for each, text in texts.items()], "submit": submit}
    return client.post(reverse("attempts:save", args=[attempt_id]), call, content_type="application/json").json()


def set_times(exam, **times):
    Exam.objects.filter(pk=exam.pk).update(**{name: timezone.now() + shift for name, shift in times.items()})
    exam.refresh_from_db()


def give_back(teacher, attempt, note=""):
    url = reverse("attempts:return_work", args=[attempt.exam_id])
    return teacher.post(url, {"student": attempt.student_id, "note": note})


def sheet(teacher, exam):
    rows = teacher.get(reverse("reports:grades", args=[exam.pk])).context["rows"]
    return [(row.total, row.late) for row in rows]


def listed(teacher, exam, show):
    page = teacher.get(reverse("attempts:monitor", args=[exam.pk]), {"show": show}).context["page"]
    return [seat.number for seat in page]


def first_sheet(response):
    return list(load_workbook(io.BytesIO(response.getvalue())).worksheets[0].values)


def tries(client, exam):
    return client.get(reverse("api:homework-own-tries", args=[exam.pk])).json()["results"]


@pytest.fixture
def returned(cast, homework, teacher, student, work):
    """A first try of 2 + 0 + 0 + 0 + 0.5, marked and returned."""
    first = write(student, homework, *WEAK)
    work()
    mark(answer_to(first, 1), 2, cast.teacher, comment="还差两点")
    mark(answer_to(first, 5), "0.5", cast.teacher)
    give_back(teacher, first, "请订正")
    return first


def test_homework_is_chosen_when_it_is_made_and_in_its_settings(cast, teacher, student):
    teacher.post(reverse("exams:course", args=[cast.course.pk]), {"title": "练习", "homework": "on"})
    assert Exam.objects.get().homework
    exam = make_exam(cast, time_limit=30)
    url, kind = reverse("api:exam-detail", args=[exam.pk]), "application/json"
    assert teacher.patch(url, {"due_at": timezone.now()}, kind).status_code == 400
    assert teacher.patch(url, {"homework": True}, kind).json()["time_limit"] is None
    assert teacher.patch(url, {"time_limit": 30}, kind).status_code == 400
    assert teacher.patch(url, {"due_at": timezone.now() + DAY, "closes_at": timezone.now()}, kind).status_code == 400
    write(student, exam, "草稿", submit=False)
    assert teacher.patch(url, {"homework": False}, kind).status_code == 400


@pytest.mark.parametrize("language", HALL_WORDS)
def test_no_page_of_homework_has_a_word_of_the_examination_hall(cast, homework, teacher, student, work, language):
    def seen(client, *names, args=(homework.pk,)):
        client.cookies[settings.LANGUAGE_COOKIE_NAME] = language
        with translation.override(language):
            pages = [client.get(reverse(name, args=args)) for name in names]
        assert {page.status_code for page in pages} == {200}
        return " ".join(re.sub(r"<[^>]*>", " ", page.text) for page in pages)

    set_times(homework, closes_at=2 * DAY)
    text = seen(student, "attempts:sit") + seen(student, "attempts:home", args=())
    write(student, homework, "吸收水分", submit=False)
    assert student.get(reverse("attempts:sit", args=[homework.pk])).context["sitting"]["state"]["deadline"] is None
    text += seen(student, "attempts:sit")
    attempt = write(student, homework)
    work()
    text += seen(student, "attempts:sit", "release:own_tries") + seen(student, "attempts:home", args=())
    text += seen(teacher, "exams:exam", "exams:settings", "attempts:monitor", "grading:overview", "release:release")
    text += seen(teacher, "attempts:seat", "release:tries", args=(homework.pk, attempt.student_id))
    release(teacher, homework)
    text += seen(teacher, "reports:grades", "reports:analysis", "scans:scans", "imports:responses") + seen(
        student, "release:result"
    )
    assert re.findall(f".{{,20}}(?:{HALL_WORDS[language]}).{{,20}}", text) == []
    assert re.search(HALL_WORDS[language], seen(teacher, "attempts:monitor", args=(make_exam(cast).pk,)))


def test_a_teachers_own_words_are_left_alone(homework, teacher):
    Exam.objects.update(title="期中考试订正 exam")
    assert "期中考试订正 exam: not handed in (2)" in teacher.get(reverse("attempts:monitor", args=[homework.pk])).text


def test_late_work_is_accepted_and_lateness_follows_the_due_date(homework, teacher, student, work):
    set_times(homework, due_at=-1.5 * DAY)
    attempt = write(student, homework, "", "B")
    work()
    assert sheet(teacher, homework) == [(2, True), (None, False)]
    assert ">Late<" in student.get(reverse("attempts:sit", args=[homework.pk])).text
    assert student.get(reverse("api:my-exams")).json()["results"][0]["late"]
    assert "Late" in first_sheet(teacher.get(reverse("reports:grades_export", args=[homework.pk])))[1]
    for days, late in ((1, ["00123"]), (2, []), (0, ["00123"])):
        teacher.post(reverse("attempts:extra_time", args=[homework.pk, attempt.student_id]), {"days": days})
        assert listed(teacher, homework, "late") == late
    set_times(homework, due_at=DAY)
    assert listed(teacher, homework, "late") == []


def test_a_draft_is_not_handed_in_and_is_never_lost(homework, teacher, student):
    draft = write(student, homework, "写了一半", submit=False)
    assert listed(teacher, homework, "missing") == ["00123", "00124"]
    export = teacher.get(reverse("attempts:export_hand_ins", args=[homework.pk]), {"show": "missing"})
    assert [row[0] for row in first_sheet(export)[1:]] == ["00123", "00124"]

    set_times(homework, due_at=-2 * DAY, closes_at=-DAY)
    close_expired_attempts()
    assert save(student, draft.pk, {}, submit=True)["submitted"]
    assert not homework.attempts.exists()
    assert "写了一半" in student.get(reverse("release:own_tries", args=[homework.pk])).text

    set_times(homework, closes_at=DAY)
    assert write(student, homework).answers.get(question__position=1).text == "写了一半"
    assert listed(teacher, homework, "late") == ["00123"]


def test_release_ends_handing_in_and_a_draft_that_is_then_counted_is_late(
    cast, homework, teacher, student, client_of, work
):
    write(client_of(cast.other_student), homework, *RIGHT)
    draft = write(student, homework, "", "B", submit=False)
    set_times(homework, due_at=-DAY)
    work()
    assert release(teacher, homework, close_exam=None).status_code == 400
    release(teacher, homework)
    assert save(student, draft.pk, {homework.paper()[2]: "AC"}, submit=True)["outcomes"] == ["late"]
    assert result_page(student, homework).status_code == 404
    withdraw(teacher, homework)
    assert student.post(reverse("attempts:start", args=[homework.pk])).status_code == 400

    teacher.post(reverse("release:choose_try", args=[draft.pk]))
    work()
    assert sheet(teacher, homework)[0] == (2, True)


def test_returned_work_shows_its_comments_and_nothing_of_the_key(homework, returned, student, cast, client_of):
    paper = student.get(reverse("attempts:sit", args=[homework.pk]))
    assert [each["text"] for each in paper.context["sitting"]["state"]["answers"].values()].count(WEAK[0]) == 1
    for page in (paper, student.get(reverse("release:own_tries", args=[homework.pk]))):
        assert "还差两点" in page.text
        assert "请订正" in page.text
        assert "储存营养物质" not in page.text
        assert 'class="score"' not in page.text
    assert timezone.localdate(homework.due_at).isoformat() not in student.get(reverse("attempts:home")).text
    first, second = tries(student, homework)
    assert (first["counts"], first["total"], second["open"]) == (True, None, True)
    assert {answer["points"] for answer in first["answers"]} == {None}
    assert client_of(cast.other_student).get(reverse("release:own_tries", args=[homework.pk])).status_code == 404


def test_comments_on_work_that_was_not_returned_wait_for_release(cast, homework, student, work):
    attempt = write(student, homework, *WEAK)
    mark(answer_to(attempt, 1), 2, cast.teacher, comment="还差两点")
    assert tries(student, homework)[0]["answers"][0]["comment"] == ""


def test_the_earlier_try_counts_until_the_next_is_in_and_unchanged_answers_keep_their_marks(
    homework, returned, teacher, student, work
):
    give_back(teacher, returned)
    Attempt.with_set_aside.update(first_in_at=timezone.now() - 2 * DAY)
    set_times(homework, due_at=-DAY, closes_at=-DAY)
    write(student, homework, WEAK[0], "B", submit=False)
    work()
    assert sheet(teacher, homework)[0] == (2.5, False)
    assert (listed(teacher, homework, "returned"), listed(teacher, homework, "missing")) == (["00123"], ["00124"])

    second = write(student, homework, *WEAK[:1], *RIGHT[1:])
    work()
    assert [answer_to(second, position).teacher_points for position in (1, 5)] == [2, None]
    assert sheet(teacher, homework)[0] == (2 + 2 + 2 + 1 + 2, False)
    assert [each["counts"] for each in tries(student, homework)] == [False, True]


def test_a_new_try_starts_with_the_earlier_photos_and_keeps_their_mark(cast, homework, teacher, student, work):
    Exam.objects.update(takes_photos=True)
    first = write(student, homework, "见图", submit=False)
    attach_photo(first, homework.paper()[0].pk, png(), key="a")
    write(student, homework)
    work()
    mark(answer_to(first, 1), 4, cast.teacher)
    give_back(teacher, first)
    assert student.get(reverse("scans:own_clip", args=[Clip.objects.latest("pk").pk])).status_code == 200
    second = write(student, homework)
    work()
    assert (answer_to(second, 1).current_mark, answer_to(second, 1).clips.count()) == (4, 1)


def test_the_teacher_chooses_the_try_that_counts(homework, returned, teacher, student, work):
    second = write(student, homework, WEAK[0], "B")
    work()
    give_back(teacher, second)
    write(student, homework, WEAK[0], "A", "AC", "false", "")
    url = reverse("api:homework-choose-tries", args=[homework.pk])
    assert teacher.post(url, {"rule": "best"}, "application/json").json() == {"changed": 0, "undecided": 1}
    work()
    for rule, total in (("first", 2.5), ("best", 5), ("first", 2.5), ("latest", 5)):
        teacher.post(reverse("release:choose_tries", args=[homework.pk]), {"rule": rule})
        assert sheet(teacher, homework)[0] == (total, False)
    for _twice in range(2):
        teacher.post(reverse("release:choose_try", args=[second.pk]))
        assert sheet(teacher, homework)[0] == (4.5, False)


def test_the_best_try_is_judged_with_the_marks_that_it_would_inherit(cast, homework, teacher, student, work):
    give_back(teacher, write(student, homework, "", "B", "", "", RIGHT[4]))
    second = write(student, homework, "", "B", "", "false")
    work()
    mark(answer_to(second, 5), 0, cast.teacher)
    give_back(teacher, second)
    work()
    page = teacher.post(reverse("release:choose_tries", args=[homework.pk]), {"rule": "best"}, follow=True)
    assert sheet(teacher, homework)[0] == (2 + 1, False)
    assert "Choose again then" in page.text


def test_the_teacher_is_told_when_a_later_mark_makes_another_try_the_best(
    cast, homework, returned, teacher, student, work
):
    def told():
        work()
        pages = (teacher.get(reverse(name, args=[homework.pk])) for name in ("attempts:monitor", "release:release"))
        return ["totals more than the one that counts: 1." in page.text for page in pages]

    second = write(student, homework, WEAK[0], "B")
    assert told() == [False, False]
    mark(answer_to(second, 2), 0, cast.teacher)
    mark(answer_to(second, 1), 1, cast.teacher)
    assert told() == [True, True]
    teacher.post(reverse("release:choose_tries", args=[homework.pk]), {"rule": "best"})
    assert (told(), sheet(teacher, homework)[0]) == ([False, False], (2.5, False))


def test_deleting_a_try_counts_the_one_before_and_it_never_comes_back(homework, returned, teacher, student, work):
    def delete(attempt):
        return teacher.post(reverse("imports:stray", args=[attempt.pk]), {"delete": ""})

    delete(returned)
    assert homework.attempts.get() == returned, "its copy is still being written"
    second = write(student, homework, WEAK[0], "B")
    work()
    delete(second)
    assert sheet(teacher, homework)[0] == (2.5, False)
    second.refresh_from_db()
    teacher.post(reverse("accounts:student", args=[second.student_id]), {"action": "restore"})
    assert teacher.post(reverse("release:choose_try", args=[second.pk])).status_code == 404


def test_homework_that_has_not_opened_is_not_called_missing(homework, teacher):
    set_times(homework, opens_at=DAY / 2)
    teacher.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    with translation.override("zh-hans"):
        assert "未开始" in teacher.get(reverse("exams:course", args=[homework.course_id])).text


def test_an_earlier_try_goes_on_teaching_and_follows_a_corrected_key(cast, homework, teacher, student, client_of, work):
    first = write(student, homework, "根像锚一样", "C")
    mark(answer_to(first, 1), 5, cast.teacher)
    give_back(teacher, first)
    write(student, homework, "", "B")
    classmate = write(client_of(cast.other_student), homework, "根像锚一样")
    work()
    assert answer_to(classmate, 1).score == 5
    change_rubric(teacher, homework.paper()[1], work, key="C")
    teacher.post(reverse("release:choose_tries", args=[homework.pk]), {"rule": "best"})
    assert sheet(teacher, homework)[0] == (5 + 2, False)


def test_a_try_chosen_after_release_waits_until_the_teacher_has_seen_who_moves(
    homework, returned, teacher, student, work
):
    second = write(student, homework, WEAK[0], "B")
    work()
    release(teacher, homework)
    assert give_back(teacher, second).status_code == 400
    assert [each["total"] for each in tries(student, homework)] == [2.5, None]

    teacher.post(reverse("release:choose_try", args=[returned.pk]))
    work()
    assert result_page(student, homework).context["result"].total == sheet(teacher, homework)[0][0] == 4.5
    assert who_moves(teacher, homework) == [("00123", 2, 0)]
    release(teacher, homework)
    assert result_page(student, homework).context["result"].total == 2.5
    assert who_moves(teacher, homework) == []

    withdraw(teacher, homework)
    teacher.post(reverse("release:choose_try", args=[second.pk]))
    work()
    assert who_moves(teacher, homework) == [("00123", 0, 2)]


def test_release_leaves_the_earlier_try_counting_if_the_next_is_unfinished(homework, returned, teacher, student, work):
    write(student, homework, "改了一半", submit=False)
    work()
    release(teacher, homework)
    assert result_page(student, homework).context["result"].total == 2.5
    assert [each["answers"][0]["text"] for each in tries(student, homework)] == [WEAK[0], "改了一半"]

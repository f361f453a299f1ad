"""Writing an exam in Chromium, through the mishaps of a real classroom."""

import shutil
import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from grading_site.attempts import deadlines
from grading_site.attempts.actions import start_attempt
from grading_site.attempts.invigilation import extend_attempt
from grading_site.attempts.models import Attempt, KeptText
from grading_site.attempts.returning import return_work
from grading_site.exams.models import Exam, Question
from grading_site.exams.questions import add_question, revise_question
from grading_site.grading.scores import submitted_answers, with_scores
from termsim_engine.scoring.rubric import Html, Key
from tests.cast import PASSWORD, add_picture, hand_in, make_exam
from tests.sitting import PATIENCE, call_now, eventually, shows, stored

SAVES = "**/save/"


@pytest.fixture
def attempt(transactional_db, cast, exam):
    exam.time_limit = 30
    exam.save()
    return start_attempt(exam, student=cast.student.roster_rows.get())


@pytest.fixture
def open_paper(page_of, cast, attempt):
    def opened(page=None):
        page = page or page_of(cast.student)
        if page.url == "about:blank":
            page.on("dialog", lambda dialog: dialog.accept())
        page.goto(reverse("attempts:sit", args=[attempt.exam_id]))
        expect(page.locator("textarea")).to_be_enabled(timeout=PATIENCE)
        return page

    return opened


@pytest.fixture
def end_soon(exam, monkeypatch):
    def end(page):
        monkeypatch.setattr(deadlines, "GRACE", timedelta(seconds=4))
        Exam.objects.filter(pk=exam.pk).update(closes_at=timezone.now() + timedelta(seconds=6))
        call_now(page)
        shows(page, "#countdown", "00:0")

    return end


def cut_off_saves(page):
    page.context.route(SAVES, lambda route: route.abort())


def sign_in(page, user):
    page.fill("[name=username]", user.username)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_selector("[data-sign-out]")


def test_a_student_answers_every_type_on_a_phone_and_gets_a_receipt(transactional_db, page_of, cast, exam):
    page = page_of(cast.student, viewport={"width": 360, "height": 640})
    page.goto("/")
    page.get_by_role("link", name="Go to the exam").click()
    page.get_by_role("button", name="Start the exam").click()
    page.get_by_role("textbox", name="植物的根").fill("固定植株")
    for option in ("海豚", "蝴蝶", "蜜蜂"):
        page.get_by_label(option).check()
    page.get_by_label("Blank 2").fill("胚")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Submit paper").last.click()
    expect(page.locator("#unanswered a")).to_have_text(["4", "5"])
    page.locator("#unanswered a").first.click()
    page.get_by_role("group", name="蘑菇").get_by_label("False").check()
    page.get_by_role("button", name="Submit paper").first.click()
    page.get_by_role("button", name="Submit now").click()
    shows(page, ".receipt", "5 / 5")
    assert stored() == {1: "固定植株", 2: "B", 3: "AC", 4: "false", 5: "\n胚"}
    assert page.evaluate("localStorage.length") == 0


def test_text_that_is_only_typed_is_graded_when_time_runs_out(open_paper, end_soon, work):
    page = open_paper()
    end_soon(page)
    # A busy server would turn an ordinary save away.
    with page.expect_request(lambda request: "x-submit" in request.headers, timeout=PATIENCE):
        page.fill("textarea", "吸收土壤中的水分，固定植株，储存营养物质")
    shows(page, ".receipt", "Submitted when time ran out")
    work()
    assert with_scores(submitted_answers(question__position=1)).get().score == 6


def test_text_typed_offline_survives_a_reload_and_is_sent_unasked(open_paper):
    page = open_paper()
    page.context.set_offline(True)
    page.fill("textarea", "断网时写的")
    shows(page, "#notice", "No connection")
    with pytest.raises(Exception, match="ERR_INTERNET_DISCONNECTED"):
        page.reload()
    assert stored() == {}
    page.context.set_offline(False)
    page = open_paper(page.context.new_page())
    expect(page.locator("textarea")).to_have_value("断网时写的")
    eventually(page, lambda: stored() == {1: "断网时写的"})


def test_when_the_network_drops_before_the_end_the_late_text_is_kept(open_paper, end_soon, page_of, cast, attempt):
    page = open_paper()
    page.fill("textarea", "吸收水分")
    eventually(page, stored)
    end_soon(page)
    page.context.set_offline(True)
    page.fill("textarea", "吸收水分，固定植株")
    shows(page, "#notice", "Tell your teacher now")
    shows(page, "#notice", "Your last save counts")
    expect(page.locator("textarea")).to_be_disabled()
    eventually(page, lambda: deadlines.refresh_attempt(attempt.pk).submitted_at)
    page.context.set_offline(False)
    shows(page, ".receipt", "It has been kept")
    assert stored() == {1: "吸收水分"}

    desk = page_of(cast.teacher)
    desk.goto(reverse("attempts:monitor", args=[attempt.exam_id]))
    desk.get_by_role("link", name="学生甲").click()
    desk.get_by_role("button", name="Accept this text").click()
    eventually(desk, lambda: stored() == {1: "吸收水分，固定植株"})
    desk.get_by_role("button", name="Reopen").click()
    shows(desk, "[role=status]", "Reopened")
    expect(open_paper(page).locator("textarea")).to_have_value("吸收水分，固定植株")
    shows(page, "#countdown", "09:")


def test_closing_the_tab_at_once_still_saves(open_paper):
    page = open_paper()
    other = page.context.new_page()
    page.fill("textarea", "写完就关")
    page.close(run_before_unload=True)
    eventually(other, lambda: stored() == {1: "写完就关"})


def test_a_delayed_save_from_a_device_with_a_fast_clock_loses_to_newer_text(open_paper, page_of, cast):
    first, held = page_of(cast.student), []
    first.add_init_script("Date.now = () => 9e12")
    first.route(SAVES, lambda route: held.append(route) if "旧" in route.request.post_data else route.continue_())
    open_paper(first).fill("textarea", "旧的想法")
    shows(first, "#countdown", "29:")
    eventually(first, lambda: held)
    second = open_paper()
    second.fill("textarea", "新的答案")
    eventually(second, stored)
    held[0].continue_()
    expect(first.locator("textarea")).to_have_value("新的答案", timeout=PATIENCE)
    assert (stored(), KeptText.objects.get().text) == ({1: "新的答案"}, "旧的想法")


def test_typing_and_moving_on_at_once_saves_both_answers(open_paper):
    page = open_paper()
    page.locator("textarea").press_sequentially("固定植株")
    page.get_by_label("海豚").check()
    eventually(page, lambda: stored() == {1: "固定植株", 2: "B"})
    shows(page, "#save-state", "All saved")


def test_enter_and_autosave_leave_a_pinyin_composition_alone(open_paper):
    page = open_paper()
    keyboard, blank = page.context.new_cdp_session(page), page.get_by_label("Blank 1")
    blank.fill("种")
    keyboard.send("Input.imeSetComposition", {"text": "pi", "selectionStart": 2, "selectionEnd": 2})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    shows(page, "#save-state", "All saved")
    assert (stored(), blank.input_value()) == ({5: "种"}, "种pi")
    keyboard.send("Input.insertText", {"text": "皮"})
    blank.press("Enter")
    call_now(page)
    eventually(page, lambda: stored() == {5: "种皮"})
    expect(page.locator("#confirm")).to_be_hidden()
    assert Attempt.objects.get().submitted_at is None


def test_the_teachers_edits_and_extension_reach_the_page_and_disturb_no_text(open_paper, attempt, cast, exam):
    page, (essay, single, multiple, *_) = open_paper(), exam.paper()
    page.get_by_label("企鹅").check()
    page.fill("textarea", "固定植株")
    revise_question(essay, replace(essay.rubric.spec, prompt="根有什么用？"), author=cast.teacher, based_on=1)
    revise_question(
        single, replace(single.rubric.spec, options=("鲨鱼", "海豚", "鸵鸟")), author=cast.teacher, based_on=1
    )
    add_question(exam, replace(single.rubric.spec, prompt="哪个会游泳？", html=Html()), author=cast.teacher)
    Question.objects.filter(pk=multiple.pk).update(removed_at=timezone.now())
    extend_attempt(attempt, minutes=15)
    expect(page.locator(".changed .prompt")).to_have_text(
        ["根有什么用？", "哪个是哺乳动物？", "哪个会游泳？"], timeout=PATIENCE
    )
    expect(page.get_by_text("哪些是昆虫")).to_have_count(0)
    shows(page, "#countdown", "44:")
    expect(page.get_by_label("鸵鸟").first).to_be_checked()
    page.keyboard.insert_text("，吸水")
    call_now(page)
    eventually(page, lambda: stored() == {1: "固定植株，吸水", 2: "C"})


def test_a_paragraph_written_offline_can_be_taken_back(open_paper):
    phone, computer = open_paper(), open_paper()
    phone.context.set_offline(True)
    phone.fill("textarea", "根能吸收水分和无机盐，还能固定植株。")
    computer.fill("textarea", "储存")
    eventually(computer, stored)
    phone.context.set_offline(False)
    shows(phone, ".offer", "还能固定植株")
    expect(phone.locator("#displaced")).to_be_visible()
    phone.get_by_role("button", name="Add it to my answer").click()
    expect(phone.locator("textarea")).to_have_value("储存\n根能吸收水分和无机盐，还能固定植株。", timeout=PATIENCE)
    expect(phone.locator("#displaced")).to_be_hidden()


@pytest.mark.parametrize("reloaded", [False, True])
def test_saved_and_unsent_answers_follow_their_blanks_and_options(open_paper, cast, exam, reloaded):
    page, (_, single, *_, blanks) = open_paper(), exam.paper()
    page.get_by_label("海豚").check()
    eventually(page, stored)
    cut_off_saves(page)
    page.get_by_label("Blank 2").fill("胚")
    for question, changes in (
        (single, {"options": ("海豚", "企鹅"), "key": Key(text="A")}),
        (blanks, {"prompt": "____的种子由____和____组成。", "key": Key(text="菜豆\n种皮\n胚")}),
    ):
        revise_question(question, replace(question.rubric.spec, **changes), author=cast.teacher, based_on=1)
    if reloaded:
        open_paper(page)
    page.context.unroute(SAVES)
    expect(page.get_by_label("Blank 3")).to_have_value("胚", timeout=PATIENCE)
    expect(page.get_by_label("A 海豚")).to_be_checked()
    expect(page.locator("#changes a")).to_contain_text(["Question 2 has changed", "Question 5 has changed"])
    page.get_by_role("button", name="Got it").click()
    page.get_by_label("Blank 1").fill("菜豆")
    eventually(page, lambda: stored() == {2: "A", 5: "菜豆\n\n胚"})
    expect(open_paper(page).locator("#changes")).to_be_hidden()


def test_a_picture_that_failed_to_load_is_tried_again(open_paper, page_of, cast, exam):
    add_picture(exam.paper()[0])
    page = page_of(cast.student)
    page.route("**/pictures/**", lambda route: route.abort(), times=2)
    picture = open_paper(page).locator(".question img")
    expect(picture).to_have_js_property("naturalWidth", 4, timeout=PATIENCE)


def test_more_unsent_texts_than_one_save_may_hold_are_all_sent(open_paper, attempt, exam):
    page = open_paper()
    script = """async ([attempt, question_id]) => {
        const outbox = new (await import("/static/js/attempts/outbox.js")).Outbox();
        for (let n = 1; n <= 25; n++) outbox.put(attempt, { question_id, text: `第${n}稿`, stamp: n, writer: `${n}` });
    }"""
    page.evaluate(script, [attempt.pk, exam.paper()[0].pk])
    open_paper(page)
    eventually(page, lambda: stored() == {1: "第25稿"} and KeptText.objects.count() == 24)


def test_a_shared_computer_hides_unsent_text_until_its_owner_is_back(open_paper, cast):
    page = open_paper()
    forgotten = open_paper(page.context.new_page())
    cut_off_saves(page)
    page.fill("textarea", "secret 答案")
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, cast.other_student)
    page.context.unroute(SAVES)
    call_now(forgotten)
    expect(forgotten.locator("textarea")).to_have_count(0, timeout=PATIENCE)
    (left_behind,) = page.evaluate("Object.values(localStorage).map((value) => value + atob(value))")
    assert "secret" not in left_behind and stored() == {}
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, cast.student)
    eventually(page, lambda: stored() == {1: "secret 答案"} and page.evaluate("localStorage.length") == 0)


def test_a_browser_that_stores_nothing_still_saves_and_says_what_is_at_risk(open_paper, page_of, cast):
    page = page_of(cast.student)
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('off') }})")
    open_paper(page).context.set_offline(True)
    page.fill("textarea", "固定植株")
    shows(page, "#notice", "do not close or reload")
    page.context.set_offline(False)
    eventually(page, lambda: stored() == {1: "固定植株"})


def test_a_rehearsal_stores_nothing_anywhere(transactional_db, page_of, cast, exam):
    page = page_of(cast.teacher)
    page.goto(reverse("attempts:rehearse", args=[exam.pk]))
    page.fill("textarea", "试一试")
    page.get_by_role("button", name="Submit paper").first.click()
    page.get_by_role("button", name="Submit now").click()
    page.wait_for_url(f"**{reverse('exams:exam', args=[exam.pk])}")
    assert (Attempt.objects.count(), page.evaluate("localStorage.length")) == (0, 0)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to compare with")
def test_the_local_copys_cipher_agrees_with_openssl(transactional_db, page_of):
    key, nonce, plain = bytes(range(200, 232)), bytes(range(12)), "根能固定植株。".encode() * 20
    command = ["openssl", "enc", "-chacha20", "-K", key.hex(), "-iv", (bytes(4) + nonce).hex()]
    page = page_of(None)
    page.goto(reverse("health"))
    script = """async ([key, nonce, plain]) =>
        [...(await import("/static/js/attempts/cipher.js")).chacha20(key, nonce, Uint8Array.from(plain))]"""
    ours = bytes(page.evaluate(script, [list(key), list(nonce), list(plain)]))
    assert ours == subprocess.run(command, input=plain, capture_output=True, check=True).stdout


def test_returned_homework_opens_with_the_earlier_text(transactional_db, cast, page_of):
    homework = make_exam(cast, homework=True)
    return_work(homework, [hand_in(homework, cast.student.username, "吸收水分").student_id])
    page = page_of(cast.student)
    page.goto(reverse("attempts:sit", args=[homework.pk]))
    expect(page.locator("textarea")).to_have_value("吸收水分", timeout=PATIENCE)

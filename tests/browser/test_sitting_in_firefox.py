"""The sitting page in a stock Firefox. Playwright drives only its own build, so this uses Mozilla's Marionette."""

import shutil
import socket
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.urls import reverse
from django.utils import timezone
from marionette_driver import By, Wait
from marionette_driver.errors import JavascriptException, NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from grading_site.attempts import deadlines
from grading_site.attempts.actions import Edit, save_answers, start_attempt
from grading_site.exams.models import Exam, Picture
from grading_site.exams.questions import revise_question
from termsim_engine.scoring.rubric import Key
from tests.cast import PASSWORD, add_picture
from tests.sitting import stored

PREFERENCES = {"intl.accept_languages": "en"}
PAGE_IS_CHANGING = (NoSuchElementException, StaleElementException, JavascriptException)


class Page:
    def __init__(self, browser):
        self.browser = browser

    def until(self, condition):
        return Wait(self.browser, timeout=30, ignored_exceptions=PAGE_IS_CHANGING).until(lambda _: condition())

    def find(self, selector):
        return self.until(lambda: self.browser.find_element(By.CSS_SELECTOR, selector))

    def read(self, selector, name):
        return self.browser.execute_script(
            "return document.querySelector(arguments[0])[arguments[1]]", [selector, name]
        )

    def shows(self, selector, text):
        self.until(lambda: text in (self.read(selector, "innerText") or ""))

    def click(self, selector):
        # From the keyboard, so that the bar at the top of the page is never in the way.
        self.find(selector).send_keys(" ")

    def cut_off(self):
        """Until the next page: Firefox's own offline mode still reaches the test's server."""
        self.browser.execute_script("window.fetch = () => Promise.reject(new TypeError('offline'))", sandbox=None)

    def call_now(self):
        self.browser.execute_script("window.dispatchEvent(new Event('online'))")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("needs Firefox on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    browser = Marionette(
        bin=path,
        port=port,
        headless=True,
        prefs=PREFERENCES,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
    )
    browser.start_session()
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()
    browser.instance.profile.cleanup()


@pytest.fixture
def attempt(transactional_db, cast, exam):
    return start_attempt(exam, student=cast.student.roster_rows.get())


@pytest.fixture
def page(firefox, live_server, cast, attempt):
    page = Page(firefox)
    firefox.navigate(live_server.url + reverse("attempts:sit", args=[attempt.exam_id]))
    page.find("[name=username]").send_keys(cast.student.username)
    page.find("[name=password]").send_keys(PASSWORD + Keys.ENTER)
    page.shows("#save-state", "All saved")
    yield page
    firefox.navigate("about:blank")


def test_every_type_is_saved_shown_again_after_a_reload_and_submitted(page):
    page.find("textarea").send_keys("固定植株")
    for option in ("[data-type=single] [value=B]", "[data-type=multiple] [value=C]", "[value=false]"):
        page.click(option)
    page.find(".blank:nth-child(2) input").send_keys("胚" + Keys.ENTER)
    page.browser.refresh()
    page.until(lambda: page.read("textarea", "value") == "固定植株" and page.read("[value=false]", "checked"))
    page.click("[data-ask-to-submit]")
    page.click("#submit")
    page.shows(".receipt", "5 / 5")
    assert stored() == {1: "固定植株", 2: "B", 3: "C", 4: "false", 5: "\n胚"}


def test_text_typed_offline_outlives_its_page_and_can_be_taken_back(page, attempt, exam):
    address = page.browser.get_url()
    page.cut_off()
    page.find("textarea").send_keys("断网时写的")
    page.shows("#notice", "No connection")
    page.browser.navigate("about:blank")
    assert stored() == {}
    save_answers(attempt, [Edit(question_id=exam.paper()[0].pk, text="储存", writer="computer")])
    page.browser.navigate(address)
    page.click("[data-choice=use]")
    page.until(lambda: page.read("textarea", "value") == "断网时写的" and stored() == {1: "断网时写的"})


def test_an_edit_is_announced_answers_follow_it_and_a_failed_picture_is_retried(page, cast, exam):
    blanks = exam.paper()[4]
    page.find(".blank input").send_keys("种皮")
    picture = add_picture(blanks)
    Picture.objects.update(data=b"cut short")
    spec = replace(blanks.rubric.spec, prompt="____的种子由____和____组成。", key=Key(text="菜豆\n种皮\n胚"))
    revise_question(blanks, spec, author=cast.teacher, based_on=2)
    cache.clear()
    page.call_now()
    page.shows("#changes", "Question 5 has changed")
    assert (page.read(".blank:nth-child(2) input", "value"), stored()) == ("种皮", {5: "\n种皮"})
    page.until(lambda: page.read(".question img", "complete"))
    picture.save()
    page.until(lambda: page.read(".question img", "naturalWidth") == 4)


def test_a_symbol_goes_in_at_the_caret_and_can_be_undone(page):
    page.find("textarea").send_keys("HO" + Keys.ARROW_LEFT + Keys.F2)
    page.find(".palette [value=₂]").send_keys(Keys.ENTER)
    page.until(lambda: stored() == {1: "H₂O"})
    page.find("textarea").send_keys(Keys.CONTROL + "z")
    assert page.read("textarea", "value") == "HO"


def test_what_is_typed_when_time_runs_out_is_handed_in(page, monkeypatch):
    monkeypatch.setattr(deadlines, "GRACE", timedelta(seconds=4))
    page.find("textarea").send_keys("固定植株")
    Exam.objects.update(closes_at=timezone.now() + timedelta(seconds=3))
    page.call_now()
    page.shows(".receipt", "Submitted when time ran out")
    assert stored() == {1: "固定植株"}

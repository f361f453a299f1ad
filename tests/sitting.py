"""Steps that the browser tests of the student's paper share."""

import time

from playwright.sync_api import expect

from grading_site.attempts.models import Answer

PATIENCE = 30_000


def stored():
    return dict(Answer.objects.exclude(text="").values_list("question__position", "text"))


def eventually(page, condition):
    give_up = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < give_up
        page.wait_for_timeout(50)


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE)


def call_now(page):
    """Spares the test the wait for the page's next call."""
    page.evaluate("dispatchEvent(new Event('online'))")

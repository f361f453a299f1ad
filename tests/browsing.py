"""Chromium for the browser tests."""

import os
import shutil
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

# The default of 5 s is too short on a busy machine.
expect.set_options(timeout=20_000)

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
# A test is quicker than any person. This makes its clicks wait until the page's scripts have run.
NO_EARLY_CLICKS = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { pointer-events: none !important }");
  document.adoptedStyleSheets = [sheet];
  addEventListener("DOMContentLoaded", () => sheet.replaceSync(""));
}"""


@contextmanager
def launch():
    path = os.environ.get("CAIFEN_TEST_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH, or its path in CAIFEN_TEST_BROWSER")
    # Playwright runs an event loop in this thread, which Django mistakes for async code using the database.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class Pages:
    """Each page is its own browser profile. A script error, or a request to another host, fails the test."""

    def __init__(self, browser, url):
        self.browser, self.url, self.contexts, self.faults = browser, url, [], []

    def open(self, user=None, **options):
        context = self.browser.new_context(**{"base_url": self.url, "locale": "en-GB", **options})
        self.contexts.append(context)
        context.add_init_script(NO_EARLY_CLICKS)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("request", self.check_host)
        if user is not None:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": self.url}])
        return context.new_page()

    def check_host(self, request):
        if request.url.startswith("http") and not request.url.startswith(self.url):
            self.faults.append(f"request to {request.url}")

    def close(self):
        for context in self.contexts:
            context.close()
        assert self.faults == []

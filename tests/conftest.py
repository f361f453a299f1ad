import gc
import os
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

# The collector would walk the loaded lexicons again and again.
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")

os.environ.setdefault("CAIFEN_SOURCE", "official")
if (SHARED / "lexicons").is_dir():
    os.environ.setdefault("CAIFEN_HOWNET", str(SHARED / "lexicons"))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slowest files first, so that no process is left to finish one alone."""
    items.sort(key=lambda item: item.path.parent.name not in ("system", "upgrade", "browser"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI only the reference data, which cannot be published, may be missing."""
    report = yield
    if (
        report.skipped
        and os.environ.get("CAIFEN_TEST_NO_SKIPS")
        and not re.search("shared|HowNet", str(report.longrepr))
    ):
        report.outcome, report.longrepr = "failed", f"No test may skip here. {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """Benchmarks, samples and published values whose licences keep them out of the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in a folder named shared beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def resources():
    from termsim_engine.lexicons.fetching import fetch_missing
    from termsim_engine.lexicons.resources import Resources

    found = Resources.from_environment()
    if any(status.required and not status.present for status in found.status()):
        fetch_missing(found)
    return found


@pytest.fixture
def cast(db):
    from django.core.management.color import no_style
    from django.db import connection

    from tests.cast import make_cast

    # Blind checks are drawn by answers' ids, which must not depend on the tests that ran before.
    (reset,) = connection.ops.sequence_reset_by_name_sql(no_style(), [{"table": "attempts_answer", "column": "id"}])
    with connection.cursor() as cursor:
        cursor.execute(reset)
    return make_cast()


@pytest.fixture
def exam(cast):
    from tests.cast import make_exam

    return make_exam(cast)


@pytest.fixture
def client_of():
    """`client_of(user)` is a browser-like test client signed in as that user."""
    from django.test import Client

    def signed_in(user):
        client = Client(headers={"accept": "text/html"})
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def work(resources):
    """`work()` runs the real tasks in this process until a worker would have nothing left to do."""
    from tests.workers import work

    return work


@pytest.fixture
def page_of(live_server, chromium):
    """`page_of(user)` is a Chromium page on the live server, signed in as that user or, given None, signed out."""
    from tests.browsing import Pages

    pages = Pages(chromium, live_server.url)
    yield pages.open
    pages.close()


@pytest.fixture(scope="session")
def chromium():
    from tests.browsing import launch

    with launch() as browser:
        yield browser

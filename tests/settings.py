"""The site's own settings on a throw-away data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["CAIFEN_DATA"] = tempfile.mkdtemp(prefix="caifen-tests-")
atexit.register(shutil.rmtree, os.environ["CAIFEN_DATA"], ignore_errors=True)
os.environ["CAIFEN_TIME_ZONE"] = "Asia/Shanghai"
# By words alone, which is quick. The tests of the careful pass switch it on.
os.environ["CAIFEN_CAREFUL"] = "0"
for name in ("CAIFEN_URL", "CAIFEN_DEMO", "CAIFEN_LLM_URL", "CELERY_BROKER_URL", "DATABASE_URL"):
    os.environ.pop(name, None)
if "CAIFEN_TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["CAIFEN_TEST_DATABASE_URL"]

from grading_site.settings.site import *  # noqa: E402, F403
from grading_site.settings.site import DATA, DATABASES  # noqa: E402

LANGUAGE_CODE = "en"
# Otherwise each test client lists every static file as it starts.
WHITENOISE_AUTOREFRESH = True
if not os.environ.pop("DATABASE_URL", None):
    # A file, so that threads lock each other out as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": DATA / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

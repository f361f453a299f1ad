"""Just enough Django to speak the user's language on the command line."""

import locale
import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent

_terminal = os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
LANGUAGE_CODE = "zh-hans" if _terminal.lower().startswith(("zh", "chinese")) else "en"
LOCALE_PATHS = [PACKAGE / "locale", *sorted(PACKAGE.glob("*/locale"))]
TIME_ZONE = ""

"""The web server's and the workers' settings. docs/deployment.md lists the environment variables."""

import os
import sqlite3
from datetime import timedelta
from importlib.metadata import distribution
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.core.exceptions import ImproperlyConfigured
from tzlocal import get_localzone_name

from grading_site.settings.folders import data_folder, secret_key
from grading_site.settings.offline import PACKAGE
from termsim_engine.chat import Endpoint

DATA = data_folder()
DEMO = os.environ.get("CAIFEN_DEMO") == "1"
SECRET_KEY = secret_key()
DAILY_BACKUP = os.environ.get("CAIFEN_DAILY_BACKUP") != "0" and not DEMO
DEBUG = False

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

INSTALLED_APPS = [
    "grading_site.richtext",
    "grading_site.jobs",
    "grading_site.repeats",
    "grading_site.accounts",
    "grading_site.exams",
    "grading_site.llm",
    "grading_site.attempts",
    "grading_site.grading",
    "grading_site.imports",
    "grading_site.reports",
    "grading_site.gradebook",
    "grading_site.scans",
    "grading_site.api",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "bootstrap",
    "django_htmx",
    "django_prose_editor",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "grading_site.middleware.refuse_oversized",
    "django.middleware.common.CommonMiddleware",
    "grading_site.repeats.middleware.act_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "grading_site.middleware.finish_signing_out",
    "grading_site.middleware.SignInRequired",
    # After the sign-in check, because an expired sign-in may have lost its CSRF cookie too.
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "grading_site.middleware.never_store",
    "grading_site.middleware.ShowRefusals",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "grading_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "grading_site.filters",
                "grading_site.richtext.filters",
            ],
        },
    }
]
FORM_RENDERER = "grading_site.forms.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static", ("fonts", str(distribution("ziamath").locate_file("ziamath/fonts")))]
WHITENOISE_USE_FINDERS = True

# A shuffled exam keeps 80 pieces of its page here.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 1000}}}

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
else:
    # Before 3.51.3, SQLite's write-ahead log is reported to lose a commit on rare occasions.
    _journal = "WAL" if sqlite3.sqlite_version_info >= (3, 51, 3) else "TRUNCATE"
    DATABASES = {
        "default": {
            "ENGINE": "grading_site.settings.sqlite",
            "NAME": DATA / "caifen.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction that turns out to write fails at once if another is writing; this one waits.
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": f"PRAGMA journal_mode={_journal}; PRAGMA synchronous=FULL",
            },
        }
    }

# Workers

SWEEP_SECONDS = 3
# A task should take about a second. A worker that computes one for this long is restarted.
STUCK_SECONDS = int(os.environ.get("CAIFEN_STUCK_SECONDS") or 60)
# Whether the inference model judges open answers after their first grades.
CAREFUL = os.environ.get("CAIFEN_CAREFUL") != "0"
try:
    LLM_ENDPOINT = Endpoint.from_environment()
except ValueError as fault:
    raise ImproperlyConfigured(f"CAIFEN_LLM_{str(fault).upper()} is missing or not valid") from None
# A worker touches this file while it can reach the database, for a container's health check.
HEARTBEAT_FILE = os.environ.get("CAIFEN_HEARTBEAT_FILE")
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL", "")
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if CELERY_BROKER_URL:
    # A frozen broker must cost a page a second, not a minute.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_timeout": 1,
        "socket_connect_timeout": 1,
        "max_retries": 0,
        "queue_order_strategy": "priority",
    }
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "grading_site.jobs.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA / "broker"), "polling_interval": 0.03}
CELERY_BROKER_CONNECTION_TIMEOUT = 1
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "bulk"
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in ("waiting", "bulk")}
CELERY_TASK_ROUTES = {
    f"grading_site.grading.tasks.{name}": {"queue": "waiting"} for name in ("sweep", "learn_question")
}
# One task at a time and none held in reserve, so that a waiting person is next.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_POOL = "solo"
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA / "beat-schedule")
CELERY_BEAT_SYNC_EVERY = 10
CELERY_BEAT_SCHEDULE = {
    "sweep": {
        "task": "grading_site.grading.tasks.sweep",
        "schedule": SWEEP_SECONDS,
        "options": {"expires": 10 * SWEEP_SECONDS},
    }
}

# Signing in

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "accounts:sign_in"
PASSWORD_HASHERS = ["grading_site.accounts.passwords.Hasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "grading_site.accounts.sessions.Backend"]
# A classroom shares one address, so only this user at this address is locked out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "grading_site.accounts.lockouts.client_address"
AXES_LOCKOUT_CALLABLE = "grading_site.accounts.views.signing_in.locked_out"
SESSION_ENGINE = "grading_site.accounts.sessions"
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
SESSION_COOKIE_AGE = 12 * 60 * 60
# Cookies ignore ports: trying the demo must not sign anyone out of the real site.
SESSION_COOKIE_NAME = "caifen-demo" if DEMO else "caifen"

# Security

PUBLIC_URL = os.environ.get("CAIFEN_URL", "").strip().rstrip("/").lower()
if PUBLIC_URL and "://" not in PUBLIC_URL:
    PUBLIC_URL = f"http://{PUBLIC_URL}"
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("CAIFEN_URL must be an address with no path, such as https://exam.example.edu")
SERVED_ON = os.environ.get("CAIFEN_SERVED_ON", "")
# On a classroom network the site is reached by whatever address the laptop has today.
ALLOWED_HOSTS = [_public.hostname or "", "localhost", "127.0.0.1"] if PUBLIC_URL else ["*"]
# An address given with no scheme may have an HTTPS proxy in front.
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL, f"https://{_public.netloc}"] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
else:
    # Browsers ignore this header over plain HTTP, and complain of it.
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "style-src": [SELF, UNSAFE_INLINE],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["grading_site.api.tokens.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["grading_site.api.parsers.JSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "grading_site.api.parsers.AssumeJSON",
    "DEFAULT_SCHEMA_CLASS": "grading_site.api.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "grading_site.api.errors.exception_handler",
    "COERCE_DECIMAL_TO_STRING": False,
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.ScopedRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"api": "1200/minute", "schema": "30/minute"},
    "DEFAULT_METADATA_CLASS": None,
    "NUM_PROXIES": int(PUBLIC_URL.startswith("https://")),
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Caifen",
    "DESCRIPTION": "Create a token under My account, and send it as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
    "SCHEMA_PATH_PREFIX": "/api/",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# Language and time

LANGUAGE_CODE = "zh-hans"
LANGUAGES = [("zh-hans", "简体中文"), ("en", "English")]
LOCALE_PATHS = [PACKAGE / "locale", *(PACKAGE / name / "locale" for name in ("files", "sheets", "cli"))]
TIME_ZONE = os.environ.get("CAIFEN_TIME_ZONE") or get_localzone_name() or "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "axes": {"level": "ERROR"}},
}

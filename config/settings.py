"""All settings, from the environment. docs/deployment.md lists the variables."""

import os
import sys
from urllib.parse import SplitResult, unquote, urlsplit

import environ

from config import campus, data_folder

env = environ.Env()


def _address(name: str, example: str, *schemes: str) -> SplitResult:
    """A malformed value is refused without being shown, since it may hold a password."""
    text = env.str(name, default="")
    try:
        parts = urlsplit(text.replace("sqlite://:memory:", "sqlite://"))
        # A password with a / ? or # in it is cut there, and its @ is left outside the host part.
        sound = (
            parts.scheme in schemes and parts.port != 0 and ("@" in text) == ("@" in parts.netloc)
        )
    except ValueError:
        sound = False
    if text and not sound:
        advice = ", with any / ? # @ % or $ in a password %-encoded" if "@" in example else ""
        sys.exit(f"{name} must look like {example}{advice}")
    return parts


def _amount(name: str, default: int) -> int:
    text = env.str(name, default="") or str(default)
    if not text.isdecimal() or not int(text):
        sys.exit(f"{name} must be a whole number above 0.")
    return int(text)


_services = [
    _address(
        "DATABASE_URL", "postgres://user:password@host/name", "postgres", "postgresql", "sqlite"
    ),
    _address("REDIS_URL", "redis://:password@host:6379/0", "redis", "rediss"),
    _address("EMAIL_URL", "smtp+tls://user:password@host:587", "smtp", "smtp+tls", "smtp+ssl"),
]

DEBUG = False
DATA_DIR = data_folder.current()
SECRET_KEY = env.str("SECRET_KEY", default="") or data_folder.secret_key(DATA_DIR)

# The address that people type. Empty means loopback only.
PUBLIC_URL = env.str("NETPROOF_URL", default="").rstrip("/")
_public = _address("NETPROOF_URL", "https://netproof.example.edu", "http", "https")
if PUBLIC_URL and (not _public.hostname or _public.path.strip("/")):
    sys.exit("NETPROOF_URL must be a host's address with no path, as https://netproof.example.edu")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "config",
    "grader",
    "courses",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "config.middleware.GuardMiddleware",
    "config.forms.repeats.RepeatMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "config.forms.resuming.ResumeMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "courses.campus.only.Middleware",
]
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "config.navigation.context",
                "courses.campus.views.context",
            ],
            "builtins": [
                "django.templatetags.static",
                "courses.templatetags.formatting",
                "config.forms.resuming",
            ],
        },
    }
]
FORM_RENDERER = "config.forms.rendering.Renderer"
CSRF_FAILURE_VIEW = "config.forms.resuming.stale_form"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the installed package: there is no build step
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

if env.str("DATABASE_URL", default=""):
    _database = env.db("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "netproof.sqlite3"}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    # Writers wait their turn instead of failing, and an acknowledged write is on the disk.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    # So that a server which has vanished is noticed within seconds, not hours.
    _timeouts = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 2}
    _database["OPTIONS"] = _timeouts | {"tcp_user_timeout": 20_000} | _database.get("OPTIONS", {})
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Per process, never Redis: voting and submitting must work while Redis is down.
_memory = "django.core.cache.backends.locmem.LocMemCache"
CACHES = {
    "default": {"BACKEND": _memory, "LOCATION": "default", "OPTIONS": {"MAX_ENTRIES": 500}},
    "forms": {"BACKEND": _memory, "LOCATION": "forms", "OPTIONS": {"MAX_ENTRIES": 500}},
    "rates": {"BACKEND": _memory, "LOCATION": "rates", "OPTIONS": {"MAX_ENTRIES": 100_000}},
}

SESSION_ENGINE = "courses.accounts.sessions"
AUTH_USER_MODEL = "courses.User"
AUTHENTICATION_BACKENDS = ["courses.accounts.authentication.PasswordBackend"]
CAMPUS = campus.read()
if CAMPUS and not CAMPUS.passwords:
    AUTHENTICATION_BACKENDS = ["courses.campus.only.Backend"]
PASSWORD_HASHERS = ["courses.accounts.hashers.Argon2"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"

MAIL_ENABLED = bool(env.str("EMAIL_URL", default=""))
if MAIL_ENABLED:
    vars().update(env.email("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = (
    env.str("EMAIL_FROM", default="") or f"netproof@{_public.hostname or 'localhost'}"
)

USE_I18N = False
TIME_ZONE = "UTC"
MAX_REQUEST_BYTES = 32 * 2**20
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "courses.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "config.rest.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "config.rest.Negotiation",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "courses.api.handle_error",
    "COERCE_DECIMAL_TO_STRING": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "netproof",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
}

REDIS_URL = env.str("REDIS_URL", default="")
# A backstop only: the engine's own budget, counted in steps, ends a check well before this.
CHECK_SECONDS = _amount("NETPROOF_CHECK_SECONDS", 120)
CHECK_MEGABYTES = _amount("NETPROOF_CHECK_MEGABYTES", 1024)
# Those that this process may use, where the system tells.
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 2
# At least two, so that a long check and the class's quick ones can run side by side.
WORKER_PROCESSES = _amount("NETPROOF_WORKER_PROCESSES", min(max(CORES, 2), 4))
PULSE_FILE = env.str("NETPROOF_PULSE_FILE", default="")

_passwords = [service.password or "" for service in _services]
_secrets = [SECRET_KEY, CAMPUS.secret if CAMPUS else "", *_passwords, *map(unquote, _passwords)]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "config.logs.Formatter", "secrets": _secrets}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}

from importlib import import_module

from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

from config import health
from config.forms import resuming

# Each feature's urls.py has a list of `pages` and a list of `api` routes.
FEATURES = [
    import_module(f"{name}.urls")
    for name in (
        "courses.polls",
        "courses.accounts",
        "courses.campus",
        "courses.roster",
        "courses.lectures",
        "courses.labs",
        "courses.questions",
        "courses.quizzes",
        "grader.overview",
        "grader.submissions",
        "grader.workbench",
        "grader.client",
        "grader.queue",
        "grader.grades",
        "grader.gradebook",
        "grader.similar",
        "grader.outside",
        "grader.review",
        "grader.marking",
        "grader.regrades",
        "grader.exports",
        "grader.setup",
        "grader.editing",
        "grader.privacy",
        "grader.lti",
    )
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("healthz", health.alive, name="healthz"),
    path("readyz", health.ready, name="readyz"),
    path("resume/<slug:key>/", resuming.resume, name="resume"),
    path("api/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/v1/", include(([route for each in FEATURES for route in each.api], "api"))),
    *(route for each in FEATURES for route in each.pages),
]

handler400 = "config.errors.bad_request"
handler403 = "config.errors.forbidden"
handler404 = "config.errors.not_found"
handler500 = "config.errors.failed"

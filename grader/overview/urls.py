from django.urls import path

from grader.overview import api as endpoints
from grader.overview import views

pages = [
    path("courses/<slug:course>/", views.home, name="course"),
    path("courses/<slug:course>/student-view/", views.student_view, name="student-view"),
]
api = [
    path("courses/<slug:course>/assignments/", endpoints.Assignments.as_view(), name="assignments"),
    path(
        "courses/<slug:course>/problems/<slug:problem>/",
        endpoints.ProblemDetail.as_view(),
        name="problem",
    ),
    path(
        "courses/<slug:course>/problems/<slug:problem>/points.csv",
        endpoints.ProblemPoints.as_view(),
        name="points",
    ),
    path(
        "courses/<slug:course>/problems/<slug:problem>/points.npz",
        endpoints.ProblemArrays.as_view(),
        name="arrays",
    ),
]

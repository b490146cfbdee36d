from django.urls import path

from grader.submissions import api as endpoints
from grader.submissions import views

pages = [path("courses/<slug:course>/submissions/<int:pk>/", views.submission, name="submission")]
api = [
    path(
        "courses/<slug:course>/problems/<slug:problem>/submissions/",
        endpoints.ProblemSubmissions.as_view(),
        name="submissions",
    ),
    path(
        "courses/<slug:course>/problems/<slug:problem>/upload/",
        endpoints.ProblemUpload.as_view(),
        name="upload",
    ),
    path("submissions/<int:pk>/", endpoints.SubmissionDetail.as_view(), name="submission"),
    path("submissions/<int:pk>/answer/", endpoints.SubmissionAnswer.as_view(), name="answer"),
    path(
        "submissions/<int:pk>/equations/", endpoints.SubmissionEquations.as_view(), name="equations"
    ),
    path("submissions/<int:pk>/picture/", endpoints.SubmissionPicture.as_view(), name="picture"),
]

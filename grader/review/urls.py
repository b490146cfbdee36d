from django.urls import path

from grader.review import api as endpoints
from grader.review import desk, views

COURSE = "courses/<slug:course>/"
STUDENT = f"{COURSE}gradebook/<int:student>/"
MARK = f"{STUDENT}marks/<str:key>/"
REQUESTS = f"{COURSE}problems/<slug:problem>/regrade-requests/"
MARK_REQUESTS = f"{COURSE}marks/<str:key>/regrade-requests/"
REPLY = f"{COURSE}inbox/requests/<int:pk>/reply/"
RETRY = f"{COURSE}inbox/submissions/<int:pk>/retry/"

pages = [
    path(STUDENT, views.student_grades, name="student-grades"),
    path(f"{STUDENT}<slug:problem>/", views.review, name="review"),
    path(MARK, views.review_mark, name="review-mark"),
    path(f"{COURSE}gradebook/log/", desk.log_page, name="log"),
    path(f"{COURSE}inbox/", desk.inbox_page, name="inbox"),
    path(f"{COURSE}inbox/retry/", desk.retry, name="retry-all"),
    path(RETRY, desk.retry, name="retry"),
    path(REQUESTS, desk.ask, name="regrade-request"),
    path(MARK_REQUESTS, desk.ask, name="mark-request"),
    path(REPLY, desk.reply, name="reply"),
]
api = [
    path(f"{STUDENT}problems/<slug:problem>/", endpoints.Cell.as_view(), name="review"),
    path(MARK, endpoints.MarkCell.as_view(), name="review-mark"),
    path(
        f"{STUDENT}extensions/<slug:assignment>/", endpoints.Extension.as_view(), name="extension"
    ),
    path(
        f"{STUDENT}standing-extension/",
        endpoints.StandingExtension.as_view(),
        name="standing-extension",
    ),
    path(
        f"{STUDENT}quiz-extensions/<slug:quiz>/",
        endpoints.QuizExtension.as_view(),
        name="quiz-extension",
    ),
    path(f"{STUDENT}time-factor/", endpoints.TimeFactor.as_view(), name="time-factor"),
    path(f"{COURSE}log/", endpoints.Log.as_view(), name="log"),
    path(f"{COURSE}inbox/", endpoints.Inbox.as_view(), name="inbox"),
    path(RETRY, endpoints.Retry.as_view(), name="retry"),
    path(REQUESTS, endpoints.RegradeRequests.as_view(), name="regrade-requests"),
    path(MARK_REQUESTS, endpoints.MarkRequests.as_view(), name="mark-requests"),
    path(REPLY, endpoints.Reply.as_view(), name="reply"),
]

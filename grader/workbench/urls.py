from django.urls import path

from grader.workbench import api as endpoints
from grader.workbench import views

PROBLEM = "courses/<slug:course>/problems/<slug:problem>/"

pages = [
    path(PROBLEM, views.workbench, name="problem"),
    path(f"{PROBLEM}progress/", views.progress, name="progress"),
    path(f"{PROBLEM}nickname/", views.nickname, name="nickname"),
]
api = [
    path(f"{PROBLEM}preview/", endpoints.ProblemPreview.as_view(), name="preview"),
    path(f"{PROBLEM}draft/", endpoints.ProblemDraft.as_view(), name="draft"),
    path(f"{PROBLEM}draft/earlier/", endpoints.EarlierDrafts.as_view(), name="earlier-drafts"),
    path(f"{PROBLEM}board/", endpoints.ProblemBoard.as_view(), name="board"),
    path("courses/<slug:course>/nickname/", endpoints.Nickname.as_view(), name="nickname"),
]

from django.urls import path

from grader.marking import api as endpoints
from grader.marking import student_views, views

COURSE = "courses/<slug:course>/"
TASK = f"{COURSE}marking/<int:task>/"
ITEM = f"{TASK}rubric/<int:item>/"
ANSWER = f"{TASK}answers/<int:writing>/"

pages = [
    path(f"{COURSE}written/<slug:part>/", student_views.part, name="written"),
    path(f"{COURSE}marking/", views.tasks, name="marking"),
    path(TASK, views.task, name="marking-task"),
    path(ITEM, views.item, name="rubric-item"),
    path(ANSWER, views.answer, name="marking-answer"),
]
api = [
    path(f"{COURSE}written/", endpoints.Parts.as_view(), name="written-parts"),
    path(f"{COURSE}written/<slug:part>/", endpoints.HandIn.as_view(), name="written"),
    path(f"{COURSE}files/<int:scan>/", endpoints.File.as_view(), name="scan"),
    path(f"{COURSE}prose/", endpoints.Prose.as_view(), name="prose"),
    path(f"{COURSE}marking/", endpoints.Tasks.as_view(), name="marking"),
    path(TASK, endpoints.TaskDetail.as_view(), name="marking-task"),
    path(f"{TASK}rubric/", endpoints.Rubric.as_view(), name="rubric"),
    path(ITEM, endpoints.RubricItemDetail.as_view(), name="rubric-item"),
    path(f"{TASK}next/", endpoints.Next.as_view(), name="marking-next"),
    path(ANSWER, endpoints.Answer.as_view(), name="marking-answer"),
]

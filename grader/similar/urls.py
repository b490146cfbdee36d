from django.urls import path

from grader.similar import api as endpoints
from grader.similar import views

SIMILAR = "courses/<slug:course>/gradebook/insight/<slug:problem>/similar/"

pages = [
    path(SIMILAR, views.similar, name="insight-similar"),
    path(f"{SIMILAR}<int:pk>/<int:other>/", views.pair, name="insight-pair"),
]
api = [
    path(
        "courses/<slug:course>/problems/<slug:problem>/similar/",
        endpoints.Similar.as_view(),
        name="similar",
    )
]

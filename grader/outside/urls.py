from django.urls import path

from grader.outside import api as endpoints
from grader.outside import views

PAGES = "courses/<slug:course>/gradebook/outside/"
API = "courses/<slug:course>/outside/"

pages = [
    path(PAGES, views.listing, name="outside"),
    path("courses/<slug:course>/gradebook/new-column/", views.add, name="outside-add"),
    path(f"{PAGES}<slug:column>/", views.marks, name="outside-marks"),
    path(f"{PAGES}<slug:column>/settings/", views.settings, name="outside-settings"),
    path(f"{PAGES}<slug:column>/upload/", views.upload, name="outside-upload"),
    path(f"{PAGES}<slug:column>/marks.csv", views.download, name="outside-csv"),
]
api = [
    path(API, endpoints.Columns.as_view(), name="outside"),
    path(f"{API}<slug:column>/", endpoints.Column.as_view(), name="outside-settings"),
    path(f"{API}<slug:column>/marks/", endpoints.Marks.as_view(), name="outside-marks"),
    path(f"{API}<slug:column>/file/", endpoints.File.as_view(), name="outside-upload"),
]

from django.urls import URLPattern, path

from courses.questions import views

pages = [path("typeset/", views.typeset, name="typeset")]
api: list[URLPattern] = []

from django.urls import URLPattern, path

from grader.client import views

pages = [path("netproof_client.py", views.client, name="client")]
api: list[URLPattern] = []

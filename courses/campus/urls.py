from django.urls import URLPattern, path

from courses.campus import views

pages = [
    path("campus/", views.leave, name="campus"),
    path("campus/return/", views.come_back, name="campus-return"),
    path("campus/unlisted/", views.unlisted, name="campus-unlisted"),
]
api: list[URLPattern] = []

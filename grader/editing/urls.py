from django.urls import path

from grader.editing import api as rest
from grader.editing import views

COURSE = "courses/<slug:course>/"
FOLDER = f"{COURSE}folder/"

pages = [
    path(f"{COURSE}settings/edit/", views.index, name="editing"),
    path(f"{COURSE}settings/edit/<path:name>", views.editor, name="editor"),
    path(f"{COURSE}settings/import/", views.import_bank, name="import-bank"),
    path(f"{COURSE}settings/history/", views.editions, name="editions"),
    path(f"{COURSE}settings/archive/", views.archive, name="archive-course"),
]

api = [
    path(FOLDER, rest.Folder.as_view(), name="folder"),
    path(f"{FOLDER}zip/", rest.Download.as_view(), name="folder-zip"),
    path(f"{FOLDER}files/<path:name>", rest.File.as_view(), name="folder-file"),
    path(f"{FOLDER}import/", rest.ImportBank.as_view(), name="import-bank"),
    path(f"{FOLDER}look/", rest.Look.as_view(), name="folder-look"),
    path(f"{FOLDER}try/", rest.Trial.as_view(), name="folder-try"),
    path(f"{FOLDER}editions/", rest.Editions.as_view(), name="editions"),
    path(f"{FOLDER}editions/<int:number>/restore/", rest.Restore.as_view(), name="restore"),
    path(f"{COURSE}archived/", rest.Archive.as_view(), name="archive-course"),
    path(f"{COURSE}deletion/", rest.Deletion.as_view(), name="delete-course"),
]

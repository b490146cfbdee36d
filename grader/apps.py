from django.apps import AppConfig
from django.utils.module_loading import import_string


class GraderConfig(AppConfig):
    name = "grader"

    def ready(self) -> None:
        # By name, since neither can be imported until the models are loaded.
        register = import_string("courses.changes.previews.read_grades_with")
        register(import_string("grader.grades.sheets.read"))

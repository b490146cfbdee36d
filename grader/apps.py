from django.apps import AppConfig
from django.utils.module_loading import import_string


class GraderConfig(AppConfig):
    name = "grader"

    def ready(self) -> None:
        # By name, since none can be imported until the models are loaded.
        register = import_string("courses.changes.previews.read_grades_with")
        register(import_string("grader.grades.sheets.read"))
        rekeyed = import_string("grader.renames.rekeyed")
        rekeyed.connect(import_string("grader.lti.line_items.follow_renames"))

from django.apps.registry import Apps
from django.db import migrations, models


def end_released_quizzes(apps: Apps, editor: object) -> None:
    apps.get_model("courses", "Quiz").objects.update(ended_at=models.F("released_at"))


class Migration(migrations.Migration):
    dependencies = [("courses", "0003_one_schedule")]

    operations = [
        migrations.RunPython(end_released_quizzes, migrations.RunPython.noop),
    ]

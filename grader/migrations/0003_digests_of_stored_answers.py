import hashlib
from itertools import islice
from typing import Any

from django.db import migrations


def add_digests(apps: Any, editor: Any) -> None:
    submissions = apps.get_model("grader", "Submission").objects
    ids = iter(list(submissions.values_list("pk", flat=True)))
    while batch := list(submissions.filter(pk__in=list(islice(ids, 50))).only("content")):
        for submission in batch:
            submission.digest = hashlib.sha256(submission.content).hexdigest()
        submissions.bulk_update(batch, ["digest"])


class Migration(migrations.Migration):
    dependencies = [("grader", "0002_stated_answers_and_one_status")]
    operations = [migrations.RunPython(add_digests, migrations.RunPython.noop)]

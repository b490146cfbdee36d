import re
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import transaction

from config import service
from courses.audit import LogEntry
from courses.authoring.folder import SLUG
from courses.enrolment import Course
from courses.errors import Refused
from grader import loading


class Command(BaseCommand):
    help = "Validate a course folder, prove its reference solutions, and load or update it."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--dry-run", action="store_true", help="validate only, with no database"
        )
        parser.add_argument("--course", help="load under this slug, not the one in course.toml")
        service.add_data_argument(parser)

    def handle(self, *, folder: Path, dry_run: bool, course: str | None, **options: Any) -> None:
        if course is not None and not re.fullmatch(SLUG, course):
            raise CommandError("--course takes small letters, digits and hyphens.")
        try:
            bundle = loading.read(folder)
            self.stdout.write("\n".join([bundle.summary, *(bundle.doubts if dry_run else [])]))
            if dry_run:
                return
            call_command("migrate", verbosity=0)
            existing = Course.objects.filter(slug=course or bundle.course.slug).first()
            if existing and "time_zone" in existing.edited:
                bundle = loading.read(folder, zone=existing.zone)
            with transaction.atomic():
                loaded, notes = loading.store(bundle, slug=course)
                summary = " ".join(["Loaded the course folder.", *notes])
                LogEntry.objects.create(course=loaded, action="content", summary=summary)
        except Refused as refusal:
            raise CommandError(f"Nothing was loaded.\n{refusal.message}") from None
        where = settings.DATABASES["default"]["NAME"]
        self.stdout.write("\n".join([*notes, f"Loaded as {loaded.slug} into {where}."]))

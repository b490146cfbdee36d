import re
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command

from config import service
from courses.authoring.folder import SLUG
from courses.changes import previews
from courses.changes.previews import Change, Effect, Outdated
from courses.enrolment import Course
from courses.errors import Refused
from grader import loading
from grader.setup import reloading


class Command(BaseCommand):
    help = "Validate a course folder, prove its reference solutions, and load or update it."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--dry-run", action="store_true", help="validate only, with no database"
        )
        parser.add_argument("--course", help="load under this slug, not the one in course.toml")
        parser.add_argument(
            "--preview", action="store_true", help="list the grades that would change, and stop"
        )
        parser.add_argument(
            "--shown", metavar="TOKEN", help="load only if that preview is still what happens"
        )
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
            slug = course or bundle.course.slug
            existing = Course.objects.filter(slug=slug).first()
            if existing and "time_zone" in existing.edited:
                bundle = loading.read(folder, zone=existing.zone)
            change = reloading.change(existing, bundle, None) if existing else None
            if options["preview"]:
                self.preview(change, slug)
                return
            if change:
                self.reload(change, options["shown"])
            else:
                for note in reloading.load(bundle, slug):
                    self.stdout.write(note)
        except Refused as refusal:
            raise CommandError(f"Nothing was loaded.\n{refusal.message}") from None
        self.stdout.write(f"Loaded as {slug} into {settings.DATABASES['default']['NAME']}.")

    def preview(self, change: Change[Any] | None, slug: str) -> None:
        if change is None:
            self.stdout.write(f"Nothing was loaded. It would make the new course {slug}.")
        else:
            effect = self.show(previews.preview(change))
            self.stdout.write(f"Nothing was loaded. {_advice(effect)}")

    def reload(self, change: Change[Any], shown: str | None) -> None:
        """At a terminal it asks first. A script goes ahead, unless there is a warning."""
        asking = shown is None and sys.stdin.isatty()
        if asking:
            effect = self.show(previews.preview(change))
            if (effect.grades or effect.totals or change.warnings) and not _agreed():
                raise CommandError("Nothing was loaded.")
            shown = effect.token
        try:
            _, effect = previews.apply(change, shown=shown)
        except Outdated as error:
            self.show(error.effect)
            raise CommandError(f"{error.message}\n{_advice(error.effect)}") from None
        if not asking:
            self.show(effect)

    def show(self, effect: Effect) -> Effect:
        for line in (*effect.change.warnings, *effect.change.notes):
            self.stdout.write(line)
        self.stdout.write(f"This load changes {effect.summary}.")
        for each in effect.affected:
            if cells := [f"{d.title} {d.before} -> {d.after}" for d in each.earned]:
                who = each.student.label + " (dropped)" * each.student.dropped
                self.stdout.write(f"  {who}: {'; '.join(cells)}")
        return effect


def _advice(effect: Effect) -> str:
    return f"To load exactly this, add --shown {effect.token}"


def _agreed() -> bool:
    try:
        return input("Load it? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False

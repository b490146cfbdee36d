import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command

from config import service
from courses.errors import Refused
from grader.lti import keys, platforms

MAX_BYTES = 2**20


class Command(BaseCommand):
    help = "Register a learning platform for LTI 1.3, or rotate the keys that sign for this tool."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument(
            "file", nargs="?", type=Path, help=f"JSON with {', '.join(platforms.REQUIRED)}"
        )
        what.add_argument("--rotate-keys", action="store_true", help="sign with the next key")
        what.add_argument(
            "--replace-keys", action="store_true", help="withdraw every key, as after a leak"
        )
        service.add_data_argument(parser)

    def handle(self, *, file: Path | None, replace_keys: bool, **options: Any) -> None:
        try:
            values = platforms.checked(_read(file)) if file else None
        except Refused as refusal:
            raise CommandError(f"Nothing was registered. {file}: {refusal.message}") from None
        call_command("migrate", verbosity=0)
        if values is None:
            self.stdout.write(f"The key {keys.key_id(keys.rotate(withdraw=replace_keys))} signs.")
            return
        platform, created = platforms.register(values)
        keys.signing()  # made now, so that the next backup holds them
        self.stdout.write(f"{'Registered' if created else 'Updated'} {platform.name}. Give it:")
        for name, url in platforms.addresses(settings.PUBLIC_URL).items():
            self.stdout.write(f"  {name:7}{url}")
        if not platform.enabled:
            self.stdout.write("It is switched off. Switch it on at /platforms/.")


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Refused("It is larger than 1 MB.")
        given = json.loads(data)
    except OSError as error:
        raise Refused(f"{error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"It is not JSON: {error}.") from None
    if not isinstance(given, dict):
        raise Refused(f"It must hold one object, with {', '.join(platforms.REQUIRED)}.")
    return given

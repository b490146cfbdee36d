import json
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from courses.banks import importing, reading
from courses.errors import Refused
from engine.language.text import counted


class Command(BaseCommand):
    help = "Write a quiz into a course folder from GIFT, Aiken, Moodle XML or a Canvas QTI zip."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--into", type=Path, required=True, metavar="FOLDER")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")

    def handle(self, *, file: Path, into: Path, as_json: bool, **options: Any) -> None:
        def existing(name: str) -> bytes | None:
            return (into / name).read_bytes() if (into / name).exists() else None

        try:
            with file.open("rb") as source:
                made = importing.convert(file.name, source.read(reading.MOST_BYTES + 1), existing)
            for name, data in made.files.items():
                (into / name).parent.mkdir(parents=True, exist_ok=True)
                (into / name).write_bytes(data)
        except Refused as refusal:
            raise CommandError(f"Nothing was imported. {refusal.message}") from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None
        if as_json:
            self.stdout.write(json.dumps(made.report(), indent=2))
            return
        lines = [f"Imported {counted(made.imported, 'question')}, and skipped {len(made.skipped)}."]
        lines += [f"Wrote {into / name}, which is open once it is loaded." for name in made.quizzes]
        lines += ["Skipped “{question}”. {reason}".format(**each) for each in made.skipped]
        lines += ["Changed “{question}”. {note}".format(**each) for each in made.notes]
        self.stdout.write("\n".join("".join(filter(str.isprintable, line)) for line in lines))

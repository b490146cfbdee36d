"""`netproof verify`: the verdict on one answer, with no database or server."""

import argparse
import io
import json
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from engine.model import limits
from engine.model.errors import ProblemError
from engine.problems import load_problem
from engine.verification import verify

# Python exits with 1 on a crash and argparse with 2 on misuse, and both would pass for verdicts.
EXITS = {"proved": 0, "refuted": 1, "rejected": 2, "undecided": 3}
FAULTY_PROBLEM, MISUSE, CRASH = 4, 64, 70


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(MISUSE, f"{self.prog}: {message}\n")


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    try:
        return _verify(parser, parser.parse_args(argv))
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception:
        traceback.print_exc()
        return CRASH


def _parser() -> _Parser:
    parser = _Parser(
        prog="netproof verify",
        description="Prove a network right everywhere, or find an input where it fails.",
        epilog="Exits with 0 if proved, 1 if refuted, 2 if rejected, 3 if undecided, "
        "4 if the problem is faulty and 64 if the command is misused.",
        allow_abbrev=False,
    )
    parser.add_argument("problem", metavar="PROBLEM", help="the problem's TOML file")
    parser.add_argument(
        "answer", metavar="ANSWER", help="the answer's file, or - for standard input"
    )
    parser.add_argument(
        "--activations",
        metavar="LIST",
        help='one for each layer of weights, where the answer names none: "tanh, linear"',
    )
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the variant to draw")
    parser.add_argument("--picture", type=Path, metavar="FILE", help="write an SVG picture")
    return parser


def _verify(parser: _Parser, options: argparse.Namespace) -> int:
    if options.picture and options.picture.suffix.lower() != ".svg":
        parser.error("the picture is SVG, so end its name with .svg")
    try:
        problem = load_problem(options.problem, options.seed)
        verdict = verify(problem, _read(options.answer), activations=options.activations)
        if options.picture:
            options.picture.write_text(verdict.picture().svg, encoding="utf-8")
    except ProblemError as error:
        print(f"{options.problem} is faulty. {error}", file=sys.stderr)
        return FAULTY_PROBLEM
    except OSError as error:
        parser.error(f"{error.filename}: {error.strerror}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe has no × or …
    with suppress(BrokenPipeError):  # as under `| head`
        print(json.dumps(verdict.as_dict(), indent=2) if options.json else verdict, flush=True)
    return EXITS[verdict.verdict]


def _read(name: str) -> bytes:
    """One byte past the limit is enough to reject an answer of any size."""
    if name == "-":
        return sys.stdin.buffer.read(limits.ANSWER_BYTES + 1)
    with open(name, "rb") as file:
        return file.read(limits.ANSWER_BYTES + 1)

#!/usr/bin/env python
"""The `netproof` command."""

import argparse
import importlib
import io
import os
import sys

from config import data_folder

STANDALONE = {"verify": "engine.cli", "submit": "grader.client.netproof_client"}
NEEDS_NO_DATA = {"help", "-h", "--help", "--version", "--dry-run", "makemigrations", "init"}


def main() -> None:
    # Processes are the parallelism here; a thread pool in each would only cost memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:] or ["help"]
    # Each part is imported only when it is used: `verify` and `submit` run without Django.
    if arguments[0] in STANDALONE:
        sys.exit(importlib.import_module(STANDALONE[arguments[0]]).main(arguments[1:]))

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a title may have letters that the terminal lacks
    # Settings are read before a command parses its flags, and they depend on --data.
    parser = argparse.ArgumentParser(prog="netproof", add_help=False, allow_abbrev=False)
    parser.add_argument("--data")
    options, rest = parser.parse_known_args(arguments)
    folder = data_folder.choose(options.data, demo=arguments[0] == "demo")
    if NEEDS_NO_DATA.isdisjoint(arguments) and arguments[0] != "import":
        data_folder.prepare(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    management = importlib.import_module("django.core.management")
    management.execute_from_command_line(["netproof", *rest])


if __name__ == "__main__":
    main()

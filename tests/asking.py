"""Sample polls and quizzes, loaded as an author's files are, and requests that race."""

import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.db import connection, transaction

from courses.authoring.folder import Folder
from courses.polls import loading as polls
from courses.quizzes import loading as quizzes

CHOICES = """
text = "How many units fence a hexagon?"
choices = [
  { text = "six", explanation = "SECRET: they need combining." },
  { text = "seven", correct = true, explanation = "SECRET: one more for the AND." },
  { text = "twelve" },
]
"""
XOR = """
type = "network"
text = "Build XOR."
problem = '''
title = "XOR"
kind = "truth-table"
inputs = ["x", "y"]
solution = "SECRET = x + y >= 2\\nout = x + y - 2*SECRET >= 1"
target = { out = "xor(x, y)" }
'''
"""
QUIZ = f"""
[[questions]]
id = "hexagon"
{CHOICES}
[[questions]]
id = "double"
type = "number"
points = 2
text = "What is twice <<a>>?"
answer = "2*a"
explanation = "SECRET: add it to itself."
variant = {{ a = {{ integers = [1000, 9999] }} }}
"""


def read(course, part, files):
    """What the loader of `part` makes of these files, and their faults."""
    with tempfile.TemporaryDirectory() as root:
        (Path(root) / part).mkdir()
        for slug, text in files.items():
            data = text if isinstance(text, bytes) else text.encode()
            (Path(root) / part / f"{slug}.toml").write_bytes(data)
        folder = Folder(Path(root))
        folder.zone = course.zone
        return {"polls": polls, "quizzes": quizzes}[part].read(folder), folder.faults


def load(course, part, **files):
    contents, faults = read(course, part, files)
    assert faults == []
    with transaction.atomic():
        return {"polls": polls, "quizzes": quizzes}[part].store(course, contents)


def make_poll(course, text=CHOICES, *, head="hall = true"):
    load(course, "polls", hexagon=f"{head}\n{text}")
    return course.polls.get(slug="hexagon")


def make_quiz(course, head="", questions=QUIZ):
    load(course, "quizzes", first=f'title = "First quiz"\n{head}\n{questions}')
    return course.quizzes.get(slug="first")


def tick(asked, *texts):
    """The answer that picks the choices with these texts."""
    ids = {choice.text: choice.id for choice in asked.question.choices}
    return {"choices": [ids[text] for text in texts]}


def at_once(*calls):
    """Run each call in a thread with its own connection, all starting together."""
    start = threading.Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            start.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))

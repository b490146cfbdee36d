"""A course in mid-term, with something behind every route."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from urllib.parse import urlsplit

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from courses.accounts import tokens
from courses.changes import previews
from courses.enrolment import Membership
from courses.polls import joining, live, voting
from courses.quizzes import attempts
from courses.roster import invitations
from grader import loading
from grader.marking import pile
from grader.outside import entering
from grader.review import requests, rulings
from grader.workbench import board, drafts
from grader.written import handing_in
from tests.grader.grading.term import checked_again, extend
from tests.people import make_course, make_member, signed_in
from tests.work import hand_in

# What a student must never be sent. Each is planted once, in a form that nothing else has.
SOLUTION, EXPLANATION, HELD_OUT, NUMBER_KEY = "planted_unit", "planted-why", "987123", "424.17"
POINTS, COMMENT, UNOPENED, CLASSMATE = "6.37", "planted-comment", "planted-later", "planted_peer"

# `{text}` stands wherever an author's own words go.
QUESTION = f"""text = '''Which? {{text}}'''
choices = [
  {{{{ text = '''first {{text}}''', explanation = '''{EXPLANATION} {{text}}''' }}}},
  {{{{ text = "second", correct = true, explanation = "{EXPLANATION}" }}}},
]"""
POINTS_PROBLEM = f"""title = '''Groups {{text}}'''
kind = "points"
inputs = ["x", "y"]
outputs = ["out"]
statement = '''Separate them. {{text}}'''
hints = ['''{{text}}''']
starter = '''# {{text}}'''
points = [[0, 0, 0], [1, 1, 0], [3, 4, 1], [5, 2, 1]]
held_out = [[{HELD_OUT}, 5, 1]]
solution = "{SOLUTION} = x + y >= 4\\nout = {SOLUTION} >= 1"
"""
FILES = {
    "course.toml": """slug = "nn"
title = '''Course {text}'''
categories = [{{ slug = "homework", title = '''Homework {text}''', weight = 100 }}]""",
    "problems/held.toml": POINTS_PROBLEM,
    "problems/shown.toml": POINTS_PROBLEM,
    "problems/later.toml": POINTS_PROBLEM.replace("Separate them.", UNOPENED),
    "assignments/held.toml": """title = '''Held {text}'''
description = '''{text}'''
category = "homework"
verdicts = "on-release"
compare_in_preview = false
max_attempts = 9
board = true
problems.held = 10""",
    "assignments/shown.toml": 'title = "Shown"\nboard = true\nproblems.shown = 10',
    "assignments/later.toml": 'title = "Later"\nopens_at = 2199-01-01\nproblems.later = 10',
    "written/why.toml": f"""title = '''Why {{text}}'''
assignment = "held"
beside = "held"
text = '''Explain. {{text}}'''
explanation = "{EXPLANATION}"
rubric = [{{{{ text = '''{EXPLANATION} {{text}}''', points = {POINTS} }}}}]""",
    "outside/midterm.toml": "title = '''Midterm {text}'''\ncategory = 'homework'",
    "lectures/first.md": "# First {text}\n\n## Part {text}\n\n{text}\n\n::poll hall\n\n"
    f"::poll alone\n\n:::after hall\n{EXPLANATION}\n:::\n",
    "lectures/later.md": f"+++\nopens_at = 2199-01-01\n+++\n\n# Later\n\n{UNOPENED}\n",
    "polls/hall.toml": "title = '''Hall {text}'''\nlecture = 'first'\nhall = true\n" + QUESTION,
    "polls/alone.toml": "title = '''Alone {text}'''\nlecture = 'first'\n" + QUESTION,
    "quizzes/first.toml": f"""title = '''Quiz {{text}}'''
description = '''{{text}}'''
[[questions]]
id = "which"
{QUESTION}
[[questions]]
id = "many"
type = "number"
text = "How many?"
answer = "{NUMBER_KEY}"
[[questions]]
id = "words"
type = "text"
text = "Say something."
answers = ["{EXPLANATION}"]
[[questions]]
id = "proof"
type = "written"
text = "Prove it."
rubric = [{{{{ text = "{EXPLANATION}", points = 1 }}}}]""",
}


@cache
def routes(patterns=None, prefix=""):
    """Every route of the service, by name, with the names of its parameters."""
    found = {}
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            found |= routes(
                tuple(each.url_patterns), f"{each.namespace}:" if each.namespace else prefix
            )
        else:
            assert f"{prefix}{each.name}" not in found
            found[f"{prefix}{each.name}"] = list(each.pattern.converters)
    return found


@dataclass
class World:
    people: dict[str, Membership]
    values: dict[str, object]

    def client(self, who):
        if who in self.people:
            return signed_in(self.people[who])
        client = Client()
        if who == "guest":
            assert client.post(self.url("poll-link")).cookies["guest"].value
        return client

    def url(self, route, **others):
        """A parameter's value is looked up as `route.parameter`, then by its name alone."""
        name, values = route.removeprefix("api:"), self.values | others
        given = {key: values.get(f"{name}.{key}", values.get(key)) for key in routes()[route]}
        return reverse(route, kwargs=given)


def build(folder, text="sample"):
    """`text` goes into every name, title, comment and answer."""
    for name, content in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content.format(text=text))
    course, _ = loading.store(loading.read(folder))
    named = {"name": f"Sample {text}", "section": text[:100], "student_id": text[:64]}
    people = {
        "student": make_member(course, login=text.lower(), **named),
        "classmate": make_member(course, name=CLASSMATE),
        "dropped": make_member(course, dropped=True),
        "outsider": make_member(make_course("elsewhere"), "instructor"),
        "assistant": make_member(course, "assistant", name=f"Assistant {text}"),
        "instructor": make_member(course, "instructor", name=f"Instructor {text}"),
    }
    student, instructor = people["student"], people["instructor"]
    tokens.create(student.user, label=text[:60])
    link = invitations.make_link(instructor, student, origin="http://testserver")
    values = {
        "course": course.slug,
        "student": student.pk,
        "id": student.pk,
        "token.id": student.user.tokens.get().pk,
        "revoke-token.id": student.user.tokens.get().pk,
        "secret": urlsplit(link).path.split("/")[2],
        "resume.key": _kept_form(student, text),
        "slug": "first",
        "editor.name": "quizzes/first.toml",
        "folder-file.name": "quizzes/first.toml",
        "lab.slug": "perceptron",
        "category-settings.slug": "homework",
        "assignment-settings.slug": "held",
    }
    return World(
        people, values | _homework(people, text) | _questions(people, text) | _written(people, text)
    )


def _kept_form(author, text):
    store = SessionStore()
    store["form"] = {"action": "/", "fields": [(text, text)], "files": [], "author": author.user_id}
    store["offered"] = True
    store.create()
    return store.session_key


def _homework(people, text):
    student, instructor = people["student"], people["instructor"]
    held, shown = (student.course.problems.get(slug=slug) for slug in ("held", "shown"))
    for problem in (held, shown):
        hand_in(people["classmate"], problem, f"{CLASSMATE} = x + y >= 4")
        hand_in(student, problem, f"out = {text}")
        hand_in(student, problem, f"out = x + y >= 4  # {text}")
        # Right on every point that students have, and wrong on the one held out.
        last = hand_in(student, problem, f"a = x <= 9 # {text}\nb = x + y >= 4\nout = a + b >= 2")
        drafts.save(student, problem, f"# {text}")
        drafts.save(people["classmate"], problem, f"# {CLASSMATE}")
    board.set_nickname(student, text[:30])
    changes = {"points": Decimal(POINTS), "comment": f"{COMMENT} {text}"}
    rulings.rule(
        actor=instructor, student=student, problem=held, revision=0, reason=text, changes=changes
    )
    midterm = student.course.outside_columns.get()
    previews.apply(entering.change(instructor, midterm, {student.pk: Decimal(POINTS)}))
    extend(instructor, student, held.assignment, extra_attempts=1)
    return {
        "problem": "shown",
        "column": "midterm",
        "assignment": "held",
        "pk": last.pk,
        "other": people["classmate"].submissions.get(problem=shown).pk,
        "reply.pk": requests.ask(member=student, problem=shown, message=text).pk,
        **dict.fromkeys(
            [f"regrade{end}.pk" for end in ("", "-preview", "-apply", "-discard", "-finish")],
            checked_again(instructor, problem="held", reason=text).pk,
        ),
    }


def _written(people, text):
    student = people["student"]
    part = student.course.written_parts.get()
    handing_in.hand_in(member=people["classmate"], part=part, text=CLASSMATE)
    page = SimpleUploadedFile("page.pdf", b"%PDF-1.4")
    writing = handing_in.hand_in(member=student, part=part, text=text, files=[page])
    item = part.task.rubric.get()
    given = {"items": [item.pk], "adjustment": Decimal(0), "comment": f"{COMMENT} {text}"}
    pile.mark(marker=people["assistant"], writing=writing, revision=0, **given)
    return {
        "part": "why",
        "task": part.task_id,
        "item": item.pk,
        "writing": writing.pk,
        "scan": writing.pages[0].pk,
        "quiz-files.question": "proof",
        "quiz-file.question": "proof",
    }


def _questions(people, text):
    student, instructor = people["student"], people["instructor"]
    poll = student.course.polls.get(slug="hall")
    live.open_round(actor=instructor, poll=poll)
    hall = live.admit_guests(actor=instructor, guests=True)
    voter = voting.Voter(student.course_id, member=student)
    voting.answer(voter=voter, slug="hall", sent={"choices": [poll.question.choices[0].id]})
    attempt = attempts.start(member=student, quiz=student.course.quizzes.get())
    attempts.save(member=student, attempt=attempt, slug="words", sent={"text": text})
    return {
        "poll": "hall",
        "number": 1,
        "link": hall.link,
        "feed": hall.feed,
        "ticket": joining.issue_ticket(hall),
        "quiz": "first",
        "key": "quiz:first",
        "attempt": attempt.pk,
        "question": "many",
    }

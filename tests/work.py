"""Sample assignments, and answers that are really graded."""

import tomllib
from pathlib import Path

import engine
from grader.assignments.loading import ProblemFile
from grader.assignments.models import Assignment, Problem
from grader.queue import jobs
from grader.submissions import submissions
from grader.written import loading as written

CASES = Path(__file__).parent / "engine" / "cases"
XOR = (CASES / "xor" / "problem.toml").read_text()
RIGHT = (CASES / "xor" / "proved.equations.txt").read_text()
WRONG = (CASES / "xor" / "refuted.or.txt").read_text()
UNREADABLE = "out = x +"
WRITTEN = """text = "Show that linear layers collapse."
explanation = "SECRET: multiply."
rubric = [{ text = "Substitutes", points = 2 }, { text = "Names the layer", points = 3 }]
"""
PHOTO = bytes.fromhex(  # a PNG of one grey pixel
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c636800000082008177cd72b60000000049454e44ae426082"
)


def make_assignment(course, slug="homework-1", **fields):
    return Assignment.objects.create(course=course, slug=slug, **{"title": slug, **fields})


def make_problem(assignment, slug="xor", source=XOR, **fields):
    fields.setdefault("title", engine.parse_problem(source).title)
    problem = Problem.objects.create(
        course=assignment.course, assignment=assignment, slug=slug, **fields
    )
    new_version(problem, source)
    return problem


def make_part(assignment):
    given = {"title": "Collapse", "assignment": assignment.slug, "points": 5}
    spec = written.PartSpec.model_validate(tomllib.loads(WRITTEN) | given)
    written.store(assignment.course, {"collapse": spec})
    return assignment.written_parts.get()


def new_version(problem, source):
    file = ProblemFile(source, {}, problem.title, engine.parse_problem(source).varied)
    number = problem.versions.count() + 1
    return problem.versions.create(
        number=number, source=source, digest=file.digest, varied=file.varied
    )


def hand_in(member, problem, text, at=None):
    submission = submissions.submit(member=member, problem=problem, content=text.encode(), at=at)
    jobs.run(submission.jobs.get().pk)
    submission.refresh_from_db()
    return submission

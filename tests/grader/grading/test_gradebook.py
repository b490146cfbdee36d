import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from engine.feedback import slips
from grader.assignments.models import Extension
from grader.gradebook import book
from grader.queue import jobs
from grader.regrades import regrades
from tests.grader.grading.term import EARLY, apply_regrade, exported, late, rule, scored, url
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, WRONG, XOR, hand_in, make_problem, new_version


def names(staff, **query):
    rows = with_token(staff).get(url("api:gradebook", staff), query).json()["rows"]
    return [row["student"]["name"] for row in rows]


@pytest.fixture
def marked(course, xor):
    for name, section, outcome in [
        ("Zoë", "A", 0.5),
        ("adam", "B", 1),
        ("Émile", "A", 0),
        ("Bo", "A", "failed"),
    ]:
        scored(make_member(course, name=name, section=section), xor, outcome)
    make_member(course, name="Gone", dropped=True)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "adam Bo Émile Zoë"),
        ({"search": "ZOE"}, "Zoë"),
        ({"section": "A", "sort": "-name"}, "Zoë Émile Bo"),
        ({"sort": "-total"}, "adam Zoë Émile Bo"),
        ({"sort": "problem:xor"}, "Émile Zoë adam Bo"),
        ({"sort": "-section"}, "adam Bo Émile Zoë"),
    ],
)
def test_the_gradebook_searches_filters_and_sorts(marked, assistant, query, expected):
    assert names(assistant, **query) == expected.split()


def test_sorting_looks_past_the_page(marked, assistant, monkeypatch):
    monkeypatch.setattr(book, "PAGE_SIZE", 2)
    assert names(assistant, sort="-total", page=2) == ["Émile", "Bo"]


def test_an_unknown_order_is_refused(assistant):
    for name in ("gradebook", "api:gradebook"):
        assert signed_in(assistant).get(url(name, assistant), {"sort": "shoe"}).status_code == 400


def test_the_csv_has_a_row_for_each_student_and_no_other(marked, course, assistant, homework):
    make_problem(homework, "name")
    rows = list(exported(assistant).values())
    assert [row["name"] for row in rows] == ["adam", "Bo", "Émile", "Zoë"]
    assert list(rows[0])[:3] == ["login", "email", "name"]
    assert rows[0]["problem:name"] == "0.00"


def test_insight_counts_scores_attempts_slips_and_who_has_not_started(
    course, student, classmate, assistant, xor
):
    idle = make_member(course)
    for text in (WRONG, "out = x +", WRONG, RIGHT):
        hand_in(student, xor, text, at=EARLY)
    hand_in(classmate, xor, WRONG, at=EARLY)
    hand_in(assistant, xor, WRONG)
    kind = next(iter(slips.TITLES))
    scored(classmate, xor, 0.3, slip=kind)
    found = with_token(assistant).get(url("api:insight", assistant, "xor")).json()

    def bars(name):
        return {bar["title"]: bar["students"] for bar in found[name] if bar["students"]}

    assert (found["students"], found["started"], found["mean"]) == (3, 2, 6.5)
    assert bars("scores") == {"25 to 49%": 1, "full points": 1}
    assert bars("attempts") == {"3": 1, "not proved yet": 1}
    assert sum(slip["answers"] for slip in found["slips"]) == 4
    assert slips.TITLES[kind] in bars("slips")
    assert [each["id"] for each in found["not_started"]] == [idle.pk]


def test_no_page_or_export_asks_more_queries_of_a_larger_class(course, student, instructor, xor):
    client = signed_in(instructor)

    def grow(count):
        for _ in range(count):
            member = make_member(course, section="A", login=f"s{course.members.count()}")
            for outcome in (0, "failed", "undecided"):
                scored(member, xor, outcome, at=late(1))
            rule(instructor, member, xor, comment="Seen.")
            Extension.objects.create(member=member, assignment=xor.assignment, until=late(2))
            member.regrade_requests.create(problem=xor, message="Why?")
        new_version(xor, XOR)
        regrade = regrades.start(actor=instructor, problem="xor")
        for job in regrade.jobs.all():
            jobs.run(job.pk)
        plain = """gradebook insights inbox log export export-csv api:gradebook api:inbox api:log
            api:gradebook-csv api:gradebook-xlsx"""
        addresses = {name: url(name, instructor) for name in plain.split()} | {
            "sorted": url("gradebook", instructor) + "?sort=-total",
            "insight": url("insight", instructor, "xor"),
            "review": url("review", instructor, student.pk, "xor"),
            "student": url("student-grades", instructor, student.pk),
            "regrade": url("regrade", instructor, regrade.pk),
        }
        counts = {}
        for name, address in addresses.items():
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200
            counts[name] = len(queries)
        with CaptureQueriesContext(connection) as queries:
            client.post(url("api:exports", instructor), {"platform": "canvas"})
            apply_regrade(instructor, regrade)
        return counts | {"canvas and apply": len(queries)}

    small = grow(2)
    assert grow(8) == small
    assert small["sorted"] <= 30


def test_a_large_class_is_read_by_course_with_the_same_grades(marked, assistant, monkeypatch):
    by_id = exported(assistant)
    monkeypatch.setattr("grader.grades.records.FEW", 0)
    assert exported(assistant) == by_id

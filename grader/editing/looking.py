"""One file, not yet published: its faults, what students would see, and answers tried on it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string

import engine
from courses import rates
from courses.authoring import attachments
from courses.authoring.folder import Fault
from courses.editable import told
from courses.enrolment import Membership
from courses.errors import Refused
from courses.lectures import reading
from courses.lectures.models import Lecture
from courses.questions.base import Question
from courses.questions.choices import Choices
from courses.questions.display import Sheet
from engine import catalogue
from engine.answers import describe_limits
from engine.preview import preview
from grader import loading
from grader.assignments.loading import problem_file
from grader.editing import lines, publishing
from grader.editions import files, history
from grader.editions.files import Files

Context = dict[str, Any]


@dataclass(frozen=True)
class Draft:
    name: str
    text: str
    seed: int = 0  # which student's numbers to show

    @property
    def part(self) -> str:
        return self.name.partition("/")[0]


@dataclass
class Reading:
    faults: list[Fault] = field(default_factory=list)
    spec: Any = None  # what its loader made of it, if it has no fault
    problem: engine.Problem | None = None  # also if its solution is wrong


def located(faults: list[Fault], draft: Draft) -> list[Context]:
    return [
        {
            "file": fault.file,
            "line": lines.of(fault, draft.text) if fault.file == draft.name else None,
            "message": str(fault._replace(file="") if fault.file == draft.name else fault),
        }
        for fault in faults
    ]


def look(request: HttpRequest, member: Membership, draft: Draft) -> Context:
    """`html` is None where the faults leave nothing to show."""
    found = _read(member, draft)
    html = None
    if found.problem or found.spec is not None:
        template, context = _VIEWS.get(draft.part, _settings)(request, member, draft, found)
        html = render_to_string(f"editing/_{template}.html", {"course": member.course, **context})
    return {"faults": located(found.faults[:50], draft), "html": html}


def attempt(member: Membership, draft: Draft, question: int, sent: Mapping[str, Any]) -> str:
    """The result of an answer to the problem, or to the question at this place. It is not kept."""
    found = _read(member, draft)
    if posed := found.problem:
        answer = sent.get("text", "")
        try:
            report = engine.verify(posed, answer).as_dict(equations=False)
        except engine.ProblemError as error:
            raise Refused(f"The problem is faulty: {error.message}") from None
        picture = preview(posed, answer).behaviour
        return render_to_string("editing/_verdict.html", {"report": report, "picture": picture})
    asked = _questions(draft, found.spec) if found.spec is not None else []
    if question >= len(asked):
        raise Refused("Mend the file's faults first.")
    sheet = Sheet(asked[question], *asked[question].take(sent, person=member.pk), key=True)
    return render_to_string("questions/_sheet.html", {"sheet": sheet, "course": member.course})


def _read(member: Membership, draft: Draft) -> Reading:
    publishing.require_piece(draft.name)
    wait = "The live view is taking a short rest."
    rates.spend(f"looking:{member.pk}", limit=150, seconds=60, message=wait)
    held = Files(history.latest(member.course).files)
    held, found = held.but({draft.name: publishing.encoded(draft.text)}), Reading()
    with files.opened(held, only=[draft.name]) as folder:
        try:
            bundle = loading.read_folder(folder, zone=publishing.zone(member.course))
            found.spec = _spec(bundle, draft)
        except loading.Faulty as error:
            found.faults = error.faults
        if draft.part == "problems" and (file := problem_file(folder, folder.root / draft.name)):
            with suppress(engine.ProblemError):  # which is among the faults
                found.problem = file.posed(draft.seed)
        attachments.store(folder.attachments)
    return found


def _spec(bundle: loading.Bundle, draft: Draft) -> Any:
    parts: dict[str, Any] = bundle.contents | {
        files.COURSE: {"course": bundle.course},
        "lectures": bundle.lectures,
        "assignments": bundle.assignments.assignments,
        "problems": {},
    }
    return parts[draft.part].get(PurePosixPath(draft.name).stem.lower())


def _holders(spec: Any) -> list[Any]:
    return getattr(spec, "questions", [spec] if hasattr(spec, "question") else [])


def _questions(draft: Draft, spec: Any) -> list[Question]:
    return [_numbered(each.question).drawn(draft.seed) for each in _holders(spec)]


def _numbered(question: Question) -> Question:
    """A choice gets its id when it is stored. Until then its place serves."""
    if not isinstance(question, Choices):
        return question
    choices = (each.model_copy(update={"id": str(n)}) for n, each in enumerate(question.choices))
    return question.model_copy(update={"choices": tuple(choices)})


View = tuple[str, Context]


def _problem(request: HttpRequest, member: Membership, draft: Draft, found: Reading) -> View:
    assert found.problem
    posed = found.problem
    context = {"posed": posed, "limits": describe_limits(posed), "solution": ""}
    with suppress(engine.ProblemError):
        context["target"] = catalogue.target(posed)
        solution = engine.reference_answer(posed)
        if isinstance(solution, str) and len(solution) <= 20_000:
            context["solution"] = solution
    return "problem", context


def _asked(request: HttpRequest, member: Membership, draft: Draft, found: Reading) -> View:
    sheets = map(Sheet, _questions(draft, found.spec))
    asked = list(zip(_holders(found.spec), sheets, strict=True))
    varied = any(getattr(sheet.question, "variant", None) for _, sheet in asked)
    return "questions", {"spec": found.spec, "asked": asked, "varied": varied}


def _lecture(request: HttpRequest, member: Membership, draft: Draft, found: Reading) -> View:
    lecture = Lecture(course=member.course, **found.spec)
    notes = reading.html(request, member, lecture, reading.blocks(member, lecture))
    return "lecture", {"lecture": lecture, "notes": notes}


def _settings(request: HttpRequest, member: Membership, draft: Draft, found: Reading) -> View:
    def spelled(value: Any) -> str:
        if isinstance(value, tuple):
            return ", ".join(str(getattr(each, "title", each)) for each in value) or "none"
        return told(value)

    rest = ((k, v) for k, v in found.spec if k not in ("title", "description"))
    facts = [(key.replace("_", " "), spelled(value)) for key, value in rest]
    return "settings", {"spec": found.spec, "facts": facts}


_VIEWS: dict[str, Callable[[HttpRequest, Membership, Draft, Reading], View]] = {
    "problems": _problem,
    "polls": _asked,
    "quizzes": _asked,
    "written": _asked,
    "lectures": _lecture,
}

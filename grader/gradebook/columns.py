"""The columns of the gradebook, which its page, its API and the exports share."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from courses.wording import points
from grader.grades import states
from grader.grades.marked import MarkGrade
from grader.grades.records import Scheme
from grader.grades.scoring import ZERO, AssignmentGrade, ProblemGrade
from grader.grades.standing import Standing

Grade = ProblemGrade | AssignmentGrade | MarkGrade


@dataclass(frozen=True)
class Column:
    key: str  # such as "problem:xor"
    title: str
    possible: Decimal
    released: bool
    group: str = ""  # the slug of its assignment
    id: int = 0  # of its problem or assignment

    @cached_property
    def kind(self) -> str:
        return self.key.partition(":")[0]

    @property
    def slug(self) -> str:
        return self.key.partition(":")[2]

    def of(self, standing: Standing) -> Grade:
        if not self.id:
            return standing.marks[self.key]
        return (standing.problems if self.kind == "problem" else standing.assignments)[self.id]


def columns(scheme: Scheme) -> list[Column]:
    """Each assignment's problems and then their sum; last, quizzes and polls."""
    found = []
    for assignment, problems in scheme.assignments.items():
        slug, released = assignment.slug, assignment.shows_verdicts
        found += [
            Column(f"problem:{p.slug}", p.title, p.points, released, slug, p.pk) for p in problems
        ]
        possible = sum((problem.points for problem in problems), ZERO)
        found.append(
            Column(f"assignment:{slug}", assignment.title, possible, released, slug, assignment.pk)
        )
    return found + [Column(m.key, m.title, m.possible, m.released) for m in scheme.marks]


def value(grade: Grade) -> Decimal | str | None:
    """What a cell holds: points, the reason why there are none, or nothing while work is open."""
    state = grade.state
    return None if state == states.OPEN else states.WORDS.get(state, grade.points)


def cell(grade: Grade) -> str:
    shown = value(grade)
    return points(shown) if isinstance(shown, Decimal) else shown or "–"

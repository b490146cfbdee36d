"""A figure is a problem file: the engine checks its solution, then draws it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import engine
from engine import catalogue, pictures
from engine.evaluate import Point
from engine.language import write_equations
from engine.model import Network, Rejected, Undecided
from engine.pictures import Picture

_Witness = tuple[Point, ...]
VIEWS: dict[str, Callable[[engine.Problem, Network, _Witness], Picture]] = {
    "diagram": lambda problem, network, witness: pictures.diagram(network),
    "behaviour": catalogue.behaviour,
    "output": lambda problem, network, witness: catalogue.behaviour(
        problem, network, compare=False
    ),
    "target": lambda problem, network, witness: catalogue.target(problem),
}
REFUTED, NO_EQUATIONS = "refuted", "no-equations"


class FigureError(ValueError):
    """The figure cannot be drawn, or is not what its author says. The text says why."""


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    pictures: tuple[Picture, ...]
    equations: str
    verdict: engine.Verdict


@lru_cache(maxsize=256)
def draw(argument: str, source: str) -> Figure:
    """`argument` names the views, and may add `refuted` (as meant) and `no-equations`."""
    words = argument.lower().split()
    views = [w for w in words if w not in (REFUTED, NO_EQUATIONS)] or ["diagram", "behaviour"]
    if unknown := [view for view in views if view not in VIEWS]:
        raise FigureError(f"there is no view `{unknown[0]}`; use {', '.join(VIEWS)}")
    try:
        problem = engine.parse_problem(source)
        answer = engine.reference_answer(problem)
        if not answer:
            raise FigureError("solution: give the network to draw")
        verdict = engine.verify(problem, answer)
    except (engine.ProblemError, Rejected, Undecided) as error:
        raise FigureError(str(error)) from None
    expected = REFUTED if REFUTED in words else "proved"
    if verdict.verdict != expected:
        raise FigureError(f"its network is {verdict.verdict}, not {expected}. {verdict.message}")
    if (network := verdict.network) is None:
        raise FigureError("solution: a proof of impossibility has no network to draw")
    drawn = tuple(VIEWS[view](problem, network, verdict.witness) for view in views)
    written = "" if NO_EQUATIONS in words else write_equations(network)
    return Figure(problem.title, problem.statement, drawn, written, verdict)

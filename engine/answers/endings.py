"""A model's last tensor as the problem's outputs: as they are, or as a score for each class."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.answers import outputs
from engine.answers.draft import Draft, Ending
from engine.answers.tensors import Tensor, concatenated
from engine.language.text import counted, listed
from engine.model.activations import THRESHOLDS
from engine.model.errors import Rejected
from engine.model.numbers import HALF, ONE
from engine.model.problem import Problem

_WIDEST_SOFTMAX = 32


@dataclass(frozen=True)
class Scores:
    """A softmax or the like, not yet applied, since at a classifier's end it changes nothing."""

    scores: Tensor
    function: Literal["softmax", "log_softmax", "class"]

    def applied(self) -> Tensor:
        """Share i is sigmoid(z_i - log(sum of the other exp(z))), and softplus adds such logs."""
        z, count = self.scores.reshape(-1), self.scores.size
        if self.function == "class" or not 1 < count <= _WIDEST_SOFTMAX:
            raise Rejected(
                f"The model ends by choosing among {counted(count, 'score')}, which is read only "
                "where the problem asks for a class."
            )
        if count == 2 and self.function == "softmax":
            lead = z.moved(lambda a: a[1:]).minus(z.moved(lambda a: a[:1]))
            return both_chances(lead.activated("sigmoid")).reshape(*self.scores.shape)
        z = z.settled()
        rest, *others = (z.moved(lambda a, by=by: np.roll(a, by)) for by in range(1, count))  # type: ignore[misc]
        for other in others:
            rest = rest.plus(other.minus(rest).activated("softplus"))
        if self.function == "softmax":
            return z.minus(rest).activated("sigmoid").reshape(*self.scores.shape)
        return rest.minus(z).activated("softplus").times(-ONE).reshape(*self.scores.shape)


def applied(value: Tensor | Scores) -> Tensor:
    return value.applied() if isinstance(value, Scores) else value


def both_chances(chance: Tensor) -> Tensor:
    """1 - p and p, along the last axis."""
    return concatenated([chance.times(-ONE).plus(ONE), chance], -1)


def fits(problem: Problem, count: int) -> bool:
    return count == problem.choices or (count == len(problem.outputs) and not problem.classes)


def wanted(problem: Problem) -> str:
    if problem.classes:
        return f"an output for each of the problem's {problem.classes} classes"
    return f"the problem's {counted(len(problem.outputs), 'output')} ({listed(problem.outputs)})"


def finish(value: Tensor | Scores, problem: Problem, notes: list[str] | None = None) -> Draft:
    """Raises Rejected if the outputs are not as many as the problem needs."""
    notes, ending = list(notes or ()), _ending(value, problem)
    x = (value.scores if isinstance(value, Scores) and ending else applied(value)).reshape(-1)
    if len(problem.outputs) == 1 and not problem.classes and (meaning := _second(x, problem)):
        x, ending = x.moved(lambda each: each[1:]), "second"
        notes.append(f"This is a binary classifier, so its output is {meaning}.")
    if not fits(problem, x.size):
        raise Rejected(f"The network has {counted(x.size, 'output')}, but needs {wanted(problem)}.")
    names = problem.outputs if x.size == len(problem.outputs) else outputs.of_classes(problem)
    if names != problem.outputs and not problem.classes:
        notes.append(outputs.TWO_SCORES)
    x = x if x.is_units() else x.activated("linear")
    nodes = x.graph.used(x.signals)
    layers = [node.layer for node in nodes if node.layer]
    stack = [] if problem.timed else x.graph.stack(nodes, x.signals)
    units = [] if stack else x.graph.units(nodes, dict(zip(x.signals.tolist(), names, strict=True)))
    return Draft(units, notes, stack, names, ending, isinstance(value, Scores), layers)


def _ending(value: Tensor | Scores, problem: Problem) -> Ending:
    if not isinstance(value, Scores) or value.scores.size != problem.choices:
        return ""
    if value.function == "softmax" and not problem.classes and _needs_chance(problem):
        return ""
    return value.function


def _needs_chance(problem: Problem) -> bool:
    """Whether the problem asks more of a binary classifier than which class is the likelier."""
    allowed = problem.architecture.output
    return (
        not problem.choices
        or problem.tolerance > 0
        or problem.cutoff not in (None, HALF)
        or (bool(allowed) and "linear" not in allowed)
    )


def _second(x: Tensor, problem: Problem) -> str:
    """What the second output means, if the two are 1 - p and p, and the problem wants p alone."""
    if x.size != 2 or x.signals[0] != x.signals[1] or not (nodes := x.graph.owners(x.signals)):
        return ""
    if sum(x.scales) != 0 or sum(x.shifts) != 1 or not (layer := nodes[0].layer):
        return ""
    if layer.activation in THRESHOLDS:
        return "1 where it picks class 1"
    return "the probability of class 1" * (_needs_chance(problem) or problem.cutoff is not None)

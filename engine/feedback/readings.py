"""What a replay showed, as text."""

from collections.abc import Mapping

from engine.evaluate.exact import Replay
from engine.model.network import Network
from engine.model.numbers import Value, show
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.model.terms import TIE


def shown(values: Mapping[str, Value]) -> dict[str, str]:
    return {name: show(value) for name, value in values.items()}


def got(problem: Problem, network: Network, replay: Replay) -> dict[str, str]:
    if problem.by_largest(network) and TIE in replay.got.values():
        return dict.fromkeys(replay.got, "tie")
    return shown(replay.got)


def trace(network: Network, replay: Replay) -> list[dict[str, str]]:
    """Each unit's sum and output, or in a large network each output's."""
    names = network.outputs if is_large(network) else replay.trace
    return [
        {"unit": name, "sum": show(replay.trace[name][0]), "output": show(replay.trace[name][1])}
        for name in names
    ]

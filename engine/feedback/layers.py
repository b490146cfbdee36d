"""A network told as its layers, for one that has too many units to be told one by one."""

from collections import defaultdict
from typing import NamedTuple

from engine.language.text import counted
from engine.model.network import Network, Unit


class Summary(NamedTuple):
    kind: str
    units: int
    activation: str
    parameters: int


def summaries(network: Network) -> list[Summary]:
    """One for each layer. The units of a stack are never built."""
    if network.stack:
        return [Summary(a.kind, a.size, a.activation, a.learned) for a in network.stack]
    depths, groups = network.layers(), defaultdict[int, list[Unit]](list)
    for unit in network.units:
        groups[depths[unit.name]].append(unit)
    return [
        Summary(
            "units",
            len(units),
            ", ".join(sorted({unit.activation for unit in units})),
            sum(len(unit.weights) + 1 for unit in units),
        )
        for _, units in sorted(groups.items())
    ]


def written(network: Network) -> str:
    """The layers as comments, which no reader can take for a network."""
    lines = [counted(len(network.inputs), "input")]
    for number, (kind, units, activation, parameters) in enumerate(summaries(network), 1):
        learned = f", {counted(parameters, 'parameter')}" * bool(parameters)
        lines.append(f"layer {number}: {kind}, {counted(units, f'{activation} unit')}{learned}")
    return "".join(f"# {line}\n" for line in lines)

"""The `[network]` table into the limits that an answer must keep."""

from engine.answers import frozen
from engine.language.text import plain
from engine.model.errors import ProblemError
from engine.model.problem import Architecture, Problem
from engine.problems import keys, schema

_LARGEST_GATE = 6


def read(table: schema.NetworkTable, problem: Problem) -> Architecture:
    for key in ("mcculloch_pitts", "clocked"):
        if getattr(table, key) and not problem.timed:
            raise ProblemError(f"network.{key}", "Only a sequence problem has ticks.")
    _refuse_contradictions(table, problem)
    if table.gates and (problem.traits.inputs not in ("rows", "ticks") or problem.values != (0, 1)):
        raise ProblemError("network.gates", "Gates need inputs of 0 and 1.")
    if table.gates and (table.max_fan_in or 0) > _LARGEST_GATE:
        raise ProblemError("network.max_fan_in", f"A gate reads at most {_LARGEST_GATE} signals.")
    if table.blanks and not table.frozen:
        raise ProblemError("network.blanks", "There are no blanks without network.frozen.")
    given = None
    if table.frozen is not None:
        values = tuple(keys.number("network.blanks", value) for value in table.blanks or ())
        with keys.blaming("network.frozen"):
            given = frozen.parse(plain(table.frozen), values, problem)
    return Architecture(
        hidden=tuple(table.hidden or ()),
        output=tuple(table.output or ()),
        max_units=table.max_units,
        max_depth=table.max_depth,
        min_depth=table.min_depth,
        layers=tuple(table.layers or ()),
        max_parameters=table.max_parameters,
        max_width=table.max_width,
        max_fan_in=table.max_fan_in or (2 if table.gates else None),
        skip=table.skip,
        mcculloch_pitts=table.mcculloch_pitts,
        clocked=table.clocked,
        gates=tuple(table.gates or ()),
        frozen=given,
    )


def _refuse_contradictions(table: schema.NetworkTable, problem: Problem) -> None:
    """Limits that no network could keep all at once."""
    outputs = problem.classes or len(problem.outputs)
    if table.max_units and table.max_units < outputs:
        raise ProblemError("network.max_units", "Every output is a unit, so this is too few.")
    if layers := table.layers:
        if layers[-1] not in (outputs, problem.choices):
            raise ProblemError("network.layers", f"End the list with the output layer, {outputs}.")
        sizes = {"max_units": sum(layers), "max_depth": len(layers), "max_width": max(layers)}
        for key, size in sizes.items():
            if (most := getattr(table, key)) and most < size:
                raise ProblemError(f"network.{key}", f"network.layers needs {size}.")
    deepest = (table.max_depth, table.max_units, len(table.layers or ()))
    if table.min_depth and any(most and most < table.min_depth for most in deepest):
        raise ProblemError("network.min_depth", "The other limits allow no network this deep.")

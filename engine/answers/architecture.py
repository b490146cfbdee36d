"""The limits that a problem sets on a network: enforced, and put into words."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from engine.answers import depths, frozen, goals
from engine.language.equations import write_signal
from engine.language.text import counted
from engine.model import numbers
from engine.model.activations import Activation, activate
from engine.model.errors import Rejected, Undecided
from engine.model.layers import Layer
from engine.model.network import Network, Unit
from engine.model.problem import Architecture, Gate, Problem

_GATES: dict[Gate, Callable[[Sequence[int]], bool]] = {
    "and": all,
    "or": any,
    "not": lambda bits: not bits[0],
    "nand": lambda bits: not all(bits),
    "nor": lambda bits: not any(bits),
}
_SIGNS = {"step": ("`>=`", "`<=`"), "strict_step": ("`>`", "`<`")}


def assumed(problem: Problem, *, output: bool) -> Activation:
    """The activation of a layer for which an answer names none."""
    allowed = problem.architecture.output if output else problem.architecture.hidden
    return allowed[0] if allowed else "linear" if output and problem.kind == "tolerance" else "step"


def describe(problem: Problem) -> list[str]:
    """Each limit as a sentence for the student."""
    rules = problem.architecture
    sentences = list(goals.describe(problem))
    if rules.frozen:
        values = _either([numbers.typed(value) for value in rules.frozen.values]) or "a number"
        sentences.append(f"Fill in each blank (?) with {values}, and change nothing else.")
        if names := frozen.names(rules.frozen):
            sentences.append(f"You may give just the values, one a line, as in `{names[0]} = 1`.")
    if rules.max_units:
        sentences.append(f"At most {counted(rules.max_units, 'unit')}, counting every output.")
    if rules.max_depth:
        sentences.append(f"At most {counted(rules.max_depth, 'layer')}, counting the output layer.")
    if rules.min_depth:
        fewest = counted(rules.min_depth, "unit")
        sentences.append(f"Every path from an input to an output passes at least {fewest}.")
    if rules.layers:
        sentences.append(
            f"Exactly {depths.spelled(rules.layers)}, counting the output layer. Each reads only "
            "the one before."
        )
    if rules.max_parameters:
        sentences.append(
            f"At most {counted(rules.max_parameters, 'parameter')}: weights and biases, where a "
            "convolution's shared weight counts once."
        )
    if rules.max_width:
        sentences.append(f"At most {counted(rules.max_width, 'unit')} in any one layer.")
    if rules.max_fan_in:
        sentences.append(f"Each unit reads at most {counted(rules.max_fan_in, 'signal')}.")
    if rules.gates:
        sentences.append(f"Each unit is a threshold unit that computes {_gates(rules)}.")
    if rules.output and (
        rules.max_units == len(problem.outputs) or {*rules.hidden} == {*rules.output}
    ):
        sentences.append(f"Each unit is {_kinds(rules.output)}.")
    else:
        for which, allowed in (("hidden unit", rules.hidden), ("output", rules.output)):
            if allowed:
                sentences.append(f"Each {which} is {_kinds(allowed)}.")
    if not rules.skip and not rules.layers:
        sentences.append("No shortcuts: each unit reads only the layer before it.")
    if rules.mcculloch_pitts:
        sentences.append(
            "McCulloch-Pitts units only: a threshold, whole positive weights, and vetoes "
            "(`and not b[-1]`) to inhibit."
        )
    if rules.clocked or rules.mcculloch_pitts:
        sentences.append("Every connection takes exactly one tick, as in `a[-1]`.")
    return sentences


def enforce(problem: Problem, network: Network, parameters: int | None = None) -> None:
    """Raises Rejected at the first limit that is broken. `parameters` is a reader's count."""
    rules = problem.architecture
    by_unit = not network.stack or rules.frozen or rules.gates or rules.mcculloch_pitts
    try:
        units = network.units if by_unit else ()
    except Undecided:
        raise Rejected("This problem is for a small network, built unit by unit.") from None
    if rules.frozen:
        frozen.enforce(rules.frozen, network, problem)
    if rules.max_units and network.size > rules.max_units:
        raise Rejected(
            f"The network has {network.size:,} units, counting every output, "
            f"and this problem allows at most {rules.max_units:,}."
        )
    if (
        rules.max_parameters
        and (count := parameters or network.parameter_count) > rules.max_parameters
    ):
        raise Rejected(
            f"The network has {count:,} parameters, counting weights and biases, "
            f"and this problem allows at most {rules.max_parameters:,}."
        )
    outputs = set(network.outputs)
    for unit in units:
        if fault := _activation_fault(rules, unit, unit.name in outputs) or _unit_fault(
            rules, unit
        ):
            raise Rejected(fault, unit.line)
    for number in range(len(network.stack)):
        if fault := _layer_fault(rules, network.stack[number:]):
            raise Rejected(f"Layer {number + 1} {fault}")
    depths.enforce(rules, network)


def _layer_fault(rules: Architecture, rest: Sequence[Layer]) -> str | None:
    """What is wrong with the first of these layers, which are the last of a stack."""
    layer, output = rest[0], len(rest) == 1
    allowed = rules.output if output else rules.hidden
    following = itertools.takewhile(lambda each: not each.weighted, rest[1:])
    # Pooling needs no activation of its own, and may come before that of its convolution.
    excused = not output and layer.activation == "linear"
    excused &= not layer.weighted or any(each.activation != "linear" for each in following)
    if allowed and layer.activation not in allowed and not excused:
        where = "output" if output else "hidden"
        return f"has {layer.activation} units, but {where} units here must use {_either(allowed)}."
    if layer.kind == "max pooling" and allowed == ("linear",):
        return "is max pooling, but each unit here must be a plain weighted sum."
    most = rules.max_fan_in
    if most and (fan_in := np.count_nonzero(layer.kernel, axis=1).max()) > most:
        return f"has a unit that reads {fan_in} signals, and a unit here may read {most}."
    return None


def _either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _kinds(allowed: Sequence[Activation]) -> str:
    """Activations in the words and signs that a student types."""
    signs = [sign for name in allowed for sign in _SIGNS.get(name, ())]
    calls = [f"`{name}(…)`" for name in allowed if name not in _SIGNS and name != "linear"]
    kinds = [f"written with {_either(calls)}"] if calls else []
    if signs:
        kinds.append(f"a threshold unit ({_either(signs)})")
    if "linear" in allowed:
        kinds.append("a plain weighted sum")
    return ", or ".join(kinds)


def _gates(rules: Architecture) -> str:
    return _either([gate.upper() for gate in rules.gates])


def _activation_fault(rules: Architecture, unit: Unit, output: bool) -> str | None:
    allowed = rules.output if output else rules.hidden
    if (rules.mcculloch_pitts or rules.gates) and not allowed:
        allowed = ("step", "strict_step")
    if not allowed or unit.activation in allowed:
        return None
    example = {"step": "… >= 1", "strict_step": "… > 0"}.get(allowed[0], f"{allowed[0]}(…)")
    remark = " Every line is a unit, so a sum or a constant needs no line of its own."
    return (
        f"{unit.name} is {'an' if unit.activation == 'abs' else 'a'} {unit.activation} unit, but "
        f"{'output' if output else 'hidden'} units here must use {_either(allowed)}, "
        f"as in {unit.name} = {example}.{remark * (unit.activation == 'linear' and not output)}"
    )


def _unit_fault(rules: Architecture, unit: Unit) -> str | None:
    if rules.clocked or rules.mcculloch_pitts:
        for signal in (*unit.weights, *unit.vetoes):
            if signal.delay != 1:
                return (
                    f"{unit.name} reads {write_signal(signal)}, but every connection here takes "
                    f"exactly one tick. Write {signal.name}[-1]; a longer wait needs more units."
                )
    if rules.mcculloch_pitts:
        for signal, weight in unit.weights.items():
            if weight < 0 or weight.q != 1:
                return (
                    f"{unit.name} gives {write_signal(signal)} the weight {numbers.typed(weight)}, "
                    "but McCulloch-Pitts weights are whole and positive. To inhibit, end the "
                    f"line with a veto: and not {write_signal(signal)}."
                )
    if rules.max_fan_in and (fan_in := len({*unit.weights, *unit.vetoes})) > rules.max_fan_in:
        return f"{unit.name} reads {fan_in} signals, and a unit here may read {rules.max_fan_in}."
    if rules.gates and not any(_computes(unit, gate) for gate in rules.gates):
        return (
            f"{unit.name} does not compute {_gates(rules)} of its inputs, as each unit here must."
        )
    return None


def _computes(unit: Unit, gate: Gate) -> bool:
    """Judged by behaviour on 0 and 1, so that any weights that make the gate will do."""
    signals = list(dict.fromkeys((*unit.weights, *unit.vetoes)))
    if not signals or (gate == "not" and len(signals) > 1):
        return False
    for bits in itertools.product((0, 1), repeat=len(signals)):
        active = set(itertools.compress(signals, bits))
        total = sum((w for signal, w in unit.weights.items() if signal in active), unit.bias)
        fires = active.isdisjoint(unit.vetoes) and activate(unit.activation, total, unit.parameters)
        if fires != _GATES[gate](bits):
            return False
    return True

"""Units, expressions and the judgement of a row, as gates of a circuit."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import lcm

from flint import fmpq

from engine.lowering import judgement
from engine.model.network import Network, Signal, Unit
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Name, Number, Polygon
from engine.solvers.discrete.circuit import Circuit, GateSum, complement, negative

Lookup = Callable[[Signal], GateSum]
HIGHEST_POWER = 8


def whole_numbers(values: Sequence[fmpq]) -> tuple[list[int], int]:
    """The numerators of `values` over their least common denominator, and that denominator."""
    bottoms = [int(value.q) for value in values]
    scale = lcm(*set(bottoms))
    return [int(v.p) * (scale // q) for v, q in zip(values, bottoms, strict=True)], scale


def unit(circuit: Circuit, unit: Unit, lookup: Lookup) -> GateSum:
    total = circuit.mix([(w, lookup(signal)) for signal, w in unit.weights.items()], unit.bias)
    if unit.activation == "step":
        output = circuit.step(total)
    elif unit.activation == "strict_step":
        output = circuit.strict_step(total)
    elif unit.activation == "sign":
        output = circuit.mix([(2, circuit.step(total))], -1)
    else:
        output = circuit.apply(unit.activation, total)
    if not unit.vetoes:
        return output
    vetoed = circuit.any([circuit.truth(lookup(signal)) for signal in unit.vetoes])
    return circuit.times(complement(vetoed), output)


def outputs(circuit: Circuit, network: Network, inputs: Iterable[GateSum]) -> list[GateSum]:
    """The outputs of a network that has no delays."""
    forms = {Signal(name): form for name, form in zip(network.inputs, inputs, strict=True)}
    for each in network.units:
        forms[Signal(each.name)] = unit(circuit, each, forms.__getitem__)
    return [forms[Signal(name)] for name in network.outputs]


def expression(circuit: Circuit, tree: Expression, lookup: Lookup) -> GateSum:
    if isinstance(tree, Number):
        return circuit.mix([], tree.value)
    if isinstance(tree, Name):
        return lookup(Signal(tree.name, tree.delay))
    if isinstance(tree, Polygon):
        return circuit.opaque(lookup(Signal(axis)) for axis in tree.axes)
    return _operation(circuit, tree, [expression(circuit, a, lookup) for a in tree.arguments])


def _operation(circuit: Circuit, tree: Apply, forms: list[GateSum]) -> GateSum:
    first, last = forms[0], tree.arguments[-1]
    constant = last.value if isinstance(last, Number) else None

    def minus(a: GateSum, b: GateSum) -> GateSum:
        return circuit.mix([(1, a), (-1, b)])

    def larger(a: GateSum, b: GateSum) -> GateSum:
        return circuit.mix([(1, a), (1, circuit.apply("relu", minus(b, a)))])

    match tree.operator:
        case "+":
            return circuit.mix((1, form) for form in forms)
        case "*":
            return reduce(circuit.times, forms)
        case "neg":
            return negative(first)
        case "/" if constant:
            return circuit.mix([(1 / constant, first)])
        case "%" if constant:
            return circuit.modulo(first, constant)
        case "**" if constant and constant.q == 1 and 0 < constant <= HIGHEST_POWER:
            return reduce(circuit.times, [first] * int(constant.p))
        case "<":
            return circuit.strict_step(minus(forms[1], first))
        case "<=":
            return circuit.step(minus(forms[1], first))
        case "!=":
            return circuit.truth(minus(*forms))
        case "==":
            return complement(circuit.truth(minus(*forms)))
        case "and":
            return circuit.all([circuit.truth(form) for form in forms])
        case "or":
            return circuit.any([circuit.truth(form) for form in forms])
        case "not":
            return complement(circuit.truth(first))
        case "xor":
            return circuit.modulo(circuit.mix((1, circuit.truth(form)) for form in forms), 2)
        case "if":
            change = circuit.times(circuit.truth(first), minus(forms[1], forms[2]))
            return circuit.mix([(1, forms[2]), (1, change)])
        case "max":
            return reduce(larger, forms)
        case "min":
            return negative(reduce(larger, map(negative, forms)))
        case "abs" | "sin" | "tanh":
            return circuit.apply(tree.operator, first)
    return circuit.opaque(forms)


def missed(
    circuit: Circuit, problem: Problem, got: list[GateSum], wanted: list[GateSum]
) -> GateSum:
    """1 where some output is further from its target than the tolerance."""
    outputs, targets = (judgement.stand_ins(role, len(got)) for role in ("got", "wanted"))
    forms = {Signal(n.name): f for n, f in zip(outputs + targets, got + wanted, strict=True)}
    return expression(circuit, judgement.missed(problem, outputs, targets), forms.__getitem__)

"""Random piecewise-linear networks rich in ties, and oracles that share no code with the engine."""

import json
from fractions import Fraction
from typing import NamedTuple

import z3

import engine
from engine import answers
from engine.evaluate import exact
from engine.kinds.region import check as region
from engine.model.budget import FULL, Budget

ACTIVATIONS = {
    "step": "({} >= 0)",
    "strict_step": "({} > 0)",
    "sign": "(1 if {} >= 0 else -1)",
    "linear": "({})",
    "relu": "max({}, 0)",
    "abs": "abs({})",
}


class Unit(NamedTuple):
    name: str
    activation: str
    weights: dict[str, int]
    bias: int


def problem_for(target, inputs=("x", "y"), domain=None, **keys):
    targets = target if isinstance(target, dict) else {"out": target}
    lines = ['title = "A region"', 'kind = "region"', f"inputs = {json.dumps(list(inputs))}"]
    for header, table in (("", keys), ("[domain]", domain or {}), ("[target]", targets)):
        lines += [header, *(f"{k} = {json.dumps(v)}" for k, v in table.items() if v is not None)]
    return engine.parse_problem("\n".join(lines))


def checked(problem, answer, steps=FULL):
    """The finding, with any witness replayed."""
    network = answers.read(problem, answer).network
    finding = region.check(problem, network, Budget(steps))
    assert finding.holds != bool(finding.witness)
    assert finding.holds or exact.replay(problem, network, finding.witness).wrong
    return finding


def witness_of(finding):
    return {name: Fraction(str(value)) for name, value in finding.witness[0].items()}


def random_units(rng, inputs, activations=tuple(ACTIVATIONS), most=5):
    names, units = list(inputs), []
    count = rng.randint(1, most)
    for index in range(count + 1):
        last = index == count
        pool = names[len(inputs) :] if last and rng.random() < 0.7 else names
        sources = rng.sample(pool, min(len(pool), rng.randint(2, 4 if last else 3)))
        weights = {name: rng.choice((-2, -1, -1, 1, 1, 2)) for name in sources}
        activation = rng.choice(("step", "strict_step") if last else activations)
        units.append(Unit("out" if last else f"h{index}", activation, weights, rng.randint(-2, 2)))
        names.append(units[-1].name)
    return units


def mutated(rng, units):
    """A near miss, which is often the same function."""
    index = rng.randrange(len(units))
    unit = units[index]
    other = {"step": "strict_step", "strict_step": "step", "relu": "abs"}.get(unit.activation)
    if other and rng.random() < 0.6:
        unit = unit._replace(activation=other)
    else:
        unit = unit._replace(bias=unit.bias + rng.choice((-1, 1)))
    return [*units[:index], unit, *units[index + 1 :]]


def equations(units):
    return "\n".join(f"{u.name} = {u.activation}({_sum(u, {})})" for u in units)


def expression(units):
    written = {}
    for unit in units:
        written[unit.name] = ACTIVATIONS[unit.activation].format(_sum(unit, written))
    return written["out"]


def value(units, point, choose=lambda test, then, otherwise: then if test else otherwise):
    """Each unit's output. With z3's If for `choose`, as z3 terms."""
    values = dict(point)
    for name, activation, weights, bias in units:
        z = sum(weight * values[source] for source, weight in weights.items()) + bias
        test = z > 0 if activation == "strict_step" else z >= 0
        on, off = {"sign": (1, -1), "linear": (z, z), "relu": (z, 0), "abs": (z, -z)}.get(
            activation, (1, 0)
        )
        values[name] = choose(test, on, off)
    return values


def differ_somewhere(first, second, inputs, domain):
    point = {name: z3.Real(name) for name in inputs}
    solver = z3.SimpleSolver()
    for name, (low, high) in domain.items():
        solver.add(low <= point[name], point[name] <= high)
    solver.add(value(first, point, z3.If)["out"] != value(second, point, z3.If)["out"])
    result = solver.check()
    assert result != z3.unknown
    return result == z3.sat


def _sum(unit, written):
    terms = (f"{weight}*{written.get(name, name)}" for name, weight in unit.weights.items())
    return f"{' + '.join(terms)} + {unit.bias}"

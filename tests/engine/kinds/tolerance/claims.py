"""Tolerance problems and random networks for tests, and an evaluator in mpmath."""

import json
from fractions import Fraction

import mpmath

import engine
from engine import answers
from engine.evaluate import exact
from engine.kinds.tolerance import check as tolerance
from engine.model.budget import FULL, Budget

STRAIGHT = ("step", "strict_step", "sign", "linear", "relu", "relu", "abs")
CURVED = ("sigmoid", "tanh", "softplus", "sin")
WEIGHTS = ("-2", "-1", "-1", "-1/2", "1/2", "1", "1", "2", "3")
BIASES = ("-1", "-1/2", "0", "0", "1/2", "1")

FUNCTIONS = {
    "step": lambda z: int(z >= 0),
    "strict_step": lambda z: int(z > 0),
    "sign": lambda z: 1 if z >= 0 else -1,
    "linear": lambda z: z,
    "relu": lambda z: max(z, 0),
    "abs": abs,
    "sigmoid": mpmath.sigmoid,
    "tanh": mpmath.tanh,
    "softplus": lambda z: mpmath.log1p(mpmath.exp(z)),
    "sin": mpmath.sin,
}


def claim(target, tolerance=0, *sides, inputs=("x",), **keys):
    """`sides` bound the first inputs, in order."""
    targets = target if isinstance(target, dict) else {"out": target}
    keys = {
        "title": "t",
        "kind": "tolerance",
        "inputs": inputs,
        "tolerance": str(tolerance),
        **keys,
    }
    domain = {name: [*map(str, side)] for name, side in zip(inputs, sides, strict=False)}
    lines = []
    for header, table in (("", keys), ("[domain]", domain), ("[target]", targets)):
        lines += [header, *(f"{k} = {json.dumps(v)}" for k, v in table.items() if v is not None)]
    return engine.parse_problem("\n".join(lines))


def network_of(problem, answer):
    return answers.read(problem, answer).network


def checked(problem, answer, steps=FULL):
    """The finding, with any witness replayed."""
    network = network_of(problem, answer)
    finding = tolerance.check(problem, network, Budget(steps))
    assert finding.holds != bool(finding.witness)
    assert finding.holds or exact.replay(problem, network, finding.witness).wrong
    return finding


def witness_of(finding):
    return tuple(Fraction(str(value)) for value in finding.witness[0].values())


def random_answer(rng, inputs, activations=STRAIGHT, most=5):
    """Few distinct weights, so that breakpoints, edges and values often coincide."""
    names, lines = list(inputs), []
    count = rng.randint(1, most)
    for index in range(count + 1):
        last = index == count
        sources = rng.sample(names, min(len(names), rng.randint(1, 4 if last else 3)))
        sources = dict.fromkeys([*sources, names[-1]] if last else sources)
        total = " + ".join(f"({rng.choice(WEIGHTS)})*{name}" for name in sources)
        names.append("out" if last else f"h{index}")
        activation = "linear" if last else rng.choice(activations)
        lines.append(f"{names[-1]} = {activation}({total} + ({rng.choice(BIASES)}))")
    return "\n".join(lines)


def precise(value):
    return mpmath.mpf(int(value.p)) / int(value.q)


def output(network, point):
    values = dict(zip(network.inputs, point, strict=True))
    for unit in network.units:
        terms = (precise(weight) * values[name] for (name, _), weight in unit.weights.items())
        values[unit.name] = FUNCTIONS[unit.activation](sum(terms) + precise(unit.bias))
    return values[network.outputs[0]]

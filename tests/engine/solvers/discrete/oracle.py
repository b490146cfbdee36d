"""Random networks rich in ties, and a plain evaluator that shares no code with the engine."""

from fractions import Fraction
from itertools import product

import mpmath
from flint import fmpq

from engine import parse_problem
from engine.model.network import Network, Signal, Unit

THRESHOLDS = ("step", "strict_step", "sign")
PIECEWISE = (*THRESHOLDS, "relu", "abs", "linear")
TIED = [Fraction(n, d) for n in range(-2, 3) for d in (1, 1, 2, 3)]
ACTIVATIONS = {
    "step": lambda z: int(z >= 0),
    "strict_step": lambda z: int(z > 0),
    "sign": lambda z: 1 if z >= 0 else -1,
    "linear": lambda z: z,
    "relu": lambda z: max(z, 0),
    "abs": abs,
    "sigmoid": lambda z: _precisely(lambda x: 1 / (1 + mpmath.exp(-x)), z),
    "tanh": lambda z: _precisely(mpmath.tanh, z),
    "softplus": lambda z: _precisely(lambda x: mpmath.log(1 + mpmath.exp(x)), z),
    "sin": lambda z: _precisely(mpmath.sin, z),
}


def _precisely(function, z):
    with mpmath.workdps(60):
        value = function(mpmath.mpf(z.numerator) / z.denominator)
        return Fraction(int(mpmath.nint(value * 10**50)), 10**50)


def fraction(value):
    return Fraction(int(value.p), int(value.q))


def rational(value):
    return fmpq(value.numerator, value.denominator)


def problem(kind, body, **keys):
    lines = [f"{key} = {value}" for key, value in keys.items()]
    return parse_problem("\n".join(['title = "A test"', f'kind = "{kind}"', *lines, body]))


def random_network(random, inputs, size, activations, *, outputs=1, delay=0, number=None):
    number = number or (lambda: random.choice(TIED))
    names, units = [f"u{place}" for place in range(size)], []
    for place, name in enumerate(names):
        signals = [Signal(source) for source in (*inputs, *names[:place])]
        signals += [Signal(s, d + 1) for s in (*inputs, *names) for d in range(delay)]
        chosen = random.sample(signals, random.randint(1, min(len(signals), 4 if delay else 8)))
        weights = {signal: rational(number()) for signal in chosen}
        vetoes = (random.choice(signals),) if delay and random.random() < 0.3 else ()
        units.append(Unit(name, random.choice(activations), weights, rational(number()), vetoes))
    return Network(tuple(inputs), tuple(units), tuple(names[-outputs:]))


def step(network, history, inputs):
    """Every signal at the tick after `history`."""
    now = dict(zip(network.inputs, inputs, strict=True))

    def read(signal):
        if not signal.delay:
            return now[signal.name]
        return history[-signal.delay][signal.name] if signal.delay <= len(history) else 0

    for unit in network.units:
        z = sum((fraction(w) * read(s) for s, w in unit.weights.items()), fraction(unit.bias))
        now[unit.name] = 0 if any(map(read, unit.vetoes)) else ACTIVATIONS[unit.activation](z)
    return now


def outputs(network, inputs):
    now = step(network, [], inputs)
    return [now[name] for name in network.outputs]


def table(network, values):
    return {row: outputs(network, row) for row in product(values, repeat=len(network.inputs))}


def as_expression(unit, names):
    """A unit in the language of targets. `names` gives the text that stands for each unit."""

    def read(signal):
        return names.get(signal.name, signal.name) + f"[-{signal.delay}]" * bool(signal.delay)

    z = " + ".join([f"({unit.bias})", *(f"({w})*{read(s)}" for s, w in unit.weights.items())])
    body = {
        "step": f"({z} >= 0)",
        "strict_step": f"({z} > 0)",
        "sign": f"(1 if {z} >= 0 else -1)",
        "linear": f"({z})",
        "relu": f"max(0, {z})",
        "abs": f"abs({z})",
    }[unit.activation]
    return f"(0 if {read(unit.vetoes[0])} else {body})" if unit.vetoes else body

"""Each number in the bundled lectures that the engine can compute, as the text must state it."""

import math
from itertools import islice, product
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq

import engine
from courses.authoring import drawings
from courses.lectures import script
from engine.evaluate import exact
from engine.language import equations
from engine.teaching import backpropagation, constructions, hebb, novikoff, perceptron
from engine.teaching.backpropagation import Classifier, FloatLayer
from engine.teaching.perceptron import Example
from engine.teaching.vectors import dot
from tests.courses.lectures.folders import BUNDLED, FIRST, SECOND, words

CASES = Path(__file__).parents[2] / "engine" / "cases"
ONE, TWO = words(FIRST), words(SECOND)
ROWS = [(fmpq(x), fmpq(y)) for x, y in product((0, 1), repeat=2)]


def examples(*fires):
    return [Example(inputs, bool(fire)) for inputs, fire in zip(ROWS, fires, strict=True)]


AND, XOR = examples(0, 0, 0, 1), examples(0, 1, 1, 0)


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |".replace("-", "−")


def problem(kind, inputs, target, more=""):
    return engine.parse_problem(
        f'title = "t"\nkind = "{kind}"\ninputs = {inputs}\n{more}\ntarget.out = "{target}"'
    )


def figure(slug, title):
    source = (BUNDLED / "lectures" / f"{slug}.md").read_text("utf-8")
    blocks = script.walk(script.parse(source))
    [block] = (each for each in blocks if f'title = "{title}"' in each.lines)
    return drawings.draw(block.argument, block.text).verdict


@pytest.mark.parametrize(
    ("gate", "target"),
    [
        ("delay", "flash[-1]"),
        ("OR", "flash[-1] or thunder[-1]"),
        ("AND", "flash[-1] and thunder[-1]"),
        ("AND-NOT", "flash[-1] and not thunder[-1]"),
    ],
)
def test_the_four_mcculloch_pitts_gates(gate, target):
    unit = ONE.split(f"| {gate} | `")[1].split("`")[0]
    circuit = problem("sequence", ["flash", "thunder"], target, "network.mcculloch_pitts = true")
    assert engine.verify(circuit, f"out = {unit}").verdict == "proved"


def test_the_ticks_of_the_illusion():
    network = figure(FIRST, "The heat illusion").network

    def first(unit, cold):
        traces = exact.run(network, [{"heat": fmpq(0), "cold": fmpq(c)} for c in cold])
        return next(tick for tick, trace in enumerate(traces, 1) if trace[unit][1] == 1)

    touch = [1, 0, 0, 0, 0]
    assert f"At tick {first('delay', touch)} `delay` fires" in ONE
    assert f"`ended`, which fires at tick {first('ended', touch)}," in ONE
    assert f"feels heat at tick {first('felt_hot', touch)}." in ONE
    assert f"feels cold from tick {first('felt_cold', [1] * 5)}." in ONE
    assert first("felt_hot", [1] * 9 + [0] * 4) == 12


def test_hebbs_ten_storms():
    trace = hebb.train([fmpq(0)], [[fmpq(1)]] * 10, fmpq(1, 10), outputs=[fmpq(1)] * 10)
    five, ten = (float(trace[storms][0]) for storms in (5, 10))
    assert f"five storms bring the weight to {five:g}, and ten bring it to {ten:g}." in ONE


@pytest.mark.parametrize(
    ("gate", "target", "weights", "threshold"),
    [("AND", "x1 and x2", (1, 1), 2), ("OR", "x1 or x2", (1, 1), 1), ("NOT", "not x1", (-1,), 0)],
)
def test_the_threshold_gates(gate, target, weights, threshold):
    total = " + ".join(f"({w})*x{n}" for n, w in enumerate(weights, 1))
    table = problem("truth-table", len(weights), target)
    assert engine.verify(table, f"out = {total} >= {threshold}").verdict == "proved"
    assert row(gate, ", ".join(map(str, weights)), threshold, -threshold) in ONE


def test_each_pass_of_learning_and():
    run = perceptron.train(AND, "zero-one")
    passes = [run.steps[start : start + 4] for start in range(0, len(run.steps), 4)]
    rows = (
        row(number, sum(step.mistake for step in steps), steps[-1].bias, *steps[-1].weights)
        for number, steps in enumerate(passes, 1)
    )
    assert " ".join(rows) + f" After {len(run.updates)} updates" in ONE


def test_fourteen_functions_of_two_inputs_are_separable():
    separable = sum(bool(novikoff.bound(examples(*fires))) for fires in product((0, 1), repeat=4))
    assert f"binary inputs, {separable} are" in ONE


def test_parity_of_16_in_17_units():
    hidden = [f"h{k} = {' + '.join(f'x{n}' for n in range(1, 17))} >= {k}" for k in range(1, 17)]
    output = "out = " + " ".join(f"{'+-'[k % 2]} h{k + 1}" for k in range(16)) + " >= 1"
    parity = problem("truth-table", 16, "xor(x)")
    verdict = engine.verify(parity, "\n".join([*hidden, output]))
    assert verdict.verdict == "proved"
    assert f"or {len(verdict.network.units)} for 16 inputs" in ONE
    true_rows = engine.verify(parity, "out = x1 >= 2").measures["wrong_rows"]
    assert f"takes {true_rows:,} hidden units" in ONE


def test_a_hexagon_takes_seven_units_and_fewer_under_other_rules():
    shape = "polygon((2,0), (1,1), (-1,1), (-2,0), (-1,-1), (1,-1))"
    hexagon = problem("region", ["x", "y"], shape, "domain = {x = [-5, 5], y = [-5, 5]}")
    sides = ["-y >= -1", "x + y <= 2", "x - y <= 2", "-x + y <= 2", "-x - y <= 2"]
    five = "".join(f"h{n} = {side}\n" for n, side in enumerate(sides))
    total = "h0 + h1 + h2 + h3 + h4"
    answers = [
        f"{five}h5 = y >= -1\nout = {total} + h5 >= 6",
        f"{five}out = 10*({total}) + y >= 49",
        "a = abs(y)\nb = abs(x + y)\nc = abs(x - y)\nout = 2a + b + c <= 4",
    ]
    verdicts = [engine.verify(hexagon, answer) for answer in answers]
    assert [(each.verdict, len(each.network.units)) for each in verdicts] == [
        ("proved", 7),
        ("proved", 6),
        ("proved", 4),
    ]
    assert "which makes **seven**" in ONE


def test_some_pairs_of_pentagons_need_no_third_layer():
    pentagons = engine.load_problem(CASES / "two-pentagons/problem.toml")
    verdict = engine.verify(
        pentagons, (CASES / "two-pentagons/proved.one-hidden-layer.txt").read_text()
    )
    assert (verdict.verdict, verdict.network.depth, len(verdict.network.units)) == ("proved", 2, 11)


@pytest.mark.parametrize("pieces", [4, 8, 16, 32])
def test_the_staircases_errors(pieces):
    parabola = problem("tolerance", 1, "x1^2", f'tolerance = "1/{pieces}"\ndomain.x1 = [0, 1]')
    verdict = engine.verify(
        parabola, equations.write(constructions.from_function(parabola, pieces))
    )
    assert verdict.verdict == "proved"
    worst = float(fmpq(verdict.measures["max_error"]))
    assert row(pieces, f"{worst:.4f}", f"1/{pieces}") in ONE


def test_softplus_is_furthest_from_the_relu_by_ln_2():
    worst = figure(FIRST, "Softplus beside the ReLU").message
    assert f"{math.log(2):.4f}" in worst
    assert r"differ most, by $\\ln 2$" in ONE


def test_one_sine_unit_gives_the_cosine():
    cosine = engine.load_problem(CASES / "sine-unit/problem.toml")
    assert engine.verify(cosine, "out = sin(2x + pi/2)").verdict == "proved"
    assert r"$w = 2$ and $b = \pi/2$" in ONE


@pytest.mark.parametrize(("name", "rule"), [("0/1", "zero-one"), ("±1", "plus-minus")])
def test_the_two_rules_on_and(name, rule):
    run = perceptron.train(AND, rule)
    assert row(name, len(run.updates), run.steps[-1].bias, *run.steps[-1].weights) in TWO


def test_novikoffs_bound_for_and():
    best, named = novikoff.bound(AND), novikoff.bound(AND, [fmpq(-3), fmpq(2), fmpq(2)])
    assert named.mistakes == best.mistakes
    assert rf"{best.radius_squared} \times {1 / best.margin_squared} = {best.mistakes}." in TWO
    a, b, c, d = (abs(dot(named.separator, (1, *inputs))) for inputs in ROWS)
    assert f"rows are {a}, {b}, {c} and {d}." in TWO


def test_the_cycle_on_xor():
    steps = perceptron.train(XOR, "plus-minus", max_passes=1).steps
    for ((x, y), fires), step in zip(XOR, steps, strict=True):
        assert row(f"{x}{y}", 1 if fires else -1, step.total, step.bias, *step.weights) in TWO


def test_the_hinges_features():
    network = figure(SECOND, "XOR from two hinges").network
    for flash, thunder in ROWS:
        [trace] = exact.run(network, [{"flash": flash, "thunder": thunder}])
        assert row(flash, thunder, *(output for _, output in trace.values())) in TWO


def test_one_step_of_backpropagation():
    start = Classifier(tuple(FloatLayer(np.array([[w]]), np.zeros(1)) for w in (0.5, 1.0)))
    x, d = np.ones((1, 1)), np.ones(1)
    (_, [[h]]), [z] = start.forward(x)
    [hidden_blame], [blame] = (layer.bias for layer in start.gradient(x, d))
    after = next(islice(backpropagation.descend(start, x, d, 1.0), 1, None))
    ([[w]], [b]), ([[v]], [c]) = after.layers
    stated = {"h": h, "p": 1 / (1 + math.exp(-z)), r"\delta": blame, r"\delta_1": hidden_blame}
    stated |= {"w": w, "v": v, "b": b, "c": c, "L": start.loss(x, d)}
    for name, value in stated.items():
        assert f"${name} = {value:.3f}$" in TWO
    assert f"again, and $L = {after.loss(x, d):.3f}$" in TWO


def test_the_spike_hides_between_five_samples():
    spike = figure(SECOND, "Right on the samples, wrong in between")
    assert spike.verdict == "refuted"
    for x in (fmpq(n, 4) for n in range(5)):
        assert exact.run(spike.network, [{"x": x}])[0]["out"][1] == x


@pytest.mark.parametrize("layers", [3, 5, 10])
def test_each_tent_doubles_the_pieces(layers):
    lines, tent = [], "x1"
    for k in range(layers):
        lines += [f"a{k} = relu({tent})", f"b{k} = relu({tent} - 1/2)"]
        tent = f"2*a{k} - 4*b{k}"
    pieces = 2**layers
    sawtooth = problem("tolerance", 1, f"1 - abs(({pieces}*x1) % 2 - 1)", "domain.x1 = [0, 1]")
    assert engine.verify(sawtooth, "\n".join([*lines, f"out = {tent}"])).verdict == "proved"
    assert row(f"{pieces:,}", len(lines), f"{pieces - 1:,}") in TWO


def test_eight_filters_make_as_many_units_as_a_dense_layer_forty_times_their_size():
    units = 8 * (8 - 5 + 1) ** 2
    assert f"| {units} hidden units on 64 pixels |" in TWO
    assert f"| dense | {units * 65:,} |" in TWO
    assert f"| {8 * (5 * 5 + 1)} |" in TWO

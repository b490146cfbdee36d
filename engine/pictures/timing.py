"""A timing diagram: the inputs, the target and the network, tick by tick."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import sqrt
from random import Random
from typing import NamedTuple

from engine.evaluate import exact
from engine.kinds import classes
from engine.kinds.finding import Point
from engine.model.budget import FULL, QUICK, Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import labels
from engine.pictures.svg import INK, NETWORK, TARGET, WRONG, Picture, element, picture, text
from engine.solvers.discrete.machine import ProductMachine, Tick

MOST_TICKS = 24
_SAMPLE_TICKS = 12
_HELD = 4  # ticks
_MOST_LINES = 6  # of inputs, of hidden units, and of outputs
_LEFT, _RIGHT, _TOP, _LINE = 88, labels.NARROW - 4, 26, 31
_NAME = 10  # letters


class _Waveform(NamedTuple):
    name: str
    role: str
    values: list[exact.Value | None]


_STYLES: dict[str, dict[str, str | float]] = {
    "input": {"stroke": INK, "fill": INK, "stroke_width": 1.6},
    "hidden": {"stroke": INK, "fill": INK, "stroke_width": 1, "opacity": 0.65},
    "target": {"stroke": TARGET, "fill": TARGET, "stroke_width": 2, "stroke_dasharray": "5 2.5"},
    "network": {"stroke": NETWORK, "fill": NETWORK, "stroke_width": 2.2},
}


def sample(problem: Problem) -> tuple[Point, ...]:
    """Of a few fixed sequences, the one that best keeps every input and target changing."""
    machine, random = (
        ProductMachine(problem, Network(problem.inputs, (), ()), Budget(QUICK)),
        Random(1),
    )
    length = _SAMPLE_TICKS if len(machine.start) < 8 * len(problem.inputs) else MOST_TICKS

    def liveliness(ticks: tuple[Point, ...]) -> float:
        run = machine.run(ticks)
        judged = [tick.expected for tick in run if tick.expected]
        columns = [[expected.get(name) for expected in judged] for name in problem.outputs]
        columns += [[point[name] for point in ticks] for name in problem.inputs]
        changes = (sum(a != b for a, b in pairwise(column)) for column in columns)
        return len(judged) / len(run) * sum(sqrt(min(4, count)) for count in changes)

    candidates = [
        machine.points(machine.random_inputs(random, share) for _ in range(length))
        for share in (0.25, 0.3, 0.35, 0.4, 0.5, 0.6)
    ]
    if problem.where is not None:  # which may judge only the ticks at which a circuit has settled
        candidates += [tuple(each[t // _HELD] for t in range(4 * _HELD)) for each in candidates]
    candidates = [each[: problem.ticks] for each in candidates]
    with suppress(Undecided):
        return max(candidates, key=liveliness)
    return candidates[0]


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[exact.Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    points = witness or sample(problem)
    if network:
        problem, network = classes.numbered(problem, network)
    first = max(0, len(points) - MOST_TICKS)
    # A long counterexample took the check at least this much work to find.
    budget = Budget(3 * QUICK if len(points) <= 256 else FULL // 4)
    ticks = ProductMachine(problem, network or Network(problem.inputs, (), ()), budget).run(
        points, first
    )
    signals = _signals(problem, network, ticks, compare)
    if unseen := max(0, len(ticks) - _fitting(signals)):
        first, ticks = first + unseen, ticks[unseen:]
        signals = [signal._replace(values=signal.values[unseen:]) for signal in signals]
    pitch = (_RIGHT - _LEFT) / max(len(ticks), 4)
    bottom = _TOP + _LINE * len(signals) + 4
    wrong = [place for place, tick in enumerate(ticks) if compare and tick.wrong]

    edges = "".join(f"M{_LEFT + pitch * n:.1f} {_TOP - 4}V{bottom}" for n in range(len(ticks) + 1))
    parts = [element("path", d=edges, stroke=INK, stroke_opacity=0.15)]
    parts.append(text("tick", _LEFT - 6, 15, text_anchor="end", opacity=0.75))
    every = 1 + int(8 * len(str(len(points))) + 3) // int(pitch + 1)
    for place in range(len(ticks) - 1, -1, -every):
        x = _LEFT + pitch * (place + 0.5)
        parts.append(text(str(first + place + 1), x, 15, text_anchor="middle"))
    for place in wrong:
        box = {
            "x": _LEFT + pitch * place,
            "y": _TOP - 4,
            "width": pitch,
            "height": bottom - _TOP + 4,
        }
        parts.append(element("rect", fill=WRONG, fill_opacity=0.18, **box))
        parts.append(labels.cross(_LEFT + pitch * (place + 0.5), bottom + 10, WRONG, 4))
    for line, signal in enumerate(signals):
        parts.append(_wave(signal, _TOP + _LINE * (line + 1) - 5, pitch))

    roles = dict.fromkeys(signal.role for signal in signals)
    entries = [(element("path", d="M-11 0h22", **_STYLES[role]), role) for role in roles]
    entries += [(labels.cross(0, 0, WRONG), "wrong tick")] * bool(wrong)
    if first:
        entries.append(("", f"The last {len(ticks)} of {len(points):,} ticks."))
    elif not witness:
        entries.append(("", "One example sequence."))
    legend, end = labels.legend(entries, bottom + (20 if wrong else 6), labels.NARROW)
    sentences = [f"A timing diagram of ticks {first + 1} to {len(points)}."]
    for name, role, values in signals:
        listed = " ".join("any" if value is None else labels.number(value) for value in values)
        sentences += [f"{role.capitalize()} {name}: {listed}."] * (role != "hidden")
    if wrong:
        sentences.append(f"Wrong at tick {', '.join(str(first + place + 1) for place in wrong)}.")
    return picture(labels.NARROW, end + 2, " ".join(sentences), *parts, legend, zoom=labels.ZOOM)


def _signals(
    problem: Problem, network: Network | None, ticks: list[Tick], compare: bool
) -> list[_Waveform]:
    def differs(name: str) -> bool:
        return compare and any(t.wrong and t.got[name] != t.expected[name] for t in ticks)

    signals = [
        _Waveform(name, "input", [tick.inputs[name] for tick in ticks])
        for name in problem.inputs[:_MOST_LINES]
    ]
    if network:
        hidden = [unit.name for unit in network.units if unit.name not in network.outputs]
        hidden = [name for name in hidden if name.isidentifier()]  # not those that pick a class
        for name in hidden[:_MOST_LINES]:
            signals.append(_Waveform(name, "hidden", [tick.units[name] for tick in ticks]))
    shown = sorted(problem.outputs, key=differs, reverse=True)[:_MOST_LINES]
    for name in (name for name in problem.outputs if name in shown):
        if compare or not network:
            signals.append(_Waveform(name, "target", [tick.expected.get(name) for tick in ticks]))
        if network:
            signals.append(_Waveform(name, "network", [tick.got[name] for tick in ticks]))
    return signals


def _is_wave(signal: _Waveform) -> bool:
    return all(value is not None and value in (0, 1) for value in signal.values)


def _written(value: exact.Value | None) -> str:
    return "·" if value is None else labels.number(value, 4)


def _fitting(signals: list[_Waveform]) -> int:
    """How many ticks there is room for, where values have to be written out."""
    written = (_written(v) for signal in signals if not _is_wave(signal) for v in signal.values)
    longest = max(map(len, written), default=0)
    return int((_RIGHT - _LEFT) / (7.4 * longest + 4)) if longest else MOST_TICKS


def _wave(signal: _Waveform, base: float, pitch: float) -> str:
    """A square wave for a signal of 0s and 1s, and otherwise its values written out."""
    style = _STYLES[signal.role]
    clipped = labels.clipped(signal.name, _NAME)
    name = text(clipped, _LEFT - 6, base - 4, text_anchor="end")
    if signal.role in ("target", "network"):
        name = text(clipped, _LEFT - 6, base - 10, text_anchor="end")
        name += text(
            signal.role, _LEFT - 6, base + 3, text_anchor="end", font_size=12, opacity=0.75
        )
    if _is_wave(signal):
        heights = [base - 16 * (value == 1) for value in signal.values]
        d = "".join(f"V{height}h{pitch:.2f}" for height in heights)
        area = {**style, "stroke": "none", "fill_opacity": 0.2}
        line = element("path", d=f"M{_LEFT} {heights[0]}{d}", **{**style, "fill": "none"})
        return name + element("path", d=f"M{_LEFT} {base}{d}V{base}z", **area) + line
    parts = [
        name,
        element("path", d=f"M{_LEFT} {base + 1}h{pitch * len(signal.values):.1f}", **style),
    ]
    for place, value in enumerate(signal.values):
        x = _LEFT + pitch * (place + 0.5)
        parts.append(text(_written(value), x, base - 4, text_anchor="middle", font_size=12))
    return "".join(parts)

"""Circuits stepped tick by tick: McCulloch and Pitts's, and Turing's two machines."""

import random
from collections.abc import Sequence
from itertools import product
from typing import Any

from flint import fmpq
from rest_framework import serializers

from courses.labs.lab import Frame, Lab, Scene, Settings, menu, slider, switches
from engine import answers
from engine.evaluate import run_exactly
from engine.model import Network, Problem, Signal, Unit
from engine.pictures import INK, NETWORK, TARGET, WIDTH, Picture, diagram, element, picture, text

TICKS = 8
_SILENT, _ONCE = [0] * TICKS, [1] + [0] * (TICKS - 1)
_ILLUSION = """
delay = 2*cold[-1] >= 2
ended = 2*delay[-1] >= 2 and not cold[-1]
felt_hot = 2*heat[-1] + 2*ended[-1] >= 2
felt_cold = cold[-1] + delay[-1] >= 2
"""
_LOOP = """
echo = 2*flash[-1] + 2*back[-1] >= 2
relay = 2*echo[-1] >= 2
back = 2*relay[-1] >= 2
"""
_B_WIRES = (("x", "p"), ("y", "p"), ("x", "q"), ("y", "q"), ("p", "out"), ("q", "out"))
_FUNCTIONS = {
    (0, 0, 0, 0): "0, whatever the inputs",
    (1, 1, 1, 1): "1, whatever the inputs",
    (0, 0, 1, 1): "x",
    (0, 1, 0, 1): "y",
    (0, 0, 0, 1): "x AND y",
    (0, 1, 1, 1): "x OR y",
}


class CircuitsSerializer(serializers.Serializer[Any]):
    circuit = menu(
        "Circuit",
        {
            "illusion": "The heat illusion",
            "loop": "A loop that remembers",
            "a-type": "Turing's A-type machine",
            "b-type": "Turing's B-type machine",
        },
    )
    heat = switches("Ticks with heat", _SILENT, when="circuit illusion")
    cold = switches("Ticks with cold", _ONCE, when="circuit illusion")
    flash = switches("Ticks with a flash", _ONCE, when="circuit loop")
    wiring = slider("Random wiring", 1, 30, 1, when="circuit a-type")
    x = switches("Ticks with x on", [1, 1, 1, 1, 1, 1, 0, 0], when="circuit a-type b-type")
    y = switches("Ticks with y on", [0, 0, 0, 1, 1, 1, 1, 1], when="circuit b-type")
    pinned = switches(
        "Connections pinned to 1",
        [0] * len(_B_WIRES),
        when="circuit b-type",
        names=[f"{source}→{unit}" for source, unit in _B_WIRES],
    )


def run(settings: Settings) -> list[Frame]:
    network = _network(settings)
    ticks = [{name: fmpq(int(settings[name][t])) for name in network.inputs} for t in range(TICKS)]
    traces = run_exactly(network, ticks)
    rows = {name: [tick[name] == 1 for tick in ticks] for name in network.inputs}
    rows |= {unit.name: [trace[unit.name][1] == 1 for trace in traces] for unit in network.units}
    trained = settings["circuit"] == "b-type"
    settles = f" Two ticks late, the machine computes {_function(network)}." if trained else ""
    frames = []
    for now, (tick, trace) in enumerate(zip(ticks, traces, strict=True)):
        firing = ", ".join(name for name, row in rows.items() if row[now]) or "nothing"
        pictures = diagram(network, trace, tick), _record(network, rows, now)
        frames.append(Frame(f"Tick {now + 1}. Firing: {firing}.{settles}", pictures))
    return frames


def _network(settings: Settings) -> Network:
    match settings["circuit"]:
        case "illusion":
            return _read(_ILLUSION, ("heat", "cold"), ("felt_hot", "felt_cold"))
        case "loop":
            return _read(_LOOP, ("flash",), ("echo",))
        case "a-type":
            chance, names = random.Random(settings["wiring"]), ("p", "q", "r", "out")
            # Each unit reads the one before it, so that none is left out, and one other at random.
            signals = ("x", *names)
            units = [
                _nand(name, [before, chance.choice([s for s in signals if s != before])])
                for before, name in zip(signals, names, strict=False)
            ]
            return Network(("x",), tuple(units), ("out",))
    passing = [wire for wire, pin in zip(_B_WIRES, settings["pinned"], strict=True) if not pin]
    units = [_nand(name, [s for s, to in passing if to == name]) for name in ("p", "q", "out")]
    return Network(("x", "y"), tuple(units), ("out",))


def _read(equations: str, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Network:
    network = answers.read(Problem("", "sequence", inputs, outputs), equations).network
    assert network is not None
    return network


def _nand(name: str, sources: Sequence[str]) -> Unit:
    """Fires unless all its sources did. One that is pinned to 1 can simply be left out."""
    return Unit(name, "step", {Signal(s, 1): fmpq(-1) for s in sources}, fmpq(len(sources) - 1))


def _function(network: Network) -> str:
    held = ([{"x": fmpq(x), "y": fmpq(y)}] * 3 for x, y in product((0, 1), repeat=2))
    a, b, c, d = (int(run_exactly(network, ticks)[-1]["out"][1] == 1) for ticks in held)
    return _FUNCTIONS[a, b, c, d]


def _record(network: Network, rows: dict[str, list[bool]], now: int) -> Picture:
    """What has fired so far: a row for each signal, and a column for each tick."""
    left, pitch, top, line = 88, 41, 26, 32
    bottom = top + line * len(rows)
    marker = {"x": left + pitch * now, "y": 2, "width": pitch, "height": bottom - 2, "rx": 8}
    parts = [element("rect", fill=INK, fill_opacity=0.09, **marker)]
    parts.append(text("tick", left - 8, 19, text_anchor="end", font_size=15, opacity=0.75))
    parts += [
        text(str(t + 1), left + pitch * (t + 0.5), 19, text_anchor="middle", font_size=15)
        for t in range(TICKS)
    ]
    sentences = []
    for number, (name, row) in enumerate(rows.items()):
        y, given = top + line * (number + 0.5), name in network.inputs
        weight = 700 if name in network.outputs else 400
        parts.append(
            text(name, left - 8, y + 5, text_anchor="end", font_size=15, font_weight=weight)
        )
        shown = row if given else row[: now + 1]
        for t, fired in enumerate(shown):
            look = (
                {"r": 10, "fill": TARGET if given else NETWORK} if fired else {"r": 2, "fill": INK}
            )
            parts.append(element("circle", cx=left + pitch * (t + 0.5), cy=y, **look))
        ticks = ", ".join(str(t + 1) for t, fired in enumerate(shown) if fired)
        sentences.append(f"{name}: {ticks or 'none'}.")
    return picture(WIDTH, bottom + 4, f"Ticks with firing. {' '.join(sentences)}", *parts)


LAB = Lab(
    slug="circuits",
    title="Circuits, tick by tick",
    summary="Fool a four-unit circuit into feeling heat, and train one of Turing's machines.",
    guide="Choose the ticks at which each input is on, then step through time.",
    settings=CircuitsSerializer,
    run=run,
    starts_at_end=False,
    scenes={
        "illusion": Scene(
            "A touch of cold",
            "It is cold at tick 1 alone. At which tick does the circuit feel heat? "
            "What changes if the cold lasts four ticks?",
            {},
        ),
        "held-cold": Scene(
            "Hold it, then let go",
            "Cold for four ticks feels cold. What happens after it ends? "
            "Can you end it without the circuit feeling heat?",
            {"cold": [1, 1, 1, 1, 0, 0, 0, 0]},
        ),
        "loop": Scene(
            "A memory",
            "One flash goes round this loop for ever. Add flashes until `echo` fires at every "
            "tick from 2 on. How few will do? Which flashes leave no trace?",
            {"circuit": "loop"},
        ),
        "a-type": Scene(
            "Random wiring",
            "Four NAND units, with the input held off. Which wirings come to rest, and which "
            "make a clock? Why must every one of them repeat in the end?",
            {"circuit": "a-type", "x": _SILENT},
        ),
        "b-type": Scene(
            "Be Turing's teacher",
            "Each unit here is a NAND: it fires unless all that it hears is on. Together they "
            "compute AND. A connection pinned to 1 has no say, so it leaves the picture. "
            "Pin two to make the machine compute OR.",
            {"circuit": "b-type"},
        ),
    },
)

"""The connections of a network's diagram. Points are complex numbers, x + iy."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from engine.model.network import Network, Signal
from engine.pictures import labels
from engine.pictures.layout import RADIUS, Layout
from engine.pictures.svg import INK, element, text

# Darker than the pictures' own blue and vermilion, so that white lettering on them is legible.
POSITIVE, NEGATIVE, NEUTRAL = "#2277b4", "#bf5300", "#6b7280"
_MOST_LABELLED = 26
_MOST_ROUTED = 70
_MOST_DRAWN = 1100


class Bezier(NamedTuple):
    start: complex
    leaving: complex
    arriving: complex
    end: complex

    def at(self, t: float) -> complex:
        s = 1 - t
        return (
            s**3 * self.start + 3 * s * t * (s * self.leaving + t * self.arriving) + t**3 * self.end
        )


@dataclass
class Wire:
    signal: Signal
    reader: str
    weight: fmpq | None  # None for a veto

    @property
    def colour(self) -> str:
        return INK if self.weight is None else NEGATIVE if self.weight < 0 else POSITIVE

    def label(self, clocked: bool) -> str:
        weight = "" if self.weight is None else labels.number(self.weight, 4)
        late = self.signal.delay and not clocked
        return f"{weight}[−{self.signal.delay}]" if late else weight


def draw(network: Network, layout: Layout) -> tuple[str, list[tuple[str, str]]]:
    """The markup, and the legend that it needs."""
    wires = [
        Wire(signal, unit.name, weight)
        for unit in network.units
        if unit.name in layout.places
        for signal, weight in (*unit.weights.items(), *((veto, None) for veto in unit.vetoes))
        if signal.name in layout.places
    ]
    drawn = wires[:: -(-len(wires) // _MOST_DRAWN) or 1]
    ends = tuple((wire.signal.name, wire.reader) for wire in drawn)
    curves = (_kept_routes if len(ends) <= _MOST_ROUTED else _routes)(ends, layout)
    labelled = len(wires) <= (_MOST_LABELLED if layout.roomy or not layout.across else 16)
    clocked = {wire.signal.delay for wire in wires} == {1}
    parts = [_lines(drawn, curves), _ends(drawn, curves)]
    if labelled:
        parts.append(_labels(drawn, curves, layout, clocked))
    elif not clocked:
        parts.append(_delay_marks(drawn, curves))
    legend = []
    for colour, words in ((POSITIVE, "excites"), (NEGATIVE, "inhibits")):
        if any(wire.colour == colour for wire in wires):
            legend.append((_line("M-11 0h22", colour, 2), words))
    if any(wire.weight is None for wire in wires):
        legend.append((_line("M-11 0h13", INK, 1.5) + _ring(6 + 0j), "veto"))
    if clocked:
        legend.append(("", "Every connection takes one tick."))
    elif any(wire.signal.delay for wire in wires):
        late = (
            (_pill("[−1]", 0j, NEUTRAL), "\u2003one tick late")
            if labelled
            else (_square(0j), "delayed")
        )
        legend.append(late)
    if len(drawn) < len(wires):
        legend.append(("", "Only some connections are drawn."))
    return "".join(parts), legend


def _xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def _rim(centre: complex, towards: complex, layout: Layout) -> complex:
    """Where the line from a node's centre leaves it."""
    ray = towards - centre
    if layout.roomy:
        return centre + ray / abs(ray) * (RADIUS + 1)
    return centre + ray / max(abs(ray.real) / layout.half_width, abs(ray.imag) / layout.half_height)


def _bent(start: complex, end: complex, bend: float, layout: Layout) -> Bezier:
    along = end - start
    aside = along / abs(along) * 1j * bend
    leaving, arriving = start + along / 3 + aside, end - along / 3 + aside
    if not layout.roomy and (along.real if layout.across else along.imag) > 0:
        side = layout.half_width if layout.across else layout.half_height * 1j
        slide = 0 if layout.across else max(-18, min(18, along.real / 8))
        start, end = start + side + slide, end - side - slide
        return Bezier(
            start, start + (end - start) / 3 + aside, end - (end - start) / 3 + aside, end
        )
    return Bezier(_rim(start, leaving, layout), leaving, arriving, _rim(end, arriving, layout))


def _loop(centre: complex, size: int, layout: Layout) -> Bezier:
    if layout.roomy:
        # Lean away from the name of a unit just above.
        crowded = any(
            n.real == centre.real and n.imag < centre.imag for n in layout.places.values()
        )
        lean = (0.6 + 0.8j if crowded else 1) * (1 + size / 3)
        out, back = (centre + lean * way for way in (-32 - 58j, 32 - 58j))
        return Bezier(_rim(centre, out, layout), out, back, _rim(centre, back, layout))
    edge, reach = centre + layout.half_width, 24 + 8 * size
    return Bezier(edge - 5j, edge + reach - 16j, edge + reach + 16j, edge + 5j)


def _blocked(curve: Bezier, others: list[complex], layout: Layout) -> int:
    """How much of the curve runs over other nodes, or off the picture."""
    points = [curve.at(step / 12) for step in range(1, 12)]
    return sum(
        not (4 < p.real < labels.NARROW - 4 and 6 < p.imag < layout.height - 6)
        or any(
            abs((p - node).real) < layout.half_width + 6
            and -layout.half_height - 8
            < (p - node).imag
            < layout.half_height + 6 + 16 * layout.roomy
            for node in others
        )
        for p in points
    )


def _routes(wires: tuple[tuple[str, str], ...], layout: Layout) -> tuple[Bezier, ...]:
    curves = []
    taken: dict[tuple[str, str], list[float]] = defaultdict(list)
    for source, reader in wires:
        start, end, used = layout.places[source], layout.places[reader], taken[source, reader]
        if start == end:
            used.append(0)
            curves.append(_loop(start, min(len(used) - 1, 3), layout))
            continue
        forward = ((end - start).real if layout.across else (end - start).imag) > 0
        bends = (0, -24, 24, -48, 48, -72, 72, -100, 100) if forward else (52, 76, 100, -64, 124)
        free = [bend for bend in bends if bend not in used] or [bends[-1]]
        bend = free[0]
        if len(wires) <= _MOST_ROUTED:
            others = [node for node in layout.places.values() if node not in (start, end)]
            least = None
            for each in free:
                blocked = _blocked(_bent(start, end, each, layout), others, layout)
                if least is None or blocked < least:
                    bend, least = each, blocked
                if not blocked:
                    break
        used.append(bend)
        curves.append(_bent(start, end, bend, layout))
    return tuple(curves)


# A keystroke seldom changes the wiring, and placing wires and labels is most of a diagram's cost.
_kept_routes = lru_cache(maxsize=512)(_routes)


def _line(d: str, colour: str, width: float, opacity: float = 1) -> str:
    dashes = "5 3" if colour == NEGATIVE else "none"
    style = {"stroke_width": width, "stroke_dasharray": dashes, "stroke_opacity": opacity}
    return element("path", d=d, fill="none", stroke=colour, **style)


def _lines(wires: list[Wire], curves: tuple[Bezier, ...]) -> str:
    """Wires that look alike share a path. The heavier a weight is in its unit, the thicker."""
    heaviest: dict[str, fmpq] = defaultdict(fmpq)
    for wire in wires:
        heaviest[wire.reader] = max(heaviest[wire.reader], abs(wire.weight or fmpq(0)))
    paths = defaultdict(list)
    into = Counter(round(curve.end.real / 30) for curve in curves)
    for wire, curve in zip(wires, curves, strict=True):
        heavy = wire.weight is not None and 2 * abs(wire.weight) > heaviest[wire.reader]
        crowd = into[round(curve.end.real / 30)]
        width, opacity = (1.2, 1) if crowd <= 40 else (0.7, 0.7) if crowd < 200 else (0.35, 0.5)
        straight = abs(curve.at(0.5) - (curve.start + curve.end) / 2) < 0.1
        rest = f"L{_xy(curve.end)}" if straight else f"C{' '.join(map(_xy, curve[1:]))}"
        paths[wire.colour, width * (1.6 if heavy else 1), opacity].append(
            f"M{_xy(curve.start)}{rest}"
        )
    return "".join(_line("".join(path), *style) for style, path in paths.items())


def _ring(centre: complex) -> str:
    style = {"fill": "none", "stroke": INK, "stroke_width": 1.8}
    return element("circle", cx=centre.real, cy=centre.imag, r=4, **style)


def _square(centre: complex) -> str:
    return element("rect", x=centre.real - 3, y=centre.imag - 3, width=6, height=6, fill=INK)


def _ends(wires: list[Wire], curves: tuple[Bezier, ...]) -> str:
    parts = []
    for wire, curve in zip(wires, curves, strict=True):
        back = curve.arriving - curve.end
        back /= abs(back) or 1
        if wire.weight is None:
            parts.append(_ring(curve.end + 4 * back))
        elif len(wires) <= 40:
            corners = (curve.end + back * corner for corner in (-1, 8 + 3.6j, 8 - 3.6j))
            parts.append(element("path", d=f"M{' '.join(map(_xy, corners))}z", fill=wire.colour))
    return "".join(parts)


def _delay_marks(wires: list[Wire], curves: tuple[Bezier, ...]) -> str:
    marked = [curve for wire, curve in zip(wires, curves, strict=True) if wire.signal.delay]
    return "".join(_square(curve.at(0.4)) for curve in marked[:200])


def _pill_width(words: str) -> float:
    """With room for the widest of the usual fonts, whose bold digits and minus are broad."""
    return max(19, 10 + sum(5.8 if c in "./[]" else 11 if c in "−≈" else 9.1 for c in words))


def _pill(words: str, at: complex, colour: str) -> str:
    width = _pill_width(words)
    box = {"x": at.real - width / 2, "y": at.imag - 9, "width": width, "height": 18, "rx": 9}
    lettering = {"fill": "#fff", "font_size": 13, "font_weight": 600, "text_anchor": "middle"}
    return element("rect", fill=colour, **box) + text(words, at.real, at.imag + 4.6, **lettering)


def _labels(wires: list[Wire], curves: tuple[Bezier, ...], layout: Layout, clocked: bool) -> str:
    words = [wire.label(clocked) for wire in wires]
    places = _places(tuple(_pill_width(each) / 2 * bool(each) for each in words), curves, layout)
    return "".join(
        _pill(label, at, NEUTRAL if wire.weight is None else wire.colour)
        for wire, label, at in zip(wires, words, places, strict=True)
        if label
    )


@lru_cache(maxsize=1024)
def _places(halves: tuple[float, ...], curves: tuple[Bezier, ...], layout: Layout) -> list[complex]:
    """Each label slides along its wire to where it covers least, and is least ambiguous."""
    boxes = [(node, layout.half_width, layout.half_height) for node in layout.places.values()]
    if layout.roomy:
        boxes += [(node + 33j, 36, 7) for node in layout.places.values()]
    samples = [[curve.at(step / 10) for step in range(1, 10)] for curve in curves]
    points = np.array(samples)
    near = abs(points[:, :, None, None] - points) < 13 if samples else np.empty((0, 0, 0, 0))
    crossings = (near.sum(axis=(2, 3)) - np.einsum("wpwq->wp", near.astype(int))).tolist()
    places = []
    for half, own, crossed in zip(halves, samples, crossings, strict=True):
        costs = []
        for step, at in enumerate(own[1:-1], 2):
            covered = sum(
                max(0, half + wide + 2 - abs((at - centre).real))
                * max(0, 10 + tall - abs((at - centre).imag))
                for centre, wide, tall in boxes
                if abs(at - centre) < half + wide + tall + 12
            )
            costs.append(covered + 12 * crossed[step - 1] + abs(step - 5.6))
        places.append(own[1 + costs.index(min(costs))])
        boxes += [(places[-1], half, 9)] * bool(half)
    return places

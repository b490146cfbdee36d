"""A region problem: where target and network are on, where they differ, and the witness."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product
from zlib import crc32

from flint import fmpq

from engine.evaluate import exact, floats
from engine.kinds.finding import Point
from engine.kinds.region import window
from engine.model import numbers
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.pictures import axes, class_map, number_line, shapes
from engine.pictures.axes import Scale, figure
from engine.pictures.labels import WIDTH, clipped, legend
from engine.pictures.layers import Overlay, Overlays
from engine.pictures.shapes import Paths
from engine.pictures.svg import INK, NETWORK, TARGET, WRONG, Picture, element, picture, text
from engine.solvers.planar.cells import Bounds

_LEFT, _RIGHT = 58, 404
_ROW = 34
_HEADING = 20
_MAX_PANELS = 3
# The view widens to take in a witness up to this many times its own size away.
_MAX_STRETCH = 3

_WORDS: dict[Overlay, str] = {
    "ignored": "not judged",
    "target": "target",
    "network": "network",
    "wrong": "wrong",
}
_COLOURS: dict[Overlay, str] = {
    "ignored": INK,
    "target": TARGET,
    "network": NETWORK,
    "wrong": WRONG,
}
_SWATCH = Paths("M-9-6H9V6H-9Z", "M-9-6H9V6H-9Z")


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    if problem.classes or (network and (is_large(network) or problem.by_largest(network))):
        return class_map.draw(problem, network, witness, compare=compare)
    point = witness[-1] if witness else None
    shown: list[Overlay] = ["target"] if network is None else ["network"]
    if network is not None and compare:
        shown = ["target", "network", "wrong"]
    if problem.where is not None:
        shown.insert(0, "ignored")
    fixed = {n: point[n] for n in problem.inputs[2:]} if point else _slice(problem)
    view = _view(problem, fixed, point)
    outputs = _outputs(problem, network if compare else None, point)
    # Two pictures on a page share this name only if they are alike.
    hatch = f"hatch-{crc32(repr((problem.title, view, point, shown)).encode()):x}"

    parts, drawn, y = [], set(), 4.0
    if fixed:
        parts.append(text(clipped(f"Slice at {_written(fixed)}", 56), _LEFT, y + 12))
        y += _HEADING
    for output in outputs:
        if len(problem.outputs) > 1:
            parts.append(text(f"Output {clipped(output, 40)}", _LEFT, y + 14, font_weight=600))
            y += _HEADING
        panel = _Map(Overlays(problem, network, output, view, fixed), y + 6, len(shown))
        parts.append(panel.draw(shown, hatch, point, probed=output == outputs[0]))
        drawn |= panel.drawn
        y = panel.bottom + 42

    entries = [
        (_painted({layer: _SWATCH}, hatch, compared="wrong" in shown), _WORDS[layer])
        for layer in shown
        if layer in drawn and len(view) == 2  # on a number line, each row has its label
    ]
    if point:
        away = "" if all(lo <= point[n] <= hi for n, (lo, hi) in view.items()) else ", out of view"
        entries.append((_marker(0, 0), clipped(_written({n: point[n] for n in view}), 36) + away))
    if problem.margin and "target" in shown:
        margin = clipped(numbers.typed(problem.margin), 10)
        entries.append(("", f"Not judged within {margin} of the target's boundary."))
    key, y = legend(entries, y)
    alternative = _described(view, fixed, shown, drawn, point)
    return picture(WIDTH, y + 2, alternative, _hatching(hatch), *parts, key)


class _Map:
    def __init__(self, layers: Overlays, top: float, rows: int) -> None:
        self.layers, self.top = layers, top
        self.drawn: set[Overlay] = set()
        (low, high), *others = layers.view.values()
        self.flat = not others
        start, stop = others[0] if others else (numbers.ZERO, numbers.ONE)
        shape = floats.number((stop - start) / (high - low))
        height = (_RIGHT - _LEFT) * (shape if 0.4 <= shape <= 1.2 else 1)
        self.bottom = top + (rows * _ROW if self.flat else height)
        self.across = Scale(low, high, _LEFT + 26 * self.flat, _RIGHT)
        self.up = Scale(start, stop, self.bottom, top)

    def draw(self, shown: list[Overlay], hatch: str, point: Point | None, probed: bool) -> str:
        across, up, view = self.across, self.up, self.layers.view
        first, second, *_ = *view, None
        parts = [axes.frame(across, up, (first, second), upright_ticks=0 if self.flat else 7)]
        self.drawn = {layer for layer in shown if layer in ("target", "network")}
        parts.append(self._rows(shown) if self.flat else self._shapes(shown, hatch))
        if point:
            x, *y = (min(max(point[name], low), high) for name, (low, high) in view.items())
            parts.append(_marker(across.at(x), up.at(y[0]) if y else self.bottom - _ROW / 2))
        return axes.tappable(across, up, *parts) if probed else element("g", *parts)

    def _rows(self, shown: list[Overlay]) -> str:
        parts = []
        for index, layer in enumerate(shown):
            y = self.top + (index + 0.5) * _ROW
            parts.append(text(_WORDS[layer], self.across.start - 8, y + 4, text_anchor="end"))
            if row := number_line.row(self.layers, layer, self.across, y, _COLOURS[layer]):
                parts.append(row)
                self.drawn.add(layer)
        return "".join(parts)

    def _shapes(self, shown: list[Overlay], hatch: str) -> str:
        found = {layer: shapes.of(self.layers, layer, self.across, self.up) for layer in shown}
        found = {layer: shape for layer, shape in found.items() if any(shape)}
        self.drawn.update(found)
        return _painted(found, hatch, compared="wrong" in shown)


def _painted(found: dict[Overlay, Paths], hatch: str, *, compared: bool) -> str:
    """Layers differ in more than colour: a solid outline, a dashed one, hatching, and grey.

    Beside the target the network is an outline alone, since two tints would mix to a third.
    """
    styles: dict[Overlay, tuple[str, float, float, str]] = {
        "ignored": (INK, 0.14, 0, "none"),
        "wrong": (f"url(#{hatch})", 1, 1.5, "none"),
        "target": (TARGET, 0.22, 2.5, "none"),
        "network": (NETWORK, 0 if compared else 0.22, 2.5, "6 6"),
    }
    faces, thin = [], []
    outlines: list[str] = []
    for layer, shape in found.items():
        fill, opacity, width, dashes = styles[layer]
        colour, thick = _COLOURS[layer], {"ignored": 1.0, "wrong": 5.0}.get(layer, width)
        line = {"stroke": colour, "stroke_dasharray": dashes}
        faces.append(element("path", d=shape.faces, fill=fill, fill_opacity=opacity, class_=layer))
        outline = element("path", d=shape.outline, stroke_width=width, **line)
        outlines.insert(0 if layer == "wrong" else len(outlines), outline)
        if shape.edges:
            thin.append(element("path", d=shape.edges, stroke_width=thick, class_=layer, **line))
        dot = {"r": thick + 1, "fill": colour, "class_": layer}
        thin += [element("circle", cx=x, cy=y, **dot) for x, y in shape.points]
    return element("g", *faces, *outlines, *thin, fill="none", stroke_linejoin="round")


def _hatching(name: str) -> str:
    wash = element("rect", width=6, height=6, fill=WRONG, opacity=0.15)
    stripe = element("rect", width=2, height=6, fill=WRONG, opacity=0.85)
    size = {"width": 6, "height": 6, "patternUnits": "userSpaceOnUse"}
    return element("pattern", wash, stripe, id=name, patternTransform="rotate(45)", **size)


def _marker(x: float, y: float) -> str:
    ring = element("circle", cx=x, cy=y, r=8.5, fill="none", stroke=INK, stroke_width=2)
    return element("g", ring, element("circle", cx=x, cy=y, r=2, fill=INK), class_="marker")


def _slice(problem: Problem) -> Point:
    """Values for the inputs past the second: level, rising or falling, whichever shows a target."""
    names = problem.inputs[:2]
    level, *sloped = (
        {
            name: window.middle(problem, name) + (0 if name in problem.domain else slope * place)
            for place, name in enumerate(problem.inputs[2:])
        }
        for slope in (0, 1, -1)
    )
    for fixed in (level, *sloped) if len(level) > 1 else ():
        sides = window.around(problem, names, fixed)
        for at in product(*([lo + (hi - lo) * k / 8 for k in range(9)] for lo, hi in sides)):
            with suppress(ProblemError):
                if any(exact.expect(problem, [dict(zip(names, at, strict=True)) | fixed]).values()):
                    return fixed
    return level


def _view(problem: Problem, fixed: Point, point: Point | None) -> dict[str, Bounds]:
    view, names = {}, problem.inputs[:2]
    for name, (low, high) in zip(names, window.around(problem, names, fixed), strict=True):
        size = high - low
        if not size:
            low, high = low - 1, high + 1
        elif point and name not in problem.domain and not low < point[name] < high:
            start, stop = min(low, point[name] - size / 8), max(high, point[name] + size / 8)
            if stop - start <= (1 + _MAX_STRETCH) * size:
                low, high = window.rounded(start, stop)
        view[name] = low, high
    return view


def _outputs(problem: Problem, network: Network | None, point: Point | None) -> list[str]:
    """The first few, but those that are wrong at the witness ahead of the rest."""
    outputs = list(problem.outputs)
    if len(outputs) > 1 and network and point:
        with suppress(ProblemError, Undecided):
            replay = exact.replay(problem, network, [point])
            outputs.sort(key=lambda name: replay.got[name] == replay.expected.get(name))
    return outputs[:_MAX_PANELS]


def _short(value: fmpq) -> str:
    return figure(floats.number(value))


def _written(point: Point) -> str:
    def value(number: fmpq) -> str:
        typed = numbers.typed(number).replace("-", "−", number < 0)
        return f"= {typed}" if len(typed) <= 10 else f"≈ {_short(number)}"

    return ", ".join(f"{name} {value(number)}" for name, number in islice(point.items(), 8))


def _described(
    view: dict[str, Bounds],
    fixed: Point,
    shown: list[Overlay],
    drawn: set[Overlay],
    point: Point | None,
) -> str:
    subjects = " and ".join(f"the {layer}" for layer in shown if layer in ("target", "network"))
    spans = " and ".join(f"{n} from {_short(lo)} to {_short(hi)}" for n, (lo, hi) in view.items())
    words = f"Where {subjects} {'are' if 'wrong' in shown else 'is'} on, for {spans}"
    words += f", on the slice at {_written(fixed)}." if fixed else "."
    if "wrong" in drawn:
        words += " The places where they differ are marked as wrong."
    return f"{words} The point {_written(point)} is marked." if point else words

"""A framed plot with ticks, and the range of inputs that a tolerance problem is drawn over."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.lowering.programs import Program
from engine.lowering.translation import Translator
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.pictures import axes
from engine.pictures.axes import Scale
from engine.pictures.svg import element

Span = tuple[float, float]
LARGEST = 1e300


@dataclass(frozen=True)
class Chart:
    """A plot's box in pixels, and the values that its two axes span."""

    left: float
    top: float
    width: float
    height: float
    across: Span
    up: Span

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def x(self, value: Array) -> Array:
        return self.left + self.width * _share(value, self.across)

    def y(self, value: Array) -> Array:
        return self.bottom - self.height * _share(value, self.up)

    def tappable(self, *children: str) -> str:
        return axes.tappable(*self._scales(), *children)

    def frame(self, across: str | None, up: str | None = None, *, upright_ticks: int = 5) -> str:
        """With the name of the input that runs across, its ticks are labelled too."""
        return axes.frame(*self._scales(), (across, up), upright_ticks=upright_ticks)

    def cells(self, filled: NDArray[np.bool_], *children: str, **style: object) -> str:
        """A grid of cells stretched over the plot. `children` are drawn with cells as units."""
        scale = f"scale({self.width / filled.shape[1]:.4f} {self.height / filled.shape[0]:.4f})"
        place = f"translate({self.left:g} {self.top:g}) {scale}"
        return element("g", element("path", d=mosaic(filled), **style), *children, transform=place)

    def _scales(self) -> tuple[Scale, Scale]:
        across = _scale(self.across, self.left, self.left + self.width)
        return across, _scale(self.up, self.bottom, self.top)


def runs(mask: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def mosaic(filled: NDArray[np.bool_]) -> str:
    """A path that covers the true cells of a grid, each one unit square."""
    return "".join(
        f"M{run.start} {y}H{run.stop}v1H{run.start}z"
        for y, row in enumerate(filled)
        for run in runs(row)
    )


def plain(value: fmpq) -> float:
    return min(max(floats.number(value), -LARGEST), LARGEST)


def padded(low: float, high: float, share: float) -> Span:
    """A span with room at each end, and some width even if its ends are one."""
    low, high = max(float(low), -LARGEST), min(float(high), LARGEST)
    size = max(abs(low), abs(high))
    room = (high - low) * share if high - low > max(size * 1e-12, 1e-300) else max(size / 2, 1)
    return low - room, high + room


def view(problem: Problem, network: Network | None, name: str, marked: fmpq | None) -> Span:
    """An input's domain, or if it has none, enough to show where things bend."""
    if name in problem.domain:
        low, high = problem.domain[name]
        return padded(plain(low), plain(high), 0)
    places = [
        -unit.bias / weight
        for unit in (network.units if network and not is_large(network) else ())
        if len(unit.weights) <= 2 and all(signal.name in problem.inputs for signal in unit.weights)
        for signal, weight in unit.weights.items()
        if signal.name == name and weight
    ]
    with suppress(Undecided):
        places += _bends(problem, problem.inputs.index(name))
    near = [-1.0, 1.0, *(plain(place) for place in places if abs(place) <= 1000)]
    near += [] if marked is None else [plain(marked)]
    return padded(min(near), max(near), 0.4)


def _bends(problem: Problem, axis: int) -> list[fmpq]:
    translator = Translator(problem.inputs, Budget(20_000))
    [variable] = translator.inputs[axis].terms
    program = Program([translator.expression(each) for each in problem.target.values()])
    sums = [atom.arguments[0] for atom in program.atoms if atom.arguments]
    return [-z.constant / z.terms[variable] for z in sums if z.affine and variable in z.terms]


def _share(value: Array, span: Span) -> Array:
    return ((value - span[0]) / (span[1] - span[0])).clip(0, 1)


def _scale(span: Span, start: float, stop: float) -> Scale:
    # The shortest decimal, so that a span which ends at 0.3 has a tick there.
    low, high = (fmpq(*Decimal(repr(end)).as_integer_ratio()) for end in span)
    return Scale(low, high, start, stop)

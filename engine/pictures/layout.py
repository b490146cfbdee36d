"""Where a network's inputs and units go in its diagram, and which are left out."""

from collections import defaultdict
from dataclasses import dataclass, field

from engine.model.network import Network
from engine.pictures.labels import NARROW as WIDTH

RADIUS = 21
_ROOMY = 6  # the most circles in a column
_LONGEST_COLUMN = 32
_LONGEST_ROW = 6
_MOST_ROWS = 22


@dataclass
class Layout:
    """Shallow networks run left to right and deep ones downwards; crowded ones use small boxes."""

    across: bool
    roomy: bool
    half_width: float = RADIUS
    half_height: float = RADIUS
    height: float = 0
    places: dict[str, complex] = field(default_factory=dict)
    gaps: list[tuple[complex, str]] = field(default_factory=list)  # notes of what is left out

    def __hash__(self) -> int:
        """Nothing changes a layout once `arrange` has returned it."""
        return hash(tuple(self.places.items()))


def _ranks(network: Network) -> dict[str, int]:
    """Each name's layer. Delays count too for a unit that reads nothing in the same tick."""
    ranks = dict.fromkeys(network.inputs, 0)
    read: set[str] = set()
    for unit in network.units:
        signals = [s for s in (*unit.weights, *unit.vetoes) if s.name != unit.name]
        now = [signal for signal in signals if not signal.delay]
        ranks[unit.name] = 1 + max((ranks.get(s.name, 0) for s in now or signals), default=0)
        read.update(signal.name for signal in signals)
    last = max(ranks.values())
    return ranks | {name: last for name in network.outputs if name not in read}


def _layers(ranks: dict[str, int]) -> list[list[str]]:
    layers = defaultdict(list)
    for name, rank in ranks.items():
        layers[rank].append(name)
    return [layers[rank] for rank in sorted(layers)]


def _abridged(names: list[str], most: int, kept: int) -> list[str | int]:
    """A number stands for that many names left out."""
    if len(names) <= most:
        return [*names]
    return [*names[: kept - 2], len(names) - kept + 1, names[-1]]


def arrange(network: Network) -> Layout:
    ranks = _ranks(network)
    if len(network.inputs) > _LONGEST_COLUMN:
        # Not all can be shown, so those that some unit reads come first.
        read = {signal.name for unit in network.units for signal in unit.weights}
        ranks = {n: 0 for n in network.inputs if n in read} | ranks
    layers = _layers(ranks)
    widest = max(map(len, layers))
    if len(layers) <= 4 and widest <= _ROOMY:
        pitch = 108 if widest <= 3 and len(network.units) > 2 else 86
        return _columns(layers, Layout(across=True, roomy=True), pitch, margin=30)
    if len(layers) <= 4:
        layout = Layout(across=True, roomy=False, half_width=56 - 7 * len(layers), half_height=10)
        return _columns(layers, layout, pitch=24, margin=layout.half_width + 3)
    # In a deep network an input enters just above its first reader, not all the way up.
    first_read: dict[str, int] = {}
    for unit in sorted(network.units, key=lambda unit: -ranks[unit.name]):
        first_read.update((s.name, ranks[unit.name]) for s in (*unit.weights, *unit.vetoes))
    ranks.update((name, first_read.get(name, 1) - 1) for name in network.inputs)
    return _rows(_layers(ranks))


def _place(layout: Layout, entry: str | int, at: complex) -> None:
    if isinstance(entry, str):
        layout.places[entry] = at
    else:
        layout.gaps.append((at, f"⋮ {entry:,} more" if layout.across else f"+{entry:,}"))


def _columns(layers: list[list[str]], layout: Layout, pitch: float, margin: float) -> Layout:
    columns = [_abridged(layer, _LONGEST_COLUMN, 12) for layer in layers]
    tallest = max(map(len, columns))
    layout.height = pitch * tallest + (30 if layout.roomy else 14)
    margin = max(margin, 70 if len(columns) == 2 and layout.roomy else 0)
    for place, column in enumerate(columns):
        x = margin + (WIDTH - 2 * margin) * place / max(len(columns) - 1, 1)
        spacing = pitch if layout.roomy else min(pitch * tallest / len(column), 2.4 * pitch)
        for row, entry in enumerate(column):
            y = layout.height / 2 + spacing * (row - (len(column) - 1) / 2)
            _place(layout, entry, complex(x, y))
    return layout


def _rows(layers: list[list[str]]) -> Layout:
    left_out = layers[9:-4] if len(layers) > _MOST_ROWS else []
    shown = [*layers[:9], [], *layers[-4:]] if left_out else layers
    rows = [_abridged(layer, _LONGEST_ROW, 5) for layer in shown]
    spacing = min(WIDTH / max(map(len, rows)), 125)
    half_width = min(spacing / 2 - 2, 46)
    layout = Layout(across=False, roomy=False, half_width=half_width, half_height=10)
    pitch = 64 if len(rows) < 9 else 48
    layout.height = pitch * (len(rows) - 1) + 56
    for place, row in enumerate(rows):
        y = 30 + pitch * place
        if not row:
            layout.gaps.append((complex(WIDTH / 2, y), f"⋮ {len(left_out):,} more layers"))
        for column, entry in enumerate(row):
            _place(layout, entry, complex(WIDTH / 2 + spacing * (column - (len(row) - 1) / 2), y))
    return layout

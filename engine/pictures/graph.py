"""The diagram of a network: units, weights, delays and vetoes, and what fires at one input."""

from html import escape

from engine.evaluate import exact
from engine.language.text import counted
from engine.model.activations import THRESHOLDS
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import HALF
from engine.pictures import labels, wires
from engine.pictures.layout import RADIUS, Layout, arrange
from engine.pictures.svg import INK, NETWORK, Picture, element, picture, text

_ON_AMBER = "#1a1a1a"
_MOST_DESCRIBED = 8
_SYMBOLS = {
    "linear": "Σ",
    "sigmoid": "σ",
    "softplus": "soft+",
    "leaky_relu": "leaky",
    "gelu_tanh": "gelu′",
}


def draw(
    network: Network, trace: exact.Trace | None = None, inputs: exact.Point | None = None
) -> Picture:
    layout = arrange(network)
    values = {**(inputs or {}), **{name: pair[1] for name, pair in (trace or {}).items()}}
    units = {unit.name: unit for unit in network.units}
    connections, entries = wires.draw(network, layout)
    nodes = [
        _node(name, units.get(name), at, layout, values.get(name), name in network.outputs)
        for name, at in layout.places.items()
    ]
    gaps = [_centred(words, at, font_style="italic") for at, words in layout.gaps]
    ring = {"r": 7, "stroke": INK, "stroke_width": 1.3}
    entries.append((element("circle", fill="none", **{**ring, "stroke_width": 3}), "output"))
    if trace:
        entries.append((element("circle", fill=NETWORK, **ring), "active"))
    if any(unit.activation in THRESHOLDS for unit in network.units):
        entries.append(("", "≥ T: fires when its weighted sum reaches T."))
    used = sorted({unit.activation for unit in network.units} & _SYMBOLS.keys())
    entries += [("", f"{_SYMBOLS[name]} is a {name} unit.") for name in used]
    if layout.gaps:
        entries.append(("", f"{_size(network)}."))
    legend, bottom = labels.legend(
        sorted(entries, key=lambda e: not e[0]), layout.height, labels.NARROW
    )
    alternative = _alternative(network, trace)
    parts, zoom = (connections, *nodes, *gaps, legend), labels.ZOOM
    return picture(labels.NARROW, bottom + 4, alternative, *parts, zoom=zoom)


def _centred(words: str, at: complex, **style: str | float) -> str:
    return text(words, at.real, at.imag + 4.3, text_anchor="middle", **style)


def _active(unit: Unit | None, output: exact.Value) -> bool:
    return output > (HALF if unit and unit.activation == "sigmoid" else 0)


def _rule(unit: Unit) -> tuple[str, str]:
    """What the unit does to its weighted sum, in two short parts."""
    if unit.activation in THRESHOLDS:
        test = f"{'>' if unit.activation == 'strict_step' else '≥'} {labels.number(-unit.bias, 4)}"
        return test, "±1" if unit.activation == "sign" else ""
    bias = labels.number(unit.bias, 4) if unit.bias else ""
    return (
        _SYMBOLS.get(unit.activation, unit.activation),
        f"+{bias}" if unit.bias > 0 else bias,
    )


def _node(
    name: str,
    unit: Unit | None,
    at: complex,
    layout: Layout,
    value: exact.Value | None,
    output: bool,
) -> str:
    lit = value is not None and _active(unit, value)
    ink = _ON_AMBER if lit else INK
    style: dict[str, str | float] = {
        "fill": NETWORK if lit else INK,
        "fill_opacity": 1 if lit else 0.07,
        "stroke": INK,
        "stroke_opacity": 1 if unit else 0.45,
        "stroke_width": 3 if output else 1.3,
    }
    first, second = _rule(unit) if unit else ("", "")
    shown = "" if value is None else labels.number(value, 4)
    tip = " ".join(filter(None, (name, first, second, shown and f"(outputs {shown})")))
    wide, tall = layout.half_width, layout.half_height
    box = {"x": at.real - wide, "y": at.imag - tall, "width": 2 * wide, "height": 2 * tall}
    parts = [element("title", escape(tip)), element("rect", rx=tall if unit else 5, **box, **style)]
    if not layout.roomy:
        room = int(2 * wide / (13 * labels.LETTER) - 0.5)
        fits = len(f"{name} {first}") <= room
        words = f"{name} {first}" if fits else labels.clipped(name, room)
        return element("g", *parts, _centred(words, at, fill=ink))
    equals = shown and (f" {shown[0]} {shown[1:]}" if shown[0] == "≈" else f" = {shown}")
    caption = labels.clipped(name, 12) + equals
    if unit is None and len(name) <= 5:
        first, caption = name, equals.strip()
    elif unit is None:
        first, caption = shown, labels.clipped(name, 11)
    if unit and len(first) > 4 and not second and first[0] in "≥>":
        first, second = first[0], first[1:].strip()
    size = 14 if len(first) <= 3 else 12.5
    parts.append(_centred(first, at - 7j * bool(second), fill=ink, font_size=size, font_weight=600))
    parts.append(_centred(second, at + 8j, fill=ink, font_size=12.5))
    half = len(caption) * 13 * labels.LETTER / 2
    below = complex(min(max(at.real, half + 2), labels.NARROW - half - 2), at.imag + RADIUS + 11)
    return element("g", *parts, _centred(caption, below))


def _size(network: Network) -> str:
    connections = sum(len(unit.weights) + len(unit.vetoes) for unit in network.units)
    return (
        f"{counted(len(network.inputs), 'input')}, "
        f"{counted(len(network.units), 'unit')} and "
        f"{counted(connections, 'connection')}"
    )


def _described(unit: Unit) -> str:
    def named(signal: Signal) -> str:
        return signal.name + (f" {counted(signal.delay, 'tick')} ago" if signal.delay else "")

    terms = [f"{labels.number(w)} times {named(s)}" for s, w in [*unit.weights.items()][:4]]
    total = " plus ".join(terms or ["0"]) + (" and more" if len(unit.weights) > 4 else "")
    vetoes = "".join(f", unless vetoed by {named(veto)}" for veto in unit.vetoes[:2])
    if unit.activation in THRESHOLDS:
        test = "above" if unit.activation == "strict_step" else "at least"
        return f"{unit.name} fires when {total} is {test} {labels.number(-unit.bias)}{vetoes}."
    bias = labels.number(unit.bias)
    rule = unit.activation + f" ({', '.join(map(labels.number, unit.parameters))})" * bool(
        unit.parameters
    )
    return f"{unit.name} is a {rule} unit on {total}, with bias {bias}{vetoes}."


def _alternative(network: Network, trace: exact.Trace | None) -> str:
    sentences = [f"A network with {_size(network)}."]
    if len(network.units) <= _MOST_DESCRIBED:
        sentences += map(_described, network.units)
    if trace:
        lit = [unit.name for unit in network.units if _active(unit, trace[unit.name][1])]
        names = ", ".join(lit) if len(lit) <= _MOST_DESCRIBED else counted(len(lit), "unit")
        sentences.append(f"Active at this input: {names or 'no unit'}.")
    return " ".join(sentences)

"""The diagram of a large network: a bar for each layer, as wide as the layer is."""

from math import log

from engine.feedback import layers
from engine.language.text import counted
from engine.model.network import Network
from engine.pictures import labels
from engine.pictures.svg import INK, NETWORK, TARGET, Picture, element, picture, text

_PITCH, _THICK = 52, 20
_MIDDLE, _WIDEST, _WORDS = 56, 104, 116
_MOST_LAYERS = 14


def draw(network: Network) -> Picture:
    rows = [(len(network.inputs), counted(len(network.inputs), "input"), "")]
    for kind, units, activation, parameters in layers.summaries(network):
        facts = [kind] * (kind != "units") + [counted(parameters, "parameter")] * bool(parameters)
        rows.append((units, counted(units, f"{activation} unit"), ", ".join(facts)))
    if len(rows) > _MOST_LAYERS:
        rows[8:-3] = [(0, counted(len(rows) - 11, "more layer"), "")]
    widest = log(1 + max(size for size, _, _ in rows))
    halves = [max(7, _WIDEST / 2 * (log(1 + size) / widest) ** 2) for size, _, _ in rows]
    parts = []
    for place, ((size, title, details), half) in enumerate(zip(rows, halves, strict=True)):
        top = 12 + _PITCH * place
        if place:
            above = halves[place - 1] - 3
            d = (
                f"M{_MIDDLE - above:.1f} {top - _PITCH + _THICK}h{2 * above:.1f}"
                f"L{_MIDDLE + half - 3:.1f} {top}H{_MIDDLE - half + 3:.1f}z"
            )
            parts.append(element("path", d=d, fill=INK, fill_opacity=0.09))
        if size:
            box = {"x": _MIDDLE - half, "y": top, "width": 2 * half, "height": _THICK, "rx": 5}
            edge = {"stroke": INK, "stroke_width": 2.5 if place == len(rows) - 1 else 1}
            colour = NETWORK if place else TARGET
            parts.append(element("rect", fill=colour, fill_opacity=0.55, **box, **edge))
        else:
            parts.append(text("⋮", _MIDDLE, top + 15, text_anchor="middle"))
        line = top + (7 if details else 15)
        parts.append(text(labels.clipped(title, 25), _WORDS, line, font_weight=600))
        parts.append(text(labels.clipped(details, 30), _WORDS, line + 17, opacity=0.8))
    total = (
        f"{counted(network.size, 'unit')} and {counted(network.parameter_count, 'parameter')}"
        " in all."
    )
    legend, end = labels.legend([("", total)], _PITCH * len(rows) - 6)
    told = "; then ".join(f"{title} ({more})" if more else title for _, title, more in rows)
    alternative, zoom = f"A network in layers: {told}. {total}", labels.ZOOM
    return picture(labels.NARROW, end + 2, alternative, *parts, legend, zoom=zoom)

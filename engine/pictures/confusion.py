"""A confusion matrix: how many points of each class a network takes for each other."""

import numpy as np

from engine.model.decimals import Wholes
from engine.pictures import labels
from engine.pictures.svg import INK, RIGHT, WRONG, Picture, element, picture, text

_LEFT, _TOP = 52, 44
_MOST_NUMBERED = 12
_WIDEST_CELL = 56


def draw(wanted: Wholes, given: Wholes, classes: int) -> Picture:
    """A tie is given as -1, and has a column if there is any."""
    counts = np.zeros((classes, classes + 1), np.int64)
    np.add.at(counts, (wanted, given), 1)
    counts = counts if counts[:, -1].any() else counts[:, :-1]
    names = [*map(str, range(classes)), "tie"][: counts.shape[1]]
    wide = min(_WIDEST_CELL, (labels.WIDTH - _LEFT - 6) / len(names))
    tall = min(wide, 26)
    left = max(_LEFT, (labels.WIDTH - wide * len(names)) / 2)
    top, bottom = _TOP, _TOP + tall * classes
    missed = np.where(np.eye(*counts.shape, dtype=bool), 0, counts)
    parts = [_centred("the network's answer", left + wide * len(names) / 2, top - 28)]
    turned = f"translate({left - 34:.1f} {(top + bottom) / 2:.1f}) rotate(-90)"
    parts.append(_centred("label", 0, 0, transform=turned))
    for place in range(0, len(names), 1 + int(17 // wide)):
        parts.append(_centred(names[place], left + wide * (place + 0.5), top - 7, font_weight=600))
        if place < classes:
            y = top + tall * (place + 0.5) + 4.5
            parts.append(text(names[place], left - 7, y, text_anchor="end", font_weight=600))
    for row, column in np.argwhere(counts).tolist():
        count, x, y = int(counts[row, column]), left + wide * column, top + tall * row
        tint = (RIGHT, 0.3) if row == column else (WRONG, 0.18 + 0.5 * count / missed.max())
        box = {"x": x + 0.5, "y": y + 0.5, "width": wide - 1, "height": tall - 1}
        parts.append(element("rect", fill=tint[0], fill_opacity=tint[1], **box))
        if classes <= _MOST_NUMBERED:
            words = str(count) if len(str(count)) * 8.4 < wide + 1 else f"{count / 1000:.0f}k"
            parts.append(_centred(words, x + wide / 2, y + tall / 2 + 4.5))
    box = {"x": left, "y": top, "width": wide * len(names), "height": bottom - top}
    parts.append(element("rect", fill="none", stroke=INK, stroke_opacity=0.45, **box))
    worst = np.argsort(-missed, axis=None, kind="stable")[: min(3, np.count_nonzero(missed))]
    told = [
        f"{row} as {names[column]} ({missed[row, column]:,})"
        for row, column in (divmod(int(place), len(names)) for place in worst)
    ]
    words = f"Most often misread: {', '.join(told)}." if told else ""
    alternative = f"A confusion matrix of {classes} classes. {words}".strip()
    return picture(labels.WIDTH, bottom + 10, alternative, *parts)


def _centred(words: str, x: float, y: float, **style: object) -> str:
    return text(words, x, y, text_anchor="middle", **style)

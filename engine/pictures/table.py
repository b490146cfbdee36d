"""A truth table or a list of labelled points, with the wrong rows marked."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

from flint import fmpq

from engine.evaluate import exact
from engine.evaluate.work import Replayer, attempt, target_steps
from engine.kinds import truth_table
from engine.model.budget import QUICK, Budget
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.terms import TIE
from engine.pictures import labels
from engine.pictures.svg import INK, NETWORK, RIGHT, TARGET, WRONG, Picture, element, picture, text

WHOLE = 32  # the most rows that are all shown; twice as many of a target alone
EXCERPT = 12
_LINE = 23
_LEFT, _NARROWEST, _TITLE = 18, 19, 60
_DIGIT, _BOLD = 8.3, 8.8  # the width of a letter, in the widest of the usual fonts
_LONGEST_NAME = 14
_MOST_COLUMNS = 8
_MOST_OUTPUTS = 4
_MOST_CELLS = 64

Case = tuple[Sequence[fmpq], Sequence[fmpq] | None]  # inputs, and their label if any


class TableRow(NamedTuple):
    inputs: tuple[fmpq, ...]
    expected: dict[str, exact.Value]  # empty where any output will do
    got: dict[str, exact.Value]
    wrong: bool


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[exact.Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    total = len(problem.values) ** len(problem.inputs)
    whole = total <= (WHOLE if network else 2 * WHOLE)
    random = Random(0)
    numbers = range(total) if whole else [*range(6), total - 1]
    points = [*witness[-1:], *(truth_table.point(problem, number) for number in numbers)]
    if not whole:
        points += [truth_table.point(problem, random.randrange(total)) for _ in range(24)]
    marked = tuple(witness[-1][name] for name in problem.inputs) if witness else None
    distinct = dict.fromkeys(tuple(point.values()) for point in _in_order(problem, points))
    rows = evaluated(problem, network, ((inputs, None) for inputs in distinct))
    if not whole:
        wrong = [row for row in rows if compare and row.wrong][: EXCERPT // 2]
        rows = [*{row.inputs: row for row in [*rows[:1], *wrong, *rows]}.values()][:EXCERPT]
    places = {value: place for place, value in enumerate(problem.values)}
    rows.sort(key=lambda row: [places.get(value, -1) for value in row.inputs])
    return grid(problem, rows, total, marked, network=bool(network), compare=compare)


def _in_order(problem: Problem, points: list[exact.Point]) -> list[exact.Point]:
    return [{name: point[name] for name in problem.inputs} for point in points]


def evaluated(
    problem: Problem,
    network: Network | None,
    cases: Iterable[Case],
) -> list[TableRow]:
    """A row for as many of the cases as a quick budget allows."""
    rows, replayer = [], network and Replayer(problem, network)
    with attempt(Budget(), 2 * QUICK) as budget:
        for inputs, label in cases:
            ticks = [dict(zip(problem.inputs, inputs, strict=True))]
            if replayer:
                if replay := replayer.replay(ticks, budget, label):
                    rows.append(TableRow(tuple(inputs), replay.expected, replay.got, replay.wrong))
            elif label is None:
                budget.spend(target_steps(problem))
                rows.append(TableRow(tuple(inputs), exact.expect(problem, ticks), {}, False))
            else:
                expected: dict[str, exact.Value] = dict(zip(problem.outputs, label, strict=True))
                rows.append(TableRow(tuple(inputs), expected, {}, False))
    return rows


def grid(
    problem: Problem,
    rows: list[TableRow],
    total: int,
    marked: tuple[fmpq, ...] | None,
    *,
    network: bool,
    compare: bool,
) -> Picture:
    judging = network and compare
    outputs = _outputs(problem, rows, judging)
    sides = [("target", TARGET)] * (compare or not network) + [("network", NETWORK)] * network
    right, columns = labels.NARROW - (26 if judging else 6), len(sides) * len(outputs)
    # An input's column is as wide as its values need, and then its name.
    letters = [
        max((len(labels.number(row.inputs[place], 4)) for row in rows), default=1)
        for place in range(min(len(problem.inputs), _MOST_COLUMNS + 1))
    ]
    needs = [max(_NARROWEST, _DIGIT * count + 8) for count in letters]
    least = max(_TITLE / len(outputs), _DIGIT * _longest(rows, outputs, 4) + 8)
    spare = right - _LEFT - sum(needs) - columns * least
    as_columns = len(problem.inputs) <= _MOST_COLUMNS and spare >= 0
    named = [max(need, _span(name)) for need, name in zip(needs, problem.inputs, strict=False)]
    if as_columns and sum(named) - sum(needs) <= spare:
        needs, spare = named, spare - sum(named) + sum(needs)
    wider = max(map(_span, outputs)) - least
    if as_columns and 0 < columns * wider <= spare:
        least, spare = least + wider, spare - columns * wider
    column = least + spare / (columns + len(needs)) if as_columns else least
    split = right - column * columns
    widths = [(split - _LEFT) * need / sum(needs) for need in needs]
    xs = [_LEFT + end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    headings = [*zip(problem.inputs, xs, widths, strict=True)] if as_columns else []
    for place, name in enumerate(outputs * len(sides)):
        headings.append((name, split + column * (place + 0.5), column))
    head = 28 + max(_span(name) if _span(name) > width + 1 else 18 for name, _, width in headings)
    bottom = head + _LINE * len(rows)

    parts = [_cell("inputs", (_LEFT + split) / 2, 15, opacity=0.75)]
    if not as_columns:
        first, last = problem.inputs[0], problem.inputs[:_MOST_CELLS][-1]
        room = int((split - _LEFT) / _BOLD / 2) - 1
        words = f"{labels.clipped(first, room)} … {labels.clipped(last, room)}"
        parts.append(_cell(words, (_LEFT + split) / 2, head - 10, font_weight=600))
    for side, (title, colour) in enumerate(sides):
        left, wide = split + side * column * len(outputs), column * len(outputs)
        tint = {"fill": colour, "fill_opacity": 0.13, "rx": 4}
        parts.append(element("rect", x=left + 1, y=1, width=wide - 2, height=bottom + 1, **tint))
        parts.append(_cell(title, left + wide / 2, 15))
        room = max(4, min(int(column / _DIGIT) - 2, 10))
        for place, name in enumerate(outputs):
            for line, row in enumerate(rows):
                value = (row.got if title == "network" else row.expected).get(name)
                words = "any" if value is None else written(problem, value, room)
                parts.append(_cell(words, left + column * (place + 0.5), head + 16 + _LINE * line))
    parts += [_heading(name, x, width, head - 10) for name, x, width in headings]
    rule = f"M4 {head - 2:.0f}H{labels.NARROW - 4}"
    parts.append(element("path", d=rule, stroke=INK, stroke_opacity=0.5))
    for line, row in enumerate(rows):
        top = head + _LINE * line
        parts += _marks(row, top, judging, row.inputs == marked)
        if as_columns:
            for value, x, width in zip(row.inputs, xs, widths, strict=True):
                parts.append(
                    _cell(labels.number(value, max(4, int(width / _DIGIT) - 2)), x, top + 16)
                )
        else:
            parts.append(_strip(row.inputs, _LEFT, split - 6, top))

    notes = []
    if len(rows) < total:
        notes.append(f"{len(rows)} of the {truth_table.many(total)} rows are shown.")
    if len(outputs) < len(problem.outputs):
        notes.append(f"{len(outputs)} of the {len(problem.outputs)} outputs are shown.")
    entries = [(labels.tick(0, 0, RIGHT), "right"), (labels.cross(0, 0, WRONG), "wrong")] * judging
    entries += [(pointer(-3, 0), "this input")] * any(row.inputs == marked for row in rows)
    if not as_columns and any(not _fits(row.inputs, split - 6 - _LEFT) for row in rows):
        entries.append((element("rect", x=-3, y=-7, width=6, height=14, fill=INK), "input above 0"))
    legend, end = labels.legend(entries + [("", note) for note in notes], bottom + 8, labels.NARROW)
    alternative = " ".join([_alternative(problem, rows, network, compare), *notes])
    return picture(labels.NARROW, end + 2, alternative, *parts, legend, zoom=labels.ZOOM)


def written(problem: Problem, value: exact.Value, room: int) -> str:
    return "tie" if problem.classes and value == TIE else labels.number(value, room)


def _outputs(problem: Problem, rows: list[TableRow], judging: bool) -> list[str]:
    """The outputs that there is room for, preferring those that differ from the target."""

    def differs(name: str) -> bool:
        return judging and any(r.wrong and r.got[name] != r.expected[name] for r in rows)

    kept = sorted(problem.outputs, key=differs, reverse=True)[:_MOST_OUTPUTS]
    while kept[1:] and (1 + judging) * len(kept) * (_DIGIT * _longest(rows, kept, 4) + 8) > 210:
        kept.pop()
    return [name for name in problem.outputs if name in kept]


def _longest(rows: list[TableRow], outputs: list[str], room: int) -> int:
    """The letters in the longest of these outputs' cells."""
    sides = [side for row in rows for side in (row.expected, row.got)]
    values = [side[name] for side in sides for name in outputs if name in side]
    return max([len(labels.number(value, room)) for value in values] + [2])


def _cell(words: str, x: float, y: float, **style: str | float) -> str:
    return text(words, x, y, text_anchor="middle", **style)


def _span(name: str) -> float:
    return _NARROWEST if len(name) <= 2 else _BOLD * min(len(name), _LONGEST_NAME) + 5


def _heading(name: str, x: float, width: float, base: float) -> str:
    """Turned upright if it is wider than its column."""
    words = labels.clipped(name, _LONGEST_NAME)
    if _span(name) <= width + 1:
        return _cell(words, x, base, font_weight=600)
    turned = f"translate({x + 4.5:.1f} {base + 2:.1f}) rotate(-90)"
    return text(words, 0, 0, font_weight=600, transform=turned)


def pointer(x: float, y: float) -> str:
    return element("path", d=f"M{x} {y - 5}l8 5-8 5z", fill=INK)


def _marks(row: TableRow, top: float, judging: bool, marked: bool) -> list[str]:
    band = {"x": 3, "y": top + 1, "width": labels.NARROW - 6, "height": _LINE - 1, "rx": 4}
    parts, x, y = [], labels.NARROW - 14, top + _LINE / 2
    if judging and row.wrong:
        parts += [element("rect", fill=WRONG, fill_opacity=0.2, **band), labels.cross(x, y, WRONG)]
    elif judging and row.expected:
        parts.append(labels.tick(x, y, RIGHT))
    if marked:
        parts += [element("rect", fill="none", stroke=INK, **band), pointer(8, y + 0.5)]
    return parts


def _spelt(inputs: Sequence[fmpq]) -> str:
    words = [labels.number(value, 4) for value in inputs]
    if any(len(word) > 1 for word in words):
        return " ".join(words)
    return " ".join("".join(words[start : start + 4]) for start in range(0, len(words), 4))


def _fits(inputs: Sequence[fmpq], width: float) -> bool:
    return len(inputs) <= 32 and len(_spelt(inputs)) * 13 * labels.LETTER <= width


def _strip(inputs: Sequence[fmpq], left: float, right: float, top: float) -> str:
    """Many inputs in one cell: as digits if they fit, else as a bar for each."""
    if _fits(inputs, right - left):
        return _cell(_spelt(inputs), (left + right) / 2, top + 16)
    shown = inputs[:_MOST_CELLS]
    pitch = (right - left) / len(shown)
    d = "".join(
        f"M{left + pitch * (place + 0.5):.1f} {top + 19}v{-14 if value > 0 else -2}"
        for place, value in enumerate(shown)
    )
    return element("path", d=d, stroke=INK, stroke_width=pitch * 0.7)


def _alternative(problem: Problem, rows: list[TableRow], network: bool, compare: bool) -> str:
    def listed(values: Iterable[exact.Value]) -> str:
        return labels.clipped(", ".join(map(labels.number, [*values][:40])), 80) or "anything"

    names = labels.clipped(", ".join(problem.inputs), 60)
    sentences = [f"A table over {names}."]
    if network and compare:
        wrong = [row for row in rows if row.wrong]
        sentences.append(f"Wrong rows shown: {len(wrong)} of {len(rows)}.")
        sentences += [
            f"At {listed(row.inputs)} the network gives {listed(row.got.values())} "
            f"and the target is {listed(row.expected.values())}."
            for row in wrong[:8]
        ]
    else:
        who = "the network gives" if network else "the target is"
        for row in rows:
            values = row.got if network else row.expected
            sentences.append(f"At {listed(row.inputs)} {who} {listed(values.values())}.")
    return " ".join(sentences)

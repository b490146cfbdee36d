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
_BOLD_LETTER = 0.68  # the width of one, as a share of the font size
_MOST_COLUMNS = 8
_MOST_OUTPUTS = 4
_MOST_CELLS = 64

Case = tuple[Sequence[fmpq], Sequence[fmpq] | None]  # inputs, and their label if any


class Row(NamedTuple):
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
) -> list[Row]:
    """A row for as many of the cases as a quick budget allows."""
    rows, replayer = [], network and Replayer(problem, network)
    with attempt(Budget(), 2 * QUICK) as budget:
        for inputs, label in cases:
            ticks = [dict(zip(problem.inputs, inputs, strict=True))]
            if replayer:
                if replay := replayer.replay(ticks, budget, label):
                    rows.append(Row(tuple(inputs), replay.expected, replay.got, replay.wrong))
            elif label is None:
                budget.spend(target_steps(problem))
                rows.append(Row(tuple(inputs), exact.expect(problem, ticks), {}, False))
            else:
                expected: dict[str, exact.Value] = dict(zip(problem.outputs, label, strict=True))
                rows.append(Row(tuple(inputs), expected, {}, False))
    return rows


def grid(
    problem: Problem,
    rows: list[Row],
    total: int,
    marked: tuple[fmpq, ...] | None,
    *,
    network: bool,
    compare: bool,
) -> Picture:
    judging = network and compare
    outputs = _outputs(problem, rows if judging else [])
    sides = [("target", TARGET)] * (compare or not network) + [("network", NETWORK)] * network
    count, right = len(problem.inputs), labels.WIDTH - (30 if judging else 8)
    as_columns = count + len(sides) * len(outputs) <= _MOST_COLUMNS + 2
    span = right - 20
    column = span / (count + 1.5 * len(sides) * len(outputs)) * 1.5
    column = column if as_columns else min(62, 0.6 * span / (len(sides) * len(outputs)))
    split = right - column * len(sides) * len(outputs)
    # An input's column is as wide as its name needs, relative to the others.
    needs = [min(max(len(name), 3), 12) + 1 for name in problem.inputs]
    widths = [(split - 20) * need / sum(needs) for need in needs]
    xs = [20 + end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    room = max(2, int(column / 7))
    bottom = 46 + _LINE * len(rows)

    parts = [_cell("inputs", (20 + split) / 2, 15, font_size=12, opacity=0.75)]
    if as_columns:
        input_room = max(2, int(min(widths) / 7))
        parts += map(_heading, problem.inputs, xs, widths)
    else:
        first, last = problem.inputs[0], problem.inputs[:_MOST_CELLS][-1]
        words = f"{labels.clipped(first, 9)} … {labels.clipped(last, 9)}"
        parts.append(_cell(words, (20 + split) / 2, 36, font_weight=600))
    for side, (title, colour) in enumerate(sides):
        left, wide = split + side * column * len(outputs), column * len(outputs)
        tint = {"fill": colour, "fill_opacity": 0.13, "rx": 4}
        parts.append(element("rect", x=left + 2, y=1, width=wide - 4, height=bottom + 1, **tint))
        parts.append(_cell(title, left + wide / 2, 15, font_size=12))
        for place, name in enumerate(outputs):
            x = left + column * (place + 0.5)
            parts.append(_heading(name, x, column))
            for line, row in enumerate(rows):
                value = (row.got if title == "network" else row.expected).get(name)
                words = "any" if value is None else written(problem, value, min(room - 1, 10))
                size = min(13, column / (labels.LETTER * (len(words) + 0.5)))
                parts.append(_cell(words, x, 62 + _LINE * line, font_size=size))
    parts.append(element("path", d=f"M4 44H{labels.WIDTH - 4}", stroke=INK, stroke_opacity=0.5))
    for line, row in enumerate(rows):
        top = 46 + _LINE * line
        parts += _marks(row, top, judging, row.inputs == marked)
        if as_columns:
            cells = zip(row.inputs, xs, strict=True)
            parts += [_cell(labels.number(v, input_room), x, top + 16) for v, x in cells]
        else:
            parts.append(_strip(row.inputs, 20, split - 6, top))

    notes = []
    if len(rows) < total:
        notes.append(f"{len(rows)} of the {truth_table.many(total)} rows are shown.")
    if len(outputs) < len(problem.outputs):
        notes.append(f"{len(outputs)} of the {len(problem.outputs)} outputs are shown.")
    entries = [(labels.tick(0, 0, RIGHT), "right"), (labels.cross(0, 0, WRONG), "wrong")] * judging
    entries += [(pointer(-3, 0), "this input")] * any(row.inputs == marked for row in rows)
    if not as_columns and any(not _fits(row.inputs, split - 26) for row in rows):
        entries.append((element("rect", x=-3, y=-7, width=6, height=14, fill=INK), "input above 0"))
    legend, end = labels.legend(entries + [("", note) for note in notes], bottom + 8)
    alternative = " ".join([_alternative(problem, rows, network, compare), *notes])
    return picture(labels.WIDTH, end + 2, alternative, *parts, legend)


def written(problem: Problem, value: exact.Value, room: int) -> str:
    return "tie" if problem.classes and value == TIE else labels.number(value, room)


def _outputs(problem: Problem, rows: list[Row]) -> list[str]:
    """The outputs that there is room for, preferring those that differ from the target."""

    def differs(name: str) -> bool:
        return any(row.wrong and row.got[name] != row.expected[name] for row in rows)

    kept = sorted(problem.outputs, key=differs, reverse=True)[:_MOST_OUTPUTS]
    return [name for name in problem.outputs if name in kept]


def _cell(words: str, x: float, y: float, **style: str | float) -> str:
    return text(words, x, y, text_anchor="middle", **style)


def _heading(name: str, x: float, width: float) -> str:
    """Made smaller, and then shorter, until there is a gap between it and its neighbours."""
    span = (width - 6) / _BOLD_LETTER
    size = max(11, min(13, int(span / len(name))))
    return _cell(
        labels.clipped(name, max(3, int(span / size))), x, 36, font_weight=600, font_size=size
    )


def pointer(x: float, y: float) -> str:
    return element("path", d=f"M{x} {y - 5}l8 5-8 5z", fill=INK)


def _marks(row: Row, top: float, judging: bool, marked: bool) -> list[str]:
    band = {"x": 3, "y": top + 1, "width": labels.WIDTH - 6, "height": _LINE - 1, "rx": 4}
    parts, x, y = [], labels.WIDTH - 17, top + _LINE / 2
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
    return len(inputs) <= 32 and len(_spelt(inputs)) * 11 * labels.LETTER <= width


def _strip(inputs: Sequence[fmpq], left: float, right: float, top: float) -> str:
    """Many inputs in one cell: as digits if they fit, else as a bar for each."""
    if _fits(inputs, right - left):
        return _cell(_spelt(inputs), (left + right) / 2, top + 16, font_size=12)
    shown = inputs[:_MOST_CELLS]
    pitch = (right - left) / len(shown)
    d = "".join(
        f"M{left + pitch * (place + 0.5):.1f} {top + 19}v{-14 if value > 0 else -2}"
        for place, value in enumerate(shown)
    )
    return element("path", d=d, stroke=INK, stroke_width=pitch * 0.7)


def _alternative(problem: Problem, rows: list[Row], network: bool, compare: bool) -> str:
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

"""What the engine says of an answer: as data, as a report and as a notebook shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

from flint import arb, fmpq

from engine import catalogue
from engine.evaluate.exact import Replay
from engine.feedback import layers, readings
from engine.feedback.slips import Slip
from engine.kinds.finding import Point
from engine.language.equations import write
from engine.language.text import counted
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import show
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.pictures.svg import INK, RIGHT, WRONG, Picture

Outcome = Literal["proved", "refuted", "rejected", "undecided"]

_SHOWN_LINES = 40
_SHOWN_VALUES = 32


@dataclass(frozen=True, repr=False)
class Verdict:
    """`as_dict()` holds all of it as JSON; `str()` is a report for people."""

    verdict: Outcome
    message: str
    problem: Problem
    score: float = 0.0
    credit: str = ""
    notes: tuple[str, ...] = ()
    line: int | None = None
    network: Network | None = None
    witness: tuple[Point, ...] = ()
    replay: Replay | None = None
    slip: Slip | None = None
    measures: dict[str, int | str] = field(default_factory=dict)
    held_out: dict[str, int | str] = field(default_factory=dict)

    def as_dict(self, *, equations: bool | None = None) -> dict[str, Any]:
        """`network` holds equations, or a large network's layers. `equations` always or never."""
        network, slip = self.network, self.slip
        read = None if equations is False else self.equations() if equations else self._read()
        return {
            "verdict": self.verdict,
            "score": self.score,
            "message": self.message,
            "notes": list(self.notes),
            "units": network.size if network else None,
            "depth": network.depth if network else None,
            "counterexample": self._counterexample(),
            "measures": dict(self.measures),
            "network": read,
            "line": self.line,
            "slip": slip and {"kind": slip.kind, "unit": slip.unit, "message": slip.message},
            "trace": self._trace(),
            "credit": self.credit,
            "held_out": dict(self.held_out),
            "layers": [each._asdict() for each in self._layers()],
        }

    def equations(self) -> str | None:
        """The network unit by unit, or None if there is none or it is too large to write out."""
        try:
            return write(self.network) if self.network else None
        except Undecided:
            return None

    def picture(self) -> Picture:
        """The network beside the target with the failing input marked, or the target alone."""
        if self.network is None:
            return catalogue.target(self.problem)
        return catalogue.behaviour(self.problem, self.network, self.witness)

    def __repr__(self) -> str:
        return f"<Verdict {self.verdict}: {self.message}>"

    def __str__(self) -> str:
        blocks = [f"{self.verdict.capitalize()}. {self.message}"]
        if facts := self._facts():
            blocks.append(_columns(facts))
        if trace := self._trace():
            blocks.append(_shortened(_columns(_rows(trace))))
        if read := self._read():
            blocks.append("Read as:\n" + _shortened(read))
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        colour = {"proved": RIGHT, "refuted": WRONG}.get(self.verdict, INK)
        heading = f'<strong style="color: {colour}">{self.verdict.capitalize()}.</strong>'
        parts = [f"<p>{heading} {escape(self.message)}</p>", _table(self._facts())]
        if read := self._read():
            parts.append(self.picture().svg)
            if trace := self._trace():
                parts.append(_table(_rows(trace[-_SHOWN_LINES:])))
            read = escape(_shortened(read))
            parts.append(f"<details><summary>Read as</summary><pre>{read}</pre></details>")
        return f"<div>{''.join(parts)}</div>"

    def _read(self) -> str | None:
        if self.network and is_large(self.network):
            return layers.written(self.network)
        return self.equations()

    def _layers(self) -> list[layers.Summary]:
        return layers.summaries(self.network) if self.network and self.network.stack else []

    def _counterexample(self) -> dict[str, dict[str, Any]] | None:
        if self.replay is None or self.network is None:
            return None
        ticks = {name: [show(tick[name]) for tick in self.witness] for name in self.problem.inputs}
        timed = self.problem.timed
        return {
            "input": {name: values if timed else values[-1] for name, values in ticks.items()},
            "got": readings.got(self.problem, self.network, self.replay),
            "expected": readings.shown(self.replay.expected),
        }

    def _trace(self) -> list[dict[str, str]]:
        return readings.trace(self.network, self.replay) if self.network and self.replay else []

    def _facts(self) -> list[tuple[str, ...]]:
        facts: list[tuple[str, ...]] = [
            (label.capitalize(), _assignments(values))
            for label, values in (self._counterexample() or {}).items()
            if values
        ]
        if self.slip:
            facts.append(("Likely slip", self.slip.message))
        facts += [(k.replace("_", " ").capitalize(), _brief(v)) for k, v in self.measures.items()]
        if self.network:
            size = counted(self.network.size, "unit"), counted(self.network.depth, "layer")
            facts.append(("Size", " in ".join(size)))
        if self.verdict == "refuted":
            facts.append(("Credit", self.credit))
        return facts + [("Note", note) for note in self.notes]


def _assignments(values: Mapping[str, str | list[str]]) -> str:
    spelled = [
        f"{name} = {_brief(value) if isinstance(value, str) else ' '.join(value)}"
        for name, value in values.items()
    ]
    if len(spelled) > _SHOWN_VALUES:
        spelled[8:] = [f"… {len(spelled) - 8:,} more"]
    return ", ".join(spelled)


def _rows(trace: list[dict[str, str]]) -> list[tuple[str, ...]]:
    rows = ((row["unit"], _brief(row["sum"]), _brief(row["output"])) for row in trace)
    return [("unit", "sum", "output"), *rows]


def _brief(measure: int | str) -> str:
    """An exact area or output can have thousands of digits."""
    text = str(measure)
    return f"about {show(arb(fmpq(text)))}" if len(text) > 40 and "." not in text else text


def _columns(rows: list[tuple[str, ...]]) -> str:
    widths = [min(30, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _shortened(text: str) -> str:
    lines = [f"  {line[:200]}{'…' * (len(line) > 200)}" for line in text.splitlines()]
    if len(lines) > _SHOWN_LINES:
        half = _SHOWN_LINES // 2
        lines[half:-half] = [f"  … {counted(len(lines) - _SHOWN_LINES, 'more line')}"]
    return "\n".join(lines)


def _table(rows: list[tuple[str, ...]]) -> str:
    cell = '<td style="text-align: left">{}</td>'
    lines = ("".join(cell.format(escape(text)) for text in row) for row in rows)
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>" if rows else ""

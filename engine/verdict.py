"""What the engine says of an answer: as data, as a report and as a notebook shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

from flint import arb, fmpq

from engine import catalogue
from engine.evaluate.exact import Replay
from engine.feedback.slips import Slip
from engine.kinds.finding import Point
from engine.language import equations
from engine.language.text import counted
from engine.model.network import Network
from engine.model.numbers import Value, show
from engine.model.problem import Problem
from engine.pictures.svg import INK, RIGHT, WRONG, Picture

Outcome = Literal["proved", "refuted", "rejected", "undecided"]

_SHOWN_LINES = 40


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

    def as_dict(self) -> dict[str, Any]:
        network, slip = self.network, self.slip
        return {
            "verdict": self.verdict,
            "score": self.score,
            "message": self.message,
            "notes": list(self.notes),
            "units": len(network.units) if network else None,
            "depth": network.depth if network else None,
            "counterexample": self._counterexample(),
            "measures": dict(self.measures),
            "network": equations.write(network) if network else None,
            "line": self.line,
            "slip": slip and {"kind": slip.kind, "unit": slip.unit, "message": slip.message},
            "trace": [
                dict(zip(("unit", "sum", "output"), row, strict=True)) for row in self._trace()
            ],
            "credit": self.credit,
            "held_out": dict(self.held_out),
        }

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
            blocks.append(_shortened(_columns([("unit", "sum", "output"), *trace])))
        if self.network:
            blocks.append("Read as:\n" + _shortened(equations.write(self.network)))
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        colour = {"proved": RIGHT, "refuted": WRONG}.get(self.verdict, INK)
        heading = f'<strong style="color: {colour}">{self.verdict.capitalize()}.</strong>'
        parts = [f"<p>{heading} {escape(self.message)}</p>", _table(self._facts())]
        if self.network:
            parts.append(self.picture().svg)
            if trace := self._trace():
                parts.append(_table([("unit", "sum", "output"), *trace[-_SHOWN_LINES:]]))
            read = escape(_shortened(equations.write(self.network)))
            parts.append(f"<details><summary>Read as</summary><pre>{read}</pre></details>")
        return f"<div>{''.join(parts)}</div>"

    def _counterexample(self) -> dict[str, dict[str, Any]] | None:
        if self.replay is None:
            return None
        ticks = {name: [show(tick[name]) for tick in self.witness] for name in self.problem.inputs}
        timed = self.problem.timed
        return {
            "input": {name: values if timed else values[-1] for name, values in ticks.items()},
            "got": _shown(self.replay.got),
            "expected": _shown(self.replay.expected),
        }

    def _trace(self) -> list[tuple[str, ...]]:
        trace = self.replay.trace if self.replay else {}
        return [(unit, show(total), show(output)) for unit, (total, output) in trace.items()]

    def _facts(self) -> list[tuple[str, ...]]:
        facts: list[tuple[str, ...]] = []
        for label, values in (self._counterexample() or {}).items():
            spelled = (
                f"{k} = {v if isinstance(v, str) else ' '.join(v)}" for k, v in values.items()
            )
            facts.append((label.capitalize(), ", ".join(spelled)))
        if self.slip:
            facts.append(("Likely slip", self.slip.message))
        facts += [(k.replace("_", " ").capitalize(), _brief(v)) for k, v in self.measures.items()]
        if self.network:
            size = counted(len(self.network.units), "unit"), counted(self.network.depth, "layer")
            facts.append(("Size", " in ".join(size)))
        if self.verdict == "refuted":
            facts.append(("Credit", self.credit))
        return facts + [("Note", note) for note in self.notes]


def _shown(values: Mapping[str, Value]) -> dict[str, str]:
    return {name: show(value) for name, value in values.items()}


def _brief(measure: int | str) -> str:
    """An exact area can have thousands of digits."""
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

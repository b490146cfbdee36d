"""What a network does, shown as it is typed. The engine bounds one preview; this bounds many."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from courses import rates
from courses.enrolment import Membership
from courses.errors import TooFast
from engine.model import Network, Signal
from engine.model.numbers import typed
from engine.preview import preview
from grader.assignments import variants
from grader.assignments.models import Problem
from grader.ledger import Answer
from grader.submissions import display

MOST_PER_MINUTE = 300
MOST_MILLISECONDS_PER_MINUTE = 15_000
MOST_FORM_UNITS = 40
PAUSED = "The preview is taking a short rest. You can keep typing, and you can hand in."
# Previews never take the web server's last thread, which votes and submissions may need.
_threads = threading.BoundedSemaphore(3)


def look(
    *,
    member: Membership,
    problem: Problem,
    answer: Answer,
    probe: dict[str, Any] | None = None,
    variant: int | None = None,
    with_text: bool = False,
) -> dict[str, Any]:
    seed = variants.seed(member, problem, variant)
    with _rationed(member):
        posed = variants.draw(problem.current_version(), seed)
        compare = display.compares(member, problem)
        seen = preview(posed, answer.content, probe=probe, compare=compare, **answer.stated)
        text = display.as_text(answer.content) if with_text else None
        is_binary = with_text and text is None
        return {
            "error": seen.error,
            "line": seen.line,
            "notes": seen.notes,
            "text": seen.equations() if is_binary and not seen.is_large else text,
            "is_binary": is_binary,
            "layers": [layer._asdict() for layer in seen.layers],
            "units": _rows(seen.network),
            "diagram": seen.diagram and seen.diagram.svg,
            "behaviour": seen.behaviour and seen.behaviour.svg,
            "probe": seen.probe,
            "probe_error": seen.probe_error,
            "trace": seen.trace[-display.MOST_TRACE_ROWS :],
            "got": seen.got,
            "expected": seen.expected,
        }


@contextmanager
def _rationed(member: Membership) -> Iterator[None]:
    def charge(milliseconds: int) -> None:
        key, limit = f"preview-time:{member.pk}", MOST_MILLISECONDS_PER_MINUTE
        rates.spend(key, amount=milliseconds, limit=limit, seconds=60, message=PAUSED)

    rates.spend(f"preview:{member.pk}", limit=MOST_PER_MINUTE, seconds=60, message=PAUSED)
    charge(0)
    if not _threads.acquire(blocking=False):
        raise TooFast(PAUSED)
    started = time.thread_time()
    try:
        yield
    finally:
        _threads.release()
        with suppress(TooFast):  # this one is made already; the next is refused
            charge(round((time.thread_time() - started) * 1000))


def _rows(network: Network | None) -> list[dict[str, Any]] | None:
    if network is None or network.size > MOST_FORM_UNITS:
        return None
    return [
        {
            "name": unit.name,
            "activation": unit.activation,
            "weights": {_spelt(signal): typed(weight) for signal, weight in unit.weights.items()},
            "bias": typed(unit.bias),
            "threshold": typed(-unit.bias),
            "parameters": [typed(parameter) for parameter in unit.parameters],
            "vetoes": [_spelt(signal) for signal in unit.vetoes],
        }
        for unit in network.units
    ]


def _spelt(signal: Signal) -> str:
    return f"{signal.name}[-{signal.delay}]" if signal.delay else signal.name

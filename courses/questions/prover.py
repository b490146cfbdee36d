"""Checks networks in a process of its own, so that a slow proof holds up no page and no vote.

The process starts with the first network, and ends when its pipe closes with the web process.
It is not the queue's worker, because a hall cannot wait behind homework, or for Redis.
"""

import json
import logging
import signal
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import engine
from engine.feedback import SLIP_TITLES
from engine.language.text import excerpt
from engine.model import QUICK, Problem

CPU_SECONDS = 10  # a backstop: the engine's budget, counted in steps, ends a check long before

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    verdict: str
    score: float = 0.0
    message: str = ""
    slip: str = ""  # its title
    units: int | None = None


class ProverError(Exception):
    """Our failure, which says nothing of the answer."""


@lru_cache(maxsize=64)
def parsed(source: str, seed: int) -> Problem:
    return engine.parse_problem(source, files={}, seed=seed)


class _Prover:
    def __init__(self) -> None:
        self._turns = ThreadPoolExecutor(1, "prover")  # first come, first served
        self._process: subprocess.Popen[str] | None = None

    def verify(self, source: str, seed: int, answer: str) -> Outcome:
        return self._turns.submit(self._ask, json.dumps([source, seed, answer])).result()

    def _ask(self, request: str) -> Outcome:
        for _ in range(2):  # the process may have been killed, through no fault of this answer
            process = self._process = self._process or _spawn()
            assert process.stdin
            assert process.stdout
            with suppress(BrokenPipeError):
                print(request, file=process.stdin, flush=True)
                if reply := process.stdout.readline():
                    return Outcome(*json.loads(reply))
            self._process = None
            process.communicate()
            logger.warning("The network prover stopped with status %s", process.returncode)
            if process.returncode == -signal.SIGPROF:
                return Outcome("undecided")
        raise ProverError("The prover stopped twice on one answer.")


def _spawn() -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


verify = _Prover().verify


def _outcome(source: str, seed: int, answer: str) -> Outcome:
    verdict = engine.verify(parsed(source, seed), answer, steps=QUICK)
    slip, failure = verdict.slip, verdict.as_dict()["counterexample"]
    sentences = [verdict.message]
    if failure:
        at, got, expected = (_spelled(failure[part]) for part in ("input", "got", "expected"))
        sentences.append(f"At {at} it gives {got}, where {expected} is wanted.")
    return Outcome(
        verdict.verdict,
        verdict.score,
        " ".join([*sentences, slip.message] if slip else sentences),
        SLIP_TITLES[slip.kind] if slip else "",
        len(verdict.network.units) if verdict.network else None,
    )


def _spelled(values: Mapping[str, str | list[str]]) -> str:
    spaced = {k: v if isinstance(v, str) else " ".join(v) for k, v in values.items()}
    return ", ".join(f"`{name} = {excerpt(value)}`" for name, value in spaced.items())


def _serve() -> None:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)  # stop quietly with the service
    for request in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        print(json.dumps(_outcome(*json.loads(request))), flush=True)


if __name__ == "__main__":
    _serve()

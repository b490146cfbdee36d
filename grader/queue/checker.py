"""A child process that runs a worker's checks, so that stopping one takes only milliseconds.

Killing it stops a check even inside a solver, and leaves nothing half done for the next. It is
forked, and so inherits the engine and the problems that its parent has already parsed.
"""

import gc
import logging
import os
import resource
import signal
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import engine
from grader.ledger import Answer
from grader.queue import reports

POLL_SECONDS = 0.025
MOST_PROBLEMS = 64
LONG_CHECK_POLLS = 40  # after a longer check the process is replaced, which frees its memory
OUT_OF_MEMORY = "The check ran out of memory."
logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """A report, or why there is none. With neither, the check was stopped or its process died."""

    report: dict[str, Any] | None = None
    fault: str = ""
    sketch: list[Any] | None = None


def check(problem: engine.Problem, answer: Answer) -> Outcome:
    """In this process."""
    try:
        verdict = engine.verify(problem, answer.content, **answer.stated)
        return Outcome(reports.compact(verdict), sketch=reports.sketched(verdict.network))
    except Exception as error:
        return Outcome(fault=cause(error))


def cause(error: Exception) -> str:
    if isinstance(error, MemoryError | SystemError):  # the second is the interpreter's own lack
        return OUT_OF_MEMORY
    if isinstance(error, engine.ProblemError):
        return f"The problem is faulty: {error}"
    logger.error("A check crashed", exc_info=error)
    return f"The check crashed with {type(error).__name__}."


class _Child(NamedTuple):
    pid: int
    pipe: Connection
    lifeline: Connection  # never written to; the child exits when it closes


class Checker:
    def __init__(self) -> None:
        self._child: _Child | None = None
        self._problems: deque[engine.Problem] = deque(maxlen=MOST_PROBLEMS)

    def check(
        self,
        problem: engine.Problem,
        answer: Answer,
        carry_on: Callable[[], bool],
        *,
        once: bool = False,
    ) -> Outcome:
        """In the child, for as long as `carry_on` says so.

        A small problem that is used `once`, as a variant is, is cheaper to send than to fork for.
        """
        if not once and not any(known is problem for known in self._problems):
            self._problems.append(problem)
            self.stop()
        child = self._child = self._child or self._fork()
        outcome, polls = Outcome(), 0
        try:
            with suppress(EOFError, OSError):  # it has died
                child.pipe.send((problem if once else id(problem), answer))
                while not child.pipe.poll(POLL_SECONDS):
                    polls += 1
                    if _is_full(child.pid):
                        return Outcome(fault=OUT_OF_MEMORY)
                    if not carry_on():
                        return outcome
                outcome = child.pipe.recv()
            return outcome
        finally:
            if outcome.report is None or polls > LONG_CHECK_POLLS:
                self.stop()

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            os.kill(child.pid, signal.SIGKILL)
            os.waitpid(child.pid, 0)
            child.pipe.close()
            child.lifeline.close()

    def _fork(self) -> _Child:
        (ours, theirs), (held, watched) = Pipe(), Pipe()
        if not (pid := os.fork()):
            self._serve(theirs, watched)
        theirs.close()
        watched.close()
        return _Child(pid, ours, held)

    def _serve(self, pipe: Connection, lifeline: Connection) -> NoReturn:
        try:
            gc.freeze()  # what was inherited is neither copied nor finalised here
            # The parent's database and pipes must close when the parent does.
            low, high = sorted((pipe.fileno(), lifeline.fileno()))
            for first, last in ((3, low), (low + 1, high), (high + 1, os.sysconf("SC_OPEN_MAX"))):
                os.closerange(first, last)
            threading.Thread(target=_exit_with, args=[lifeline], daemon=True).start()
            problems = {id(problem): problem for problem in self._problems}
            while True:
                sent, answer = pipe.recv()
                pipe.send(check(problems[sent] if isinstance(sent, int) else sent, answer))
        finally:
            os._exit(0)


def _is_full(pid: int) -> bool:
    """With no byte left, Python 3.11 cannot even unwind a `with` block, and tries for ever."""
    limit = resource.getrlimit(resource.RLIMIT_DATA)[0]
    with suppress(OSError):  # without /proc there is no limit either
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[5])
        return 0 < limit < pages * resource.getpagesize() + 2**20
    return False


def _exit_with(lifeline: Connection) -> None:
    lifeline.poll(None)
    os._exit(0)

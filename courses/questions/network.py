"""A question whose answer is a network, which the engine proves or refutes on the spot."""

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import engine
from courses import rates
from courses.errors import Refused, TooFast
from courses.questions import prover
from courses.questions.base import (
    UNCHECKED,
    Answer,
    Bar,
    Judged,
    Judgement,
    Question,
    Wording,
    typed_text,
)
from engine import catalogue, pictures
from engine.answers import describe_limits, enforce_limits, read
from engine.language import write_equations
from engine.model import QUICK, Problem, Rejected
from engine.pictures import Picture

LONGEST = 4_000
NETWORKS_A_MINUTE = 60
PROVED, NO_SLIP = "Proved", "Wrong in another way"
# Requests that may wait for the prover at once. The other web threads stay free for the hall.
_PLACES = threading.BoundedSemaphore(2)


@lru_cache(maxsize=64)
def _target(source: str, seed: int) -> Picture:
    return catalogue.target(prover.parsed(source, seed))


class NetworkQuestion(Question):
    type: Literal["network"]
    problem: Wording  # the text of a problem file
    _seed: int = 0

    template = "questions/_network.html"
    key_fields = ("problem",)

    @property
    def posed(self) -> Problem:
        return prover.parsed(self.problem, self._seed)

    @property
    def target(self) -> Picture:
        return _target(self.problem, self._seed)

    @property
    def solution(self) -> Answer:
        return {"text": engine.reference_answer(self.posed).strip()}

    @property
    def has_key(self) -> bool:
        return True

    @property
    def limits(self) -> list[str]:
        return describe_limits(self.posed)

    def check(self) -> None:
        try:
            for seed in range(5 if self.posed.varied else 1):
                problem = prover.parsed(self.problem, seed)
                if not (solution := engine.reference_answer(problem)):
                    raise ValueError("it needs a reference solution")
                verdict = engine.verify(problem, solution, steps=QUICK)
                if verdict.verdict != "proved":
                    raise ValueError(f"its solution is {verdict.verdict}. {verdict.message}")
        except ValueError as error:
            raise ValueError(f"problem: {error}") from None

    def drawn(self, seed: int) -> "NetworkQuestion":
        if not prover.parsed(self.problem, 0).varied:
            return self
        variant = self.model_copy()
        variant._seed = seed
        return variant

    def take(self, sent: Mapping[str, Any], *, person: object, hurried: bool = False) -> Judged:
        message = "That is many networks in one minute. Wait a little, then send it again."
        rates.spend(f"networks:{person}", limit=NETWORKS_A_MINUTE, seconds=60, message=message)
        answer = self.read(sent)
        if hurried:
            return Judged(answer, UNCHECKED)
        if not _PLACES.acquire(timeout=0.02):
            raise TooFast("Many networks are being checked just now. Send it again in a moment.")
        try:
            return Judged(answer, self.judge(answer))
        finally:
            _PLACES.release()

    def outline(self) -> dict[str, Any]:
        return {"statement": self.posed.statement, "starter": self.posed.starter}

    def read(self, sent: Mapping[str, Any]) -> Answer:
        text = typed_text(sent, longest=LONGEST)
        try:
            if network := read(self.posed, text).network:
                enforce_limits(self.posed, network)
        except Rejected as error:
            raise Refused(str(error), field="text") from None
        return {"text": text}

    def judge(self, answer: Answer) -> Judgement:
        """Raises Refused where there is no verdict on the network."""
        found = prover.verify(self.problem, self._seed, answer["text"])
        if found.verdict == "rejected":
            raise Refused(found.message, field="text")
        if found.verdict == "undecided":
            raise Refused("This is too much to check on the spot. Simplify it.", field="text")
        if found.verdict == "proved":
            return Judgement(1.0, found.message, PROVED, found.units)
        return Judgement(found.score, found.message, found.slip or NO_SLIP)

    def spread(self, answers: Sequence[Judged]) -> list[Bar]:
        place = {PROVED: -2, UNCHECKED.group: -1, NO_SLIP: 1}  # the slips between, by their counts
        return sorted(super().spread(answers), key=lambda bar: place.get(bar.key, 0))

    def smallest(self, answers: Sequence[Judged]) -> dict[str, Any] | None:
        """The proved network of fewest units; of equals, the first to arrive."""
        proved = [each for each in answers if each.judgement.score == 1 and each.judgement.units]
        if not proved:
            return None
        answer, judgement = min(proved, key=lambda each: each.judgement.units or 0)
        try:
            network = read(self.posed, answer["text"]).network
        except Rejected:  # the problem has just been changed, and this is yet to be judged again
            return None
        if network is None:
            return None
        return {
            "units": judgement.units,
            # Written out afresh, so that a student's comments do not reach the projector.
            "equations": write_equations(network),
            "diagram": pictures.diagram(network),
        }

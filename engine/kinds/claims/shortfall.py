"""How far a claim is from holding, as a quantity that bounds can keep below 0."""

import numpy as np

from engine.evaluate import floats
from engine.kinds import bounding
from engine.kinds.claims import clauses
from engine.kinds.claims.clauses import Comparison
from engine.lowering import hazards
from engine.lowering.translation import Translator
from engine.model.budget import Budget
from engine.model.elementary import Array
from engine.model.network import Network
from engine.model.numbers import float_towards
from engine.model.problem import Problem
from engine.model.syntax import Apply, Name, Number
from engine.solvers.bounds import backward, zonotopes
from engine.solvers.bounds.chains import Enclosed
from engine.solvers.bounds.search import Assessment

_REFINED_CLAUSES = 3


class Shortfall(bounding.Bounded):
    """A comparison falls short by `left - right`, a clause by the least of its comparisons, and
    the claim by the most of its clauses."""

    def __init__(self, problem: Problem, network: Network, budget: Budget) -> None:
        super().__init__(problem, network, budget)
        assert problem.claim is not None
        found = clauses.of(problem.claim)
        self._comparisons = list(dict.fromkeys(each for clause in found for each in clause))
        self._members = np.array([[c in clause for c in self._comparisons] for clause in found])
        self._trees = [Apply("+", (a, Apply("neg", (b,)))) for a, b, _ in self._comparisons]
        # For each linear comparison, its weights on outputs and inputs, and its constant.
        names = (*problem.outputs, *problem.inputs)
        self._rows = np.zeros((len(self._trees), len(names) + 1))
        self._linear = np.zeros(len(self._trees), bool)
        translator = Translator(names, budget)
        for place, tree in enumerate(self._trees):
            if not any(hazards.of(tree)) and (form := translator.expression(tree)).affine:
                self._linear[place], self._rows[place, -1] = True, floats.number(form.constant)
                for atom, weight in form.terms.items():
                    self._rows[place, atom.number] = floats.number(weight)

    def bound(self, enclosed: Enclosed, low: Array, high: Array) -> Assessment:
        encloser, inputs = self.encloser(enclosed, outputs=True), low.shape[1]
        parts = [encloser.expression(tree) for tree in self._trees]
        gaps = zonotopes.beside([p.reduced(inputs) for p in parts], len(low), 1 + inputs)
        uppers = np.fmin(gaps.range[1], np.inf)
        for place, comparison in enumerate(self._comparisons):
            uppers[self._flat(enclosed, comparison), place] = -np.inf
        table = np.where(self._members, uppers[:, None], np.inf)
        by_clause, boxes = table.min(axis=2), np.arange(len(low))
        chosen = table[boxes, by_clause.argmax(axis=1)].argmin(axis=1)
        outputs = len(self.problem.outputs)
        lean = gaps.terms[1:, boxes, chosen].T
        weights = np.where(self._linear[chosen, None], self._rows[chosen, :outputs], 1.0)
        curved = gaps.own[boxes, chosen, None] * ~self._linear[chosen, None]
        low, high, tried = low.copy(), high.copy(), np.zeros(by_clause.shape, bool)
        tried |= ~(self._members & self._linear).any(axis=1)
        for _ in range(_REFINED_CLAUSES * backward.possible(self.chain)):
            waiting = np.where(tried, -np.inf, by_clause)
            if not len(some := np.flatnonzero(waiting.max(axis=1) >= 0)):
                break
            clause = waiting[some].argmax(axis=1)
            found = self._refined(
                enclosed, some, (low[some], high[some]), table[some, clause], clause
            )
            by_clause[some, clause] = np.minimum(by_clause[some, clause], found.upper)
            tried[some, clause] = True
            worst = by_clause[some].argmax(axis=1) == clause
            lean[some[worst]], weights[some[worst]] = found.lean[worst], found.on_outputs[worst]
            # Only where no other clause can fail does this one say where a failure must lie.
            alone = worst & ((by_clause[some] >= 0).sum(axis=1) == 1)
            low[some[alone]], high[some[alone]] = found.low[alone], found.high[alone]
        blame = self.chain.blame(enclosed, weights, high - low)
        blame += self.spread(curved, self._trees, high - low)
        return Assessment(by_clause.max(axis=1), blame, lean, low, high)

    def quantity(self, inputs: dict[str, Array], outputs: Array) -> Array:
        named = inputs | dict(zip(self.problem.outputs, outputs.T, strict=True))
        gaps = np.array([floats.evaluate(tree, named) for tree in self._trees]).T
        ties = (gaps == 0) & [not each.strict for each in self._comparisons]
        gaps = np.where(ties, -1e-300, np.fmin(gaps, np.inf))
        values: Array = np.where(self._members, gaps[:, None], np.inf).min(axis=2).max(axis=1)
        return values

    def _refined(
        self,
        enclosed: Enclosed,
        boxes: np.ndarray,
        ends: tuple[Array, Array],
        uppers: Array,
        clause: np.ndarray,
    ) -> backward.Refined:
        included = self._members[clause] & self._linear
        best = np.where(included, uppers, np.inf).argmin(axis=1)
        mix = included * (np.eye(len(self._trees))[best] + 1e-9)
        rows, outputs = (
            np.broadcast_to(self._rows, (len(boxes), *self._rows.shape)),
            len(self.problem.outputs),
        )
        excesses = backward.Excesses(rows[..., :outputs], rows[..., outputs:-1], rows[..., -1])
        return backward.refine(self.chain, enclosed, boxes, ends, excesses, mix)

    def _flat(self, enclosed: Enclosed, comparison: Comparison) -> np.ndarray:
        """Where an output may equal its bound but not pass it, as a ReLU in `y >= 0` does."""
        outputs = self.problem.outputs
        match comparison:
            case Number(value), Name(name), False if name in outputs:
                least = self.chain.ranges(enclosed)[0][:, outputs.index(name)]
                return least >= float_towards(value, np.inf)
            case Name(name), Number(value), False if name in outputs:
                most = self.chain.ranges(enclosed)[1][:, outputs.index(name)]
                return most <= float_towards(value, -np.inf)
        return np.zeros(len(enclosed.outputs.own), bool)

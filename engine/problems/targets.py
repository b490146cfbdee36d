"""A problem's expressions: parsed, resolved to inputs, and examined for what would mislead."""

import math
from collections.abc import Mapping, Sequence

from engine.language import ambiguity, expressions
from engine.language.expressions import Scope
from engine.model import limits
from engine.model.errors import ProblemError
from engine.model.numbers import ZERO, Unreadable
from engine.model.problem import Problem
from engine.model.syntax import LOGIC, Apply, Expression, Name, Number, Polygon
from engine.model.terms import RegionTerms

_TRANSCENDENTAL = frozenset({"sqrt", "exp", "log", "sin", "cos", "tanh"})


class Definitions:
    """Expressions by key. One that names another in the same tick has it written in."""

    def __init__(
        self,
        inputs: Sequence[str],
        texts: Mapping[str, str],
        *,
        timed: bool,
        known: str = "an input",
    ) -> None:
        self._inputs, self._timed, self._known = set(inputs), timed, known
        self._keys = {key.partition(".")[2]: key for key in texts if "." in key}
        self._trees: dict[str, Expression] = {}
        self._size = 0
        self.rounded: list[str] = []  # the keys with an irrational constant
        for key, text in texts.items():
            scope = Scope(inputs, target=True)
            try:
                ambiguity.check_exponents(text, [*inputs, *self._keys])
                self._trees[key] = expressions.parse(text, scope)
            except Unreadable as error:
                raise ProblemError(key, str(error)) from None
            self.rounded += [key] * scope.rounded

    def __getitem__(self, key: str) -> Expression:
        return self._resolve(self._trees[key], (key,), 0)

    def _resolve(self, tree: Expression, keys: tuple[str, ...], depth: int) -> Expression:
        self._size += 1
        if self._size > limits.EXPRESSION_SIZE or depth > 2 * limits.NESTING:
            raise ProblemError(keys[0], "This expression is too large or too deeply nested.")
        if isinstance(tree, Apply):
            arguments = [self._resolve(each, keys, depth + 1) for each in tree.arguments]
            return Apply(tree.operator, tuple(arguments))
        if not isinstance(tree, Name):
            return tree
        if tree.name not in self._inputs and tree.name not in self._keys:
            raise ProblemError(keys[-1], f"`{tree.name}` is not {self._known}.")
        if tree.delay and not self._timed:
            raise ProblemError(keys[-1], "Only a sequence problem can look back in time.")
        if tree.delay or tree.name in self._inputs:
            return tree
        if (key := self._keys[tree.name]) in keys:
            raise ProblemError(key, f"{tree.name} depends on itself without a delay.")
        return self._resolve(self._trees[key], (*keys, key), depth + 1)


def claim(text: str | None, inputs: Sequence[str], outputs: Sequence[str]) -> Expression:
    """A property's condition on its inputs and outputs."""
    if text is None:
        raise ProblemError("claim", 'This key is required, as in claim = "y1 < y2".')
    tree = Definitions(
        [*inputs, *outputs], {"claim": text}, timed=False, known="an input or an output"
    )["claim"]
    if not _logical(tree):
        raise ProblemError("claim", "A claim is a condition, such as y1 < y2.")
    nodes = list(expressions.walk(tree))
    if any(isinstance(node, Polygon) and {*node.axes} & {*outputs} for node in nodes):
        raise ProblemError("claim", "A polygon lies over inputs. State its sides as inequalities.")
    if not any(isinstance(node, Name) and node.name in outputs for node in nodes):
        raise ProblemError("claim", "It mentions no output, so it would not judge the network.")
    return tree


def examine(problem: Problem, rounded: Sequence[str]) -> None:
    """Raises ProblemError for a target that no answer could fairly be held to."""
    for name, tree in problem.target.items():
        key = f"target.{name}"
        irrational = key in rounded or any(
            isinstance(node, Apply) and node.operator in _TRANSCENDENTAL
            for node in expressions.walk(tree)
        )
        if isinstance(problem.terms, RegionTerms):
            if _degree(tree):
                raise ProblemError(key, "A region is a condition, such as x + y <= 1.")
            if irrational and not problem.margin:
                raise ProblemError("margin", f"{key} is irrational, so set a margin above 0.")
            if problem.margin is None and _curved(tree):
                raise ProblemError("margin", f"{key} is curved, so set a margin.")
        elif irrational and not problem.tolerance and not _logical(tree):
            raise ProblemError("tolerance", f"{key} is irrational, so set a tolerance above 0.")


def _logical(tree: Expression) -> bool:
    return isinstance(tree, Polygon) or (isinstance(tree, Apply) and tree.operator in LOGIC)


def _degree(tree: Expression) -> float:
    """0 for what is piecewise constant, 1 for piecewise linear, and more for anything curved."""
    if not isinstance(tree, Apply) or _logical(tree):
        return isinstance(tree, Name)
    degrees = [_degree(each) for each in tree.arguments]
    match tree:
        case Apply("*"):
            return sum(degrees)
        case Apply("if"):
            return max(degrees[1:])
        case Apply("**", (_, Number(power))) if power == 1:
            return degrees[0]
        case Apply("/" | "%") if degrees[1]:
            return math.inf
    curving = tree.operator in _TRANSCENDENTAL or tree.operator == "**"
    return math.inf if curving and any(degrees) else max(degrees)


def _curved(tree: Expression) -> bool:
    tests = (node for node in expressions.walk(tree) if isinstance(node, Apply) and _logical(node))
    return any(_degree(side) > 1 for test in tests for side in _factors(test))


def _factors(test: Apply) -> Sequence[Expression]:
    """What a test's boundary follows: that of `x*y > 0` is two straight lines."""
    match [side for side in test.arguments if side != Number(ZERO)]:
        case [Apply("*", factors)]:
            return factors
    return test.arguments

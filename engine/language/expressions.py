"""The expression language: parsed by recursive descent into a tree, and never executed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast, get_args

from flint import arb, fmpq

from engine.evaluate import arithmetic, polygons
from engine.language import ambiguity, tokens
from engine.language.text import excerpt, plain
from engine.model import activations, limits, numbers
from engine.model.activations import Activation
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.numbers import ONE, ZERO, Unreadable, Value
from engine.model.syntax import Apply, Expression, Name, Number, Operator, Polygon

_FUNCTIONS = ("abs", "sqrt", "exp", "log", "sin", "cos", "tanh")
_AGGREGATES = ("min", "max", "sum", "xor")
FUNCTION_NAMES = (*_FUNCTIONS, *_AGGREGATES)
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
_DISCONTINUOUS = _COMPARISONS | {"%", "and", "or", "not", "if", "xor"}
_STEP_NAMES = ("h", "u", "θ", "theta", "heaviside", "threshold", "hardlim", "sgn")
_CLOSERS = {"(": ")", "[": "]"}
_LITERAL = re.compile(rf"[-+]?{tokens.NUMBER}")
_PRECISION = 512
_STEPS_TO_START = 10  # a parser, which a matrix of formulas does for every entry
_POLYGON_CORNERS = 1_000

# A constant stays a bare value while it is folded, so that pi/2 is rounded once and not twice.
Operand = Expression | Value


@dataclass
class Scope:
    """What names mean in an expression, and what reading may cost."""

    inputs: Sequence[str] = ()
    constants: Mapping[str, fmpq] = field(default_factory=dict)
    budget: Budget = field(default_factory=lambda: Budget(limits.READING_STEPS))
    key: bool = False  # an author's number, which may use the activations, floor, ceil and //
    target: bool = False  # in a problem, not in an answer
    rounded: bool = False  # set once an irrational constant has been rounded

    def spanned(self, name: str) -> list[str]:
        """The inputs x1, x2, … that `x` stands for in `sum(x)`."""
        if name in self.inputs:
            return []
        self.budget.spend(len(self.inputs))
        return [each for each in self.inputs if each.rstrip("0123456789") == name]


def parse(text: str, scope: Scope | None = None) -> Expression:
    """The tree of `text`. Raises Unreadable. Whether its names exist is the caller's to check."""
    scope = scope or Scope()
    try:
        scope.budget.spend(_STEPS_TO_START)
        if scope.target:
            ambiguity.check_exponents(text, scope.inputs)
        return parse_tokens(tokens.split(plain(text), scope.budget), scope)
    except Undecided:
        raise too_large() from None


def parse_tokens(words: list[str], scope: Scope) -> Expression:
    parser = _Parser(words, scope)
    with numbers.precision(_PRECISION):
        result = parser.conditional()
        parser.expect(tokens.END)
        return parser.tree(result)


def names_in(text: str, budget: Budget) -> list[str]:
    """The words in `text` that are not part of the language, and so would have to be variables."""
    known = {*FUNCTION_NAMES, *tokens.RESERVED}
    return [
        word for word in tokens.split(text, budget) if word.isidentifier() and word not in known
    ]


def constant(text: str, scope: Scope | None = None) -> fmpq:
    """A typed number, such as 0.1, 1/3 or pi/2. Raises Unreadable."""
    if _LITERAL.fullmatch(text):
        return numbers.decimal(text)
    tree = parse(text, scope)
    if not isinstance(tree, Number):
        raise Unreadable(f"`{excerpt(text)}` is not a number. Write one such as 2, -0.5 or 1/3.")
    return tree.value


def walk(expression: Expression) -> Iterator[Expression]:
    """Every node of a tree."""
    pending = [expression]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Apply):
            pending.extend(node.arguments)


def too_large() -> Unreadable:
    return Unreadable(
        f"This is too large to read. The limit is {limits.CONNECTIONS:,} weights, "
        "and fewer if they are formulas rather than plain numbers."
    )


class _Parser(tokens.Cursor):
    """One method for each level of Python's precedence, loosest first."""

    def __init__(self, words: list[str], scope: Scope) -> None:
        super().__init__(words)
        self.scope = scope

    def conditional(self) -> Operand:
        value = self.junction("or")
        if not self.accept("if"):
            return value
        condition = self.junction("or")
        self.expect("else")
        with self.nested():
            return self.build("if", condition, value, self.conditional())

    def junction(self, word: Operator) -> Operand:
        parts: list[Operand] = []
        while not parts or self.accept(word):
            parts.append(self.junction("and") if word == "or" else self.comparison())
        return self.build(word, *parts) if parts[1:] else parts[0]

    def comparison(self) -> Operand:
        if self.accept("not"):
            with self.nested():
                return self.build("not", self.comparison())
        left, links = self.sum(), []
        while self.token in _COMPARISONS:
            symbol, right = self.take(), self.sum()
            pair = (right, left) if ">" in symbol else (left, right)
            links.append(self.build(cast(Operator, symbol.replace(">", "<")), *pair))
            left = right
        return self.build("and", *links) if links[1:] else links[0] if links else left

    def sum(self) -> Operand:
        terms = [self.product()]
        while self.token in ("+", "-"):
            terms.append(self.product() if self.take() == "+" else self.negated(self.product()))
        return self.gather("+", terms, ZERO)

    def product(self) -> Operand:
        factors = [self.factor()]
        while True:
            if self.token in ("/", "%"):
                symbol, divisor = cast(Operator, self.take()), self.factor()
                if symbol == "/" and isinstance(divisor, Value):
                    factors.append(self.build("/", ONE, divisor))
                else:
                    factors = [self.build(symbol, self.gather("*", factors, ONE), divisor)]
            elif self.scope.key and self.accept("//"):
                ratio = self.build("/", self.gather("*", factors, ONE), self.factor())
                factors = [self.floor(ratio)]
            elif self.accept("*") or self.juxtaposed():
                factors.append(self.factor())
            else:
                return self.gather("*", factors, ONE)

    def juxtaposed(self) -> bool:
        """Whether a product is written without its sign, as in 2x, 2(x + y) or (1/2)x."""
        follows = self.token == "(" or tokens.is_name(self.token)
        return follows and (self.previous == ")" or tokens.is_number(self.previous))

    def factor(self) -> Operand:
        if self.token in ("+", "-"):
            with self.nested():
                return self.factor() if self.take() == "+" else self.negated(self.factor())
        base = self.atom()
        if self.accept("**") or self.accept("^"):
            with self.nested():
                return self.build("**", base, self.factor())
        return base

    def atom(self) -> Operand:
        if tokens.is_number(self.token):
            return numbers.decimal(self.take())
        if self.accept("("):
            with self.nested():
                inner = self.conditional()
            self.expect(")")
            return inner
        if not tokens.is_name(self.token):
            raise self.surprise("a number or a name")
        name = self.take()
        if name == "pi":
            return arb.pi()
        if name in ("True", "False"):
            return arithmetic.truth(name == "True")
        if name in self.scope.constants:
            return self.scope.constants[name]
        if self.accept("("):
            with self.nested():
                return self.call(name)
        return Name(name, self.delay() if self.accept("[") else 0)

    def delay(self) -> int:
        if self.accept("t") and self.accept("]"):
            return 0
        ticks = numbers.decimal(self.take()) if self.accept("-") and self.at_whole() else ZERO
        if not ticks or not self.accept("]"):
            raise Unreadable(
                "Square brackets look back in time: a[-1] is a one tick ago. "
                "For its value now, write the name alone."
            )
        if ticks > limits.DELAY:
            raise Unreadable(f"A delay may be at most {limits.DELAY} ticks.")
        return int(ticks.p)

    def at_whole(self) -> bool:
        return self.token.isascii() and self.token.isdigit()

    def call(self, name: str) -> Operand:
        if name == "polygon":
            return self.polygon()
        if self.scope.key and name in ("floor", "ceil"):
            argument = self.conditional()
            self.expect(")")
            if name == "floor":
                return self.floor(argument)
            return self.negated(self.floor(self.negated(argument)))
        if self.scope.key and name in activations.TABLE:
            return self.activated(name)
        if name in _FUNCTIONS:
            argument = self.conditional()
            self.expect(")")
            return self.build(cast(Operator, name), argument)
        if name not in _AGGREGATES:
            if self.token == "t":
                raise Unreadable(f"Write {name} for its value now, and {name}[-1] for a tick ago.")
            raise _unknown_function(name, self.scope)
        arguments: list[Operand] = []
        closer = "]" if self.accept("[") else ")"
        while not arguments or (self.accept(",") and self.token != closer):
            argument = self.conditional()
            if isinstance(argument, Name) and (names := self.scope.spanned(argument.name)):
                arguments += [Name(each, argument.delay) for each in names]
            else:
                arguments.append(argument)
        self.expect(closer)
        if closer == "]":
            self.expect(")")
        return self.build("+" if name == "sum" else cast(Operator, name), *arguments)

    def floor(self, operand: Operand) -> Operand:
        return fmpq(self.settle(self.number(operand)).floor())

    def activated(self, activation: Activation) -> Value:
        total, given = self.number(self.conditional()), []
        while self.accept(","):
            given.append(self.settle(self.number(self.conditional())))
        self.expect(")")
        total = self.settle(total) if activation in activations.THRESHOLDS else total
        value = activations.activate(activation, total, activations.checked(activation, given))
        if isinstance(value, arb):
            numbers.within_range(value)
        return value

    def number(self, operand: Operand) -> Value:
        if not isinstance(operand, Value):
            name = next((each.name for each in walk(operand) if isinstance(each, Name)), "")
            raise Unreadable(f"`{excerpt(name)}` has no value here.")
        return operand

    def polygon(self) -> Polygon:
        if len(self.scope.inputs) != 2:
            raise Unreadable("polygon(…) belongs in the target of a problem with two inputs.")
        if plain := tokens.corners(self.token):
            self.scope.budget.spend(2 * len(plain))
            self.take()
        values = [*map(numbers.decimal, plain)]
        corners: list[polygons.Corner] = [*zip(values[::2], values[1::2], strict=True)]
        more = not corners or self.token != ")"
        while more:
            if self.token not in _CLOSERS:
                raise self.surprise("a corner such as (0, 1)")
            closer = _CLOSERS[self.take()]
            corners.append((self.coordinate(","), self.coordinate(closer)))
            more = self.accept(",") and self.token != ")"
        self.expect(")")
        if len(corners) > _POLYGON_CORNERS:
            raise Unreadable(f"A polygon may have at most {_POLYGON_CORNERS:,} corners.")
        self.scope.budget.spend(len(corners) ** 2 // 4)
        return Polygon((self.scope.inputs[0], self.scope.inputs[1]), polygons.simple(corners))

    def coordinate(self, closer: str) -> fmpq:
        number = self.tree(self.sum())
        if not isinstance(number, Number):
            raise Unreadable("The corners of a polygon must be numbers.")
        self.expect(closer)
        return number.value

    def negated(self, operand: Operand) -> Operand:
        return -operand if isinstance(operand, Value) else Apply("neg", (operand,))

    def gather(self, operator: Operator, operands: list[Operand], identity: fmpq) -> Operand:
        """A sum or a product, with its constants folded into one."""
        if len(operands) == 1:
            return operands[0]
        folded: Operand = identity
        rest: list[Operand] = []
        for operand in operands:
            if not isinstance(operand, Value):
                rest.append(operand)
            else:
                folded = operand if folded is identity else self.build(operator, folded, operand)
        if not (rest and isinstance(folded, fmpq) and folded == identity):
            rest.insert(0 if operator == "*" else len(rest), folded)
        return Apply(operator, tuple(map(self.tree, rest))) if rest[1:] else rest[0]

    def build(self, operator: Operator, *operands: Operand) -> Operand:
        values = [operand for operand in operands if isinstance(operand, Value)]
        if operator in ("/", "%") and isinstance(operands[1], fmpq) and operands[1] == 0:
            raise Unreadable("This has a division by zero.")
        if len(values) < len(operands):
            return Apply(operator, tuple(map(self.tree, operands)))
        try:
            if operator in _DISCONTINUOUS:
                values = [self.settle(value) for value in values]
            value = arithmetic.apply(operator, values)
        except arithmetic.Undefined as error:
            raise Unreadable(f"This has {error}.") from None
        except arithmetic.Unsure:
            return self.build(operator, *map(self.settle, values))
        if isinstance(value, fmpq):
            self.scope.budget.spend(1 + effort(numbers.bounded(value).height_bits()))
        else:
            self.scope.budget.spend(40)
            numbers.within_range(value)
        return value

    def settle(self, value: Value) -> fmpq:
        if isinstance(value, fmpq):
            return value
        self.scope.budget.spend(40)
        self.scope.rounded = True
        return numbers.rounded(value)

    def tree(self, operand: Operand) -> Expression:
        return Number(self.settle(operand)) if isinstance(operand, Value) else operand


def _unknown_function(name: str, scope: Scope) -> Unreadable:
    functions = ", ".join(sorted(FUNCTION_NAMES))
    if scope.target:
        return Unreadable(
            f"`{excerpt(name)}` is not a function here. A target may use {functions} and polygon; "
            "relu(z) is max(0, z), and sigmoid(z) is 1/(1 + exp(-z))."
        )
    if name.lower() in get_args(Activation):
        return Unreadable(
            f"{name}(…) must be a whole unit. Give it a line of its own, "
            f"as in h = {name.lower()}(x - 1), and use h in later sums."
        )
    if name.lower() in _STEP_NAMES:
        return Unreadable(
            f"Books differ on the value of {name} at 0. Write step(…) for 1 there, "
            "strict_step(…) for 0, or sign(…) for +1 there and -1 below."
        )
    return Unreadable(
        f"`{excerpt(name)}` is not a function here. The activations are "
        f"{', '.join(get_args(Activation))}, and the functions are {functions}."
    )

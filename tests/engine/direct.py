"""A claim put to z3 directly, a formula to a unit. It shares no code with the engine's checks."""

from functools import reduce

import z3

from engine.model.syntax import Apply, Name, Number, Polygon

TESTS = {"step": ">=", "strict_step": ">"}
ACTIVATIONS = {
    "sign": "(ite (>= {0} 0.0) 1.0 (- 1.0))",
    "linear": "{0}",
    "relu": "(ite (>= {0} 0.0) {0} 0.0)",
    "abs": "(ite (>= {0} 0.0) {0} (- {0}))",
}
LOGIC = {"<", "<=", "==", "!=", "and", "or", "not", "xor"}


def can_fail(problem, network, *, tolerance=None, reaching=False, seconds=10, solver=z3.Solver):
    """Whether the error ever passes the tolerance (or reaches it), or None if z3 does not know."""
    script = _Script(problem)
    for unit in network.units:
        script.unit(unit)
    if problem.where is not None:
        script.lines.append(f"(assert {script.formula(problem.where)})")
    limit = number(problem.tolerance if tolerance is None else tolerance)
    failures = []
    for unit, target in zip(network.outputs, problem.target.values(), strict=True):
        if problem.kind != "tolerance" and unit in script.truths:
            failures.append(f"(xor {script.truths[unit]} {script.formula(target)})")
            continue
        got = script.values[unit]
        if problem.cutoff is not None:
            got = f"(ite (>= {got} {number(problem.cutoff)}) 1.0 0.0)"
        error = script.define(f"(- {got} {script.term(target)})")
        failures += [f"({'>=' if reaching else '>'} {e} {limit})" for e in (error, f"(- {error})")]
    search = solver()
    search.set(timeout=int(1000 * seconds))
    search.from_string("\n".join([*script.lines, f"(assert (or {' '.join(failures)}))"]))
    result = search.check()
    return None if result == z3.unknown else result == z3.sat


def number(value):
    size = f"(/ {abs(value.p)}.0 {value.q}.0)" if value.q != 1 else f"{abs(value.p)}.0"
    return f"(- {size})" if value < 0 else size


class _Script:
    def __init__(self, problem):
        self.lines, self.values, self.truths = [], {}, {}
        for index, name in enumerate(problem.inputs):
            if problem.kind == "truth-table":
                self.lines.append(f"(declare-const i{index} Bool)")
                self.name_truth(name, f"i{index}")
            else:
                self.lines.append(f"(declare-const i{index} Real)")
                self.values[name] = f"i{index}"
        for name, (low, high) in problem.domain.items():
            self.lines.append(f"(assert (<= {number(low)} {self.values[name]} {number(high)}))")

    def define(self, body, sort="Real"):
        self.lines.append(f"(define-fun d{len(self.lines)} () {sort} {body})")
        return f"d{len(self.lines) - 1}"

    def name_truth(self, name, symbol):
        self.truths[name], self.values[name] = symbol, f"(ite {symbol} 1.0 0.0)"

    def unit(self, unit):
        terms = [
            f"(ite {self.truths[name]} {number(weight)} 0.0)"
            if name in self.truths
            else f"(* {number(weight)} {self.values[name]})"
            for (name, _), weight in unit.weights.items()
        ]
        total = f"(+ {number(unit.bias)} {' '.join(terms or ['0.0'])})"
        if unit.activation in TESTS:
            self.name_truth(
                unit.name, self.define(f"({TESTS[unit.activation]} {total} 0.0)", "Bool")
            )
        else:
            activation = ACTIVATIONS[unit.activation]
            self.values[unit.name] = self.define(activation.format(self.define(total)))

    def formula(self, expression):
        match expression:
            case Name(name) if name in self.truths:
                return self.truths[name]
            case Polygon(axes, corners):
                return self.convex(*(self.values[axis] for axis in axes), corners)
            case Apply("and" | "or" | "not" | "xor" as operator, arguments):
                return f"({operator} {' '.join(map(self.formula, arguments))})"
            case Apply(operator, arguments) if operator in LOGIC:
                operator = {"==": "=", "!=": "distinct"}.get(operator, operator)
                return f"({operator} {' '.join(map(self.term, arguments))})"
        return f"(distinct {self.term(expression)} 0.0)"

    def convex(self, x, y, corners):
        sides = []
        for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True):
            total = f"(+ (* {number(ay - by)} {x}) (* {number(bx - ax)} {y}))"
            sides.append(f"(>= {total} {number(bx * ay - ax * by)})")
        return f"(and {' '.join(sides)})"

    def term(self, expression):
        match expression:
            case Number(value):
                return number(value)
            case Name(name):
                return self.values[name]
            case Apply("if", (condition, then, otherwise)):
                return f"(ite {self.formula(condition)} {self.term(then)} {self.term(otherwise)})"
            case Apply("**", (base, Number(exponent))):
                return f"(* 1.0 {' '.join([self.term(base)] * int(exponent))})"
            case Apply(operator, arguments) if operator not in LOGIC:
                return self.arithmetic(operator, [self.term(each) for each in arguments])
        return f"(ite {self.formula(expression)} 1.0 0.0)"

    def arithmetic(self, operator, terms):
        if operator == "%":
            a, b = terms
            return f"(- {a} (* {b} (to_real (to_int (/ {a} {b})))))"
        if operator == "abs":
            return ACTIVATIONS["abs"].format(self.define(terms[0]))
        if operator in ("min", "max"):
            test = "<=" if operator == "min" else ">="
            return reduce(lambda a, b: self.define(f"(ite ({test} {a} {b}) {a} {b})"), terms)
        return f"({'-' if operator == 'neg' else operator} {' '.join(terms)})"

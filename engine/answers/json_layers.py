"""JSON: a list of layers, or arrays by name."""

import json
import re

from engine.answers import arrays, functions, layers, naming, weights, wiring
from engine.answers.layers import Plan
from engine.answers.weights import Weights
from engine.language.expressions import Scope
from engine.language.text import excerpt
from engine.model import limits
from engine.model.errors import Rejected
from engine.model.numbers import Unreadable
from engine.model.problem import Problem

_EXAMPLE = '{"layers": [{"weights": [[1, 1]], "bias": [-1], "activation": "step"}]}'
_LAST_COMMA = re.compile(r",(?=\s*+[\]}])")
_REMARKS = frozenset({"name", "title", "description", "comment"})


def read(text: str, problem: Problem, scope: Scope) -> list[Plan]:
    wiring.check_size(0, text.count(",") - limits.UNITS)
    scope.budget.spend(text.count("[") + text.count("{"))
    # A Python dict differs from JSON only by its quotes and by a comma after the last item.
    text = _LAST_COMMA.sub("", text if '"' in text else text.replace("'", '"'))
    try:
        # Numbers stay text, so that 0.1 is one tenth and 1e999999999 is never built.
        document = json.loads(
            text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object
        )
    except json.JSONDecodeError as error:
        message = f"This is not valid JSON: {error.msg.lower()}. Write {_EXAMPLE}"
        raise Rejected(message, error.lineno) from None
    except RecursionError:
        raise Rejected(f"This is nested too deeply. Write {_EXAMPLE}") from None
    if isinstance(document, dict) and "layers" not in document and "activation" not in document:
        arrays.check_count(len(document))
        named = {name: _array(name, value, scope) for name, value in document.items()}
        return naming.plans(named, problem, scope.budget)
    if isinstance(document, dict) and "layers" in document:
        # Anything that might change what the layers mean must not be passed over.
        for key in document:
            if weights.role(key)[0]:
                raise Rejected(f"Put `{excerpt(key)}` inside each layer, as in {_EXAMPLE}")
    listed = document.get("layers", [document]) if isinstance(document, dict) else document
    if not isinstance(listed, list) or not listed:
        raise Rejected(f"Expected a list of layers, as in {_EXAMPLE}")
    arrays.check_count(len(listed))
    stack = [_layer(f"Layer {number}", each, scope) for number, each in enumerate(listed, 1)]
    return [layers.plan(stack, problem)]


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise Rejected("A key appears twice in one JSON object. Keep one.")
    return members


def _array(name: str, value: object, scope: Scope) -> arrays.Array:
    try:
        return arrays.from_lists(value, scope)
    except Unreadable as error:
        raise Rejected(f"In {excerpt(name)}: {error}") from None


def _layer(name: str, members: object, scope: Scope) -> Weights:
    given: dict[str, object] = {}
    for key, value in members.items() if isinstance(members, dict) else ():
        role = weights.role(key)[0]
        if key not in _REMARKS and (role is None or role in given):
            raise Rejected(
                f"{name} has `{excerpt(key)}`. Its keys are weights, bias and activation."
            )
        if role and value is not None:
            given[role] = value
    if "weights" not in given or {"bias", "threshold"} <= given.keys():
        raise Rejected(f"{name} needs its weights, and a bias or a threshold, as in {_EXAMPLE}")
    layer = Weights(name, _array(name, given["weights"], scope), threshold="threshold" in given)
    if (offset := given.get("bias", given.get("threshold"))) is not None:
        layer.offset = _array(f"the bias of {name}", offset, scope)
    if "activation" in given:
        try:
            layer.activation = functions.parse(given["activation"])
        except Unreadable as error:
            raise Rejected(f"{name} has an unknown activation. {error}") from None
    return layer

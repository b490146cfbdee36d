"""A pickle read as inert data. Calls in it are recorded, and nothing is imported or run."""

import pickletools
from dataclasses import dataclass
from typing import Any

from engine.model.budget import Budget

_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_ARITIES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}
_MARKED = ("TUPLE", "APPENDS", "SETITEMS", "ADDITEMS", "FROZENSET")


@dataclass(eq=False, repr=False)
class Call:
    """A global such as `torch.FloatStorage`, and the arguments it would have been called with."""

    name: str
    arguments: Any = ()


def load(data: bytes, budget: Budget) -> object:
    """Lists for every sequence, dicts with text keys, and Calls. Raises ValueError if damaged."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}
    for opcode, argument, _ in pickletools.genops(data):
        budget.spend(3)
        name, marked = opcode.name, []
        if name in _MARKED or name in _ARITIES:
            start = marks.pop() if name in _MARKED else len(stack) - _ARITIES[name]
            marked, stack[start:] = stack[start:], []
        match name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                marks.append(len(stack))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "EMPTY_DICT":
                stack.append({})
            case (
                "EMPTY_LIST"
                | "EMPTY_SET"
                | "FROZENSET"
                | "TUPLE"
                | "EMPTY_TUPLE"
                | "TUPLE1"
                | "TUPLE2"
                | "TUPLE3"
            ):
                stack.append(marked)
            case "APPEND" | "APPENDS" | "ADDITEMS":
                added = [stack.pop()] if name == "APPEND" else marked
                if isinstance(stack[-1], list):
                    stack[-1] += added
            case "SETITEM" | "SETITEMS":
                added = [stack.pop(-2), stack.pop()] if name == "SETITEM" else marked
                pairs = zip(added[::2], added[1::2], strict=True)
                if isinstance(stack[-1], dict):
                    stack[-1].update(pair for pair in pairs if isinstance(pair[0], str))
            case "GLOBAL":
                stack.append(Call(str(argument).replace(" ", ".")))
            case "STACK_GLOBAL":
                stack.append(Call(".".join(part[:100] for part in (stack.pop(-2), stack.pop()))))
            case "REDUCE" | "NEWOBJ":
                callee, arguments = stack.pop(-2).name, stack.pop()
                stack.append({} if callee.endswith("Dict") else Call(callee, arguments))
            case "BINPERSID":
                stack.append(Call("storage", stack.pop()))
            case "BUILD":
                stack.pop()  # an object's attributes, which a state dict does not need
            case _ if name in _CONSTANTS or argument is not None:
                stack.append(_CONSTANTS.get(name, argument))
            case _:
                raise ValueError(f"Unexpected pickle instruction {name}")
    return stack.pop()

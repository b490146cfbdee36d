"""Arrays by name into layers: paired by their names, or by position if the names say nothing."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.answers import arrays, layers, recurrent, shapes, state_dicts, wiring
from engine.answers.arrays import Array
from engine.answers.functions import Function
from engine.answers.layers import Plan
from engine.answers.weights import RENAME, WHOLE_MODEL, Key, Weights, role
from engine.language.text import excerpt
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.problem import Problem

_BY_INPUT = re.compile(r"kernel|coefs")  # Keras and scikit-learn keep a row for each input


def knows(name: str, problem: Problem) -> bool:
    """Whether the name says what its array is."""
    in_loop = problem.timed and recurrent.part(name)
    return bool(role(name)[0] or in_loop or name.endswith(state_dicts.MEMBERS))


def plans(
    named: Mapping[str, Array],
    problem: Problem,
    budget: Budget,
    activations: Mapping[Key, Function] | None = None,
    *,
    listing: bool = True,
) -> list[Plan]:
    """The ways to read the arrays, the likeliest first. `listing` is whether they keep an order."""
    arrays.check_count(len(named))
    wiring.check_weights(sum(array.size for array in named.values() if array.ndim > 1))
    wiring.check_weights(sum(array.size for array in named.values() if array.ndim < 2))
    named = {name: arrays.stored(name, array) for name, array in named.items()}
    if ways := recurrent.from_course(named, problem, activations or {}):
        made = [(layers.plan(each, problem), words) for each, words in ways]
        if len(made) > 1:
            return [replace(plan, guess=words) for plan, words in made]
        return [replace(plan, notes=(*plan.notes, words)) for plan, words in made]
    named, loops = recurrent.from_torch(named, problem)
    if not any(role(name)[0] for name in named):
        return _either_way(_by_position(named, problem, listing), problem)
    named, modules = state_dicts.split(named)
    paired = _by_name(named)
    for name, loop in loops.items():
        layer = paired[role(name)[1]]
        layer.recurrent, layer.possible = loop, ("tanh", "relu")
    for key, activation in (activations or {}).items():
        if key not in paired:
            raise Rejected("Say which layer each activation is for, as in f1 = relu for W1.")
        paired[key].activation = activation
    if unit := _one_unit(paired, problem):
        return [unit]
    ordered = shapes.in_order(list(paired.values()), problem, budget, listing=listing)
    if not modules and all(_BY_INPUT.search(layer.name) for layer in ordered):
        return _either_way(ordered, problem)
    plan = layers.plan(ordered, problem)
    state_dicts.attach(modules, plan.layers)
    return _either_side(plan)


def _by_name(named: Mapping[str, Array]) -> dict[Key, Weights]:
    paired: dict[Key, Weights] = {}
    offsets: list[tuple[str, str, Key]] = []
    for name, array in named.items():
        kind, key = role(name)
        if kind == "bias" or kind == "threshold":
            offsets.append((name, kind, key))
        elif kind == "weights" and key not in paired:
            paired[key] = Weights(excerpt(name), array, key=key)
        else:
            raise Rejected(f"It is not clear where {excerpt(name)} belongs. {RENAME}")
    for name, kind, key in offsets:
        # W_hidden_output goes with b_output, and Wxh with bh.
        ends = [k for k in paired if k and key and str(k[-1][1]).endswith(str(key[-1][1]))]
        owner = key if key in paired else ends[0] if len(ends) == 1 and key[-1][0] else None
        if owner is None and not key and all(each.matrix.size == 1 for each in paired.values()):
            owner = key if len(paired) > 1 else next(iter(paired), None)  # as in w1, w2 and b
            paired.update({key: Weights(name, np.zeros(0))} if owner == key else {})
        if owner is None:
            raise Rejected(f"{excerpt(name)} has no weights to go with. {RENAME}")
        layer = paired[owner]
        if layer.offset is not None:
            raise Rejected(f"Give {layer.name} either one bias or one threshold, not two.")
        layer.offset, layer.threshold = named[name], kind == "threshold"
    return paired


def _one_unit(paired: Mapping[Key, Weights], problem: Problem) -> Plan | None:
    """w1, w2 and so on, one number for each input, with a bias b or w0."""
    whole = paired.get(())
    if whole and whole.matrix.size:
        return None
    singles = [paired[key] for key in sorted(paired) if key]
    count = len(problem.inputs)
    numbers = [each.key for each in singles]
    plain = all(each.matrix.size == 1 and each.offset is None for each in singles)
    from_zero = numbers == [((0, n),) for n in range(len(singles))]
    from_one = numbers == [((0, n + 1),) for n in range(len(singles))]
    has_w0 = from_zero and len(singles) == count + 1 and not whole
    has_w0 = has_w0 and (count > 1 or singles[0].name.islower())
    if not plain or not (has_w0 or ((from_zero or from_one) and len(singles) == count > 1)):
        if whole:
            raise Rejected(f"{excerpt(whole.name)} has no weights to go with. {RENAME}")
        return None
    row = np.concatenate([arrays.exact(each.name, each.matrix).ravel() for each in singles])
    named = [each.activation for each in paired.values() if each.activation]
    layer = replace(whole or singles[0], name="The row of weights", matrix=row[None, has_w0:])
    layer.activation = named[0] if named else None
    if not has_w0:
        return layers.plan([layer], problem)
    plan = layers.plan([replace(layer, offset=row[:1])], problem)
    note = f"{singles[0].name} was read as the bias: the weight on a constant input of +1."
    return replace(plan, notes=(*plan.notes, note))


def _by_position(named: Mapping[str, Array], problem: Problem, listing: bool) -> list[Weights]:
    """Arrays whose names say nothing, as from `np.savez(file, *model.get_weights())`."""
    state_dicts.split(named)
    if all(name[-1:].isdigit() for name in named) or not listing:
        named = {name: named[name] for name in sorted(named, key=lambda name: role(name)[1])}
    if looped := recurrent.from_list(named, problem):
        return looped
    matrices = [Weights(excerpt(name), array) for name, array in named.items() if array.ndim > 1]
    vectors = [array for array in named.values() if array.ndim < 2]
    if matrices and len(vectors) == len(matrices):
        return [replace(m, offset=v) for m, v in zip(matrices, vectors, strict=True)]
    if matrices and len(vectors) > len(matrices) + 2 * (len(named) % 2 == 0):
        raise Rejected(
            "There are more vectors than matrices, as with batch normalisation or PReLU, and "
            f"their names do not say what each is. {WHOLE_MODEL}"
        )
    names, values = list(named), list(named.values())
    pairs = [
        Weights(excerpt(n), named[n], v) for n, v in zip(names[::2], values[1::2], strict=False)
    ]
    paired = bool(named) and len(named) % 2 == 0
    if (
        matrices
        and not vectors
        and not shapes.misfit(matrices, problem)
        and (not paired or shapes.misfit(pairs, problem))
    ):
        return matrices  # layers without biases
    if not paired:
        raise Rejected(f"Expected a matrix of weights and a bias for each layer. {RENAME}")
    return pairs


def _either_way(ordered: list[Weights], problem: Problem) -> list[Plan]:
    """Matrices that are all square do not say which way round they are."""
    by_unit = layers.plan(ordered, problem)
    forced = shapes.forced_turns(ordered, len(problem.inputs))
    if any(turn is not None for turn in forced) or not any(map(shapes.is_square, ordered)):
        return [by_unit]
    words = "The matrices are all square, and were read with a row for each"
    return [
        replace(
            layers.plan(ordered, problem, by_input=True),
            guess=f"{words} input, as get_weights() and coefs_ give them.",
        ),
        replace(by_unit, guess=f"{words} unit."),
    ]


def _either_side(plan: Plan) -> list[Plan]:
    """A state dict seldom says whether a normalisation comes before its activation or after."""
    norms = [each.normalisation for each in plan.layers if each.normalisation]
    if not norms:
        return [plan]
    note = "Batch normalisation was read with PyTorch's usual epsilon, 1e-5."
    plan = replace(plan, notes=(*plan.notes, note))
    if not (loose := [each for each in norms if not each.placed]):
        return [plan]
    ways = []
    for after in (loose[0].after, not loose[0].after):
        moved = [
            replace(each, normalisation=replace(norm, after=after))
            if (norm := each.normalisation) and not norm.placed
            else each
            for each in plan.layers
        ]
        side = "after" if after else "before"
        guess = f"{loose[0].name} was read as coming {side} its activation; weights do not say."
        ways.append(replace(plan, layers=moved, guess=guess))
    return ways

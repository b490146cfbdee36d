"""Go through every row of a circuit's table, by whichever method suits the circuit."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

import numpy as np
from numpy.typing import NDArray

from engine.evaluate.work import attempt
from engine.model.budget import Budget
from engine.model.elementary import Array
from engine.model.errors import Undecided
from engine.solvers.discrete import decisions
from engine.solvers.discrete.bulk import Bulk, Unsuitable, line
from engine.solvers.discrete.circuit import Circuit
from engine.solvers.discrete.decisions import RowGroup

# Below this many rows, sorting a first-layer sum costs more than it saves.
_WORTH_SORTING = 1 << 18


def digits(row: int, base: int, count: int) -> list[int]:
    """Which of the values each input takes in a row."""
    found = [0] * count
    for place in reversed(range(count)):
        row, found[place] = divmod(row, base)
    return found


def groups(
    circuit: Circuit, root: int, values: Sequence[int], budget: Budget, replay_steps: int = 0
) -> Iterator[RowGroup]:
    """Every row, in exactly one group. `replay_steps` is the cost of a group with no value."""
    order = decisions.deepest_first(circuit, root)
    count = len(values) ** len(order)
    connections = sum(len(total.terms) for total in circuit.sums)
    listing = 500 + 3 * connections + count * (50 * len(circuit.gates) + connections) // 10_000
    if listing < budget.left:
        tries = [(order, min(1500 + listing // 10, 200_000))]
    else:
        heavy = decisions.heaviest_first(circuit, root, order)
        orders = [order, heavy, heavy[::-1], sorted(order)]
        # The right order is usually far better than the rest, so each gets a short turn first.
        tries = [(each, budget.left // 50) for each in orders]
        tries += [(order, budget.left // 2), (sorted(order), budget.left // 4)]
    found = None
    for inputs, steps in tries:
        with attempt(budget, steps) as share:
            found = decisions.groups(circuit, root, values, inputs, share)
            break
    if found is None or (found[0].value is None and len(found) * replay_steps > 5 * listing):
        try:
            return _listed(circuit, root, values, sorted(order), budget)
        except Unsuitable:
            if found is None and count * replay_steps > budget.left:
                raise Undecided("The table is too large, and shows too little structure.") from None
    return iter(found) if found else _one_by_one(circuit, values, sorted(order))


def samples(
    circuit: Circuit, root: int, values: Sequence[int], budget: Budget
) -> Iterator[RowGroup]:
    """Seeded random rows, from nearly empty to nearly full, until the budget ends."""
    random, base, count = Random(0), len(values), len(circuit.inputs)
    try:
        bulk = Bulk(circuit, root, budget)
    except Unsuitable:
        while True:
            yield RowGroup(None, 1, random.randrange(base**count))
    table = bulk.table(min(bulk.most_rows, 1024))
    while True:
        budget.spend(count * (5 + table.shape[1] // 50))
        noise = np.frombuffer(random.randbytes(count * table.shape[1]), dtype=np.uint8)
        cuts = np.sort(list(random.randbytes(base - 1)))
        chosen = np.searchsorted(cuts, noise, side="right").reshape(count, -1)
        for number, choices in zip(circuit.inputs, chosen, strict=True):
            table[bulk.lines[number]] = line(values)[choices]
        for value, _, column in _tally(*bulk.run(table)):
            row = sum(int(d) * base**place for place, d in enumerate(chosen[::-1, column]))
            yield RowGroup(value, 1, row)


def _strides(circuit: Circuit, base: int, inputs: list[int]) -> list[int]:
    places = {gate: place for place, gate in enumerate(reversed(circuit.inputs))}
    return [base ** places[gate] for gate in inputs]


def _sums(weights: Sequence[int], values: Sequence[int]) -> list[int]:
    """The weighted sum of every choice of values, in the order of the rows."""
    sums = [0]
    for weight in reversed(weights):
        sums = [term + rest for term in [weight * value for value in values] for rest in sums]
    return sums


def _one_by_one(circuit: Circuit, values: Sequence[int], read: list[int]) -> Iterator[RowGroup]:
    base = len(values)
    alike = base ** (len(circuit.inputs) - len(read))
    for row in _sums(_strides(circuit, base, read), range(base)):
        yield RowGroup(None, alike, row)


def _listed(
    circuit: Circuit, root: int, values: Sequence[int], read: list[int], budget: Budget
) -> Iterator[RowGroup]:
    """Evaluate every row, in blocks within which only the last few inputs vary."""
    base, count = len(values), len(values) ** len(read)
    if count > 100 * budget.left:
        raise Unsuitable
    first_layer = [
        number
        for number in circuit.cone(root)
        if circuit.gates[number].kind == "step" and circuit.gates[number].level == 1
    ]
    given = first_layer if count >= _WORTH_SORTING else []
    bulk = Bulk(circuit, root, budget, given)
    varying = 0
    while varying < len(read) and base ** (varying + 1) <= max(bulk.most_rows, base):
        varying += 1
    slow, fast = read[: len(read) - varying], read[len(read) - varying :]
    if bulk.cost(base**varying) * base ** len(slow) > budget.left:
        raise Unsuitable
    ranks, cuts = _ranked(circuit, given, slow, fast, values, budget)

    def blocks() -> Iterator[RowGroup]:
        table = bulk.table(base**varying)
        chosen = np.indices((base,) * varying).reshape(varying, table.shape[1])
        for number, choices in zip(fast, chosen, strict=True):
            table[bulk.lines[number]] = line(values)[choices]
        columns = _sums(_strides(circuit, base, fast), range(base))
        starts = _sums(_strides(circuit, base, slow), range(base))
        alike = base ** (len(circuit.inputs) - len(read))
        slow_lines = [bulk.lines[number] for number in slow]
        fired = table[len(circuit.inputs) :][: len(given)]
        for block, setting in enumerate(product(line(values), repeat=len(slow))):
            table[slow_lines] = np.array(setting)[:, None]
            np.greater_equal(ranks, cuts[:, block, None], out=fired)
            for value, rows, column in _tally(*bulk.run(table)):
                yield RowGroup(value, rows * alike, starts[block] + columns[column])

    return blocks()


def _ranked(
    circuit: Circuit,
    gates: list[int],
    slow: list[int],
    fast: list[int],
    values: Sequence[int],
    budget: Budget,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A threshold on the inputs fires where a column's rank reaches its block's cut.

    Sorting the fast inputs' sums once makes each row one small comparison, whatever the weights.
    """
    columns, blocks = len(values) ** len(fast), len(values) ** len(slow)
    totals = [circuit.sums[circuit.gates[number].sum] for number in gates]
    words = sum(4 + ((total.high - total.low).bit_length() >> 8) for total in totals)
    budget.spend((columns + blocks) * words // 4)
    ranks = np.empty((len(gates), columns), dtype=np.int32)
    cuts = np.empty((len(gates), blocks), dtype=np.int32)
    for place, (number, total) in enumerate(zip(gates, totals, strict=True)):
        weights, least = dict(total.terms), -circuit.gates[number].offset
        sums = _sums([weights.get(gate, 0) for gate in fast], values)
        rising = sorted(range(columns), key=sums.__getitem__)
        ranks[place, rising] = np.arange(columns)
        sums = [sums[column] for column in rising]
        rest = _sums([weights.get(gate, 0) for gate in slow], values)
        cuts[place] = [bisect_left(sums, least - part) for part in rest]
    return ranks, cuts


def _tally(found: Array, doubt: NDArray[np.bool_]) -> Iterator[tuple[int | None, int, int]]:
    """Each sure value with its count and first column, then each doubtful column alone."""
    doubtful = np.flatnonzero(doubt)
    found = np.where(doubt, np.nan, found) if len(doubtful) else found
    sure = found[~doubt] if len(doubtful) else found
    if len(sure) and sure.max() - sure.min() < 4:
        for value in range(int(sure.min()), int(sure.max()) + 1):
            matches = found == value
            if matches.any():
                yield value, int(np.count_nonzero(matches)), int(matches.argmax())
    else:
        distinct = np.unique(found, return_index=True, return_counts=True)
        for each, column, rows in zip(*(array.tolist() for array in distinct), strict=True):
            if not np.isnan(each):
                yield int(each), rows, column
    for column in doubtful.tolist():
        yield None, 1, column

"""Lazy cell splitting: cut the plane along a line only while the answer still depends on it."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.numbers import whole
from engine.solvers.planar.cells import Cell, Corner, Line, opposite
from engine.solvers.planar.circuit import CONSTANT, Node, NodeSum, PlanarCircuit, X, Y

Affine = tuple[fmpq, fmpq, fmpq]  # a*x + b*y + c

# What is known of a node's sum: its slopes in x and y, the least and greatest constant that the
# unsettled steps allow, and the number of other unsettled sources.
Partial = tuple[int, int, int, int, int]

# The most nodes that the branches waiting their turn may hold between them, which bounds memory.
MAX_HELD = 3_000_000
_OFF, _ON = (0, 0, 0), (0, 0, 1)


def split(
    circuit: PlanarCircuit, sums: Sequence[NodeSum], start: Cell, budget: Budget
) -> Iterator[tuple[Cell, tuple[Affine, ...]]]:
    """Partition `start` into cells on each of which every sum is one affine form."""
    wiring = _Wiring(circuit, sums, budget)
    stack = [(start, wiring.first_branch(), True)]
    while stack:
        cell, branch, sweep = stack.pop()
        node = branch.next_cut(cell, sweep)
        if node is None:
            yield cell, wiring.forms(branch)
            continue
        line = branch.line(node)
        budget.spend((20 + len(cell.corners)) * wiring.cut_cost + len(branch.sums) // 50)
        upper, lower = cell.clip(line), cell.clip(opposite(line), strict=True)
        if upper is None or lower is None:
            branch.settle(node, upper is not None)
            stack.append((cell, branch, False))
            continue
        other = branch.copy()
        branch.settle(node, True)
        other.settle(node, False)
        # While each cut finishes one side, as round a convex polygon, no cut is wasted, and it is
        # cheaper to go on cutting than to test every remaining line.
        sweep = not (branch.finished or other.finished)
        halves = [(upper, branch, sweep), (lower, other, sweep)]
        stack += reversed(halves) if branch.finished else halves
        if len(stack) * len(branch.sums) * wiring.cost > MAX_HELD:
            raise Undecided("The network cuts the plane into too many pieces to keep track of.")


class _Wiring:
    """The nodes that the sums depend on, and who reads each. The sums come last, as open gates."""

    def __init__(self, circuit: PlanarCircuit, sums: Sequence[NodeSum], budget: Budget) -> None:
        self.budget = budget
        self.nodes = list(circuit.nodes)
        self.first_root = len(self.nodes)
        self.denominators = []
        for z in sums:
            weights, denominator = whole(z.values(), budget)
            self.nodes.append(Node("gate", tuple(zip(z, weights, strict=True))))
            self.denominators.append(denominator)
        self.kinds = [node.kind for node in self.nodes]
        self.cost = effort(max(circuit.bits), whole=True)
        self.cut_cost = effort(
            2 * max(circuit.bits), whole=True
        )  # a corner is as long as two lines
        self.turn = 0
        # A weight of 0 marks the wire that controls a gate.
        self.readers: list[list[tuple[int, int]]] = [[] for _ in self.nodes]
        self.sources: list[list[int]] = [[] for _ in self.nodes]

    def first_branch(self) -> "_Branch":
        sums: list[Partial | None] = [None] * len(self.nodes)
        ready = []
        for number in range(len(self.nodes) - 1, Y, -1):
            if number >= self.first_root or self.readers[number]:
                sums[number] = self._connect(number)
                if not self.sources[number]:
                    ready.append(number)
        branch = _Branch(self, sums, [len(readers) for readers in self.readers], [], {})
        for number in ready:
            if self.kinds[number] == "gate":
                branch.settle(number, True)
            else:
                branch.ready.append(number)
        return branch

    def forms(self, branch: "_Branch") -> tuple[Affine, ...]:
        self.budget.spend(4 * len(self.denominators) * self.cost)
        lines = (branch.results[root] for root in range(self.first_root, len(self.nodes)))
        return tuple(
            (fmpq(a, q), fmpq(b, q), fmpq(c, q))
            for (a, b, c), q in zip(lines, self.denominators, strict=True)
        )

    def _connect(self, number: int) -> Partial:
        _, terms, control = self.nodes[number]
        self.budget.spend(2 + len(terms))
        a = b = low = high = loose = 0
        for source, weight in terms if control == CONSTANT else (*terms, (control, 0)):
            if source == CONSTANT:
                low, high = low + weight, high + weight
            elif source == X:
                a = weight
            elif source == Y:
                b = weight
            else:
                self.readers[source].append((number, weight))
                self.sources[number].append(source)
                if self.kinds[source] != "step" or not weight:
                    loose += 1
                elif weight > 0:
                    high += weight
                else:
                    low += weight
        return a, b, low, high, loose


class _Branch:
    """The state of the circuit on one cell."""

    __slots__ = ("ready", "results", "sums", "wanted", "wiring")

    def __init__(
        self,
        wiring: _Wiring,
        sums: list[Partial | None],
        wanted: list[int],
        ready: list[int],
        results: dict[int, Line],
    ) -> None:
        self.wiring = wiring
        self.sums = sums  # None for a node that is settled, or that nothing waits for
        self.wanted = wanted  # how many readers wait for each node
        self.ready = ready  # nodes that now depend only on the side of one line
        self.results = results

    @property
    def finished(self) -> bool:
        return len(self.results) == len(self.wiring.denominators)

    def copy(self) -> "_Branch":
        return _Branch(self.wiring, self.sums[:], self.wanted[:], self.ready[:], {**self.results})

    def line(self, node: int) -> Line:
        partial = self.sums[node]
        assert partial is not None
        return partial[:3]

    def next_cut(self, cell: Cell, sweep: bool) -> int | None:
        """A node whose line meets the cell. A sweep first settles all whose lines miss it."""
        wiring, sums, corners = self.wiring, self.sums, cell.corners
        each = (1 + len(corners) // 6) * wiring.cost
        meeting: list[int] = []
        while self.ready and not (meeting and not sweep) and not self.finished:
            node = self.ready.pop()
            partial = sums[node]
            if partial is not None:
                wiring.budget.spend(each)
                side = _side(partial, corners, wiring.kinds[node] == "step")
                if side is None:
                    meeting.append(node)
                else:
                    self.settle(node, side)
        if self.finished:
            return None
        meeting = [node for node in meeting if sums[node] is not None]
        # Lines taken in order make a deep tree; a scattered choice keeps it shallow.
        wiring.turn += 1
        node = meeting.pop(wiring.turn * 2654435761 % 2**32 * len(meeting) >> 32)
        self.ready += reversed(meeting)
        return node

    def settle(self, node: int, on: bool) -> None:
        """Fix the side of a node's line, and pass on all that follows."""
        wiring, sums = self.wiring, self.sums
        kinds = wiring.kinds
        value = _OFF if not on else _ON if kinds[node] == "step" else self.line(node)
        sums[node] = None
        settled, early, work = [(node, value)], [], 0
        for source, (x, y, c) in settled:
            if source >= wiring.first_root:
                self.results[source] = (x, y, c)
            step = kinds[source] == "step"
            work += 2 + len(wiring.readers[source])
            for reader, weight in wiring.readers[source]:
                partial = sums[reader]
                if partial is None:
                    continue
                a, b, low, high, loose = partial
                if not weight:
                    if not c:
                        sums[reader] = None
                        settled.append((reader, _OFF))
                        early.append(reader)
                        continue
                    loose -= 1
                elif not step:
                    shift = weight * c
                    a, b, low, high = a + weight * x, b + weight * y, low + shift, high + shift
                    loose -= 1
                elif c == (weight > 0):
                    low += abs(weight)
                else:
                    high -= abs(weight)
                sums[reader] = (a, b, low, high, loose)
                if loose:
                    continue
                kind = kinds[reader]
                if kind == "gate" or a or b:
                    if low != high:
                        continue
                    if kind != "gate":
                        self.ready.append(reader)
                        continue
                    value = (a, b, low)
                elif high < 0:
                    value = _OFF
                elif low >= 0 and (kind == "step" or low == high):
                    value = _ON if kind == "step" else (0, 0, low)
                else:
                    continue
                sums[reader] = None
                settled.append((reader, value))
                if low != high:
                    early.append(reader)
        wiring.budget.spend(work * wiring.cost)
        if early and not self.finished:
            self._release(early)

    def _release(self, readers: list[int]) -> None:
        """Drop the nodes that only these readers, which no longer need them, were waiting for."""
        sums, wanted = self.sums, self.wanted
        for reader in readers:
            sources = self.wiring.sources[reader]
            self.wiring.budget.spend(1 + len(sources) // 4)
            for source in sources:
                wanted[source] -= 1
                if not wanted[source] and sums[source] is not None:
                    sums[source] = None
                    readers.append(source)


def _side(partial: Partial, corners: tuple[Corner, ...], step: bool) -> bool | None:
    """Whether a node is on or off all over a cell. For a ReLU, unlike a step, 0 is either."""
    a, b, c, _, _ = partial
    on = off = False
    for x, y, w in corners:
        height = a * x + b * y + c * w
        if height < 0:
            if on:
                return None
            off = True
        elif height or (step and w):
            if off:
                return None
            on = True
    return not off

"""The limits on how a network is layered: its depth, its widths and its shortcuts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from engine.language.text import counted
from engine.model.errors import Rejected
from engine.model.network import Network
from engine.model.problem import Architecture


def enforce(rules: Architecture, network: Network) -> None:
    """Raises Rejected."""
    if rules.max_depth and network.depth > rules.max_depth:
        raise Rejected(
            f"The network is {network.depth} layers deep, counting the output layer, "
            f"and this problem allows at most {rules.max_depth}."
        )
    if rules.min_depth and (path := _shortest_path(network)) and path[0] < rules.min_depth:
        length, start, end = path
        raise Rejected(
            f"A path from {start} to {end} passes only {counted(length, 'unit')}, and every path "
            f"here must pass at least {rules.min_depth}."
        )
    if not (rules.max_width or rules.layers or not rules.skip):
        return
    widths, loose = _widths(network, shortcuts=rules.skip and not rules.layers)
    for layer, width in enumerate(widths, 1):
        if rules.max_width and width > rules.max_width:
            raise Rejected(
                f"Layer {layer} has {width} units, and this problem allows at most "
                f"{rules.max_width} in a layer."
            )
    if rules.layers and not _fills(widths, loose, rules.layers):
        constants = f" and {counted(loose, 'constant unit')}" * bool(loose)
        raise Rejected(
            f"The network has {spelled(widths)}{constants}, and this problem asks for exactly "
            f"{spelled(rules.layers)}."
        )


def spelled(widths: Sequence[int]) -> str:
    """As in "2 layers, of 6 and 1 units"."""
    if len(widths) == 1:
        return f"1 layer, of {counted(widths[0], 'unit')}"
    if not 0 < len(widths) <= 20:
        return counted(len(widths), "layer")
    return f"{len(widths)} layers, of {', '.join(map(str, widths[:-1]))} and {widths[-1]} units"


def _fills(widths: Sequence[int], loose: int, wanted: Sequence[int]) -> bool:
    within = len(widths) <= len(wanted) and all(map(int.__le__, widths, wanted))
    return within and sum(widths) + loose == sum(wanted)


def _shortest_path(network: Network) -> tuple[int, str, str] | None:
    """The fewest units between an input and an output, whatever the delays, and those two."""
    if network.stack:
        return len(network.stack), network.inputs[0], network.outputs[0]
    readers = defaultdict(list)
    for unit in network.units:
        for signal in (*unit.weights, *unit.vetoes):
            readers[signal.name].append(unit.name)
    reached = {name: (0, name) for name in network.inputs}
    queue = [*network.inputs]
    for name in queue:
        length, start = reached[name]
        if name in network.outputs:
            return length, start, name
        for reader in readers[name]:
            if reader not in reached:
                reached[reader] = length + 1, start
                queue.append(reader)
    return None


def _widths(network: Network, *, shortcuts: bool) -> tuple[list[int], int]:
    """Each layer's width, and how many units read only constants and so fit in any layer."""
    if network.stack:
        return [layer.size for layer in network.stack], 0
    layers = dict.fromkeys(network.inputs, 0)
    for unit in network.units:
        signals = (*unit.weights, *unit.vetoes)
        sources = {s.name: layers[s.name] for s in signals if not s.delay and s.name in layers}
        if not sources:
            if any(signal.delay for signal in signals):
                layers[unit.name] = 1
            continue
        near, far = max(sources, key=sources.__getitem__), min(sources, key=sources.__getitem__)
        layers[unit.name] = sources[near] + 1
        if not shortcuts and sources[far] != sources[near]:
            raise Rejected(
                f"{unit.name} reads {far} by a shortcut past the layer of {near}. "
                "Here each unit may read only the layer just before it.",
                unit.line,
            )
    counts = Counter(layer for layer in layers.values() if layer)
    widths = [counts[layer] for layer in range(1, len(counts) + 1)]
    return widths, len(network.units) - sum(widths)

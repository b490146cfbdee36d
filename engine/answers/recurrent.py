"""Recurrent layers, as courses write them and as PyTorch and Keras save them."""

import itertools
import re
from collections.abc import Mapping, Sequence

from engine.answers import shapes
from engine.answers.arrays import Array
from engine.answers.functions import Function
from engine.answers.tensors import fractions
from engine.answers.weights import Key, Weights, key_of
from engine.language.text import excerpt
from engine.model.errors import Rejected
from engine.model.problem import Problem

_TORCH = re.compile(r"(.*)(weight|bias)_(ih|hh|hr)((?:_l[0-9]++)?+)(_reverse)?+")
_PARTS = {
    "input": r"[wu](?:xh|hx|ih|hi|ax|xa|xs|x|i|in|input)",
    "recurrent": r"[wu](?:hh|aa|ss|r|rec|recurrent)",
    "output": r"[wv](?:hy|yh|ho|oh|ay|ya|y|o|out|output)",
    "either": r"[uvw]|[uw]h",
    "hidden bias": r"(?:b|t|θ)(?:[1ahsuw]|hidden|in)?",
    "output bias": r"c|(?:b|t|θ)(?:[02ovy]|out|output)",
    "start": r"[hs](?:0|init)",
}
_PLACES = ("input", "recurrent", "output")
# Which letters are the input, recurrent and output weights, where books differ.
_CONVENTIONS = (("u", "w", "v"), ("w", "u", "v"), ("wh", "uh", "v"))
_CELLS = {3: "a GRU", 4: "an LSTM"}
_SIMPLE = "Use a plain recurrent layer, such as nn.RNN or SimpleRNN."


def part(name: str) -> str | None:
    """What an array with this name would be in a recurrent network as courses write it."""
    return next((key for key, form in _PARTS.items() if re.fullmatch(form, _folded(name))), None)


def unread(cell: str) -> Rejected:
    return Rejected(f"This is {cell}, which is not read. {_SIMPLE}")


def check_cell(loop: Array) -> None:
    """Gated cells stack a square matrix for each gate."""
    if loop.ndim == 2 and loop.size and not max(loop.shape) % min(loop.shape):
        gates = max(loop.shape) // min(loop.shape)
        if gates in _CELLS:
            raise unread(_CELLS[gates])


def check_ticks(problem: Problem) -> None:
    if not problem.timed:
        raise Rejected("This network has a recurrent layer, but this problem has no ticks.")


def from_torch(
    named: Mapping[str, Array], problem: Problem
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The arrays with those of each nn.RNN as a dense layer's, and its loop by that one's name."""
    plain: dict[str, Array] = {}
    loops: dict[str, Array] = {}
    for name, array in named.items():
        if not (match := _TORCH.fullmatch(name)):
            plain[name] = array
            continue
        prefix, kind, reads, number, backwards = match.groups()
        new = f"{prefix.rstrip('._') or 'rnn'}{number}.{kind}"
        if backwards or reads == "hr":
            raise unread("a bidirectional recurrent layer" if backwards else "an LSTM")
        if (kind, reads) == ("weight", "hh"):
            check_cell(loops.setdefault(new, array))
        elif kind == "bias" and new in plain and plain[new].shape == array.shape:
            plain[new] = fractions(plain[new]) + fractions(array)
        elif plain.setdefault(new, array) is not array:
            raise Rejected(f"It is not clear where {excerpt(name)} belongs.")
    if loops:
        check_ticks(problem)
    if lone := [name for name in loops if name not in plain]:
        raise Rejected(f"{excerpt(lone[0])} has recurrent weights, but none for its inputs.")
    return plain, loops


def from_list(named: Mapping[str, Array], problem: Problem) -> list[Weights]:
    """`get_weights()` gives a recurrent layer as two matrices and a bias. Empty if it has none."""
    ranks = "".join(str(min(array.ndim, 3)) for array in named.values())
    if not re.fullmatch("(?:22?1)+", ranks) or ranks.count("2") == ranks.count("1"):
        return []
    names, layers = [*named], []
    for match in re.finditer("22?1", ranks):
        first, *loop, last = names[match.start() : match.end()]
        layers.append(Weights(excerpt(first), named[first], named[last]))
        for name in loop:
            if named[name].shape[1] == named[first].shape[1]:
                check_cell(named[name])
            layers[-1].recurrent = named[name]
    return layers if problem.timed else []


def from_course(
    named: Mapping[str, Array], problem: Problem, activations: Mapping[Key, Function]
) -> list[tuple[list[Weights], str]]:
    """Each way to read U, V and W or the like, with a sentence on it. Empty for other names."""
    parts: dict[str | None, list[str]] = {}
    for name in named:
        parts.setdefault(part(name), []).append(name)
    free = parts.pop("either", [])
    missing = [place for place in _PLACES if place not in parts]
    if missing[-1:] == ["output"] and len(free) < len(missing):
        missing.pop()
    known = None not in parts and all(len(names) == 1 for names in parts.values())
    if not known or len(free) != len(missing) or not problem.timed:
        if loops := [name for name in parts.get("recurrent", ()) if "hh" in _folded(name)]:
            check_ticks(problem)
            raise Rejected(
                f"{excerpt(loops[0])} is recurrent, but the other arrays are not clear. Name them "
                "W_xh, W_hh, b_h, W_hy and b_y."
            )
        return []
    if any(fractions(named[name]).any() for name in parts.get("start", ())):
        raise Rejected("Every unit is 0 before the first tick, so the first state must be 0.")
    fixed = {place: names[0] for place, names in parts.items() if place}
    ways = [fixed | dict(zip(missing, each, strict=True)) for each in itertools.permutations(free)]
    ways.sort(key=lambda way: _rank(way, free))
    fitting = [way for way in ways if not shapes.misfit(_layers(named, way, {}), problem)]
    usual = [way for way in fitting if _rank(way, free) < len(_CONVENTIONS)]
    return [
        (
            _layers(named, way, activations),
            f"{way['input']} was read as the weights on the inputs, and {way['recurrent']} as "
            "those on the hidden units of the tick before.",
        )
        for way in (usual or fitting or ways[:1])[:2]
    ]


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _rank(way: Mapping[str, str], free: Sequence[str]) -> int:
    for rank, letters in enumerate(_CONVENTIONS):
        pairs = ((way.get(place), letter) for place, letter in zip(_PLACES, letters, strict=True))
        if all(_folded(name) == letter for name, letter in pairs if name and name in free):
            return rank
    return len(_CONVENTIONS)


def _layers(
    named: Mapping[str, Array], way: Mapping[str, str], activations: Mapping[Key, Function]
) -> list[Weights]:
    layers = [Weights(way["input"], named[way["input"]], recurrent=named[way["recurrent"]])]
    if "output" in way:
        layers.append(Weights(way["output"], named[way["output"]]))
    elif "output bias" in way:
        raise Rejected(f"{way['output bias']} has no weights to go with.")
    for layer, place in zip(layers, ("hidden bias", "output bias"), strict=False):
        if place in way:
            layer.offset, layer.threshold = named[way[place]], _folded(way[place])[0] in "tθ"
    for key, function in activations.items():
        hidden = key in map(key_of, ("", "1", "h", "hidden"))
        if not hidden and (len(layers) < 2 or key not in map(key_of, ("2", "y", "o", "out"))):
            raise Rejected("Name the hidden activation f1, and the output's f2.")
        layers[not hidden].activation = function
    return layers

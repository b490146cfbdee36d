"""Where each layer's arrays are: by its class in a .keras file, and by its name in an older .h5."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.answers.arrays import Array
from engine.answers.keras_files.hdf5 import Tree
from engine.answers.weights import WHOLE_MODEL, key_of
from engine.language.text import excerpt
from engine.model.errors import Rejected

_NUMBER = re.compile(r"_[0-9]+$")
_ORDER = (
    "kernel", "recurrent_kernel", "bias", "alpha", "gamma", "beta", "moving_mean",
    "moving_variance", "mean", "variance", "count",
)  # fmt: skip
# Without the list of layers, these could only be activations, which the student is asked for.
_PASSED_OVER = (
    "inputlayer",
    "flatten",
    "dropout",
    "activation",
    "relu",
    "leakyrelu",
    "elu",
    "softmax",
)


class Store(Protocol):
    def of_layer(self, name: str, kind: str, rank: int) -> "Store":
        """For a model's layer, which has `rank` others of its class before it."""

    def arrays(self) -> list[Array]:
        """In the order in which the layer made them."""


@dataclass(frozen=True)
class ByClass:
    tree: Tree

    def of_layer(self, name: str, kind: str, rank: int) -> "ByClass":
        alike = sorted((each for each in self.layers if _class(each) == kind.lower()), key=key_of)
        return ByClass(self.layers[alike[rank]] if rank < len(alike) else {})

    @property
    def layers(self) -> Tree:
        return self.tree.get("layers") or self.tree.get("_layer_checkpoint_dependencies") or {}

    def arrays(self) -> list[Array]:
        own = (self.tree.get("cell") or self.tree.get("layer") or self.tree).get("vars", {})
        return [own[str(number)] for number in range(len(own))]


@dataclass(frozen=True)
class ByName:
    """Each array with the names of the groups above it."""

    found: Sequence[tuple[tuple[str, ...], Array]]
    outermost: bool = True

    def of_layer(self, name: str, kind: str, rank: int) -> "ByName":
        reach = slice(1 if self.outermost else -1)
        return ByName(
            [
                (path[1:] if self.outermost else path, array)
                for path, array in self.found
                if name in path[reach]
            ],
            False,
        )

    def arrays(self) -> list[Array]:
        roles = {_ORDER.index(path[-1].removesuffix(":0")): array for path, array in self.found}
        if len(roles) != len(self.found):
            raise Rejected('Two layers have one name. Save with model.save("answer.keras")')
        return [roles[place] for place in sorted(roles)]


def of(tree: Tree) -> Store:
    return ByName([*_leaves(tree["model_weights"])]) if "model_weights" in tree else ByClass(tree)


def dense_layers(tree: Tree) -> dict[str, Array]:
    """What `save_weights` wrote, as a state dict would name it. Raises Rejected."""
    store, named = ByClass(tree), {}
    others = [name for name in store.layers if _class(name) not in ("dense", *_PASSED_OVER)]
    if others or not store.layers:
        what = f"what {excerpt(others[0])} does" if others else "what its layers are"
        raise Rejected(f"This file of weights alone does not record {what}. {WHOLE_MODEL}")
    for rank in range(sum(_class(name) == "dense" for name in store.layers)):
        kernel, *bias = store.of_layer("", "dense", rank).arrays()
        named[f"dense_{rank + 1}.weight"] = kernel.T
        named.update({f"dense_{rank + 1}.bias": each for each in bias})
    return named


def _class(name: str) -> str:
    return _NUMBER.sub("", name).replace("_", "")


def _leaves(tree: Tree, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Array]]:
    for name, member in tree.items():
        if isinstance(member, dict):
            yield from _leaves(member, (*path, name))
        else:
            yield (*path, name), member

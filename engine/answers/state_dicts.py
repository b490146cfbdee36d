"""What a PyTorch state dict holds beside its linear layers: PReLU slopes and normalisations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.answers.arrays import Array
from engine.answers.functions import Function
from engine.answers.weights import WHOLE_MODEL, Key, Normalisation, Weights, family, key_of
from engine.language.text import excerpt
from engine.model.errors import Rejected

MEMBERS = ("running_mean", "running_var", "num_batches_tracked")
_UNREAD = {"in_proj_weight": "attention", "moving_mean": "batch normalisation"}


@dataclass
class Module:
    name: str
    members: dict[str, Array] = field(default_factory=dict)

    @property
    def key(self) -> Key:
        return key_of(self.name)

    @property
    def normalises(self) -> bool:
        return "running_mean" in self.members


def split(named: Mapping[str, Array]) -> tuple[dict[str, Array], list[Module]]:
    """The arrays of the linear layers, and the other modules. Raises Rejected."""
    modules: dict[str, Module] = {}
    for name, array in named.items():
        prefix, _, member = name.rpartition(".")
        unread = next((what for end, what in _UNREAD.items() if name.endswith(end)), None)
        if array.ndim > 2 and array.size:
            raise Rejected(
                f"{excerpt(name)} is a convolution, and its weights alone do not record strides, "
                f"padding or pooling. {WHOLE_MODEL}"
            )
        if unread or (name.endswith("running_mean") and not prefix):
            raise _unread(name, unread or "batch normalisation")
        if prefix:
            modules.setdefault(prefix, Module(prefix)).members[member] = array
    ranks = {
        name: each.members["weight"].ndim
        for name, each in modules.items()
        if "weight" in each.members
    }
    others = {
        name: module
        for name, module in modules.items()
        if module.normalises or (ranks.get(name) == 1 and 2 in ranks.values())
    }
    for name, module in [*others.items()]:
        weight, bias = module.members.get("weight"), module.members.get("bias")
        if module.normalises or weight is None:
            continue
        if bias is not None and bias.size == 1 < weight.size:
            del others[name]  # one unit, typed as a plain row
        elif bias is not None or "norm" in name.lower():
            raise _unread(name, "layer normalisation")
    rest = {name: array for name, array in named.items() if name.rpartition(".")[0] not in others}
    return rest, [*others.values()]


def attach(modules: Sequence[Module], layers: Sequence[Weights]) -> None:
    """Gives each module to the layer that it follows. Raises Rejected unless the names tell."""
    for normalises in (True, False):
        alike = [module for module in modules if module.normalises == normalises]
        if len({family(module.key) for module in alike}) == 1:
            alike.sort(key=lambda module: module.key)
        for place, module in enumerate(alike):
            in_sequence = {family(layer.key) for layer in layers} == {family(module.key)}
            if in_sequence:
                owner = [layer for layer in layers if layer.key < module.key][-1:]
            else:
                owner = [layers[place]] if len(alike) == len(layers) - 1 else []
            if not owner or not _give(module, owner[0], in_sequence):
                what = "a batch normalisation" if normalises else "the slope of a PReLU"
                raise Rejected(
                    f"{excerpt(module.name)} is {what}, and the weights do not say where it "
                    f"comes. {WHOLE_MODEL}"
                )


def _give(module: Module, layer: Weights, in_sequence: bool) -> bool:
    members, units = module.members, len(layer.matrix)
    if not module.normalises:
        if layer.slopes is not None or members["weight"].size not in (1, units):
            return False
        layer.slopes, layer.activation = members["weight"], Function("prelu")
        return members.keys() == {"weight"}
    if layer.normalisation or "running_var" not in members or members["running_var"].size != units:
        return False
    # In a Sequential, nothing can come between two modules whose numbers follow each other.
    last = layer.key[-1][1] if in_sequence and layer.key else None
    placed = isinstance(last, int) and module.key == (*layer.key[:-1], (0, last + 1))
    layer.normalisation = Normalisation(
        excerpt(module.name),
        (members["running_mean"], members["running_var"]),
        (members.get("weight"), members.get("bias")),
        placed,
        after=in_sequence and not placed,
    )
    return members.keys() <= {"weight", "bias", *MEMBERS}


def _unread(name: str, what: str) -> Rejected:
    advice = WHOLE_MODEL if what == "batch normalisation" else "Train the model without it."
    return Rejected(f"{excerpt(name)} belongs to {what}, which is not read from weights. {advice}")

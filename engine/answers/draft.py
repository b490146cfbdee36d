"""What each reader makes of an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.model.layers import Layer
from engine.model.network import Unit

# What the model does to its last layer's outputs that the network leaves out, as it keeps their
# order; or that the network gives the last of the model's two outputs, or its class.
Ending = Literal["", "softmax", "log_softmax", "second", "class"]


@dataclass(frozen=True)
class Draft:
    """Units, or else a stack of layers. Without `outputs`, the units' names tell which they are."""

    units: Sequence[Unit] = ()
    notes: Sequence[str] = ()
    stack: Sequence[Layer] = ()
    outputs: tuple[str, ...] = ()
    ending: Ending = ""
    softmax: bool = False  # the model ends with one, whether or not the network does
    layers: Sequence[Layer] = ()  # those that the units were made from, if any

"""The activations that a unit can have."""

from typing import Literal

Activation = Literal[
    "step", "strict_step", "sign", "linear", "relu", "abs", "sigmoid", "tanh", "softplus", "sin"
]
THRESHOLDS = frozenset({"step", "strict_step", "sign"})
SMOOTH = frozenset({"sigmoid", "tanh", "softplus", "sin"})

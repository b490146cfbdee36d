"""A reader for each form of answer. `read` chooses among them."""

from engine.answers.architecture import describe as describe_limits
from engine.answers.architecture import enforce as enforce_limits
from engine.answers.impossibility import Impossibility
from engine.answers.layers import OpenLayer
from engine.answers.reading import Reading, open_layers, read

__all__ = [
    "Impossibility",
    "OpenLayer",
    "Reading",
    "describe_limits",
    "enforce_limits",
    "open_layers",
    "read",
]

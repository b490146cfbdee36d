"""A reader for each form of answer. `read` chooses among them."""

from engine.answers.architecture import describe as describe_limits
from engine.answers.architecture import enforce as enforce_limits
from engine.answers.impossibility import Impossibility
from engine.answers.reading import Reading, read

__all__ = ["Impossibility", "Reading", "describe_limits", "enforce_limits", "read"]

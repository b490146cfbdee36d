"""A reader for each form of answer. `read` chooses among them."""

from engine.answers.impossibility import Impossibility
from engine.answers.reading import Reading, read

__all__ = ["Impossibility", "Reading", "read"]

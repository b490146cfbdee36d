"""A network or an expression at given inputs: exactly, or in floats."""

from engine.evaluate.exact import Point
from engine.evaluate.exact import run as run_exactly
from engine.evaluate.floats import run as run_in_floats
from engine.model.elementary import Array

__all__ = ["Array", "Point", "run_exactly", "run_in_floats"]

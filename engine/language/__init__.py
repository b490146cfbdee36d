"""Text into expressions, weighted sums and equations, and back."""

from engine.language.delimited import separator as find_separator
from engine.language.delimited import split as split_rows
from engine.language.equations import write as write_equations
from engine.language.expressions import Scope, constant, names_in

__all__ = ["Scope", "constant", "find_separator", "names_in", "split_rows", "write_equations"]

"""A network or an expression at given inputs: exactly, or in floats."""

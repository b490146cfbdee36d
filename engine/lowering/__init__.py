"""Networks and targets translated into programs for the solvers."""

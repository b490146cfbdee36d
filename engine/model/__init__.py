"""The types that every other folder shares: networks, problems, expressions and numbers."""

from engine.model.activations import SMOOTH, Activation
from engine.model.activations import checked as checked_parameters
from engine.model.budget import QUICK, Budget
from engine.model.errors import Rejected, Undecided
from engine.model.network import Network, Signal, Unit
from engine.model.problem import Problem

__all__ = [
    "QUICK",
    "SMOOTH",
    "Activation",
    "Budget",
    "Network",
    "Problem",
    "Rejected",
    "Signal",
    "Undecided",
    "Unit",
    "checked_parameters",
]

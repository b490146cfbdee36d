"""A condition on a network's inputs and outputs holds at every point of the domain."""

from engine.kinds.finding import Finding
from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Name
from engine.solvers.smt import solver


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    witness = solver.find(problem, network, Apply("not", (on_units(problem, network),)), budget)
    if witness is None:
        return Finding(True, "The claim holds at every point of the domain.")
    return Finding(False, "The claim fails at this input.", (witness,))


def on_units(problem: Problem, network: Network) -> Expression:
    """The claim, with the network's own names for the outputs."""
    names = dict(zip(problem.outputs, network.outputs, strict=True))

    def renamed(tree: Expression) -> Expression:
        if isinstance(tree, Apply):
            return Apply(tree.operator, tuple(map(renamed, tree.arguments)))
        return Name(names.get(tree.name, tree.name)) if isinstance(tree, Name) else tree

    assert problem.claim is not None
    return renamed(problem.claim)

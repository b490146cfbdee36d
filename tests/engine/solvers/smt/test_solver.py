import pytest

from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.solvers.smt import solver
from tests.engine.kinds.region.drawing import problem_for


def pigeons(count):
    """Points at least 1 apart on a line too short for them, which z3 finds hard to rule out."""
    names = [f"x{k}" for k in range(count)]
    apart = (f"abs({a} - {b}) >= 1" for k, a in enumerate(names) for b in names[:k])
    return problem_for(" and ".join(apart), names, {name: [0, count - 2] for name in names})


def steps_to_rule_out(problem, steps):
    budget = Budget(steps)
    assert solver.find(problem, None, problem.target["out"], budget) is None
    return steps - budget.left


def test_the_same_question_costs_the_same_steps_whatever_was_asked_before():
    first = steps_to_rule_out(pigeons(5), 10**7)
    steps_to_rule_out(pigeons(4), 10**7)
    assert steps_to_rule_out(pigeons(5), 10**7) == first


def test_a_hard_question_runs_out_of_steps_and_not_of_time(caplog):
    with pytest.raises(Undecided):
        steps_to_rule_out(pigeons(14), 100_000)
    assert not caplog.records


def test_the_backstop_stops_a_search_that_the_steps_do_not(monkeypatch, caplog):
    monkeypatch.setattr(solver, "MIN_SECONDS", 0.05)
    monkeypatch.setattr(solver, "_STEPS_A_SECOND", 10**15)
    with pytest.raises(Undecided):
        steps_to_rule_out(pigeons(14), 10**9)
    assert "z3 was stopped" in caplog.text

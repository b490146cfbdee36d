from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from engine.evaluate import exact
from engine.kinds.sequence import check as sequence
from engine.kinds.sequence import invariants
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.verification import verify
from tests.engine.solvers.discrete import oracle

LONGEST = 6


def timed(target, inputs=("a",), state="", **keys):
    body = f'[state]\n{state}\n[target]\nout = "{target}"'
    return oracle.problem("sequence", body, inputs=list(inputs), **keys)


def as_problem(network):
    names = {unit.name: f"s{unit.name}" for unit in network.units}
    names[network.outputs[0]] = "out"
    *hidden, last = [(names[u.name], oracle.as_expression(u, names)) for u in network.units]
    return timed(last[1], network.inputs, "\n".join(f'{name} = "{text}"' for name, text in hidden))


def first_difference(one, other, values=(0, 1), longest=LONGEST):
    """By running both networks on every sequence, shortest first."""
    runs = [([], [])]
    for length in range(1, longest + 1):
        runs = [
            ([*a, oracle.step(one, a, [bit])], [*b, oracle.step(other, b, [bit])])
            for a, b in runs
            for bit in values
        ]
        if any(a[-1][one.outputs[0]] != b[-1][other.outputs[0]] for a, b in runs):
            return length
    return None


def nudged(random, network):
    units = list(network.units)
    place = random.randrange(len(units))
    units[place] = replace(
        units[place], bias=units[place].bias + oracle.rational(random.choice(oracle.TIED))
    )
    return replace(network, units=tuple(units))


@pytest.mark.parametrize("activations", [oracle.THRESHOLDS, oracle.PIECEWISE])
def test_both_methods_agree_with_running_every_short_sequence(activations):
    outcomes = set()
    for seed in range(90):
        random = Random(seed)
        target = oracle.random_network(random, ["a"], random.randint(1, 4), activations, delay=2)
        problem, network = as_problem(target), nudged(random, target)
        shortest, lengths = first_difference(target, network), set()
        for method in (sequence._breadth_first_search, sequence._k_induction):
            try:
                witness = method(problem, network, Budget(30_000))
            except Undecided:
                continue
            lengths.add(len(witness))
            outcomes.add((method, bool(witness)))
            assert not witness or exact.replay(problem, network, witness).wrong, seed
        assert len(lengths) <= 1, seed
        assert lengths == {shortest} if shortest else all(n == 0 or n > LONGEST for n in lengths)
    assert len(outcomes) == 4


def relay(length):
    return "\n".join(["d0 = a >= 1", *(f"d{n + 1} = d{n}[-1] >= 1" for n in range(length))])


def test_a_long_delay_is_proved_although_its_states_are_too_many_to_visit():
    assert verify(timed("a[-60]"), f"{relay(60)}\nout = d60 >= 1").verdict == "proved"


def test_a_delay_that_is_one_tick_short_fails_as_early_as_it_can():
    assert len(verify(timed("a[-60]"), f"{relay(59)}\nout = d59 >= 1").witness) == 60


def test_a_loop_behind_a_long_delay_is_proved():
    problem = timed("(a[-40] or out[-1]) and not b", ["a", "b"])
    assert verify(problem, f"{relay(40)}\nout = d40 + out[-1] >= 1 and not b").verdict == "proved"


def test_a_hidden_loop_beside_a_long_delay_is_proved():
    problem = timed("odd and a[-40]", state='odd = "xor(odd[-1], a)"')
    toggle = "both = a + t[-1] >= 2\nt = a + t[-1] - 2*both >= 1"
    assert verify(problem, f"{relay(40)}\n{toggle}\nout = t + d40 >= 2").verdict == "proved"


def test_a_unit_that_only_seems_to_hold_the_targets_state_misleads_nothing():
    # On random inputs twenty ones in a row never come, so `run` looks just like `never`.
    problem = timed("never[-1]", state='never = "a and not a"')
    run = " + ".join(f"a[-{n}]" for n in range(1, 21))
    assert len(verify(problem, f"run = {run} >= 20\nout = run[-1] >= 1").witness) == 22


def test_a_counter_that_errs_only_after_hundreds_of_ticks_is_refuted():
    verdict = verify(timed("a"), "n = n[-1] + a\nlate = n >= 300\nout = a - late >= 1")
    assert len(verdict.witness) == 300


def test_a_state_that_never_repeats_is_undecided_and_not_proved():
    answer = "n = n[-1] + 1\nlate = n >= 1e9\nout = a - late >= 1"
    assert verify(timed("a"), answer, steps=300_000).verdict == "undecided"


@pytest.mark.parametrize(
    ("target", "state", "answer"),
    [
        ("a or out[-1]", "", "c = c[-1] + a\nout = c >= 1"),
        ("n >= 3", "min(n[-1] + a, 3)", "c = c[-1] + a\nout = c >= 3"),
        ("n > 0", "n[-1] + a - b", "c = c[-1] + 2a - 2b\nout = c >= 1"),
        ("n > 0", "n[-1] + a - b", "c = c[-1] + a\nd = d[-1] + b\nout = c > d"),
        ("n == 0", "max(0, n[-1] + a - b)", "c = relu(c[-1] + a - b)\nout = c < 1/2"),
        ("a and a[-1] and not b[-1]", "", "c = c[-1]/2 + a\nout = c >= 3/2 and not b[-1]"),
    ],
)
def test_a_counter_is_proved_by_an_invariant(target, state, answer):
    problem = timed(target, ("a", "b"), state and f'n = "{state}"')
    assert verify(problem, answer, steps=4_000_000).verdict == "proved"


@pytest.mark.parametrize(
    "answer",
    [
        "c = c[-1] + a + late[-1]\nlate = c >= 40\nout = linear(c)",  # c = n in every trial run
        "c = c[-1] + a/2\nlate = c >= 20.25\nover = c >= 20.75\nout = 2c + late - over",
    ],
)
def test_no_invariant_rests_on_an_equation_or_a_wholeness_that_fails_late(answer):
    verdict = verify(timed("n", state='n = "n[-1] + a"'), answer, steps=2_000_000)
    assert len(verdict.witness) == 41
    with pytest.raises(Undecided):
        invariants.prove(verdict.problem, verdict.network, Budget(300_000))


def test_an_invariant_is_found_only_where_no_short_sequence_fails():
    outcomes = set()
    for seed in range(40):
        random = Random(seed)
        target = oracle.random_network(
            random, ["a"], random.randint(1, 3), oracle.PIECEWISE, delay=2
        )
        network = nudged(random, target)
        try:
            invariants.prove(as_problem(target), network, Budget(100_000))
        except Undecided:
            outcomes.add("undecided")
        else:
            outcomes.add("proved")
            assert first_difference(target, network) is None, seed
    assert len(outcomes) == 2


def test_an_unbounded_unit_that_no_output_reads_does_no_harm():
    assert verify(timed("a"), "n = n[-1] + 1\nout = a >= 1").verdict == "proved"


def test_a_smooth_output_is_read_through_the_cutoff():
    problem = timed("a or out[-1]", cutoff=0.5)
    assert verify(problem, "h = a + h[-1] >= 1\nout = sigmoid(4*h - 2)").verdict == "proved"
    leaky = verify(problem, "out = sigmoid(9*a + 5*out[-1] - 3.2)")
    assert (leaky.verdict, len(leaky.witness)) == ("refuted", 5)  # 1, 0.86, 0.75, 0.63, 0.49


def test_ticks_outside_where_are_not_judged():
    assert verify(timed("a[-1]", where='"a"'), "out = a + a[-1] >= 2").verdict == "proved"


def test_a_nearly_right_network_earns_some_credit_and_a_constant_none():
    problem = timed("a[-1] or a[-2]", partial_credit=1)
    assert 0 < verify(problem, "out = a[-1] >= 1").score < 1
    assert {verify(problem, f"out = 0*a >= {threshold}").score for threshold in (0, 1)} == {0}


def test_a_network_that_ignores_its_inputs_earns_nothing():
    verdict = verify(timed("a or out[-1]", partial_credit=1), "on = 0 >= 0\nout = on[-1] >= 1")
    assert (verdict.verdict, verdict.score) == ("refuted", 0)


@pytest.mark.parametrize("values", [[-1, 0, 1], [-1, 1], [2, 3], [0, 0.5, 2]])
def test_both_methods_try_every_value_at_every_tick(values):
    outcomes, exactly = set(), [Fraction(value) for value in values]
    for seed in range(20):
        random = Random(seed)
        target = oracle.random_network(random, ["a"], 3, oracle.PIECEWISE, delay=2)
        network = nudged(random, target)
        problem = replace(as_problem(target), values=tuple(map(oracle.rational, exactly)))
        shortest = first_difference(target, network, exactly, longest=4)
        outcomes.add(shortest)
        for method in (sequence._breadth_first_search, sequence._k_induction):
            ticks = method(replace(problem, ticks=4), network, Budget())
            assert len(ticks) == (shortest or 0), (seed, method)
            assert not ticks or exact.replay(problem, network, ticks).wrong
    assert len(outcomes) > 1


def test_induction_allows_for_the_zero_before_the_first_tick_and_any_value_after_it():
    asked = timed("a[-3] > 2", values=[2, 3])
    assert verify(asked, "out = a[-3] >= 3").verdict == "proved"
    network = verify(asked, "out = a[-3] + 3*a[-9] - 3*a[-8] >= 3").network
    assert len(sequence._k_induction(asked, network, Budget())) == 9


def test_an_invariant_covers_negative_inputs():
    asked = timed("total", state='total = "total[-1] + a"', values=[-1, 0, 1])
    assert verify(asked, "out = out[-1] + a").verdict == "proved"
    refuted = verify(asked, "out = relu(out[-1] + a)").as_dict()
    assert refuted["counterexample"]["input"] == {"a": ["-1"]}


def test_ticks_bound_the_claim_and_the_verdict_says_so():
    def verdict(ticks):
        asked = timed("total", state='total = "total[-1] + a"', ticks=ticks)
        return verify(asked, "sum_ = sum_[-1] + a\nover = relu(sum_ - 12)\nout = sum_ - over")

    assert (verdict(12).verdict, verdict(13).verdict) == ("proved", "refuted")
    assert "up to 12 ticks" in verdict(12).message
    assert len(verdict(13).witness) == 13

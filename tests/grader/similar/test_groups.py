from random import Random

import pytest

import engine
from grader import loading
from grader.assignments import variants
from grader.grades.standing import standing
from grader.ledger import Result
from grader.queue import jobs
from grader.similar import groups
from grader.submissions import submissions
from tests.grader.similar import disguises as make
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, XOR, make_assignment, make_problem

CURVE = engine.parse_problem(make.CURVE)


def found(course, source, answers):
    """The kind of each group, and the places of its answers."""
    problem, members = make_problem(make_assignment(course), source=source), []
    for answer in answers:
        members.append(member := make_member(course))
        answer = answer(problem, members) if callable(answer) else answer
        content = answer.encode() if isinstance(answer, str) else answer
        jobs.run(submissions.submit(member=member, problem=problem, content=content).jobs.get().pk)
    assert {*Result.objects.values_list("verdict", flat=True)} <= {"proved", "refuted"}
    return [(g.kind, [members.index(e.student) for e in g.entries]) for g in groups.of(problem)]


@pytest.mark.parametrize("seed", range(4))
def test_renamed_reordered_and_scaled_copies_are_grouped(course, seed):
    chance = Random(seed)
    one, other = make.by_hand(chance), make.by_hand(chance)
    answers = [one, other, make.disguised(CURVE, one, chance), f"spare = x >= 9\n{one} + 0*spare"]
    assert found(course, make.CURVE, answers) == [("same", [0, 2, 3])]


def test_the_reference_is_left_out_and_a_crowd_is_set_apart(course):
    natural = make.by_hand(Random(0), steps=9)
    answers = [engine.reference_answer(CURVE)] * 2 + [natural] * 9
    assert found(course, make.CURVE, answers) == [("common", list(range(2, 11)))]


def test_a_rare_combination_of_common_units_is_grouped_and_a_shared_slip_is_not(course):
    low, middle, high = [11, 13, 17, 19], [41, 43, 47, 49], [71, 73, 77, 79]
    mixed, slipped = low[:2] + middle[:2] + high[:2], [*low[:3], 21]
    answers = map(make.staircase, [mixed] * 2 + [slipped] * 2 + [low, middle, high] * 9)
    flagged = [each for each in found(course, make.CURVE, answers) if each[0] != "common"]
    assert flagged == [("same", [0, 1])]


def test_the_textbook_xor_is_left_out(course):
    assert found(course, XOR, [RIGHT] * 3) == []


def test_nearly_the_same_trained_weights_are_grouped(course):
    honest = [make.trained(seed) for seed in range(6)]
    answers = map(make.saved, [*honest, make.shaken(honest[2], 0, 0.01)])
    assert found(course, make.BOWL, answers) == [("weights", [2, 6])]


def test_an_answer_to_a_classmates_variant_is_named(course):
    def of_the_first(problem, members):
        seed = variants.seed(members[0], problem)
        return engine.reference_answer(variants.draw(problem.current_version(), seed))

    def own(problem, members):
        return of_the_first(problem, members[-1:])

    source = (loading.BUNDLED / "problems" / "your-hexagon.toml").read_text()
    assert found(course, source, [own, own, of_the_first]) == [("variant", [0, 2])]


def test_staff_see_the_pair_of_older_results_and_no_grade_moves(course, assistant):
    found(course, make.CURVE, [make.by_hand(Random(1))] * 2)
    Result.objects.update(sketch=None)
    students = list(course.members.students())
    before = [standing(each).points for each in students]
    [group] = with_token(assistant).get("/api/v1/courses/nn/problems/xor/similar/").json()
    pair = "/courses/nn/gradebook/insight/xor/similar/{}/{}/"
    pair = pair.format(*(each["submission"] for each in group["answers"]))
    staff = signed_in(assistant)
    assert pair in staff.get("/courses/nn/gradebook/insight/xor/similar/").text
    assert all(each.name in staff.get(pair).text for each in students)
    assert [standing(each).points for each in students] == before

import re
from itertools import pairwise
from pathlib import Path

import pytest
from flint import fmpq

import engine
from engine.problems import fairness
from tests.engine.examples import problem

MANUAL = Path(__file__).parents[3] / "docs" / "problems.md"
EXAMPLES = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
POINTS = 'title = "T"\nkind = "points"\ninputs = ["x", "y"]\noutputs = ["out"]\n'


def title(text):
    return text.split('"')[1]


@pytest.mark.parametrize("text", EXAMPLES, ids=title)
def test_the_reference_of_each_example_in_the_manual_is_proved(text):
    for seed in (0, 1, 2, 3, 2**63 - 1):
        asked = engine.parse_problem(text, seed=seed)
        assert engine.verify(asked, engine.reference_answer(asked)).verdict == "proved"
        assert "<<" not in asked.statement


@pytest.mark.parametrize("text", [each for each in EXAMPLES if "[variant]" in each], ids=title)
def test_a_neighbours_answer_fails(text):
    problems = [engine.parse_problem(text, seed=seed) for seed in range(9)]
    for mine, theirs in pairwise(problems):
        assert engine.verify(mine, engine.reference_answer(theirs)).verdict == "refuted"


@pytest.mark.parametrize(
    ("key", "keys"),
    [
        ("colour", {"extra": 'colour = "red"'}),
        ("max_units", {"extra": "max_units = 3"}),
        ("network.max_unit", {"extra": "[network]\nmax_unit = 3"}),
        ("network.max_units", {"extra": "[network]\nmax_units = true"}),
        ("network.max_depth", {"extra": "[network]\nmax_depth = 0"}),
        ("network.hidden", {"extra": '[network]\nhidden = ["mish"]'}),
        ("network.clocked", {"extra": "[network]\nclocked = true"}),
        ("kind", {"kind": "table"}),
        ("inputs", {"inputs": 0}),
        ("inputs", {"inputs": 10**9}),
        ("inputs", {"inputs": '["x", "x"]'}),
        ("inputs", {"inputs": '["x", "pi"]'}),
        ("target", {"target": ""}),
        ("target", {"target": 'x = "y"'}),
        ("target.out", {"target": 'out = "x + z"'}),
        ("target.out", {"target": 'out = "x +"'}),
        ("target.out", {"target": 'out = "x[-1]"'}),
        ("target.out", {"target": 'out = "not out"', "kind": "sequence"}),
        ("target.out", {"target": 'out = "x/y"'}),
        ("target.out", {"target": 'out = "x + y"', "kind": "region"}),
        ("target.out", {"target": f'out = "x{"%2" * 500}"'}),
        ("where", {"extra": 'where = "z"'}),
        ("values", {"extra": "values = [1, 1]"}),
        ("margin", {"extra": "margin = 0.1"}),
        ("margin", {"kind": "region", "target": 'out = "x^2 + y^2 < 1"'}),
        ("margin", {"kind": "region", "extra": "margin = 0", "target": 'out = "x < pi"'}),
        ("tolerance", {"kind": "tolerance", "target": 'out = "pi*x"'}),
        ("tolerance", {"kind": "tolerance", "target": 'out = "sin(x)"'}),
        ("tolerance", {"extra": "tolerance = -1"}),
        ("tolerance", {"extra": "tolerance = nan"}),
        ("tolerance", {"extra": "tolerance = 1e999999999"}),
        ("domain.z", {"kind": "region", "extra": "[domain]\nz = [0, 1]"}),
        ("domain.x", {"kind": "region", "extra": "[domain]\nx = [1, 0]"}),
        ("partial_credit", {"extra": "partial_credit = 50"}),
        ("solution.construction", {"extra": 'solution = { construction = "polygons" }'}),
        ("outputs", {"kind": "points", "target": ""}),
        ("points", {"kind": "points", "target": "", "extra": "outputs = 1\npoints = [[1, 2]]"}),
        ("data", {"kind": "points", "target": "", "extra": 'outputs = 1\ndata = "gone.csv"'}),
        ("variant.a", {"extra": "[variant]\na = { integers = [2, 1] }"}),
        ("variant.a.range", {"extra": "[variant]\na = { range = [1, 2] }"}),
        ("variant.require", {"extra": '[variant]\na = 1\nrequire = ["a > 1"]'}),
        ("statement", {"extra": 'statement = "<<b>>"\n[variant]\na = 1'}),
    ],
)
def test_a_fault_names_its_key(key, keys):
    with pytest.raises(engine.ProblemError) as fault:
        problem(**keys)
    assert fault.value.key == key


def test_a_missing_key_is_named():
    with pytest.raises(engine.ProblemError, match=r"^title: "):
        engine.parse_problem('kind = "region"\ninputs = 2')


def test_decimals_stay_exact():
    assert problem("tolerance = 0.1").tolerance == fmpq(1, 10)


def test_a_guarded_division_and_straight_quadrants_are_not_faults():
    assert problem('where = "y != 0"', target='out = "x/y"').where
    assert problem(kind="region", target='out = "x*y > 0"').margin is None


def test_one_output_may_use_another():
    asked = problem(target='low = "not high"\nhigh = "x or y"')
    assert engine.verify(asked, "low = x + y < 1\nhigh = x + y >= 1").verdict == "proved"


def test_a_target_undefined_where_loading_did_not_look_is_not_blamed_on_the_student(monkeypatch):
    monkeypatch.setattr(fairness, "examine", lambda _: None)
    asked = problem(inputs=10, target='out = "0/(10 - sum(x))"')
    with pytest.raises(engine.ProblemError, match="division by zero"):
        engine.verify(asked, "out = 0")


def test_a_seed_draws_the_same_variant_in_every_release():
    """If this fails, every student's problem has changed under them. Never update it."""
    rules = '[variant]\na = { integers = [0, 999999] }\nb = { choices = ["p", "q", "r"] }\n'
    tables = "".join(
        f'{sort} = {{ truth_table = "{sort}" }}\n'
        for sort in ("any", "separable", "inseparable", "either")
    )
    statement = 'statement = "<<a>> <<b>>"\n'
    statement += 'hints = ["<<any>>", "<<separable>>", "<<inseparable>>", "<<either>>"]\n'
    asked = problem(statement + rules + tables, inputs=4, target='out = "x1"', seed=2**63 - 1)
    columns = ["".join(row[-3] for row in hint.splitlines()[2:]) for hint in asked.hints]
    assert [asked.statement, *columns] == [
        "675605 p",
        "0101111100010011",
        "0001011101110111",
        "0011111100010001",
        "0011000100110001",
    ]


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        (r"$\frac{<<a>>}{{2}}$ for \$5", r"$\frac{-3}{{2}}$ for \$5"),
        ("x + <<a>>y - <<a>>", "x - 3y + 3"),
        ("<<a>>^2 + 1/<<h>>", "(-3)^2 + 1/(1/2)"),
        ("- <<a>> is **<<h>>**", "- -3 is **1/2**"),
        ("<<2*a + 1>> << x", "-5 << x"),
        ("x<<<a>>", "x<-3"),
        ("<<g_name>> at <<g_t + 1>>", "AND at 3"),
    ],
)
def test_values_are_put_in_tidily_and_leave_latex_alone(written, filled):
    rules = '[variant]\na = -3\nh = 0.5\ng = { choices = [{ name = "AND", t = 2 }] }'
    assert problem(f"statement = '{written}'\n{rules}").statement == filled


def test_a_condition_guards_the_values_derived_after_it():
    rules = (
        'starter = "<<b>>"\n[variant]\na = { integers = [0, 1] }\nb = "1/a"\nrequire = ["a != 0"]'
    )
    assert {problem(rules, seed=seed).starter for seed in range(20)} == {"1"}


@pytest.mark.parametrize(("sort", "impossible"), [("separable", False), ("inseparable", True)])
def test_a_drawn_table_is_of_the_sort_asked_for(sort, impossible):
    keys = 'solution = { construction = "one-unit" }\n[network]\nmax_units = 1\n'
    keys += f'output = ["step", "strict_step"]\n[variant]\nf = {{ truth_table = "{sort}" }}'
    for size in range(2, 7):
        asked = problem(keys, inputs=size, target='out = "<<f>>"', seed=size)
        answer = engine.reference_answer(asked)
        assert answer.startswith("impossible") == impossible
        assert engine.verify(asked, answer).verdict == "proved"


@pytest.mark.parametrize(
    ("construction", "keys"),
    [
        ("truth-table", {}),
        ("staircase", {"kind": "tolerance", "inputs": '["x"]', "target": 'out = "x^2"'}),
    ],
)
def test_a_construction_gives_a_proved_reference(construction, keys):
    domain = "tolerance = 0.02\n[domain]\nx = [0, 1]" if keys else ""
    asked = problem(f'solution = {{ construction = "{construction}" }}\n{domain}', **keys)
    assert engine.verify(asked, engine.reference_answer(asked)).verdict == "proved"


@pytest.mark.parametrize(
    "table",
    [
        b"0.5,2,1\n-1,3,0\n",
        b"x,y,out\r\n0.5,2,1\r\n\r\n-1,3,0",
        b"first,second,label\n0.5, 2, 1,\n-1, 3, 0,\n,,,\n",
        b'Storm log\n\n,OUT,note,X,Y\n0,1,"wet, windy",0.5,2\n1,0,,-1,3\n',
        "\ufeffx;y;out\n0,5;2;TRUE\n−1;3;false\n".encode(),
        "x\ty\tout\n0,5\t2\t1\n-1\t3\t0\n".encode("utf-16"),
        b"x;y;out\n0,500;2,000;1\n-1;3;0\n",
        b"# np.savetxt\n5.0e-01 2.0e+00 1.0e+00\n-1.0e+00 3.0e+00 0.0e+00\n",
    ],
)
def test_a_data_file_is_read_as_people_save_it(table):
    asked = engine.parse_problem(POINTS + 'data = "log.csv"', {"log.csv": table})
    assert (
        asked.points == engine.parse_problem(POINTS + "points = [[0.5, 2, 1], [-1, 3, 0]]").points
    )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"x,y,out\n1,,1\n1,2,0\n", "Line 2"),
        (b"1,?,1\n1,2,0\n", "Line 1"),
        (b"1,2,0\n1,2\n", "Line 2"),
        (b"a,b,c\n1,2,0\n1,5,2,0\n", "Line 3"),
        (b"x,y,out\n1,2,0\n1,5,2,0\n", "Line 3"),
        (b"y,x,label\n1,2,0\n", "header"),
        (b"7,1,2,0\n", "header"),
        (b"0,1,2\n1,1,0\n", "header"),
        (b"x,y,out\n", "No row"),
        (b"x,y,out\n1,2,0\n#DIV/0!,2,0\n", "Line 3"),
        (b"x,y,out\n(2),2,0\n", "Line 2"),
        (b"x,y,out\n2024-10-11,2,0\n", "Line 2"),
        (b'x,y,out\n0.5,2,0\n"1,500",2,0\n', "Line 3 .* thousands"),
        (b"x;y;out\n0,5;2;0\n1.500;2;0\n", "Line 3 .* thousands"),
    ],
)
def test_no_row_of_a_data_file_is_skipped_or_misread_in_silence(table, cause):
    with pytest.raises(engine.ProblemError, match=f"^data: .*{cause}"):
        engine.parse_problem(POINTS + 'data = "log.csv"', {"log.csv": table})


def test_a_problem_lists_the_files_beside_it_and_loads_them(tmp_path):
    text = POINTS + 'data = "a.csv"\nheld_out = "b.csv"\nsolution = { file = "c.txt" }'
    for name, content in {
        "p.toml": text,
        "a.csv": "1,1,1",
        "b.csv": "0,0,0",
        "c.txt": "out = x",
    }.items():
        (tmp_path / name).write_text(content)
    assert engine.problem_files(text) == ["a.csv", "b.csv", "c.txt"]
    asked = engine.load_problem(tmp_path / "p.toml")
    assert engine.verify(asked, engine.reference_answer(asked)).held_out["points"] == 1


@pytest.mark.parametrize("name", ["../a.csv", "/a.csv", "a/../../b.csv", r"C:\a.csv"])
def test_a_problem_cannot_name_a_file_outside_its_folder(name):
    with pytest.raises(engine.ProblemError, match=r"^data: Name a file beside"):
        engine.problem_files(POINTS + f"data = '{name}'")


@pytest.mark.parametrize("key", ["tolerance", "where", "max_units"])
def test_a_key_left_under_the_target_is_not_taken_for_an_output(key):
    with pytest.raises(engine.ProblemError, match=f"target.{key}: This key belongs"):
        problem(target=f'out = "x"\n{key} = 1')


def test_a_target_is_told_how_to_spell_an_activation():
    with pytest.raises(engine.ProblemError, match=re.escape("max(0, z)")):
        problem(target='out = "relu(x)"')

import io
import zipfile

import numpy as np
import pytest
from flint import fmpq

import engine
from engine.model.data import DataSet
from tests.engine.examples import archive, npz

X, Y = np.array([[0.1, 2], [3, -4], [0.1, 2]], np.float32), np.array([0, 2, 1])


def load(content, keys="classes = 3", inputs=2):
    text = f'title = "T"\nkind = "points"\ninputs = {inputs}\noutputs = 1\ndata = "d.npz"\n{keys}'
    return engine.parse_problem(text, {"d.npz": content})


def header_alone(shape):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        stream, {"shape": shape, "fortran_order": False, "descr": "<f8"}
    )
    return archive({"x.npy": stream.getvalue()})


@pytest.mark.parametrize(
    "arrays",
    [
        {"x": X, "y": Y},
        {"X": X, "Y": Y[:, None].astype(float)},
        {"x": np.asfortranarray(X.astype(">f4")), "y": Y.astype(np.uint8)},
        {"x": X.reshape(3, 2, 1), "y": np.eye(3)[Y]},
    ],
)
def test_arrays_as_people_save_them_give_the_same_points(arrays):
    points = load(npz(**arrays)).points
    assert isinstance(points, DataSet)
    first = (fmpq(1, 10), fmpq(2))
    assert list(points) == [(first, (0,)), ((3, -4), (2,)), (first, (1,))]
    assert (points.places(first), points.places((fmpq(1, 10), fmpq(3)))) == ([0, 2], [])


def test_where_picks_rows():
    assert load(npz(x=X, y=Y), 'where = "x1 > 0.1"').points == (((3, -4), (2,)),)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (npz(X, Y), "holds arr_0, arr_1"),
        (npz(x=X, y=Y[:2]), "x has 3 rows, but y has 2"),
        (npz(x=X.T, y=Y[:2]), "A row of x has 3 numbers"),
        (npz(x=X, y=Y + 1), "from 0 to 2"),
        (npz(x=X, y=Y / 2), "from 0 to 2"),
        (npz(x=X * [[1], [np.nan], [1]], y=Y), r"x\[1\] holds NaN"),
        (npz(x=X, y=Y.astype(str)), "plain numbers"),
        (npz(x=X.astype(object), y=Y), "plain numbers"),
        (npz(x=X[:0], y=Y[:0]), "at least one"),
        (npz(x=X, y=Y)[:-30], "damaged"),
        (archive({"x.npy": b"0"}, zipfile.ZIP_BZIP2), "compression"),
        (header_alone((70_001, 2)), "may have 70,000"),
        (header_alone((70_000, 785)), "70,000 rows of 784"),
        (header_alone((5, 2)), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_its_cause(content, words):
    with pytest.raises(engine.ProblemError, match=f"^data: .*{words}"):
        load(content)

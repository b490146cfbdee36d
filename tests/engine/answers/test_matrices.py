import json

import numpy as np
import pytest
import safetensors.numpy

from engine import answers
from tests.engine.examples import XOR, npz, problem, read, rejection

EXPECTED = "h1 = x + 2*y >= 1\nh2 = -1/2*x - 3*y >= -4\nout = 5*h1 + 6*h2 >= 7"
REST = "\nb1 = [-1, 4]\nW2 = [5, 6]\nb2 = -7"


@pytest.mark.parametrize(
    "first",
    [
        "W1 = [[1, 2], [-1/2, -3]]",
        "W1 = [\n  [1, 2],  # first\n  [-.5, -3e0],\n]",
        "w_1 = ((1, 2), (-0.5, -3))",
        "W1 = [(1, 2), (-0.5, -3)]",
        "W1 = [[3 - 2, sqrt(4)], [-1 / 2, -(1 + 2)]]",
        "W1 = np.array([[1, -0.5], [2, -3]], dtype=float).T",
        "W1 = -np.array([[-1, -2], [0.5, 3]])",
        "W1 = 0.5 * np.array([[2, 4], [-1, -6]])",
        "W1 = array([[ 1. ,  2. ],\n       [-0.5, -3. ]], dtype=float32)",
        "W1 = [[np.float64(1.0), np.float64(2.0)], [np.float64(-0.5), np.float64(-3.0)]]",
        "W1 = [[ 1.0e+00  2.0e+00]\n [-5.0e-01 -3.0e+00]]",
        "W1 = Parameter containing:\ntensor([[1., 2.],\n [-0.5, -3.]], device='cuda:0',"
        "\n requires_grad=True)",
        "W1 = np.array([[1, 2], [-0.5, -3]], float)\nprint(W1)",
        "W1 = np.array([[1, 2], [-0.5, -3]]).astype(np.float32)  // the hidden layer",
        "W1 = [1 2; ...\n -0.5 -3] % 2 units",
        "W1: [[1, 2], [-½, -3]]",
        "W1\n[[ 1.   2. ]\n [-0.5 -3. ]]",
        "W¹ = [[1, 2], [-5*10⁻¹, -3]]",
        "W^(1) = [[1, 2], [-0.5, -3]]",
        "W[1] = [[1, 2], [-0.5, -3]]",
        r"\mathbf W_1 = \begin{bmatrix} \phantom{-}1 & 2 \cr -0.5 & -3 \end{bmatrix}",
        "W1 = tensor([[1., 2.], [-0.5, -3.]], grad_fn=<AddmmBackward0>)",
        "W1 = nn.Parameter(torch.tensor([[1., 2.], [-0.5, -3.]]))",
        "W1 = [1, 2; -1/2, -3];  % the hidden layer",
        "W1 = [1 -0.5; 2 -3]';",
        "W1 = [1 2\n      -0.5 -3]",
        "W1 =\n\n    1.0000    2.0000\n   -0.5000   -3.0000\n",
        "W₁ = [[1, 2], [−0.5, −3]]",
        r"$W_1 = \begin{pmatrix} 1 & 2 \\ -\frac12 & -3 \end{pmatrix}$,",
        r"\mathbf{W}^{(1)} = \left[\begin{array}{rr} 1 & -\tfrac{1}{2} \\ "
        r"\sqrt{4} & - 3 \end{array}\right]^\top",
        r"W_{1} &= \frac{1}{2} \begin{bmatrix} 2 & 2 \cdot 2 \\[2pt] -1 & -6 \\ \end{bmatrix} \\",
    ],
)
def test_a_matrix_may_be_spelled_in_many_ways(first):
    assert read(first + REST) == EXPECTED


@pytest.mark.parametrize(
    "answer",
    [
        "W1 = [1 2; -.5 -3]; b1 = [-1; 4]; W2 = [5 6]; b2 = -7;",
        "b2 = -7, W2 = [5, 6], T1 = [1, -4], W1 = [[1, 2], [-0.5, -3]]",
        "W10 = [5, 6]\nb10 = -7\nW2 = [[1, 2], [-0.5, -3]]\nb2 = [-1, 4]",
        "Wxh = [[1, 2], [-0.5, -3]]\nbh = [-1, 4]\nWho = [5, 6]\nbo = -7",
        "hidden_weights = [[1, 2], [-0.5, -3]]\nhidden_bias = [-1, 4]\n"
        "finalWeights = [5, 6]\nfinalBias = -7",
        "OrderedDict([('0.weight', tensor([[1., 2.], [-.5, -3.]])), ('0.bias', tensor([-1., 4.])),"
        " ('2.weight', tensor([[5., 6.]])), ('2.bias', tensor([-7.]))])",
        "{'W1': [[1, 2], [-0.5, -3]], 'b1': [-1, 4], 'W2': [[5, 6]], 'b2': [-7]}",
        '{"W1": [[1, 2], [-0.5, -3]], "b1": [-1, 4], "W2": [[5, 6]], "b2": -7}',
        '[{"weights": [[1, 2], ["-1/2", -3]], "biases": [-1, 4]},'
        ' {"weights": [5, 6], "threshold": 7}]',
        "W1 = [[1, 2], [-0.5, -3]]\nθ₁ = np.array([1, -4]).reshape(-1, 1)\nW2 = [5, 6]\nθ₂ = 7.",
        "fc1.weight Parameter containing:\ntensor([[1., 2.],\n [-.5, -3.]], requires_grad=True)\n"
        "fc1.bias tensor([-1., 4.])\nfc2.weight tensor([[5., 6.]])\nfc2.bias tensor([-7.])",
        "[array([[1., -.5],\n [2., -3.]], dtype=float32), array([-1., 4.], dtype=float32),"
        " array([[5.],\n [6.]], dtype=float32), array([-7.], dtype=float32)]",
        "weights = [np.array([[1, 2], [-.5, -3]]), np.array([[5, 6]])]\n"
        "biases = [np.array([[-1], [4]]), np.array([[-7]])]",
        "{'layers': [{'W': [[1, 2], [-0.5, -3]], 'b': [-1, 4],}, {'W': [5, 6], 'b': -7},]}",
        npz([[1, -0.5], [2, -3]], [[5], [6]], [-1, 4], [-7]),
        npz([[1, 2], [-0.5, -3]], [[-1], [4]], [[5, 6]], [[-7]]),
        npz(
            W1=np.asfortranarray([[1, 2], [-0.5, -3]], ">f2"), b1=np.int8([-1, 4]), W2=[5, 6], b2=-7
        ),
    ],
    ids=lambda answer: str(answer)[:20] if isinstance(answer, str) else "npz",
)
def test_layers_are_paired_and_ordered_however_they_are_named(answer):
    assert read(answer) == EXPECTED


def test_a_square_matrix_follows_the_others_and_the_notes_say_so():
    answer = "W1 = [[1, -0.5], [2, -3]]\nb1 = [-1, 4]\nW2 = [[5], [6]]\nb2 = -7"
    assert read(answer) == EXPECTED
    notes = answers.read(XOR, answer).notes
    assert [note[:2] for note in notes if "transposed" in note] == ["W1", "W2"]


def test_a_long_printed_vector_may_wrap():
    assert (
        read("W1 = [1. 2. 3.\n 4.]\nb1 = 0", problem(inputs=4, target='out = "x1"')).count("+") == 3
    )


def test_the_first_allowed_activation_is_assumed_unless_one_is_named():
    curve = problem('[network]\nhidden = ["tanh", "relu"]', "tolerance", '["x"]', 'out = "x"')
    assert read("W1 = 2\nW2 = 3", curve) == "h1 = tanh(2*x)\nout = 3*h1"
    assert read("W1 = 2\nf1 = relu\nW2 = 3", curve) == "h1 = relu(2*x)\nout = 3*h1"


def test_hidden_units_avoid_the_names_of_inputs():
    asked = problem(inputs='["h1", "h3"]', target='out = "h1"')
    assert (
        read("W1 = [1 0; 0 1]\nW2 = [1 1]", asked)
        == "h2 = h1 >= 0\nh4 = h3 >= 0\nout = h2 + h4 >= 0"
    )


def test_layers_that_chain_in_two_orders_are_not_guessed_at():
    shapes = {"W_input": (3, 2), "W_hidden": (3, 3), "W_middle": (3, 3), "W_output": (1, 3)}
    named = {name: np.ones(shape) for name, shape in shapes.items()}
    assert "more than one order" in rejection(safetensors.numpy.save(named))


def layer(**members):
    return json.dumps({"layers": [{"weights": [[1, 1]], **members}]})


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("W1 = [[1, 1], [1]]", "differ in length"),
        ("W1 = [[1, 1], 1]", "mixed"),
        ("W1 = [1, 1", "never closed"),
        ("W1 = []", "list of numbers"),
        ("W1 = [0,5 1,5]", "decimals"),
        ("W1 = [1, 1 -1]", "commas or by spaces"),
        ("W1 = [1, nan]", "NaN"),
        ("W1 = [1, x]", "not a number"),
        ("W1 = [1, 1] + 1", "follows the matrix"),
        ("W1 = 1 + [1, 1]", "W1"),
        ("W1 = [1, 1]\nb1 = [1, 1]", "one for each unit"),
        ("W1 = [1, 1]\nb1 = 1\nT1 = 1", "one bias or one threshold"),
        ("W1 = [1, 1]\nb2 = 1", "no weights to go with"),
        ("W1 = [1, 1]\nW1 = [1, 2]", "once"),
        ("W1 = [1, 1]\nout = W1*x", "cannot be mixed"),
        ("W1 = [[1, 1], [1, 1], [1, 1]]", "1 output"),
        ("[[1, 1], [-1, -1]]", "W1 ="),
        ('{"layers": [{"weights": [[1, 1]]}}', "not valid JSON"),
        ('{"activation": "relu", "layers": [{"weights": [[1, 1]]}]}', "inside each layer"),
        ("W1 = [np.array([1, 1])]\nW1 = [np.array([1, 2])]", "once"),
        ('{"layers": [{"weights": [[1, 1]], "bias": [1], "bias": [2]}]}', "twice"),
        (layer(bais=[1]), "bais"),
        (layer(bias=[True]), "must be a number"),
        (layer(bias=[float("inf")]), "infinite"),
        (layer(activation="mish"), "The activations are"),
    ],
)
def test_a_faulty_matrix_is_rejected_with_its_cause(answer, advice):
    assert advice in rejection(answer)


def test_a_printed_matrix_near_the_limit_on_weights_is_read():
    weights = np.random.default_rng(0).normal(size=(330, 300)).round(12)
    answer = f"W1 = {np.array2string(weights, threshold=weights.size)}\nW2 = {[[1] * 330]}"
    network = answers.read(problem(inputs="300", target='out = "x1"'), answer).network
    assert sum(len(unit.weights) for unit in network.units) == weights.size + 330

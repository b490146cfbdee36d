"""Seeded random graphs, read here and run by onnxruntime. Both must give the same numbers."""

import math

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper

import engine
from engine.model import limits
from tests.engine.examples import problem, read, rejection

onnxruntime.set_default_logger_severity(4)


class Builder:
    """A chain of operators from `x`. Its shape is learned by running what there is so far."""

    def __init__(self, shape, seed=0, version=22):
        self.random, self.version = np.random.default_rng(seed), version
        self.given, self.nodes, self.stored, self.last = shape, [], [], "x"

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def weights(self, *shape):
        return np.asarray(self.random.normal(size=shape) / math.sqrt(max(shape or [1])), "f")

    def add(self, operator, *operands, outputs=1, **attributes):
        names = [self.name(each) for each in operands or [self.last]]
        made = [f"t{len(self.nodes)}_{place}" for place in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, made, **attributes))
        self.last = made[-1]
        return self.last

    def name(self, operand):
        if isinstance(operand, str):
            return operand
        array = np.float32(operand) if isinstance(operand, float) else np.asarray(operand)
        self.stored.append(onnx.numpy_helper.from_array(np.asarray(array), f"c{len(self.stored)}"))
        return self.stored[-1].name

    def saved(self):
        ends = [helper.make_tensor_value_info("x", TensorProto.FLOAT, self.given)]
        ends.append(helper.make_tensor_value_info(self.last, TensorProto.FLOAT, None))
        graph = helper.make_graph(self.nodes, "test", ends[:1], ends[1:], self.stored)
        versions = [helper.make_opsetid("", self.version)]
        return helper.make_model(graph, opset_imports=versions, ir_version=10).SerializeToString()

    def run(self, rows):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(self.saved(), options)
        return [session.run(None, {"x": row.reshape(self.given)})[0] for row in rows]

    @property
    def shape(self):
        return self.run(np.zeros((1, math.prod(self.given)), "f"))[0].shape

    def verdict(self):
        rows = np.float32(self.random.integers(-300, 300, (6, math.prod(self.given))) / 128)
        outputs = np.array(self.run(rows)).reshape(len(rows), -1)
        keys = f"outputs = {outputs.shape[1]}\npoints = {np.hstack([rows, outputs]).tolist()}\n"
        keys += f"tolerance = {2e-5 * (1 + abs(outputs).max()):.8f}"
        return engine.verify(problem(keys, "points", rows.shape[1], ""), self.saved())


def dense(g):
    width, units = g.shape[-1], g.pick(1, 2, 3, 5)
    match g.pick("MatMul", "Gemm", "Gemm with factors", "on the left"):
        case "MatMul":
            g.add("Add", g.weights(units), g.add("MatMul", g.last, g.weights(width, units)))
        case "Gemm":
            g.add("Gemm", g.last, g.weights(units, width), g.weights(units), transB=1)
        case "Gemm with factors":
            factors = {"alpha": 0.7, "beta": -1.5, "transA": 1}
            g.add("Gemm", g.add("Transpose"), g.weights(width, units), g.weights(1, 1), **factors)
        case "on the left":
            g.add("Transpose", g.add("MatMul", g.weights(units, width), g.add("Transpose")))


def each_signal(g):
    z, width = g.last, g.shape[-1]
    compare = g.pick("Greater", "GreaterOrEqual", "Less", "LessOrEqual")
    sides = g.pick((z, 0.3), (g.weights(width), z))
    scaled = lambda factor: g.add("Mul", factor, z)  # noqa: E731

    def gated(gate):
        return g.add("Mul", g.add("Mul", z, g.add("Add", gate, 1.0)), 0.5)

    def cubic():
        return g.add("Add", z, g.add("Mul", g.add("Pow", z, 3.0), 0.044715))

    g.pick(
        lambda: g.add(g.pick("Relu", "Sigmoid", "Tanh", "Softplus", "Abs", "Sin", "Elu", "Neg")),
        lambda: g.add("Gelu", approximate=g.pick("none", "tanh")),
        lambda: g.add(g.pick("LeakyRelu", "HardSigmoid"), **g.pick({}, {"alpha": 0.3})),
        lambda: g.add("PRelu", z, g.weights(g.pick(1, width))),
        lambda: g.add("Clip", z, *g.pick((-0.2, 0.6), (0.1,), ("", 0.4))),
        lambda: g.add(g.pick("Max", "Min", "Add", "Sub", "Sum", "Mean"), *sides),
        lambda: g.add(g.pick("Max", "Min", "Add", "Sub"), z, g.add("Tanh")),
        lambda: g.add(g.pick("Mul", "Div"), z, 1 + abs(g.weights(width))),
        lambda: g.add("Cast", g.add(compare, *sides), to=TensorProto.FLOAT),
        lambda: g.add("Cast", g.add("Not", g.add(compare, *sides)), to=TensorProto.FLOAT),
        lambda: g.add("Where", g.add(compare, *sides), *g.pick((1.0, -1.0), (-2.0, 0.5))),
        lambda: g.add(
            "Where",
            g.add(g.pick("And", "Or"), g.add(compare, *sides), g.add("Less", z, 0.7)),
            g.weights(width),
            0.25,
        ),
        lambda: g.add("Cast", g.add("Cast", g.add("Relu"), to=TensorProto.BOOL), to=1),
        lambda: g.add("Where", g.add("Greater", z, 0.0), z, g.pick(0.0, scaled(0.2))),
        lambda: g.add("Where", g.add("Less", z, 0.0), scaled(-0.4), z),
        lambda: g.add("Mul", g.add("Sigmoid"), z),
        lambda: gated(g.add("Erf", g.add("Div", z, math.sqrt(2)))),
        lambda: gated(g.add("Tanh", g.add("Mul", cubic(), math.sqrt(2 / math.pi)))),
        lambda: normalise(g),
    )()


def normalise(g):
    scale, shift, mean, variance = (g.weights(g.shape[1]) for _ in range(4))
    g.add("BatchNormalization", g.last, scale, shift, mean, abs(variance), epsilon=0.01)


def rearrange(g):
    z, width = g.last, g.shape[-1]
    g.pick(
        lambda: g.add("Concat", z, g.weights(1, 2), g.add("Relu"), axis=-1),
        lambda: g.add("Gather", z, g.random.integers(-width, width, 3), axis=1),
        lambda: g.add("Slice", z, [g.pick(-1, -99, 99)], [-999], [1], [g.pick(-1, -2)]),
        lambda: g.add("Split", g.add("Concat", z, z, z, axis=1), outputs=2, axis=1, num_outputs=2),
        lambda: g.add("Squeeze", g.add("Unsqueeze", z, [0, -1]), [0, 3]),
        lambda: g.add("Flatten", g.add("Expand", z, [2, 1]), axis=0),
        lambda: g.add("Reshape", z, g.add("Div", g.add("Mul", g.add("Shape"), [-3]), [-2, -3])),
        lambda: g.add(g.pick("ReduceSum", "ReduceMean", "ReduceMax"), z, [-1]),
        lambda: g.add(g.pick("Softmax", "LogSoftmax") if width > 1 else "Dropout"),
    )()


def slide(g):
    _, channels, *sides = g.shape
    size = [int(g.random.integers(1, min(side, 3) + 1)) for side in sides]
    window = {"strides": [g.pick(1, 2) for _ in sides], "kernel_shape": size}
    pads = {"pads": [int(g.random.integers(side)) for side in size * 2]}
    same = {"auto_pad": g.pick("SAME_UPPER", "SAME_LOWER", "VALID"), "strides": [1] * len(sides)}
    rounding = {"ceil_mode": g.pick(0, 1)}
    groups = g.pick(1, channels)
    kernel = g.weights(groups * g.pick(1, 2), channels // groups, *size)
    spread = {"dilations": [2] * len(sides), "pads": [2] * 2 * len(sides)}
    added = [0, 0, *(g.pick(0, 1) * (side > 1) for side in sides)] * 2
    g.pick(
        lambda: g.add("Conv", g.last, kernel, group=groups, **window | g.pick(pads, spread)),
        lambda: g.add("Conv", g.last, kernel, g.weights(len(kernel)), group=groups, **same),
        lambda: g.add("MaxPool", **window | g.pick(pads | rounding, same)),
        lambda: g.add("AveragePool", count_include_pad=g.pick(0, 1), **window | pads | rounding),
        lambda: g.add("Pad", g.last, added, 0.5, mode=g.pick("constant", "edge", "reflect")),
        lambda: g.add(g.pick("GlobalAveragePool", "GlobalMaxPool")),
        lambda: normalise(g),
    )()


@pytest.mark.parametrize("seed", range(120))
def test_a_random_graph_computes_what_onnxruntime_does(seed):
    g = Builder([(1, 3), (1, 2, 7), (1, 4), (1, 2, 4, 5)][seed % 4], seed)
    g.add("Identity")
    if len(g.given) > 2:
        for _ in range(3):
            g.pick(slide, slide, slide, each_signal)(g)
        g.add("Flatten")
    for _ in range(2):
        dense(g)
        each_signal(g)
        if g.shape[1] < 6 and g.pick(True, False):
            rearrange(g)
    verdict = g.verdict()
    assert verdict.verdict == "proved", ([node.op_type for node in g.nodes], verdict.message)


@pytest.mark.parametrize("to", ["FLOAT16", "INT32", "BOOL", "DOUBLE"])
def test_a_constant_is_cast_as_the_standard_says(to):
    g = Builder((1, 2))
    cast = g.add("Cast", np.float32([[-1.7], [1001.3]]), to=getattr(TensorProto, to))
    g.add("MatMul", "x", g.add("Cast", cast, to=TensorProto.FLOAT))
    assert g.verdict().verdict == "proved"


def test_an_older_operator_set_keeps_its_operands_in_attributes():
    g = Builder((1, 3), version=9)
    g.add("Clip", g.add("Slice", starts=[1], ends=[9], axes=[1]), min=-0.5)
    g.add("Softmax", g.add("Pad", g.add("Unsqueeze", axes=[2]), pads=[0, 0, 1] * 2, value=0.5))
    assert g.verdict().verdict == "proved"


def whole_numbers(g):
    return g.add("Cast", g.add("Greater", "x", 0.0), to=TensorProto.INT64)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda g: g.add("Cast", to=TensorProto.FLOAT16), "Cast to float16"),
        (lambda g: g.add("Div", whole_numbers(g), [2]), "Div on whole numbers"),
        (lambda g: g.add("Relu", domain="com.example"), "Relu from com.example"),
        (lambda g: g.add("Add", "x", [1.0], axis=0), "Add with `axis`"),
        (lambda g: g.add("Elu", alpha=2.0), "alpha other than 1"),
        (lambda g: g.add("Softmax", axis=0), "along this axis"),
        (lambda g: g.add("Dropout", "x", 0.5, True), "model.eval()"),
        (lambda g: g.add("Dropout", outputs=2), "this one of its outputs"),
        (lambda g: g.add("LSTM"), "an LSTM"),
        (lambda g: g.add("Mul", "x", g.add("Sigmoid", g.add("Mul", "x", 1.702))), "by another"),
        (lambda g: g.add("Where", g.add("Greater", "x", 1.0), "x", 0.0), "between signals"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_no_unit_computes_is_rejected_with_its_cause(build, cause):
    build(g := Builder((1, 2)))
    assert cause in rejection(g.saved())


def test_inputs_and_outputs_with_the_problems_names_are_matched_by_name():
    def saved(*outputs):
        nodes = [
            helper.make_node("Relu", ["x"], [outputs[1]]),
            helper.make_node("Abs", ["y"], [outputs[0]]),
        ]
        ends = [helper.make_tensor_value_info(n, 1, [1]) for n in ("y", "x", *outputs)]
        return helper.make_model(
            helper.make_graph(nodes, "", ends[:2], ends[2:])
        ).SerializeToString()

    asked = problem(target='sum = "x"\ncarry = "y"')
    assert read(saved("Carry", "Sum"), asked) == "sum = relu(x)\ncarry = abs(y)"
    assert "`carry` stands where sum belongs" in rejection(saved("carry", "other"), asked)


@pytest.mark.parametrize(("units", "expected"), [(1275, "proved"), (1276, "rejected")])
def test_a_million_weights_are_read_and_no_more(units, expected):
    g = Builder((1, 782))
    g.add("MatMul", g.add("Relu", g.add("MatMul", "x", g.weights(782, units))), g.weights(units, 2))
    assert (784 * units <= limits.WEIGHTS) == (expected == "proved")
    assert g.verdict().verdict == expected

"""Answers past each limit, by name. The tests check the verdict and a benchmark the cost."""

import zipfile

import numpy as np

from engine.model import limits
from tests.engine.examples import archive, graph, npz

FULL = limits.TEXT_BYTES - 100


def filled(opening, part, closing=""):
    return opening + part * (FULL // len(part.encode())) + closing


def chain(weight, count):
    lines = [f"h{i + 1} = relu({weight}*h{i} + x)" for i in range(count)]
    return "\n".join(["h0 = relu(x)", *lines])


ANSWERS = {
    "bytes": lambda: b"\x00" * (limits.ANSWER_BYTES + 1),
    "text bytes": lambda: "#" * (limits.TEXT_BYTES + 1),
    "noise": lambda: np.random.default_rng(0).bytes(FULL),
    "accents": lambda: ("é" * FULL).encode("cp1252"),
    "typeset": lambda: filled("out = ", "−𝑥"),
    "units": lambda: "".join(f"h{i} = x + y >= {i}\n" for i in range(limits.UNITS + 1)),
    "units on a line": lambda: filled("", "a=x;"),
    "blank lines": lambda: filled("", "\n", "?"),
    "comments": lambda: filled("", "#\n", "?"),
    "spaces": lambda: filled("out = x", " ", "?"),
    "wrapped lines": lambda: filled("out = x", "\n+x"),
    "terms": lambda: filled("out = x", "+x"),
    "bracketed terms": lambda: filled("out = x", "+(x)"),
    "symbols": lambda: filled("out = x", "*"),
    "vetoes": lambda: filled("out = x >= 1", " and not y"),
    "name": lambda: filled("out = ", "x"),
    "misspelling among many": lambda: (
        "".join(f"{'h' * 55}{i} = x\n" for i in range(19_999)) + "out = " + "h" * 60
    ),
    "long loop": lambda: "".join(f"h{i} = h{(i + 1) % 20_000}\n" for i in range(20_000)),
    "digits": lambda: filled("out = x >= ", "9"),
    "exponent": lambda: "out = 1e999999999*x >= 1",
    "exponent's digits": lambda: filled("out = x >= 1e", "9"),
    "tower": lambda: "out = 9^9^9^9*x >= 1",
    "tower of exp": lambda: "out = exp(exp(exp(exp(9))))*x >= 1",
    "tiny": lambda: "out = exp(-exp(99))*x >= 1",
    "roots": lambda: "out = x" + "+2^(1/997)" * 50_000,
    "constants": lambda: "out = x" + "+sin(1)*x" * 30_000,
    "powers": lambda: "out = x" + "+0*(7/3)^1100" * 30_000,
    "product": lambda: "out = x" + "*1e400" * 20_000,
    "fractions": lambda: "out = x" + "".join(f"+1/{n}x" for n in range(2, 100_000)),
    "large weights": lambda: "out = x" + "".join(f"+{n}e399*h{n}" for n in range(90_000)),
    "brackets": lambda: "out = " + "(" * 20_000 + "x" + ")" * 20_000,
    "signs": lambda: "out = " + "-" * 20_000 + "x",
    "remainders": lambda: "out = x" + "%2" * 50_000,
    "growth by depth": lambda: chain("1e300", 1_000),
    "shrinking by depth": lambda: chain("1e-300", 1_000),
    "doubling by depth": lambda: chain("3", 19_990),
    "denominators": lambda: (
        "".join(f"h{n} = x >= 0\n" for n in range(1_500))
        + "out = x"
        + "".join(f"+1/{10**900 + n}*h{n}" for n in range(1_500))
    ),
    "delay": lambda: "out = x[-1000000000] >= 1",
    "matrix entries": lambda: filled("W1 = [", "1 ", "]"),
    "matrix rows": lambda: filled("W1 = [", "1;", "]"),
    "matrix brackets": lambda: filled("W1 = ", "["),
    "matrix names": lambda: filled("W1 = [1]\n", "W2=1 "),
    "matrix spaces": lambda: filled("W1 = [1", " ", "]"),
    "matrix wrappers": lambda: filled("W1 = [1] ", "a.b"),
    "matrix word": lambda: "W1 = [1] " + "a" * 1_000_000,
    "matrix word after a quote": lambda: "W1 = [1]' " + "a" * 1_000_000,
    "matrix digits": lambda: filled("W1 = [1", "1", "]"),
    "matrix quotes": lambda: filled("W1 = [1", '"', "]"),
    "matrix formulas": lambda: "W1 = [" + "(1)," * 70_000 + "]",
    "matrix of layers": lambda: "".join(f"W{i} = [[1, 1], [1, 1]]\n" for i in range(8)),
    "latex": lambda: filled("W1 = ", r"\begin{bmatrix}"),
    "latex braces": lambda: filled(r"W1 = \begin{bmatrix}", "{"),
    "latex equations": lambda: filled("out = ", r"\frac{x}{2}+"),
    "superscripts": lambda: filled("out = ", "x²"),
    "vulgar fractions": lambda: filled("out = ", "½"),
    "subscripts": lambda: filled("out = x", "+x_1"),
    "indicators": lambda: filled("out = ", "-[x[-1]"),
    "matrix labels": lambda: filled("W1 = [1]", "\nW [1]"),
    "listed arrays": lambda: filled("[", "array(1),", "]"),
    "json commas": lambda: filled('{"layers": [1,', " ", "?"),
    "json nesting": lambda: '{"layers": ' + "[" * 100_000,
    "json entries": lambda: filled('{"layers": [{"weights": [', "1,", "1]}]}"),
    "json exponent": lambda: '{"layers": [{"weights": [[1e999999999, 1]]}]}',
    "proof": lambda: filled("impossible: (0,0) = (0,0)", "+(0,0)"),
    "proof's spaces": lambda: filled("impossible: (0,0) = 2", " ", "2"),
    "unpacked bytes": lambda: archive({"W1.npy": bytes(limits.UNPACKED_BYTES + 1)}),
    "other compression": lambda: archive({"W1.npy": bytes(10**6)}, zipfile.ZIP_BZIP2),
    "members": lambda: archive({f"{i}.npy": b"" for i in range(limits.PARTS + 1)}),
    "weights": lambda: npz(W1=np.zeros((10**6, 2), np.float32), W2=np.zeros((1, 10**6))),
    "saved units": lambda: npz(W1=np.ones((30_000, 2)), W2=np.ones((1, 30_000))),
    "pickle steps": lambda: archive({"a/data.pkl": b"\x80\x02" + b"]" * 10**7 + b"."}),
    "pickle number": lambda: archive({"a/data.pkl": b"\x80\x02L" + b"9" * 10**7 + b"\n."}),
    "onnx bytes": lambda: b"\x08" * (limits.ONNX_BYTES + 1),
    "onnx messages": lambda: b"\x08\x08\x3a\xb0\xb6\x3c" + b"\x2a\x00" * 495_000,
    "onnx doubling": lambda: graph(
        [
            ("Concat", [a, a], b, ("axis", 1))
            for a, b in zip(["x", *map(str, range(40))], [*map(str, range(40)), "y"], strict=True)
        ]
    ),
    "onnx broadcast": lambda: graph(
        [("Add", ["a", "b"], "y")], a=np.ones((20_000, 1)), b=np.ones((1, 20_000))
    ),
}

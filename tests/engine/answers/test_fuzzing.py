"""Whatever the bytes, reading ends in a network that round-trips or in a rejection."""

import io
import random
import zipfile
from pathlib import Path

import pytest

import engine
from engine import answers
from engine.language import equations
from engine.model.errors import Rejected
from tests.engine.examples import CASES, archive, problem, rejection
from tests.engine.oversized import ANSWERS

ROUNDS = 60
SAMPLES = [
    *sorted(CASES.glob("xor/*.*.*")),
    *sorted(CASES.glob("saved-by-*/proved.*")),
    *sorted(CASES.glob("*/proved.impossible.txt")),
    *sorted(CASES.glob("heat-illusion/proved.*")),
    *sorted((Path(__file__).parent / "saved").iterdir()),
]
PIECES = [
    *(bytes([byte]) for byte in b"()[]{},;:=<>+-*/^%.'\"\\#?& \n\t\x00\x01\x7f\xff"),
    *(
        word.encode()
        for word in [
            "0",
            "1e400",
            "nan",
            "pi",
            "and",
            "not",
            "if",
            "[-1]",
            "W1",
            "b2",
            "relu(",
            "null",
            "²",
            "٣",
            "½",
        ]
    ),
]


def mutated(data, rng):
    if data.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(data)) and rng.random() < 0.8:
        # Changing a member and packing it again gets past the archive's checksums.
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            members = {name: packed.read(name) for name in packed.namelist()}
        name = rng.choice([next(iter(members)), rng.choice(list(members))])
        return archive({**members, name: mutated(members[name], rng)})
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        piece = rng.choice([b"", rng.randbytes(1), rng.choice(PIECES), data[other : other + 9]])
        data = data[:at] + piece + data[at + rng.choice([0, 1, len(piece), len(piece)]) :]
    return data


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_damaged_answer_never_raises(path):
    beside = path.with_name("problem.toml")
    asked = engine.load_problem(beside) if beside.exists() else problem()
    rng, data = random.Random(path.name), path.read_bytes()
    for _ in range(ROUNDS):
        try:
            network = answers.read(asked, mutated(data, rng)).network
        except Rejected as error:
            message = str(error)
            assert message.isprintable()
            assert len(message) < 600
        else:
            assert not network or answers.read(asked, equations.write(network)).network == network


@pytest.mark.parametrize(
    "path", sorted(CASES.glob("*/problem.toml")), ids=lambda path: path.parent.name
)
def test_a_damaged_problem_raises_only_a_problem_error(path):
    rng, data = random.Random(path.parent.name), path.read_bytes()
    faults = 0
    for _ in range(ROUNDS):
        try:
            engine.parse_problem(mutated(data, rng).decode(errors="replace"))
        except engine.ProblemError:
            faults += 1
    assert faults


@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_past_a_limit_is_rejected_in_a_few_words(name):
    assert len(rejection(ANSWERS[name](), problem("[network]\nmax_units = 1"))) < 300

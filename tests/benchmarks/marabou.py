"""Marabou on one ACAS Xu instance: python marabou.py PROPERTY.toml NETWORK.onnx SECONDS

It imports nothing of netproof, so that any Python with maraboupy can run it. Its last line is the
verdict and the processor seconds from the files to that verdict. Past SECONDS it is killed.
"""

import signal
import sys
import time
import tomllib
from pathlib import Path

from maraboupy import Marabou


def assert_failure(network, claim):
    """Marabou looks for an input that fits what it is told, so it gets the claim's opposite."""
    first, *others = network.outputVars[0].flat
    if claim in ("y1 < max(y2, y3, y4, y5)", "y1 > min(y2, y3, y4, y5)"):
        sign = 1 if "max" in claim else -1
        for other in others:
            network.addInequality([other, first], [sign, -sign], 0)
    else:
        network.setLowerBound(first, float(claim.removeprefix("y1 < ")))


def main(stated, answer, seconds):
    signal.setitimer(signal.ITIMER_PROF, float(seconds))
    start = time.process_time()
    problem, network = tomllib.loads(Path(stated).read_text()), Marabou.read_onnx(answer)
    for variable, (low, high) in zip(
        network.inputVars[0].flat, problem["domain"].values(), strict=True
    ):
        network.setLowerBound(variable, low)
        network.setUpperBound(variable, high)
    assert_failure(network, problem["claim"])
    result, *_ = network.solve(options=Marabou.createOptions(verbosity=0), verbose=False)
    verdict = {"unsat": "proved", "sat": "refuted"}.get(result, "undecided")
    print(f"\n{verdict} {time.process_time() - start}")


if __name__ == "__main__":
    main(*sys.argv[1:])

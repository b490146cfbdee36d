"""Trained networks beside float sampling: python -m tests.benchmarks.trained [FOLDER ...]

A folder holds problem.toml and answers whose names start with their verdicts. With no folder, the
networks of tests/engine/fitted run, and then a classifier of images. Times are processor times.
"""

import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks import sampling
from tests.benchmarks.engine import against, expected, loaded, verified
from tests.benchmarks.figures import outcome, peak_megabytes, row, short, timed
from tests.engine.examples import FITTED, graph

WORST_MS, PEAK_MB, IMAGES_MS = 2000, 400, 1500
POINTS, PIXELS, HIDDEN, CLASSES = 10_000, 784, 128, 10

cpu = partial(timed, clock=time.process_time)


def fitted(folders):
    print("\n| Network | Verdict | netproof, ms | Million samples, ms | Faster by |")
    print("|---|---|--:|--:|---|")
    times, ratios, missed = [], [], 0
    for path in (path for folder in folders for path in sorted(folder.glob("*.*.*"))):
        ours, verdict = cpu(partial(verified, path), runs=5)
        theirs, failures = cpu(lambda path=path: sampling.failures(*loaded(path)), runs=3)
        missed += verdict != expected(path)
        times.append(ours)
        ratios.append(theirs / ours)
        row(
            path.parent.name,
            verdict if verdict == expected(path) else f"**{verdict}**",
            short(ours),
            short(theirs) + ", wrong" * (bool(failures) != (expected(path) == "refuted")),
            against(theirs, ours, None)[0],
        )
    median, slowest, peak = statistics.median(ratios), max(times), peak_megabytes()
    figures = [
        ("Undecided or wrong", str(missed), "none", not missed),
        ("Faster than sampling, in the median", f"{short(median)}×", "1×", median > 1),
        ("Slowest", f"{short(slowest)} ms", f"under {WORST_MS:,} ms", slowest < WORST_MS),
        ("Peak memory", f"{short(peak)} MB", f"under {PEAK_MB} MB", peak < PEAK_MB),
    ]
    print(f"\n| All {len(times)} networks | Measured | Target |\n|---|--:|---|")
    for name, measured, target, met in figures:
        row(name, measured, f"{target} {outcome(met)}")
    return all(met for *_, met in figures)


def write_images(folder):
    """Seeded pixels and weights. One network labels the images, and a disturbed one errs."""
    random = np.random.default_rng(0)
    x = np.float32(random.integers(0, 256, (POINTS, PIXELS), np.uint8)) / 255
    shapes = {"a": (PIXELS, HIDDEN), "b": (HIDDEN,), "c": (HIDDEN, CLASSES), "d": (CLASSES,)}
    right = {name: random.normal(0, 0.05, shape) for name, shape in shapes.items()}
    right["a"] -= right["a"].mean(axis=0)
    y = (np.maximum(x @ right["a"] + right["b"], 0) @ right["c"] + right["d"]).argmax(axis=1)
    np.savez_compressed(folder / "images.npz", x=x, y=y)
    (folder / "problem.toml").write_text(
        f'title = "Images"\nkind = "points"\ninputs = {PIXELS}\nclasses = {CLASSES}\n'
        'outputs = ["label"]\ndata = "images.npz"\naccuracy = 0.97\n'
    )
    nodes = [("Gemm", "xab", "z"), ("Relu", "z", "h"), ("Gemm", "hcd", "y")]
    wrong = right | {"c": right["c"] + random.normal(0, 0.02, shapes["c"])}
    for verdict, weights in (("proved", right), ("refuted", wrong)):
        (folder / f"{verdict}.dense.onnx").write_bytes(graph(nodes, (1, PIXELS), **weights))


def images():
    print(f"\n| {PIXELS}-{HIDDEN}-{CLASSES} on {POINTS:,} points | Measured | Target |")
    print("|---|--:|---|")
    met = []
    with tempfile.TemporaryDirectory() as folder:
        write_images(Path(folder))
        for path in sorted(Path(folder).glob("*.onnx")):
            spent, verdict = cpu(partial(verified, path), runs=3, seconds=5)
            met.append(spent < IMAGES_MS and verdict == expected(path))
            row(verdict, f"{short(spent)} ms", f"under {IMAGES_MS:,} ms {outcome(met[-1])}")
    return all(met)


def main(folders):
    met = [fitted([*map(Path, folders)] or sorted(FITTED.iterdir()))]
    return 0 if all(met if folders else [*met, images()]) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

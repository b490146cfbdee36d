"""The 180 ACAS Xu instances beside Marabou: python -m tests.benchmarks.acas [NETWORK ...]

ACAS_XU names a folder that holds networks/*.onnx, property-1.toml to property-4.toml and
expected.json. MARABOU_PYTHON names a Python that has maraboupy. Marabou takes most of an hour, so
its timings are kept in the file MARABOU_TIMES, if that is set. All times are processor times.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import engine
from tests.benchmarks.figures import outcome, peak_megabytes, row, short

FEWEST_DECIDED, FASTER, SECONDS = 176, 10, 30


class Run(NamedTuple):
    verdict: str
    seconds: float

    @property
    def decided(self):
        return self.verdict in ("proved", "refuted")


def by_engine(stated, answer):
    start = time.process_time()
    verdict = engine.verify(engine.load_problem(stated), answer.read_bytes()).as_dict()["verdict"]
    return Run(verdict, time.process_time() - start)


def by_marabou(python, stated, answer):
    script = Path(__file__).with_name("marabou.py")
    command = [python, "-P", script, stated, answer, str(SECONDS)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == -signal.SIGPROF:
        return Run("undecided", SECONDS)
    if done.returncode:
        raise SystemExit(f"Marabou failed on {answer.name}, {stated.name}:\n{done.stderr}")
    verdict, seconds = done.stdout.split()[-2:]
    return Run(verdict, float(seconds))


def marabou_runs(instances):
    """Those that were kept, and the rest too if Marabou is at hand."""
    kept, python = os.environ.get("MARABOU_TIMES"), os.environ.get("MARABOU_PYTHON")
    known = json.loads(Path(kept).read_text()) if kept and Path(kept).exists() else {}
    for name, files in instances.items():
        if python and name not in known:
            known[name] = by_marabou(python, *files)
            if kept:
                Path(kept).write_text(json.dumps(known))
    return {name: Run(*known[name]) for name in instances if name in known}


def report(ours, theirs, expected):
    decided = [name for name, run in ours.items() if run.decided]
    both = [name for name in decided if name in theirs and theirs[name].decided]
    wrong = [name for name in decided if expected[name] not in (None, ours[name].verdict)]
    wrong += [name for name in both if theirs[name].verdict != ours[name].verdict]
    needed = len(ours) - (180 - FEWEST_DECIDED)
    met = [len(decided) >= needed, not wrong]
    times = [1000 * run.seconds for run in ours.values()]
    print(f"\n| {len(ours)} ACAS Xu instances | Measured | Target |\n|---|--:|---|")
    row("Decided", str(len(decided)), f"{needed} {outcome(met[0])}")
    row("Undecided", ", ".join(sorted(ours.keys() - decided)) or "none", "")
    row("Against the expected verdict or Marabou's", ", ".join(wrong) or "none", outcome(met[1]))
    row("Median and slowest", f"{short(statistics.median(times))}, {short(max(times))} ms", "")
    row("Peak memory", f"{short(peak_megabytes())} MB", "")
    if both:
        mine, other = (sum(runs[name].seconds for name in both) for runs in (ours, theirs))
        met.append(other >= FASTER * mine)
        count = sum(run.decided for run in theirs.values())
        row(f"Marabou decides in {SECONDS} s", f"{count} of {len(theirs)}", "")
        row(f"Total on the {len(both)} that both decide", f"{short(mine)}, {short(other)} s", "")
        row("Faster by", f"{short(other / mine)}×", f"{FASTER}× {outcome(met[-1])}")
    else:
        row("Beside Marabou", "not measured: set MARABOU_PYTHON", "")
    return all(met)


def main(networks):
    if "ACAS_XU" not in os.environ:
        print("\nACAS Xu is not measured: set ACAS_XU to the folder that holds it.")
        return 0
    folder, instances, expected = Path(os.environ["ACAS_XU"]), {}, {}
    for number, verdicts in json.loads((folder / "expected.json").read_text()).items():
        for network in networks or verdicts:
            name = f"{number}:{network}"
            instances[name] = (
                folder / f"property-{number}.toml",
                folder / f"networks/{network}.onnx",
            )
            expected[name] = verdicts[network]
    ours = {name: by_engine(*files) for name, files in instances.items()}
    return 0 if report(ours, marabou_runs(instances), expected) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

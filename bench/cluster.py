"""Times jobs/ordinal/fried.toml alone and on several ranks, and then grows the finished study.

With the argument `datasets`, it instead runs and reruns studies of up to 1,000 small data sets.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import ORDQ, ROOT, Command, Timing, mpirun, timed

ROUNDS = 3
# Weaker smoothing takes more steps, so these span what one more o-SLD setting can cost.
NEW_SETTINGS = ["order=2,factor=0.3", "order=0,factor=0.05", "order=1,factor=0.003"]
MANY = """data = { path = "*.csv", label = "y" }
samples = { size = 50, validation = 20, test = 20, repeat_items = true }
classifiers.lr.C = [0.1, 1]
methods = { cc = {}, pacc = {}, sld = {} }
"""


def time_datasets(count: int, folder: Path) -> None:
    rng = np.random.default_rng(0)
    for number in range(count):
        labels = rng.integers(3, size=300)
        rows = np.column_stack([labels, rng.normal(labels[:, None], 2, (300, 4))])
        np.savetxt(folder / f"set{number}.csv", rows, "%.4g", ",", header="y,a,b,c,d", comments="")
    (folder / "job.toml").write_text(MANY)
    out = folder / "out.h5"
    run: Command = [ORDQ, "run", folder / "job.toml", "-o", out, "--threads=1"]
    first = timed(run).cpu
    result, journal = (path.stat().st_size / 1e6 for path in [out, folder / "out.h5.journal"])
    later: list[Command] = [run, [ORDQ, "status", out], [ORDQ, "export", out, "--dataset=set7"]]
    again, status, export = (min(timed(own).cpu for _ in range(ROUNDS)) for own in later)
    print(
        f"{count:9}{first:8.2f}{again:8.2f}{again / first:6.0%}{status:8.3f}{export:8.3f}"
        f"{result:8.1f} MB{journal:6.1f} MB{result / journal:6.1f}"
    )


def many_datasets() -> None:
    print("data sets     run   rerun        status  export     result  journal; in CPU seconds")
    for count in [10, 100, 1000]:
        with tempfile.TemporaryDirectory() as folder:
            time_datasets(count, Path(folder))


def one_round() -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as folder:

        def run(name: str) -> Command:
            return [ORDQ, "run", ROOT / "jobs/ordinal/fried.toml", "-o", Path(folder, name)]

        timings = {
            "one thread": timed([*run("1.h5"), "--threads", "1"]),
            "two ranks": timed([*mpirun(2), *run("2.h5")]),
            "eight ranks": timed([*mpirun(8), *run("8.h5")]),
        }
        for setting in NEW_SETTINGS:
            row = f"methods.more={{method='o-sld',{setting}}}"
            timings[setting] = timed([*mpirun(2), *run("2.h5"), "--set", row])
        return timings


def fried() -> None:
    rounds = [one_round() for _ in range(ROUNDS)]
    wall = {name: statistics.median(r[name].wall for r in rounds) for name in rounds[0]}
    cpu = {name: statistics.median(r[name].cpu for r in rounds) for name in rounds[0]}
    print(f"{f'median of {ROUNDS}':22}{'clock':>8}{'CPU':>8}")
    for name in wall:
        print(f"{name:22}{wall[name]:8.1f}{cpu[name]:8.1f}")
    print(f"two ranks are {wall['one thread'] / wall['two ranks']:.2f} times as fast as one thread")
    print(f"eight ranks use {cpu['eight ranks'] / cpu['two ranks']:.2f} times the CPU time of two")
    for setting in NEW_SETTINGS:
        print(f"adding {setting} costs {cpu[setting] / cpu['two ranks']:.1%} of the study")


if __name__ == "__main__":
    many_datasets() if sys.argv[1:] == ["datasets"] else fried()

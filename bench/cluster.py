"""Times jobs/ordinal/fried.toml alone and on several ranks, and then grows the finished study."""

import statistics
import tempfile
from pathlib import Path

from harness import ORDQ, ROOT, Command, Timing, mpirun, timed

ROUNDS = 3
# Weaker smoothing takes more steps, so these span what one more o-SLD setting can cost.
NEW_SETTINGS = ["order=2,factor=0.3", "order=0,factor=0.05", "order=1,factor=0.003"]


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


def main() -> None:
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
    main()

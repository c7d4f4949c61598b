"""Races ordq against its peers on the same work, checks that they agree, and prints the ratios.

Arguments choose among study, uci, samples, fits, parsing, python and gold; without any, all run.
"""

import importlib
import sys
import warnings

from threadpoolctl import threadpool_limits


def duration(seconds: float) -> str:
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"


def main() -> None:
    names = sys.argv[1:] or ["study", "uci", "samples", "fits", "parsing", "python", "gold"]
    modules = [importlib.import_module(f"race_{name}") for name in names]
    print("| Work | Peer | ordq | The peer | Ratio | Agreement |\n" + "|---" * 6 + "|")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for race in (race for module in modules for race in module.races()):
            ratio = race.theirs / race.ours
            print(
                f"| {race.work} | {race.peer} | {duration(race.ours)} | {duration(race.theirs)} "
                f"| {ratio:,.{0 if ratio >= 20 else 1}f} "
                f"| {race.agreement} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

"""Times a plug-in that does nothing, so that all that is left is the round trip to Python."""

import os
import sys
import tempfile
from pathlib import Path

from harness import ORDQ, timed

PLUGIN = """
import numpy as np

class Constant:
    def fit(self, posteriors, labels):
        self.shares = np.bincount(labels) / len(labels)

    def predict(self, posteriors):
        return self.shares
"""
JOB = """
data = { generator = "friedman", label = "Y", bins = { count = 10, from = 0, to = 30 } }
samples = { validation = 1, repeat_items = true }
methods.constant = { python = "constant.py:Constant", folds = 2 }
"""
FEW, MANY = 10_000, 110_000


def cpu_seconds(folder: Path, samples: int, size: int, *keys: str) -> float:
    """The best of three rounds, of the command and its Python processes together."""
    flags = [f"--set={key}" for key in [f"samples.test={samples}", f"samples.size={size}", *keys]]
    rounds = []
    for _ in range(3):
        for old in folder.glob("out.h5*"):
            old.unlink()
        rounds.append(
            timed(
                [ORDQ, "run", folder / "job.toml", "-o", folder / "out.h5", "--threads=1", *flags]
            ).cpu
        )
    return min(rounds)


def main() -> None:
    os.environ["ORDQ_PYTHON"] = sys.executable
    print("| Items in a sample | Plug-in | Built-in PCC | Difference |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "constant.py").write_text(PLUGIN)
        (folder / "job.toml").write_text(JOB)
        for size in [100, 1000]:
            plugin, built_in = (
                (cpu_seconds(folder, MANY, size, *keys) - cpu_seconds(folder, FEW, size, *keys))
                * 1e6
                / (MANY - FEW)
                for keys in [[], ["methods.constant=false", "methods.pcc={}"]]
            )
            print(
                f"| {size:,} | {plugin:.0f} µs | {built_in:.0f} µs | {plugin - built_in:.0f} µs |"
            )


if __name__ == "__main__":
    main()

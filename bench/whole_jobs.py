"""Times whole jobs on two ranks, also in units of a matrix product, for other machines to compare.

The unit is the product of two matrices of 1,000 x 1,000 doubles by NumPy's BLAS, on one thread.
Arguments name the jobs by their paths within jobs/, such as ordinal/fried.
"""

import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from harness import ORDQ, ROOT, mpirun, timed
from threadpoolctl import threadpool_limits


def product_seconds() -> float:
    matrix = np.random.default_rng(1).normal(size=(1000, 1000))
    with threadpool_limits(1):
        return min(
            timeit.repeat(lambda: matrix @ matrix, timer=time.process_time, number=1, repeat=20)
        )


def main() -> None:
    unit = product_seconds()
    print(f"A product takes {1000 * unit:.1f} ms.\n")
    print(
        "| Job | Seconds on the clock | CPU seconds | Products | Largest rank |\n"
        + "|---" * 5
        + "|"
    )
    for name in sys.argv[1:] or ["ordinal/fried", "ordinal/blog", "ordinal/news", "diamonds"]:
        with tempfile.TemporaryDirectory() as folder:
            job, result = ROOT / "jobs" / f"{name}.toml", Path(folder, "out.h5")
            run = timed([*mpirun(2), ORDQ, "run", job, "-o", result])
        print(
            f"| {name} | {run.wall:.0f} | {run.cpu:.0f} | {run.cpu / unit:,.0f} "
            f"| {run.megabytes:.0f} MB |"
        )


if __name__ == "__main__":
    main()

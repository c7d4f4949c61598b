"""Shows how a job's time and memory grow with ten times the items, the samples and their size, and
then runs the FACT job on a file of the real one's size, made from its excerpt."""

import os
import tempfile
from pathlib import Path

import h5py
import numpy as np
from harness import ORDQ, ROOT, Command, Timing, mpirun, timed

JOB = """
data = { generator = "friedman", label = "Y", bins = { count = 10, from = 0, to = 30 } }
samples.repeat_items = true
classifiers = { lr = {}, tree = {} }
methods = { pacc = {}, sld = {}, ibu.cells = 60, run.cells = 60, hdy.holdout = 0.334 }
"""
FACT_EVENTS = 1_851_297
FACT_COLUMNS = """corsika_event_header_total_energy cog_x cog_y size width length skewness_trans
skewness_long concentration_cog concentration_core concentration_one_pixel concentration_two_pixel
leakage1 leakage2 num_islands num_pixel_in_shower photoncharge_shower_mean
photoncharge_shower_variance photoncharge_shower_max"""


def run_grown(items: int = 1, samples: int = 1, size: int = 1) -> Timing:
    keys = {
        "data.rows": 40_000 * items,
        "data.train": 20_000 * items,
        "samples.validation": 200 * samples,
        "samples.test": 1000 * samples,
        "samples.size": 1000 * size,
    }
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job.toml")
        job.write_text(JOB)
        flags = [f"--set={key}={value}" for key, value in keys.items()]
        return timed([ORDQ, "run", job, "-o", job.with_suffix(".h5"), "--threads=1", *flags])


def write_fact(path: Path) -> None:
    """Draws events from the excerpt, and changes each value a little so that none repeats."""
    rng = np.random.default_rng(1)
    excerpt = Path(os.environ["ORDQ_DATA"], "fact_gamma_1000.hdf5")
    events = rng.integers(1000, size=FACT_EVENTS)
    with h5py.File(excerpt) as source, h5py.File(path, "w") as file:
        for name in FACT_COLUMNS.split():
            values = source["events"][name][:][events]
            file[f"events/{name}"] = values * rng.lognormal(0, 0.1, FACT_EVENTS)


def main() -> None:
    print("| Job | CPU seconds | Growth | Memory | Growth |\n" + "|---" * 5 + "|")
    base = run_grown()
    for name, run in [
        ("40,000 items, 1,200 samples of 1,000", base),
        ("Ten times the items", run_grown(items=10)),
        ("Ten times the samples", run_grown(samples=10)),
        ("Ten times the sample size", run_grown(size=10)),
    ]:
        print(
            f"| {name} | {run.cpu:.1f} | {run.cpu / base.cpu:.1f} | {run.megabytes:.0f} MB "
            f"| {run.megabytes / base.megabytes:.1f} |",
            flush=True,
        )
    with tempfile.TemporaryDirectory() as folder:
        events = Path(folder, "events.hdf5")
        write_fact(events)
        job: Command = [ROOT / "jobs/ordinal/fact.toml", f"--set=data.path='{events}'"]
        run = timed([*mpirun(2), ORDQ, "run", *job, "-o", Path(folder, "fact.h5")])
    print(f"\nFACT: {run.cpu:.0f} CPU seconds, and {run.megabytes:.0f} MB in the larger rank")


if __name__ == "__main__":
    main()

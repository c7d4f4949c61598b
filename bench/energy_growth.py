"""Times EDy on generated data, as its labelled set grows tenfold."""

import math
import tempfile
from pathlib import Path

import h5py
from harness import BUILD, output_of

JOB = """
data = { generator = "friedman", label = "Y", cuts = [8, 10, 12, 13.5, 15, 16.5, 18, 20, 22] }
samples = { validation = 50, repeat_items = true }
methods.edy.holdout = 0
"""
SIZES = [20_000, 50_000, 100_000, 200_000]


def seconds(folder: Path, items: int) -> tuple[float, float]:
    """For learning from the labelled set, and for a sample."""
    (folder / "job.toml").write_text(JOB)
    sizes = [f"data.train={items}", f"data.rows={items + 10_000}"]
    output_of([BUILD / "bench_per_sample", folder / "job.toml", folder / "out.h5", *sizes])
    with h5py.File(folder / "out.h5") as file:
        return file["edy/fit_seconds"][()], file["edy/sample_seconds"][()] / 50


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        times = {n: min(seconds(Path(folder), n) for _ in range(3)) for n in SIZES}
    print("items    learning  growth  n log n  per sample")
    for n, (learning, sample) in times.items():
        growth, law = learning / times[SIZES[0]][0], n * math.log(n, SIZES[0]) / SIZES[0]
        print(f"{n:<8} {learning:6.3f} s {growth:7.1f} {law:8.1f} {sample * 1000:8.2f} ms")


if __name__ == "__main__":
    main()

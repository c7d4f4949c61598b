"""The default `ordq fit`: how its time grows, what a second core gains, and its models."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import ORDQ, timed

SHAPES = [
    *((rows, 20, 5) for rows in [1000, 10_000, 30_000, 31_000, 100_000]),
    *((1000, columns, 5) for columns in [100, 300, 1000, 3000]),
    *((10_000, 20, classes) for classes in [10, 20, 50]),
]
PRICES = "--cuts=600,850,1200,1800,2700,4000,5500,8000,12000"
UCI = ["--label=label", "--unordered", "--drop=part"]
FILES = {
    "uci/yeast.csv.gz": UCI,
    "uci/satellite.csv.gz": UCI,
    "uci/letter.csv.gz": UCI,
    "uci/chess.csv.gz": UCI,
    "uci/connect-4.csv.gz": UCI,
    "clothing_reviews.csv.gz": ["--label=Rating", "--text=Review Text"],
    "diamonds.csv.gz": ["--label=price", PRICES],
}


def normal_classes(rows: int, columns: int, classes: int) -> pd.DataFrame:
    """The classes' centres are about four standard deviations apart."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(classes, columns)) * np.sqrt(8 / columns)
    labels = np.arange(rows) % classes
    values = (centres[labels] + rng.normal(size=(rows, columns))).round(4)
    return pd.DataFrame(values).add_prefix("x").assign(label=[f"c{k}" for k in labels])


def measure_growth(rows_file: Path, model: Path) -> None:
    print("| Rows | Columns | Classes | CPU seconds |\n|---|---|---|---|")
    for shape in SHAPES:
        normal_classes(*shape).to_csv(rows_file, index=False)
        seconds = timed([ORDQ, "fit", rows_file, "--label=label", "--threads=1", "-o", model]).cpu
        print("| {:,} | {:,} | {} | {:.1f} |".format(*shape, seconds), flush=True)


def measure_files(rows_file: Path, model: Path) -> None:
    print("| File | Rows | One thread | Two threads | Model | `estimate` |\n" + "|---" * 6 + "|")
    for name, options in FILES.items():
        path = Path(os.environ["ORDQ_DATA"], name)
        one, two = (
            timed([ORDQ, "fit", path, *options, f"--threads={threads}", "-o", model]).wall
            for threads in [1, 2]
        )
        rows = pd.read_csv(path)
        rows.head(100).to_csv(rows_file, index=False)
        answer = min(timed([ORDQ, "estimate", model, rows_file]).wall for _ in range(5))
        print(
            f"| {path.name.removesuffix('.csv.gz')} | {len(rows):,} | {one:.1f} s | {two:.1f} s "
            f"| {model.stat().st_size / 1e6:.1f} MB | {answer:.2f} s |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for measure in [measure_growth, measure_files]:
            measure(Path(folder, "rows.csv"), Path(folder, "model.h5"))

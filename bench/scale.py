"""Simulates two large jobs on up to 1,024 workers; scale.cpp states how.

`amazon` is jobs/ordinal/amazon-roberta.toml on synthetic numbers in the shape of Amazon-OQ-BK, and
`uci` is uci-scale.toml. Recording their tasks takes some minutes, and `--keep` saves that.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import BUILD, ROOT

JOBS = {"amazon": "jobs/ordinal/amazon-roberta.toml", "uci": "bench/uci-scale.toml"}
CLASSES, FEATURES, FACTORS, TRAINING, SIZE = 5, 768, 50, 20_000, 1000
FILES = {"dev": 1000, "test": 5000}
BLOCK = 10  # The files that are recorded. All others are links to them.


def write_amazon(folder: Path) -> None:
    """The features are correlated, as embeddings are, and neighbouring classes overlap."""
    rng = np.random.default_rng(0)
    loadings = rng.normal(size=(FACTORS, FEATURES)) / np.arange(1, FACTORS + 1)[:, None]

    def features(labels: np.ndarray) -> np.ndarray:
        factors = rng.normal(size=(len(labels), FACTORS))
        factors[:, 0] = (0.55 * factors[:, 0] + labels - 2) / 1.5
        return 0.2 * factors @ loadings + rng.normal(0, 0.05, (len(labels), FEATURES))

    folder.mkdir(parents=True)
    labels = rng.choice(CLASSES, TRAINING, p=[0.09, 0.07, 0.11, 0.2, 0.53])
    np.savetxt(folder / "training_data.txt", np.column_stack([labels, features(labels)]), "%.7g")
    for stage, files in FILES.items():
        samples = folder / f"app/{stage}_samples"
        samples.mkdir(parents=True)
        counts = rng.multinomial(SIZE, rng.dirichlet(np.ones(CLASSES), BLOCK))
        for number, own in enumerate(counts):
            rows = features(np.repeat(np.arange(CLASSES), own))
            np.savetxt(samples / f"{number}.txt", rows, "%.7g")
        for number in range(BLOCK, files):
            (samples / f"{number}.txt").symlink_to(f"{number % BLOCK}.txt")
        np.savetxt(
            folder / f"app/{stage}_prevalences.txt",
            np.column_stack([np.arange(files), np.tile(counts / SIZE, (files // BLOCK, 1))]),
            ["%d"] + ["%.3f"] * CLASSES,
            ",",
            header="id,0,1,2,3,4",
            comments="",
        )


def simulate(name: str, folder: Path) -> None:
    environment = dict(os.environ)
    if name == "amazon":
        data = folder / "amazon-oq-bk/roberta"
        if not data.exists():
            write_amazon(data)
        environment["ORDQ_DATA"] = str(folder)
        size = sum(path.stat().st_size for path in data.rglob("*.txt"))
        print(f"The input is {size / 1e9:.1f} GB.", flush=True)
    command = [BUILD / "bench_scale", ROOT / JOBS[name], folder / f"{name}.recording"]
    subprocess.run(command, env=environment, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=JOBS, help="by default both")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the data and recordings")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        for name in [arguments.job] if arguments.job else JOBS:
            print(name, flush=True)
            simulate(name, folder)


if __name__ == "__main__":
    main()

"""Runs jobs/lequa/2022-t1b.toml on a synthetic task of T1B's shape, with 200 sample files."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import ORDQ, ROOT, Command

CLASSES, FEATURES, TRAINING, SIZE, FILES = 28, 300, 20_000, 1000, 100


def write_task(public: Path) -> None:
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(CLASSES, FEATURES)) * 0.15
    names = ",".join(map(str, range(FEATURES)))

    def save(path: Path, header: str, rows: object, formats: list[str]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, np.asarray(rows), formats, ",", header=header, comments="")

    labels = rng.choice(CLASSES, TRAINING, p=rng.dirichlet(np.full(CLASSES, 2)))
    rows = np.column_stack([labels, rng.normal(centres[labels])])
    save(public / "training_data.txt", "label," + names, rows, ["%d"] + ["%.6f"] * FEATURES)
    for stage in ["dev", "test"]:
        counts = rng.multinomial(SIZE, rng.dirichlet(np.ones(CLASSES), FILES))
        for number, own in enumerate(counts):
            rows = rng.normal(centres[np.repeat(np.arange(CLASSES), own)])
            save(public / f"{stage}_samples/{number}.txt", names, rows, ["%.6f"] * FEATURES)
        header = "id," + ",".join(map(str, range(CLASSES)))
        rows = np.column_stack([np.arange(FILES), counts / SIZE])
        save(public / f"{stage}_prevalences.txt", header, rows, ["%d"] + ["%.3f"] * CLASSES)


def measure(command: Command, folder: str) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"ORDQ_DATA": folder})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("the run failed")
    print(
        f"{time.perf_counter() - start:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU s, "
        f"at most {usage.ru_maxrss * 1024 / 1e6:.0f} MB\n",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_task(Path(folder, "T1B", "public"))
        run: Command = [ORDQ, "run", ROOT / "jobs/lequa/2022-t1b.toml"]
        measure([*run, "--dry-run", "--threads=1"], folder)
        measure([*run, "-o", Path(folder, "out.h5"), "--threads=2"], folder)


if __name__ == "__main__":
    main()

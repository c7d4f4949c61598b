"""Reading numeric CSV files into columns, in ordq and in pandas, on one thread."""

import gzip
import io
import multiprocessing
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from harness import BUILD, output_of
from race import Race

ROUNDS = 5
ENGINES: dict[str, dict[str, Any]] = {
    "c": {"dtype": np.float64, "na_filter": False},
    "pyarrow": {"dtype_backend": "pyarrow"},
}


@dataclass(frozen=True, order=True)
class Reading:
    seconds: float
    rows: int
    checksum: int


def checksum_of(numbers: np.ndarray) -> int:
    """As in parse_time.cpp. Adding 0 turns -0 into 0."""
    rows = np.arange(1, len(numbers) + 1, dtype=np.uint64)
    return int((rows[:, None] * (numbers + 0.0).view(np.uint64)).sum())


def read_with_ordq(path: Path) -> Reading:
    seconds, rows, checksum = output_of([BUILD / "bench_parse_time", path]).split()
    return Reading(float(seconds), int(rows), int(checksum))


def read_with_pandas(path: Path, engine: str) -> Reading:
    pyarrow.set_cpu_count(1)
    pyarrow.set_io_thread_count(1)
    options = {"header": None, "engine": engine, **ENGINES[engine]}
    pd.read_csv(io.BytesIO(b"1,2\n"), **options)  # Loads the engine.
    start = time.process_time()
    table = pd.read_csv(path, **options)
    seconds = time.process_time() - start
    return Reading(seconds, len(table), checksum_of(table.to_numpy(np.float64)))


def race_on(path: Path, content: str) -> Race:
    """Each reading has a new process, so neither side finds its memory ready."""
    ours = []
    theirs = []
    for _ in range(ROUNDS):
        ours.append(read_with_ordq(path))
        for engine in ENGINES:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                theirs.append((pool.apply(read_with_pandas, (path, engine)), engine))
    best, (peer, engine) = min(ours), min(theirs)
    if (best.rows, best.checksum) != (peer.rows, peer.checksum):
        raise SystemExit(f"ordq and pandas read different numbers from {content}")
    return Race(
        work=f"Parsing {content}, {path.stat().st_size / 1e6:.0f} MB of CSV",
        peer=f"pandas {pd.__version__}, engine {engine}",
        ours=best.seconds,
        theirs=peer.seconds,
        agreement=f"equal checksums of the bits in {best.rows:,} rows",
    )


def races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "numbers.csv")
        blog = Path(os.environ["ORDQ_DATA"], "blog_feedback.csv.gz")
        path.write_bytes(gzip.decompress(blog.read_bytes()))
        yield race_on(path, "blog")
        rows = np.random.default_rng(0).normal(scale=0.3, size=(20_000, 300))
        np.savetxt(path, rows, fmt="%.8f", delimiter=",")
        yield race_on(path, "300 dense features")

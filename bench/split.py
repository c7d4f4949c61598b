"""A job's first split and its samples, exactly as ordq has them."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from harness import BUILD, output_of
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Pool:
    features: Array
    labels: Array
    samples: Array
    truths: Array

    def nmd(self, estimates: Array) -> Array:
        gaps = np.cumsum(self.truths - estimates, axis=1)[:, :-1]
        return np.asarray(np.abs(gaps).mean(axis=1))


def read_pool(group: h5py.Group) -> Pool:
    labels, samples = group["labels"][:], group["samples"][:]
    counts = np.array([np.bincount(labels[items], minlength=labels.max() + 1) for items in samples])
    return Pool(group["features"][:], labels, samples, counts / samples.shape[1])


def split_of(job: Path, *overrides: str) -> tuple[dict[str, Array], Pool, Pool]:
    """The training pool, the validation pool and the test pool."""
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "dump.h5")
        output_of([BUILD / "bench_dump_study", job, dump, *overrides])
        with h5py.File(dump) as file:
            train = {name: dataset[:] for name, dataset in file["train"].items()}
            return train, read_pool(file["validation"]), read_pool(file["test"])

"""Times estimates with intervals from gold labels, against PPI++ on the same posteriors.

The estimators differ, so both errors are given. ordq's time is its whole process, with parsing.
That of ppi-python covers only its calls on arrays, two for each class of each sample.
"""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import ORDQ, Command, output_of, timed
from numpy.typing import NDArray
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from race import Race

CLASSES, SAMPLES, ROWS, GOLD = 5, 1000, 500, 50
COLUMNS = [f"p{label}" for label in range(CLASSES)]


def scored(labels: NDArray[Any], rng: np.random.Generator) -> pd.DataFrame:
    odds = np.exp(2 * rng.normal(2 * np.eye(CLASSES)[labels]))
    posteriors = (odds / odds.sum(axis=1, keepdims=True)).round(4)
    return pd.DataFrame(posteriors, columns=COLUMNS).assign(label=labels)


def run_ppi(posteriors: NDArray[Any], labels: NDArray[Any]) -> tuple[float, NDArray[Any]]:
    estimates = np.empty((SAMPLES, CLASSES))
    start = time.process_time()
    for sample, label in np.ndindex(estimates.shape):
        scores = posteriors[sample, :, label]
        given = (labels[sample, :GOLD] == label).astype(float), scores[:GOLD], scores[GOLD:]
        estimates[sample, label] = ppi_mean_pointestimate(*given)[0]
        ppi_mean_ci(*given, alpha=0.05)
    return time.process_time() - start, estimates


def races() -> Iterator[Race]:
    rng = np.random.default_rng(1)
    shares = rng.dirichlet(np.full(CLASSES, 10), SAMPLES)
    labels = np.array([rng.choice(CLASSES, ROWS, p=own) for own in shares])
    new = scored(labels.ravel(), rng)
    new["sample"] = new.index // ROWS
    new["gold"] = new.pop("label").where(new.index % ROWS < GOLD).astype("Int64")
    with tempfile.TemporaryDirectory() as folder:
        train, model, rows = (Path(folder, name) for name in ("train.csv", "model.h5", "new.csv"))
        scored(rng.integers(CLASSES, size=3000), rng).to_csv(train, index=False)
        new.to_csv(rows, index=False)
        output_of(
            [ORDQ, "fit", train, "--label=label", "--posteriors", ",".join(COLUMNS), "-o", model]
        )
        flags = ["--by=sample", "--gold=gold", "--pooling=none", "--threads=1", "--format=json"]
        command: Command = [ORDQ, "estimate", model, rows, *flags]
        ours = timed(command).cpu
        estimates = [sample["estimate"] for sample in json.loads(output_of(command))["samples"]]
    seconds, theirs = run_ppi(new[COLUMNS].to_numpy().reshape(SAMPLES, ROWS, CLASSES), labels)
    truth = np.eye(CLASSES)[labels].mean(axis=1)
    errors = f"AE {abs(estimates - truth).mean():.4f} against {abs(theirs - truth).mean():.4f}"
    work = f"{SAMPLES:,} samples of {ROWS} rows with {GOLD} gold labels each"
    yield Race(work, "ppi-python", ours, seconds, errors)

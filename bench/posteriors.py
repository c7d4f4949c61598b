"""Posteriors and samples that ordq and a peer both get, and ordq's times on them."""

import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import h5py
import numpy as np
from harness import BUILD, output_of
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from split import Array, split_of


@dataclass(frozen=True)
class Work:
    """The labelled set's classes and posteriors, those of a pool, and rows of positions in it."""

    labels: Array
    labelled: Array
    pool: Array
    samples: Array


def work_of(job: Path) -> Work:
    """Logistic regression on a job's training pool, and its validation samples."""
    train, validation, _ = split_of(job, "samples.validation=200", "samples.test=5")
    x, y, model = train["features"], train["labels"], LogisticRegression(C=0.01, max_iter=1000)
    labelled = cross_val_predict(model, x, y, method="predict_proba")
    return Work(y, labelled, model.fit(x, y).predict_proba(validation.features), validation.samples)


def blurred_classes(classes: int, items: int) -> Work:
    """The true posteriors of normal classes that overlap, and samples of uniformly drawn shares."""
    rng = np.random.default_rng(1)
    labels = np.arange(items) % classes

    def posteriors() -> Array:
        odds = np.exp(2 * (2 * np.eye(classes)[labels] + rng.normal(size=(items, classes))))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    chances = [shares[labels] for shares in rng.dirichlet(np.ones(classes), 200)]
    samples = [rng.choice(items, 1000, replace=False, p=row / row.sum()) for row in chances]
    return Work(labels, posteriors(), posteriors(), np.array(samples))


def run_ordq(work: Work, method: str, parameters: str = "", rounds: int = 10) -> dict[str, Array]:
    """The `estimates`, and the CPU seconds of `learning`, `embedding` the pool and `solving`."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given.h5"), Path(folder, "found.h5")
        with h5py.File(given, "w") as file:
            file.update(asdict(work))
        output_of([BUILD / "bench_per_sample", given, found, method, parameters, str(rounds)])
        with h5py.File(found) as file:
            return {name: dataset[()] for name, dataset in file.items()}

"""Times ordq and QuaPy on the same pools, hold-out and samples, and compares their errors.

QuaPy is used in its cheapest way. The methods share each fitted classifier, each pool is
classified once, ACC and PACC invert their matrix, and BLAS has one thread. Reading the data,
drawing the samples and importing are not counted for it; for ordq the whole process is.
"""

import itertools
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import ORDQ, ROOT, table_of, timed
from quapy.functional import normalize_prevalence
from quapy.method.aggregative import ACC, CC, EMQ, PACC, PCC
from race import Race
from sklearn.linear_model import LogisticRegression
from split import Array, Pool, split_of

JOB = ROOT / "bench" / "fried-lr.toml"
# The default, L-BFGS, stops short at a point that depends on the BLAS kernel, and so do its errors.
CONVERGED = {"solver": "newton-cholesky", "tol": 1e-8}


class LeastNormACC(ACC):  # type: ignore[misc]
    """Where a class is never predicted, QuaPy gives up on the adjustment, and ordq takes the
    solution of least norm. This does the same, so that both compute one estimator."""

    def aggregation_fit(self, predictions: Array, labels: Array) -> None:
        super().aggregation_fit(predictions, labels)
        rates = self.Pte_cond_estim_
        self.inverse = np.linalg.pinv(rates) if np.linalg.matrix_rank(rates) < len(rates) else None

    def aggregate(self, predictions: Array) -> Any:
        if self.inverse is None:
            return super().aggregate(predictions)
        return normalize_prevalence(self.inverse @ self.cc.aggregate(predictions), method="clip")


def errors(quantifier: Any, pool: Pool) -> Array:
    """The NMD of each sample."""
    scores = quantifier.classify(pool.features)
    estimates = np.array([quantifier.aggregate(scores[items]) for items in pool.samples])
    return pool.nmd(estimates)


def fit_all(train: dict[str, Array], c: float, weights: str) -> dict[str, Any]:
    """The five quantifiers for one setting of logistic regression."""
    x, y, held = train["features"], train["labels"], train["held_out"]
    rest = np.setdiff1d(np.arange(len(y)), held)
    settings = {"C": c, "class_weight": None if weights == "none" else weights, **CONVERGED}
    whole = LogisticRegression(**settings).fit(x, y)
    partial = LogisticRegression(**settings).fit(x[rest], y[rest])
    adjusted = {"fit_classifier": False, "val_split": None, "solver": "exact-cc"}
    return {
        "cc": CC(whole, fit_classifier=False).fit(x, y),
        "pcc": PCC(whole, fit_classifier=False).fit(x, y),
        "acc": LeastNormACC(partial, **adjusted).fit(x[held], y[held]),
        "pacc": PACC(partial, **adjusted).fit(x[held], y[held]),
        "sld": EMQ(whole, fit_classifier=False).fit(x, y),
    }


def run_quapy() -> tuple[float, dict[str, Array]]:
    """The CPU seconds, and the test errors of each method's winner."""
    train, validation, test = split_of(JOB)
    grid = tomllib.loads(JOB.read_text())["classifiers"]["lr"]
    start = time.process_time()
    fitted = [fit_all(train, *pair) for pair in itertools.product(*grid.values())]
    results = {}
    for method in fitted[0]:
        candidates = [setting[method] for setting in fitted]
        winner = min(candidates, key=lambda candidate: errors(candidate, validation).mean())
        results[method] = errors(winner, test)
    return time.process_time() - start, results


def races() -> Iterator[Race]:
    ours = np.inf
    with tempfile.TemporaryDirectory() as folder:
        for number in range(3):
            result = Path(folder, f"{number}.h5")
            ours = min(ours, timed([ORDQ, "run", JOB, "-o", result, "--threads", "1"]).cpu)
        means = {row["method"]: float(row["mean"]) for row in table_of(result)}
    seconds, theirs = run_quapy()
    gap = max(abs(means[method] - errors.mean()) for method, errors in theirs.items())
    if gap > 2e-5:
        raise SystemExit(f"the mean NMDs differ by {gap:.0e}")
    work = "fried: ten LR settings, five methods, 1,000 + 5,000 samples"
    yield Race(work, "QuaPy", ours, seconds, f"mean NMDs within {gap:.0e}")

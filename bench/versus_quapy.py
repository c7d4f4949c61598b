"""Times ordq and QuaPy on the same pools, hold-out and samples, and compares their errors.

QuaPy is used in its cheapest way. The methods share each fitted classifier, each pool is
classified once, ACC and PACC invert their matrix, and BLAS has one thread. Reading the data,
drawing the samples and importing are not counted for it; for ordq the whole process is.
"""

import itertools
import tempfile
import time
import tomllib
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import quapy
from harness import ORDQ, ROOT, table_of, timed
from quapy.functional import normalize_prevalence
from quapy.method.aggregative import ACC, CC, EMQ, PACC, PCC
from sklearn.linear_model import LogisticRegression
from split import Array, Pool, split_of
from threadpoolctl import threadpool_limits

JOB = ROOT / "bench" / "fried-lr.toml"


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
    settings = {"C": c, "class_weight": None if weights == "none" else weights, "max_iter": 1000}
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
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        fitted = [fit_all(train, *pair) for pair in itertools.product(*grid.values())]
        results = {}
        for method in fitted[0]:
            candidates = [setting[method] for setting in fitted]
            winner = min(candidates, key=lambda candidate: errors(candidate, validation).mean())
            results[method] = errors(winner, test)
    return time.process_time() - start, results


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.h5")
        ours = timed([ORDQ, "run", JOB, "-o", result, "--threads", "1"])
        means = {row["method"]: float(row["mean"]) for row in table_of(result)}
    seconds, theirs = run_quapy()

    print(f"{'NMD':8}{'ordq':>9}{'QuaPy':>9}{'standard error':>16}")
    differing = []
    for method, values in theirs.items():
        noise = values.std() / np.sqrt(len(values))
        print(f"{method:8}{means[method]:9.5f}{values.mean():9.5f}{noise:16.5f}")
        if abs(means[method] - values.mean()) > 3 * noise:
            differing.append(method)
    print(f"CPU seconds: ordq {ours.cpu:.2f}, QuaPy {quapy.__version__} {seconds:.1f}")
    print(f"ordq is {seconds / ours.cpu:.1f} times as fast")
    if differing:
        raise SystemExit(f"these differ by more than three standard errors: {differing}")


if __name__ == "__main__":
    main()

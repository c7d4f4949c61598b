"""Fits a method that is written in Python, and estimates blocks of samples with it."""

from __future__ import annotations

import contextlib
import copy
import pickle
from typing import Any

import numpy as np

from ordq_worker.from_quapy import intervals_of, is_aggregative, wants_classifier
from ordq_worker.targets import PluginError, keywords_of, matrix_of, seed_generators

SUM_TOLERANCE = 1e-3
ROUNDING = 1e-9


def fit(factory: Any, setting: bytes, seed: int, rows: dict[str, Any], labels: Any) -> Any:
    seed_generators(seed)
    keywords = keywords_of(setting)
    if rows.pop("are_posteriors") and wants_classifier(factory, keywords):
        from ordq_worker.given_posteriors import GivenPosteriors

        keywords["classifier"] = GivenPosteriors()
    method = factory(**keywords)
    method.fit(matrix_of(**rows), labels)
    return method


def fit_and_pickle(**arguments: Any) -> dict[str, Any]:
    """Empty if the method cannot be pickled; then each worker that needs it fits it again."""
    method = fit(**arguments)
    with contextlib.suppress(Exception):
        return {"pickled": pickle.dumps(method)}
    return {}


def unpickle(pickled: bytes) -> Any:
    return pickle.loads(pickled)


def prepare(method: Any, seed: int, rows: dict[str, Any]) -> Any:
    """The pool as the method's samples see it: classified once, if the method allows."""
    seed_generators(seed)
    del rows["are_posteriors"]
    pool = matrix_of(**rows)
    return np.asarray(method.classify(pool)) if is_aggregative(method) else pool


def vector(answer: Any, classes: int) -> Any:
    with contextlib.suppress(TypeError, ValueError):
        values = np.array(answer, dtype=float)
        if values.size == classes:
            return values.ravel()
    raise PluginError(f"its answer is no distribution over {classes} classes: {answer!r:.200}")


def as_distributions(shares: Any) -> Any:
    sums = shares.sum(axis=1)
    valid = (shares >= -ROUNDING).all(axis=1) & (np.abs(sums - 1) <= SUM_TOLERANCE)
    if not valid.all():
        raise PluginError(
            "its answer is no distribution, as shares must be finite, not negative and sum to 1: "
            f"{shares[~valid][0].tolist()!r:.200}"
        )
    shares = shares.clip(0, 1)
    return shares / np.where(np.abs(sums - 1) > ROUNDING, shares.sum(axis=1), 1)[:, None]


def solver_of(method: Any) -> Any:
    """A function from a sample's rows to its shares, and to the ends of any intervals."""
    if hasattr(method, "predict_interval") and not is_aggregative(method):
        return method.predict_interval
    if hasattr(method, "aggregate_conf" if is_aggregative(method) else "predict_conf"):
        return lambda rows: intervals_of(method, rows)
    names = ["aggregate"] if is_aggregative(method) else ["predict", "quantify"]
    solve = next(getattr(method, name) for name in names if hasattr(method, name))
    return lambda rows: (solve(rows),)


def estimate(method: Any, pool: Any, seed: int, classes: int, items: Any, ends: Any) -> Any:
    """Sample i is the items before `ends[i]` that no earlier one has."""
    seed_generators(seed)
    # What a prediction changes must not reach other blocks, whose order depends on the ranks. A
    # classifier that has done its work need not be copied.
    idle = getattr(method, "classifier_", None) if is_aggregative(method) else None
    with contextlib.suppress(Exception):
        method = copy.deepcopy(method, {id(idle): idle})
    solve = solver_of(method)
    dense = isinstance(pool, np.ndarray)
    answers = []
    for sample in np.split(items, ends[:-1]):
        answer = solve(pool.take(sample, axis=0) if dense else pool[sample])
        parts = answer.to_numpy().T if hasattr(answer, "to_numpy") else answer
        answers.append([vector(part, classes) for part in parts])
    shares, *bounds = np.swapaxes(answers, 0, 1)
    if not bounds:
        return {"shares": as_distributions(shares)}
    if len(bounds) != 2 or not (bounds[0] <= bounds[1]).all():
        raise PluginError("`predict_interval` must give the shares, the low ends and the high ends")
    low, high = np.clip(bounds, 0, 1)
    return {"shares": as_distributions(shares), "low": low, "high": high}

"""QuaPy's quantifiers as plug-ins. QuaPy itself is imported only by a plug-in that uses it."""

from __future__ import annotations

import inspect
from collections.abc import Collection
from typing import Any

import numpy as np


def is_from_quapy(factory: Any) -> bool:
    ancestors = getattr(factory, "__mro__", [factory])
    return any(getattr(kind, "__module__", "").startswith("quapy.") for kind in ancestors)


def is_aggregative(quantifier: Any) -> bool:
    """Whether its `predict` is QuaPy's own, which classifies and then aggregates."""
    predict = getattr(quantifier, "predict", None)
    return getattr(predict, "__qualname__", "") == "AggregativeQuantifier.predict"


def wants_classifier(factory: Any, given: Collection[str]) -> bool:
    """Whether the job's classifiers can stand in for one that the quantifier would fit itself."""
    return (
        is_from_quapy(factory)
        and hasattr(factory, "aggregate")
        and "classifier" in inspect.signature(factory).parameters
        and "classifier" not in given
    )


def takes_posteriors(factory: Any, given: Collection[str]) -> bool:
    return not is_from_quapy(factory) or wants_classifier(factory, given)


def intervals_of(quantifier: Any, rows: Any) -> tuple[Any, Any, Any]:
    """The shares, and the ends of the intervals, or else those of the middle 95% of the draws."""
    solve = quantifier.aggregate_conf if is_aggregative(quantifier) else quantifier.predict_conf
    shares, region = solve(rows)
    if hasattr(region, "I_low"):
        return shares, region.I_low, region.I_high
    low, high = np.percentile(region.samples, [2.5, 97.5], axis=0)
    return shares, low, high

"""Cross-fits a scikit-learn classifier for the library, and makes a quantifier known to QuaPy."""

import sys
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_validate
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from ordq._core import Folds
from ordq._data import Array

FOLDS = 5


def fold_count(params: dict[str, Any]) -> int:
    if "holdout" in params:
        raise ValueError("a scikit-learn classifier is cross-fitted; give `folds` instead")
    folds = params.get("folds", FOLDS)
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= 100:
        raise ValueError(f"`folds` cannot be `{folds}`; give a whole number from 2 to 100")
    return int(folds)


def cross_fit(
    classifier: Any, X: Any, folds: Folds, weights: list[str], n_jobs: int | None
) -> tuple[list[Any], pd.DataFrame]:
    """A fit without each fold, and each item's out-of-fold output."""
    parts = [(np.array(part.fitting), np.array(part.scored)) for part in folds.parts]
    parts = [(fitting, held) for fitting, held in parts if len(held) > 0]
    # The library refuses a faulty weight afterwards.
    values = np.nan_to_num(pd.to_numeric(weights, errors="coerce")).clip(0)
    takes_weights = values.any() and has_fit_parameter(classifier, "sample_weight")
    if values.any() and not takes_weights:
        parts = [(drawn_by_weight(fitting, values), held) for fitting, held in parts]
    members = cross_validate(
        classifier,
        X,
        np.array(folds.labels),
        cv=parts,
        params={"sample_weight": values / values.mean()} if takes_weights else None,
        n_jobs=n_jobs,
        return_estimator=True,
        error_score="raise",
    )["estimator"]
    outputs = [
        output_of(member, _safe_indexing(X, held), folds.classes).set_axis(held)
        for member, (_, held) in zip(members, parts, strict=True)
    ]
    return members, pd.concat(outputs).sort_index()


def drawn_by_weight(items: Array, weights: Array) -> Array:
    """As many items, each as often as its weight says, by systematic sampling."""
    ends = np.cumsum(weights[items])
    marks = (np.arange(len(items)) + 0.5) * ends[-1] / len(items)
    return np.asarray(items[np.searchsorted(ends, marks)])


def output_of(classifier: Any, x: Any, classes: list[str]) -> pd.DataFrame:
    """Its probabilities, 0 for a class that it has not seen; or else its labels."""
    if not hasattr(classifier, "predict_proba"):
        return pd.DataFrame({"prediction": [classes[code] for code in classifier.predict(x)]})
    chances = np.zeros((np.shape(x)[0], len(classes)))
    chances[:, classifier.classes_] = classifier.predict_proba(x)
    return pd.DataFrame(chances, columns=[f"p_{name}" for name in classes])


def register_with_quapy(quantifier: type) -> None:
    """QuaPy classifies a pool once only for its own kind of quantifier. This never imports it."""
    if module := sys.modules.get("quapy.method.aggregative"):
        module.AggregativeQuantifier.register(quantifier)

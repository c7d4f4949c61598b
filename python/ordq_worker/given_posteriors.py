"""A scikit-learn classifier whose features are another classifier's posteriors."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class GivenPosteriors(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, posteriors: Any, labels: Any) -> GivenPosteriors:
        self.classes_ = np.arange(posteriors.shape[1])
        return self

    def predict_proba(self, posteriors: Any) -> Any:
        return np.array(posteriors)

    def predict(self, posteriors: Any) -> Any:
        return np.argmax(posteriors, axis=1)

    def decision_function(self, posteriors: Any) -> Any:
        logs = np.log(np.maximum(posteriors, np.finfo(float).tiny))
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs

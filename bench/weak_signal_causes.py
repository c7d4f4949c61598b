"""Looks into the figures on blog and news that are worse than the paper's, without ordq's methods.

On ordq's first split and its APP test samples, it computes each method at the setting that the
paper chose: once on the authors' classifier, which has raw features and stops after 100 steps, and
once on ordq's, which has standardised ones and converges.
"""

import warnings
from collections.abc import Callable

import numpy as np
from harness import ROOT
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from split import Array, Pool, split_of

CLASSES = 10
Fit = Callable[[Array, Array], LogisticRegression]


def fitter(c: float, as_authors: bool) -> Fit:
    def fit(x: Array, y: Array) -> LogisticRegression:
        model = LogisticRegression(
            C=c, class_weight="balanced", max_iter=100 if as_authors else 3000
        )
        return (model if as_authors else make_pipeline(StandardScaler(), model)).fit(x, y)

    return fit


def ridge(train: dict[str, Array], test: Pool, fit: Fit, tau: float, soft: bool) -> Array:
    """o-PACC or o-ACC with the penalty on the norm."""
    x, y, held = train["features"], train["labels"], train["held_out"]
    model = fit(np.delete(x, held, 0), np.delete(y, held))

    def rows(features: Array) -> Array:
        return np.asarray(
            model.predict_proba(features) if soft else np.eye(CLASSES)[model.predict(features)]
        )

    labelled, pool = rows(x[held]), rows(test.features)
    response = np.array([labelled[y[held] == label].mean(axis=0) for label in range(CLASSES)]).T
    inverse = np.linalg.solve(response.T @ response + tau * np.eye(CLASSES), response.T)
    shares = np.maximum(
        np.array([pool[items].mean(axis=0) for items in test.samples]) @ inverse.T, 0
    )
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


# Tables 30 and 36: the method, C, tau and the paper's NMD.
CHOSEN = {
    "blog": [("o-PACC", 0.1, 0.001, 0.0747), ("o-ACC", 0.01, 0.1, 0.0772)],
    "news": [("o-ACC", 0.001, 0.1, 0.0833)],
}


def main() -> None:
    warnings.simplefilter("ignore")
    print("               paper  authors' lr  ordq's lr")
    for name, settings in CHOSEN.items():
        train, _, test = split_of(ROOT / "jobs" / f"{name}.toml", "data.standardize=false")
        for method, c, tau, paper in settings:
            errors = [
                test.nmd(ridge(train, test, fitter(c, as_authors), tau, method == "o-PACC")).mean()
                for as_authors in [True, False]
            ]
            print(f"{name} {method:8}{paper:7.4f}{errors[0]:13.4f}{errors[1]:11.4f}")


if __name__ == "__main__":
    main()

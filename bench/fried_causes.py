"""Looks into the figures on fried that differ from the paper's, without ordq's methods.

It takes ordq's first split and its APP samples, and computes with scikit-learn and NumPy.
"""

import warnings

import numpy as np
from harness import ROOT
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from split import Array, Pool, split_of

CLASSES = 10


def frequencies(cells: Array, groups: list[Array], width: int) -> Array:
    return np.array([np.bincount(cells[items], minlength=width) / len(items) for items in groups])


def by_class(labels: Array) -> list[Array]:
    return [np.flatnonzero(labels == label) for label in range(CLASSES)]


def ibu(train: dict[str, Array], test: Pool) -> Array:
    """With the setting that ordq chooses: 120 cells, order 0 and factor 0.01."""
    tree = DecisionTreeClassifier(max_leaf_nodes=120, random_state=0)
    cells = tree.fit(train["features"], train["labels"]).apply(train["features"])
    response = frequencies(cells, by_class(train["labels"]), tree.tree_.node_count).T
    observed = frequencies(tree.apply(test.features), list(test.samples), len(response))
    leaves = response.any(axis=1)
    response, observed = response[leaves], observed[:, leaves]
    estimates = []
    for shares in observed:
        prior = previous = np.full(CLASSES, 1 / CLASSES)
        for _ in range(1000):
            estimate = prior * (response.T @ (shares / (response @ prior)))
            if 2 * np.sum((estimate - previous) ** 2 / (estimate + previous + 1e-300)) < 1e-6:
                break
            prior, previous = 0.99 * estimate + 0.01 / CLASSES, estimate
        estimates.append(estimate)
    return np.array(estimates)


def acc(train: dict[str, Array], test: Pool) -> dict[str, Array]:
    """With a classifier that never predicts some class, and the two ways to go on from there."""
    x, y, held = train["features"], train["labels"], train["held_out"]
    model = LogisticRegression(C=0.1, max_iter=1000).fit(np.delete(x, held, 0), np.delete(y, held))
    rates = frequencies(model.predict(x[held]), by_class(y[held]), CLASSES).T
    counted = frequencies(model.predict(test.features), list(test.samples), CLASSES)
    solved = np.clip(counted @ np.linalg.pinv(rates).T, 0, 1)
    return {
        f"ACC of rank {np.linalg.matrix_rank(rates)}, least norm": solved / solved.sum(1)[:, None],
        "the same, left unadjusted": counted,
    }


def sld(train: dict[str, Array], test: Pool, weights: str | None, steps: int) -> Array:
    model = LogisticRegression(C=10, class_weight=weights, max_iter=steps)
    posteriors = model.fit(train["features"], train["labels"]).predict_proba(test.features)
    prior = np.bincount(train["labels"]) / len(train["labels"])
    estimates = []
    for items in test.samples:
        ratios, estimate = posteriors[items] / prior, prior
        for step in range(1, 1001):
            previous = estimate
            estimate = previous * (ratios.T @ (1 / (ratios @ previous))) / len(items)
            if step >= 12 and np.abs(estimate - previous).mean() < 1e-4:
                break
        estimates.append(estimate)
    return np.array(estimates)


def main() -> None:
    warnings.simplefilter("ignore")
    train, _, test = split_of(ROOT / "jobs/ordinal/fried.toml")
    estimates = {
        "IBU": ibu(train, test),
        **acc(train, test),
        "SLD on LR, converged": sld(train, test, None, 1000),
        "SLD on LR, 100 steps": sld(train, test, None, 100),
        "SLD on LR, balanced": sld(train, test, "balanced", 1000),
    }
    for name, values in estimates.items():
        print(f"{name:30}{test.nmd(values).mean():.4f}")


if __name__ == "__main__":
    main()

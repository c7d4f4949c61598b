"""Writes peer_methods.csv, with QuaPy 0.2.3, abstention 0.1.3.1 and CVXPY 1.9."""

import csv
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cvxpy as cp
import numpy as np
import scipy.optimize
from quapy.method import aggregative as qp
from quapy.method.non_aggregative import DMx
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

HERE = Path(__file__).parent


def read(name, prefix):
    table = np.genfromtxt(HERE / f"{name}.csv", delimiter=",", names=True)
    return table, np.column_stack([table[c] for c in table.dtype.names if c.startswith(prefix)])


class Data:
    def __init__(self, name):
        self.name = name
        suffix, prefix = ("labelled", "p") if name.startswith("post") else ("train", "x")
        table, self.rows = read(f"{name}_{suffix}", prefix)
        self.labels = table["label"].astype(int)
        self.classes = self.labels.max() + 1
        table, rows = read(f"{name}_samples", prefix)
        self.samples = [rows[table["sample"] == number] for number in np.unique(table["sample"])]


def fitted(make, scores, labels):
    """A quantifier of QuaPy's on given scores."""
    quantifier = make(LogisticRegression())
    quantifier.classifier.classes_ = np.unique(labels)
    quantifier.train_prevalence = np.bincount(labels) / len(labels)
    quantifier.aggregation_fit(scores, labels)
    return quantifier


def whole(make, data):
    return fitted(make, data.rows, data.labels).aggregate


def by_class(make, data, side=lambda column: np.column_stack([1 - column, column])):
    """QuaPy's binary quantifier on each class's posterior, normalised."""
    classes = range(data.classes) if data.classes > 2 else [1]
    parts = {j: fitted(make, side(data.rows[:, j]), 1 * (data.labels == j)) for j in classes}

    def estimate(sample):
        found = np.array([part.aggregate(side(sample[:, j])) for j, part in parts.items()])
        return found[0] if data.classes == 2 else found[:, 1] / found[:, 1].sum()

    return estimate


def on_posteriors(data):
    for bandwidth in (0.1, 0.03):
        setting = f"bandwidth={bandwidth}"
        yield "kdey-ml", setting, 1e-5, whole(partial(qp.KDEyML, bandwidth=bandwidth), data)
        yield "kdey-cs", setting, 1e-5, whole(partial(qp.KDEyCS, bandwidth=bandwidth), data)
    many_draws = partial(qp.KDEyHD, montecarlo_trials=100_000, random_state=0)
    yield "kdey-hd", "", 0.02, whole(many_draws, data)
    for calib in ("ts", "bcts", "nbvs", "vs"):
        yield f"sld-{calib}", "", 1e-5, whole(partial(qp.EMQ, calib=calib, val_split=5), data)
    yield "dys", "", 1e-4, by_class(qp.DyS, data)
    topsoe = partial(qp.DyS, n_bins=4, divergence="topsoe")
    yield "dys", "bins=4 divergence=topsoe", 1e-4, by_class(topsoe, data)
    yield "smm", "", 1e-8, by_class(qp.SMM, data)
    for name in ("T50", "MAX", "X", "MS", "MS2"):
        yield name.lower(), "", 1e-8, by_class(getattr(qp, name), data, side=np.asarray)
    yield "sld", "one_vs_all=true", 1e-6, by_class(qp.EMQ, data)


class WithoutHoldout:
    def classifier_fit_predict(self, rows, labels):
        labels = labels.astype(int)  # QuaPy indexes columns by these, which fails for booleans.
        self.classifier.fit(rows, labels)
        self.train_prevalence = np.bincount(labels) / len(labels)
        return self.classify(rows), labels


def on_features(data):
    def squared_hellinger(first, second):
        return np.sum((np.sqrt(first) - np.sqrt(np.maximum(second, 0))) ** 2)

    hdx = DMx(divergence=squared_hellinger).fit(data.rows, data.labels)
    span = data.rows.min(axis=0), data.rows.max(axis=0)
    yield "hdx", "", 1e-5, lambda sample: hdx.predict(sample.clip(*span))
    if data.classes == 2:
        return
    for name in ("ACC", "PACC", "DyS", "SMM", "MAX", "MS", "EMQ"):
        classifier = LogisticRegression(solver="newton-cholesky", tol=1e-12)
        binary = type(name, (WithoutHoldout, getattr(qp, name)), {})(classifier)
        quantifier = qp.OneVsAllAggregative(binary, n_jobs=1).fit(data.rows, data.labels)
        yield name.lower(), "one_vs_all=true holdout=0", 1e-4, quantifier.predict


def embeddings(data):
    def to_classes(pairs):
        return np.column_stack([pairs[:, data.labels == j].mean(1) for j in range(data.classes)])

    def histograms(rows):
        return np.eye(8)[np.minimum(8 * rows, 7).astype(int)].reshape(len(rows), -1)

    def densities(rows):
        return to_classes(np.exp(-cdist(rows, data.rows, "sqeuclidean") / (2 * 0.1**2)))

    return {
        "posteriors": lambda rows: rows,
        "labels": lambda rows: np.eye(data.classes)[rows.argmax(1)],
        "histograms": histograms,
        "distances": lambda rows: to_classes(cdist(rows, data.rows, "cityblock")),
        "densities": densities,
    }


def convex_loss(name, matrix, rows, p):
    reached = matrix.any(axis=1)
    q, m = rows.mean(0)[reached], matrix[reached] @ p
    if name == "least-squares":
        return cp.sum_squares(q - m)
    if name == "hellinger":
        return -np.sqrt(q) @ cp.sqrt(m)
    if name == "topsoe":
        return cp.sum(cp.rel_entr(m, (m + q) / 2) + cp.rel_entr(q, (m + q) / 2))
    if name == "likelihood":
        return cp.sum(m) - q[q > 0] @ cp.log(m[q > 0])
    if name == "item-likelihood":
        return -cp.mean(cp.log(rows / rows.max(1, keepdims=True) @ p))
    centring = np.eye(len(q)) - 1 / len(q)  # On the simplex, p = centring @ p + equal shares.
    curvature = cp.psd_wrap(-centring @ matrix @ centring)
    return 2 * (q - matrix.mean(1)) @ p + cp.quad_form(p, curvature)


def convex_solution(data, embedding, loss, penalty, sample):
    embed = embeddings(data)[embedding]
    matrix = np.column_stack(
        [embed(data.rows[data.labels == j]).mean(0) for j in range(data.classes)]
    )
    p = cp.Variable(data.classes, nonneg=True)
    if (embedding, loss) == ("densities", "likelihood"):
        loss = "item-likelihood"
    penalised = {"none": 0 * p, "curvature": cp.diff(p, 2), "norm": p}[penalty]
    objective = convex_loss(loss, matrix, embed(sample), p) + 0.05 * cp.sum_squares(penalised)
    problem = cp.Problem(cp.Minimize(objective), [cp.sum(p) == 1])
    problem.solve(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12)
    return p.value


def composed(data):
    of_masses = ["least-squares", "hellinger", "topsoe", "likelihood"]
    losses = dict.fromkeys(["posteriors", "labels", "histograms"], of_masses)
    losses |= {"distances": ["energy", "least-squares"], "densities": of_masses[::3]}
    solution = partial(partial, convex_solution, data)
    for embedding, own in losses.items():
        for loss in own:
            for penalty in ("none", "curvature", "norm"):
                setting = f"embedding={embedding} loss={loss} penalty={penalty} tau=0.05"
                yield "custom", setting, 1e-4, solution(embedding, loss, penalty)
    yield "o-hdy", "tau=0.05", 1e-4, solution("histograms", "hellinger", "curvature")
    yield "o-edy", "tau=0.05", 1e-4, solution("distances", "energy", "curvature")
    yield "o-kdey", "tau=0.05", 1e-4, solution("densities", "likelihood", "curvature")


def minimise_fully(*arguments, minimise=scipy.optimize.minimize, **keys):
    """QuaPy's and abstention's own losses, past the point where they stop."""
    options = {"ftol": 1e-15, "maxiter": 5000}
    if keys["method"] == "L-BFGS-B":
        options["gtol"] = 1e-9
    else:
        keys["jac"] = "3-point"
    return minimise(*arguments, **keys | {"options": options})


def all_rows():
    sources = [(f"post{n}", "quapy", on_posteriors) for n in (2, 3, 5, 12)]
    sources += [(f"feat{n}", "quapy", on_features) for n in (2, 5)]
    for name, source, cases in [*sources, ("post5", "cvxpy", composed)]:
        data = Data(name)
        for method, setting, tolerance, estimate in cases(data):
            for number, sample in enumerate(data.samples):
                shares = " ".join(f"{share:.9f}" for share in estimate(sample))
                yield name, method, setting, number, tolerance, source, shares


if __name__ == "__main__":
    with (
        (HERE / "peer_methods.csv").open("w") as file,
        patch("scipy.optimize.minimize", minimise_fully),
        patch(
            "numpy.argsort", partial(np.argsort, kind="stable")
        ),  # The lowest threshold on a tie.
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["data", "method", "params", "sample", "tolerance", "source", "estimate"])
        writer.writerows(all_rows())

"""Writes peer_classifiers.csv, with the packages of bench/requirements.txt."""

import csv
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight
from xgboost import XGBClassifier

HERE = Path(__file__).parent
ROWS = range(0, 120, 10)


def read(name):
    table = np.genfromtxt(HERE / name, delimiter=",", names=True)
    features = [table[column] for column in table.dtype.names if column.startswith("x")]
    return np.column_stack(features), table["label"].astype(int)


def margins(values):
    return np.column_stack([0 * values, values]) if values.ndim == 1 else values


def cases(x, y, new):
    """Classifier, parameters, kind of output, tolerance and the outputs."""
    balanced = compute_sample_weight("balanced", y)
    yield "nb", "", "posteriors", 1e-8, GaussianNB().fit(x, y).predict_proba(new)
    bayes = GaussianNB(var_smoothing=0.1).fit(x, y, balanced)
    yield "nb", "smoothing=0.1 class_weight=balanced", "posteriors", 1e-8, bayes.predict_proba(new)
    for weight, name in [(None, "none"), ("balanced", "balanced")]:
        for kernel, tolerance, machine in [
            ("linear", 1e-3, LinearSVC(C=0.3, class_weight=weight, tol=1e-9)),
            ("rbf gamma=0.05", 5e-3, SVC(C=0.3, class_weight=weight, gamma=0.05, tol=1e-9)),
        ]:
            values = margins(OneVsRestClassifier(machine).fit(x, y).decision_function(new))
            params = f"kernel={kernel} C=0.3 class_weight={name} calibration=none"
            yield "svm", params, "margins", tolerance, values
    # Releases of XGBoost bin a feature differently, which moves some cuts a little.
    boosted = XGBClassifier(n_estimators=30, max_depth=1, learning_rate=0.2, base_score=0.5)
    posteriors = boosted.fit(x, y, sample_weight=balanced).predict_proba(new)
    yield (
        "xgboost",
        "rounds=30 max_depth=1 eta=0.2 class_weight=balanced",
        "posteriors",
        0.05,
        posteriors,
    )
    forest = RandomForestClassifier(10_000, max_depth=3, random_state=0).fit(x, y)
    yield "forest", "trees=5000 max_depth=3", "posteriors", 0.02, forest.predict_proba(new)
    if y.max() == 1:  # scikit-learn has no softmax process. A wide prior frees the intercept.
        kernel = ConstantKernel(2) * RBF(np.sqrt(10)) + ConstantKernel(1e4)
        process = GaussianProcessClassifier(kernel, optimizer=None).fit(x, y)
        modes = margins(process.latent_mean_and_variance(new)[0])
        yield "gp", "points=1000 variance=2 gamma=0.05", "margins", 1e-3, modes


with (HERE / "peer_classifiers.csv").open("w", newline="") as file:
    out = csv.writer(file, lineterminator="\n")
    out.writerow(["classes", "classifier", "params", "output", "tolerance", "row", "values"])
    for classes in [2, 5]:
        x, y = read(f"feat{classes}_train.csv")
        for *case, values in cases(x, y, read(f"feat{classes}_samples.csv")[0]):
            for row in ROWS:
                out.writerow([classes, *case, row, " ".join(f"{v:.10g}" for v in values[row])])

"""Grids of logistic regressions and of calibrated trees, and forests, in ordq and in scikit-learn,
on the same encoded pool and one thread."""

import itertools
import json
import tempfile
import time
import tomllib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import sklearn
from harness import BUILD, ROOT, output_of
from race import Race
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

TREE_ROUNDS = 3
PEER = f"scikit-learn {sklearn.__version__}"
BLOG = tomllib.loads((ROOT / "jobs/ordinal/blog.toml").read_text())
LETTER = tomllib.loads((ROOT / "jobs/lequa/letter.toml").read_text())
GRIDS = BLOG["classifiers"] | {"forest": {"trees": [100]}}

Table = dict[str, Any]


@dataclass(frozen=True)
class Pool:
    features: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Fits:
    """What ordq made of a grid. `file` has a group for each setting, by its number."""

    settings: list[Table]
    seconds: float
    scoring_seconds: float
    file: Path
    train: Pool
    validation: Pool

    def arrays(self, name: str) -> list[np.ndarray]:
        with h5py.File(self.file) as file:
            return [file[f"{number}/{name}"][:] for number in range(len(self.settings))]


def toml_of(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{" + ", ".join(f"{key} = {toml_of(entry)}" for key, entry in value.items()) + "}"


def fit_with_ordq(data: Table, classifier: str, folder: Path, rounds: int) -> Fits:
    """Each round is a new process."""
    grid = GRIDS[classifier]
    job = {
        "seed": BLOG["seed"],
        "data": data,
        "samples": {"size": 10, "validation": 1, "test": 1, "repeat_items": True},
        "classifiers": {classifier: grid},
        "methods": {"cc": {}},
    }
    path, pools, fits = folder / "job.toml", folder / "pools.h5", folder / "fits.h5"
    path.write_text("".join(f"{key} = {toml_of(value)}\n" for key, value in job.items()))

    def seconds() -> tuple[float, float]:
        report = output_of([BUILD / "bench_fit_times", path, "-o", fits])
        _encoding, *fitting, scoring = (float(line.split()[0]) for line in report.splitlines())
        return sum(fitting), scoring

    output_of([BUILD / "bench_dump_study", path, pools])
    with h5py.File(pools) as file:
        train, validation = (
            Pool(file[f"{name}/features"][:], file[f"{name}/labels"][:])
            for name in ["train", "validation"]
        )
    settings = [dict(zip(grid, row, strict=True)) for row in itertools.product(*grid.values())]
    return Fits(settings, *min(seconds() for _ in range(rounds)), fits, train, validation)


def for_peer(setting: Table) -> Table:
    return {key: None if value == "none" else value for key, value in setting.items()}


def gradient_norm(coefficients: np.ndarray, pool: Pool, setting: Table) -> float:
    """The largest slope of the mean loss with its penalty, which scikit-learn's `tol` bounds."""
    weights, intercepts = coefficients[:, :-1], coefficients[:, -1]
    outputs = pool.features @ weights.T + intercepts
    slopes = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    slopes /= slopes.sum(axis=1, keepdims=True)
    slopes[np.arange(len(slopes)), pool.labels] -= 1
    slopes *= compute_sample_weight(for_peer(setting)["class_weight"], pool.labels)[:, None]
    gradient = np.c_[slopes.T @ pool.features + weights / setting["C"], slopes.sum(axis=0)]
    return float(np.abs(gradient).max()) / len(slopes)


def race_regressions(data: Table, name: str, folder: Path, peers_largest_c: float = np.inf) -> Race:
    """The peer stops at the largest gradient norm that ordq leaves. Each side has one round. If the
    peer is spared the fits above some C, the ratio is a lower bound."""
    fits = fit_with_ordq(data, "lr", folder, rounds=1)

    def largest_norm(solutions: list[np.ndarray], settings: list[Table]) -> float:
        pairs = zip(solutions, settings, strict=True)
        return max(gradient_norm(found, fits.train, setting) for found, setting in pairs)

    our_norm = largest_norm(fits.arrays("state/inner/coefficients"), fits.settings)
    settings = [setting for setting in fits.settings if setting["C"] <= peers_largest_c]
    features = np.asfortranarray(fits.train.features, np.float32)
    ladders = {  # Each class weighting starts from its solution for the C before.
        setting["class_weight"]: LogisticRegression(
            solver="newton-cg", tol=our_norm, warm_start=True, max_iter=1000
        )
        for setting in settings
    }
    solutions = []
    start = time.process_time()
    for setting in settings:
        model = ladders[setting["class_weight"]].set_params(**for_peer(setting))
        model.fit(features, fits.train.labels)
        solutions.append(np.c_[model.coef_, model.intercept_])
    seconds = time.process_time() - start
    their_norm = largest_norm(solutions, settings)
    agreement = f"largest gradient norms {our_norm:.1e} and {their_norm:.1e}"
    # In single precision the peer may stall a little early, which is to its advantage.
    if our_norm > 1e-6 or their_norm > 10 * our_norm:
        raise SystemExit(f"the fits on {name} have not converged alike: {agreement}")
    peer = f"{PEER}, newton-cg in float32"
    if settings != fits.settings:
        peer += f", only its {len(settings)} fits with C up to {peers_largest_c}"
    return Race(f"Ten LR fits on {name}", peer, fits.seconds, seconds, agreement)


def brier_score(posteriors: list[np.ndarray], labels: np.ndarray) -> float:
    """The mean over several classifiers."""
    truth = np.eye(posteriors[0].shape[1])[labels]
    return float(np.square(np.array(posteriors) - truth).sum(axis=2).mean())


def alike_in_quality(fits: Fits, their_posteriors: list[np.ndarray]) -> str:
    """Items and features are drawn at random, so trees agree only in their quality."""
    ours = brier_score(fits.arrays("posteriors"), fits.validation.labels)
    theirs = brier_score(their_posteriors, fits.validation.labels)
    agreement = f"mean Brier scores {ours:.4f} and {theirs:.4f} on the validation pool"
    if abs(ours / theirs - 1) > 0.02:
        raise SystemExit(f"the trees differ: {agreement}")
    return agreement


def race_trees(folder: Path) -> Race:
    fits = fit_with_ordq(BLOG["data"], "tree", folder, TREE_ROUNDS)
    features = np.asfortranarray(fits.train.features, np.float32)

    def fit(setting: Table) -> CalibratedClassifierCV:
        tree = DecisionTreeClassifier(max_features="sqrt", random_state=0, **for_peer(setting))
        folds = StratifiedKFold(3, shuffle=True, random_state=0)
        calibrated = CalibratedClassifierCV(tree, method="isotonic", cv=folds)
        return calibrated.fit(features, fits.train.labels)

    rounds = []
    for _ in range(TREE_ROUNDS):
        start = time.process_time()
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            models = [fit(setting) for setting in fits.settings]
        rounds.append(time.process_time() - start)
    posteriors = [model.predict_proba(fits.validation.features) for model in models]
    agreement = alike_in_quality(fits, posteriors)
    return Race("20 calibrated trees on blog", PEER, fits.seconds, min(rounds), agreement)


def race_forest(data: Table, name: str, folder: Path) -> Race:
    """Each side fits on the training pool, and then scores the validation pool."""
    fits = fit_with_ordq(data, "forest", folder, TREE_ROUNDS)
    features = np.asfortranarray(fits.train.features, np.float32)
    new = np.ascontiguousarray(fits.validation.features, np.float32)
    start = time.process_time()
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        forest = RandomForestClassifier(100, random_state=0).fit(features, fits.train.labels)
        posteriors = forest.predict_proba(new)
    seconds = time.process_time() - start
    agreement = alike_in_quality(fits, [posteriors])
    work = f"A forest of 100 trees on {name}, fitted and applied"
    return Race(work, PEER, fits.seconds + fits.scoring_seconds, seconds, agreement)


def write_embeddings(path: Path, rows: int, width: int = 768) -> None:
    """Five ordered classes of unequal size that overlap, and the label in the last column. As in a
    language model's embeddings, the variance along the k-th principal axis falls as 1/k."""
    rng = np.random.default_rng(0)
    labels = rng.choice(5, rows, p=[0.07, 0.08, 0.13, 0.24, 0.48])
    latent = rng.normal(size=(rows, width)) + 0.04 * rng.normal(size=(5, width))[labels]
    latent[:, :10] += 0.3 * labels[:, None]
    rotation = np.linalg.qr(rng.normal(size=(width, width)))[0]
    features = latent / np.sqrt(np.arange(1, width + 1)) @ rotation
    np.save(path, np.c_[features, labels].astype(np.float32))


def races() -> Iterator[Race]:
    with (
        tempfile.TemporaryDirectory() as name,
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore"),
    ):
        folder = Path(name)
        yield race_trees(folder)
        yield race_forest(LETTER["data"], "letter", folder)
        yield race_forest(BLOG["data"], "blog", folder)
        # On blog, each fit from C = 1 on would take the peer a minute or more.
        yield race_regressions(BLOG["data"], "blog", folder, peers_largest_c=0.1)
        path = folder / "embeddings.npy"
        write_embeddings(path, rows=21_000)
        dense = {"path": str(path), "label": 769, "train": 20_000}
        yield race_regressions(dense, "20,000 dense rows of 768", folder)

"""The time per sample of single methods, beside their peers.

Both sides get the same posteriors and samples, and learning from the labelled set counts for
neither. ordq embeds a pool once, so each sample bears a thousandth of that, as in a study's
validation. The peers take each sample's posteriors, as their interfaces demand.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from harness import ROOT
from posteriors import Work, blurred_classes, run_ordq, work_of
from pyunfold import iterative_unfold
from quantificationlib.multiclass.df import HDy
from quantificationlib.multiclass.energy import EDy
from quantificationlib.optimization import solve_hd
from quapy.method.aggregative import EMQ, KDEyML
from race import Race
from sklearn.linear_model import LogisticRegression
from split import Array

STUDY_SAMPLES = 1000
Peer = Callable[[Array], Array]


def race(
    work: Work,
    names: tuple[str, str],
    method: str,
    peer: Peer,
    tolerance: float,
    judge: Peer | None = None,
    pool_samples: int = STUDY_SAMPLES,
) -> Race:
    """`method` may have parameters after a space. `judge` gives the peer's answer, if its timed
    call stops short of it. The sides take turns for three rounds, and the fastest counts."""
    name, _, parameters = method.partition(" ")
    samples = work.pool[work.samples]
    ours = theirs = np.inf
    for _ in range(3):
        start = time.process_time()
        answers = [peer(sample) for sample in samples]
        theirs = min(theirs, (time.process_time() - start) / len(samples))
        found = run_ordq(work, name, parameters)
        ours = min(ours, float(found["embedding"] / pool_samples + found["solving"] / len(samples)))
    if judge is not None:
        answers = [judge(sample) for sample in samples]
    gap = np.abs(np.array(answers) - found["estimates"]).max()
    if gap > tolerance:
        raise SystemExit(f"{names[0]}: the estimates differ by {gap}")
    return Race(*names, ours, theirs, f"shares within {gap:.0e}")


def first(count: int, work: Work) -> Work:
    return replace(work, samples=work.samples[:count])


def race_sld(work: Work) -> Race:
    prior = np.bincount(work.labels) / len(work.labels)
    names = f"SLD per sample, {len(prior)} classes", "QuaPy"
    # Rounding can move the stop by one step, which moves the mean share by the method's 1e-4.
    return race(work, names, "sld", lambda sample: EMQ.EM(prior, sample)[0], 1e-3)


def fitted_kdey(work: Work) -> KDEyML:
    peer = KDEyML(LogisticRegression().fit(work.labelled, work.labels), fit_classifier=False)
    peer.aggregation_fit(work.labelled, work.labels)
    return peer


def race_kdey(work: Work) -> Race:
    names = "KDEy-ML per sample, letter", "QuaPy"
    return race(work, names, "kdey-ml", fitted_kdey(work).aggregate, 1e-3)


def race_kdey_on_new_items(work: Work) -> Race:
    """No item is in a pool, so the sample bears all the cost of its densities."""
    items = work.samples[0]
    alone = replace(work, pool=work.pool[items], samples=np.arange(len(items))[None])
    names = "KDEy-ML on a sample of new items, letter", "QuaPy"
    return race(alone, names, "kdey-ml", fitted_kdey(work).aggregate, 1e-3, pool_samples=1)


def race_matching(work: Work, peer: HDy | EDy) -> Race:
    def predict(sample: Array) -> Array:
        return np.asarray(peer.predict(None, predictions_test=sample))

    def converged(sample: Array) -> Array:
        """The peer's solver for HDy, ECOS, stops short. Clarabel gets the same problem, without
        the empty bins, which add nothing to the loss."""
        predict(sample)
        rows, observed = peer.train_distrib_, peer.test_distrib_
        filled = (observed[:, 0] > 0) & rows.any(axis=1)
        problem = solve_hd(rows[filled], observed[filled], rows.shape[1])[0]
        problem.solve(solver="CLARABEL")
        return np.asarray(problem.variables()[0].value)

    peer.fit(work.labelled, work.labels, predictions_train=work.labelled)
    name = type(peer).__name__
    names = f"{name} per sample, letter", "quantificationlib"
    return race(work, names, name.lower(), predict, 1e-3, converged if name == "HDy" else None)


def race_ibu(work: Work) -> Race:
    """Ten steps on the ten predicted classes. PyUnfold cannot leave out its propagation of errors,
    whose cost grows with the cells; `poisson` is the cheaper form."""
    classes, steps = work.pool.shape[1], 10
    cells = np.eye(classes)[work.labelled.argmax(axis=1)]
    response = np.array([cells[work.labels == j].mean(axis=0) for j in range(classes)]).T
    reached = response.any(axis=1)

    def unfold(sample: Array) -> Array:
        counts = np.bincount(sample.argmax(axis=1), minlength=classes)[reached]
        found = iterative_unfold(
            counts,
            np.sqrt(counts),
            response[reached],
            response[reached] / 100,
            np.ones(classes),
            np.zeros(classes),
            ts_stopping=1e-300,
            max_iter=steps,
            cov_type="poisson",
        )["unfolded"]
        return np.asarray(found / found.sum())

    method = f"ibu factor=0 tol=0 max_iter={steps}"
    return race(work, ("IBU per sample, ten steps", "PyUnfold"), method, unfold, 1e-9)


def races() -> Iterator[Race]:
    fried, letter = (
        work_of(ROOT / "jobs" / job) for job in ["ordinal/fried.toml", "lequa/letter.toml"]
    )
    yield race_sld(fried)
    yield race_sld(blurred_classes(28, 20_000))
    yield race_kdey(first(4, letter))
    yield race_kdey_on_new_items(letter)
    yield race_matching(first(20, letter), EDy())
    yield race_matching(first(50, letter), HDy(n_bins=8))
    yield race_ibu(first(20, fried))

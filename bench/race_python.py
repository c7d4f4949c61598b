"""Single calls from Python, beside QuaPy's. Both sides classify the sample."""

import time
import timeit
from collections.abc import Callable, Iterator

import numpy as np
import ordq
from harness import ROOT
from joblib import parallel_config
from quapy.method.aggregative import EMQ, PACC
from quapy.method.confidence import AggregativeBootstrap
from race import Race
from sklearn.linear_model import LogisticRegression
from split import Array, split_of

REPLICATES = 200  # As many as ordq draws for a 95% interval.


def converged_regression() -> LogisticRegression:
    return LogisticRegression(tol=1e-8, solver="newton-cholesky")


def race_calls(
    names: tuple[str, str], calls: list[Callable[[Array], Array]], samples: Array, tolerance: float
) -> Race:
    """`names` are those of the work, and of what the two calls return."""

    def answers(call: Callable[[Array], Array]) -> Array:
        return np.array([call(sample) for sample in samples])

    def seconds(call: Callable[[Array], Array]) -> float:
        rounds = timeit.repeat(lambda: answers(call), timer=time.process_time, number=1)
        return min(rounds) / len(samples)

    ours, theirs = calls
    gap = np.abs(answers(ours) - answers(theirs)).max()
    if gap > tolerance:
        raise SystemExit(f"{names[0]}: the {names[1]} differ by {gap}")
    return Race(names[0], "QuaPy", seconds(ours), seconds(theirs), f"{names[1]} within {gap:.0e}")


def race_sld(x: Array, y: Array, samples: Array) -> Race:
    sides = [ordq.Quantifier("sld", standardize=False), EMQ(converged_regression())]
    names = "SLD from Python, a call on 1,000 rows of fried", "shares"
    return race_calls(names, [side.fit(x, y).predict for side in sides], samples, 1e-3)


def race_bootstrap(
    method: str, peer: EMQ | PACC, data: str, x: Array, y: Array, samples: Array
) -> Race:
    """QuaPy resamples only the sample, and ordq also the labelled set. So ordq's intervals are
    wider, and the two agree only roughly."""
    ours = ordq.Quantifier(method, standardize=False).fit(x, y)
    theirs = AggregativeBootstrap(peer, n_test_samples=REPLICATES, random_state=0).fit(x, y)

    def our_ends(sample: Array) -> Array:
        table = ours.predict_interval(sample)
        return np.array([table["low"], table["high"]])

    def their_ends(sample: Array) -> Array:
        region = theirs.predict_conf(sample)[1]
        return np.array([region.I_low, region.I_high])

    work = f"Bootstrap intervals of {method.upper()} from Python, 1,000 rows of {data}"
    with parallel_config("sequential"):
        return race_calls((work, "ends"), [our_ends, their_ends], samples, 0.15)


def work_of(job: str, *overrides: str) -> tuple[Array, Array, Array]:
    """The labelled features, their labels, and the features of 50 samples."""
    train, pool, _ = split_of(ROOT / job, *overrides, "samples.validation=50", "samples.test=5")
    return train["features"], train["labels"], pool.features[pool.samples]


def races() -> Iterator[Race]:
    x, y, samples = work_of("jobs/ordinal/fried.toml")
    yield race_sld(x, y, samples)
    yield race_bootstrap("sld", EMQ(converged_regression()), "fried", x, y, samples[:3])
    # On fried, PACC's matrix is almost singular, so that two hold-outs give unrelated answers.
    x, y, samples = work_of("bench/uci-lr.toml", "data.path=uci/digits.csv.gz", "samples.size=1000")
    peer = PACC(converged_regression(), val_split=0.334, solver="exact-cc")
    yield race_bootstrap("pacc", peer, "digits", x, y, samples[:3])

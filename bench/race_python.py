"""One call of `predict` from Python, beside QuaPy's. Both classify the sample and run SLD."""

import time
import timeit
from collections.abc import Iterator
from functools import partial

import numpy as np
import ordq
from harness import ROOT
from quapy.method.aggregative import EMQ
from race import Race
from sklearn.linear_model import LogisticRegression
from split import Array, split_of


def races() -> Iterator[Race]:
    train, pool, _ = split_of(
        ROOT / "jobs/ordinal/fried.toml", "samples.validation=50", "samples.test=5"
    )
    x, y, samples = train["features"], train["labels"], pool.features[pool.samples]
    ours = ordq.Quantifier("sld", standardize=False).fit(x, y)
    theirs = EMQ(LogisticRegression(tol=1e-8, solver="newton-cholesky")).fit(x, y)

    def estimates(quantifier: ordq.Quantifier | EMQ) -> Array:
        return np.array([quantifier.predict(sample) for sample in samples])

    gap = np.abs(estimates(ours) - estimates(theirs)).max()
    if gap > 1e-3:
        raise SystemExit(f"the estimates differ by {gap}")
    our_time, their_time = (
        min(timeit.repeat(partial(estimates, side), timer=time.process_time, number=1))
        / len(samples)
        for side in [ours, theirs]
    )
    work = "SLD from Python, a call on 1,000 rows of fried"
    yield Race(work, "QuaPy", our_time, their_time, f"shares within {gap:.0e}")

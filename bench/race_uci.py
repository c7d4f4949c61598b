"""Times ordq on the 21 UCI sets, and estimates QuaPy's time, which would be over an hour.

For each setting, QuaPy really makes one of its seven fits and estimates a few samples. Those times
are scaled by the rows of all fits, and by the number of samples. As in race_study.py, it shares
each classifier between the methods, and classifies each item once. The winners of CC and SLD use
that one fit, so their estimates of the first test samples are compared.
"""

import itertools
import os
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import ordq
from harness import ORDQ, ROOT, timed
from quapy.method.aggregative import CC, EMQ, PACC, KDEyML
from race import Race
from race_study import CONVERGED
from sklearn.linear_model import LogisticRegression
from split import split_of

JOB = ROOT / "bench" / "uci-lr.toml"
ROWS_OF_ALL_FITS = 1 + 0.666 + 5 * 0.8  # The whole pool, PACC's part, and KDEy's folds.
TIMED_SAMPLES = 2


def run_quapy(path: Path, ours: ordq.DatasetResult) -> tuple[float, float]:
    """The CPU seconds, and the largest difference from one of ordq's shares."""
    job = tomllib.loads(JOB.read_text())
    settings = list(itertools.product(*job["classifiers"]["lr"].values()))
    samples_each = job["samples"]["validation"] + job["samples"]["test"] / len(settings)
    train, pool, test = split_of(JOB, f"data.path={path}", "samples.test=5")
    x, y = train["features"], train["labels"]
    winners = dict(zip(ours.winners["method"], ours.winners["trial"] % len(settings), strict=True))
    total = gap = 0.0
    for number, (c, weights) in enumerate(settings):
        model = LogisticRegression(C=c, class_weight=None if weights == "none" else weights)
        start = time.process_time()
        model.set_params(**CONVERGED).fit(x, y)
        total += ROWS_OF_ALL_FITS * (time.process_time() - start)
        fitted = {"fit_classifier": False, "val_split": None}
        for method, quantifier in {
            "cc": CC(model, fit_classifier=False),
            "pacc": PACC(model, solver="exact-cc", **fitted),
            "sld": EMQ(model, fit_classifier=False),
            "kdey-ml": KDEyML(model, **fitted),
        }.items():
            scores = quantifier.fit(x, y).classify(pool.features)
            start = time.process_time()
            for items in pool.samples[number * TIMED_SAMPLES :][:TIMED_SAMPLES]:
                quantifier.aggregate(scores[items])
            total += samples_each / TIMED_SAMPLES * (time.process_time() - start)
            if method in ("cc", "sld") and winners[method] == number:
                theirs = np.ravel([quantifier.predict(test.features[own]) for own in test.samples])
                shares = ours.estimates.query("method == @method")["estimate"][: len(theirs)]
                gap = max(gap, np.abs(shares - theirs).max())
    return total, gap


def races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "uci.h5")
        ours = timed([ORDQ, "run", JOB, "-o", result, "--threads", "1"]).cpu
        data = Path(os.environ["ORDQ_DATA"], "uci")
        studies = ordq.load(result).datasets.items()
        seconds, gaps = np.transpose([run_quapy(data / f"{n}.csv.gz", own) for n, own in studies])
    if gaps.max() > 0.01:
        raise SystemExit(f"the shares on the UCI sets differ by {gaps.max()}")
    work = "The 21 UCI sets: 14 LR settings, four methods, 250 + 1,000 samples"
    agreement = f"shares of CC and SLD within {gaps.max():.0e}"
    yield Race(work, "QuaPy, extrapolated", ours, seconds.sum(), agreement)

"""Times ordq on the 21 UCI sets, and estimates QuaPy's time, which would be over an hour.

For each setting, QuaPy really makes one of its seven fits and estimates a few samples. Those times
are scaled by the rows of all fits, and by the number of samples. As in race_study.py, it shares
each classifier between the methods, and classifies each item once.
"""

import itertools
import os
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

from harness import ORDQ, ROOT, timed
from quapy.method.aggregative import CC, EMQ, PACC, KDEyML
from race import Race
from race_study import CONVERGED
from sklearn.linear_model import LogisticRegression
from split import split_of

JOB = ROOT / "bench" / "uci-lr.toml"
ROWS_OF_ALL_FITS = 1 + 0.666 + 5 * 0.8  # The whole pool, PACC's part, and KDEy's folds.
TIMED_SAMPLES = 2


def seconds_of_quapy(path: Path) -> float:
    job = tomllib.loads(JOB.read_text())
    settings = list(itertools.product(*job["classifiers"]["lr"].values()))
    samples_each = job["samples"]["validation"] + job["samples"]["test"] / len(settings)
    train, pool, _ = split_of(JOB, f"data.path={path}", "samples.test=5")
    x, y = train["features"], train["labels"]
    total = 0.0
    for number, (c, weights) in enumerate(settings):
        model = LogisticRegression(C=c, class_weight=None if weights == "none" else weights)
        start = time.process_time()
        model.set_params(**CONVERGED).fit(x, y)
        total += ROWS_OF_ALL_FITS * (time.process_time() - start)
        fitted = {"fit_classifier": False, "val_split": None}
        for quantifier in [
            CC(model, fit_classifier=False),
            PACC(model, solver="exact-cc", **fitted),
            EMQ(model, fit_classifier=False),
            KDEyML(model, **fitted),
        ]:
            scores = quantifier.fit(x, y).classify(pool.features)
            start = time.process_time()
            for items in pool.samples[number * TIMED_SAMPLES :][:TIMED_SAMPLES]:
                quantifier.aggregate(scores[items])
            total += samples_each / TIMED_SAMPLES * (time.process_time() - start)
    return total


def races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        ours = timed([ORDQ, "run", JOB, "-o", Path(folder, "uci.h5"), "--threads", "1"]).cpu
    theirs = sum(map(seconds_of_quapy, Path(os.environ["ORDQ_DATA"], "uci").glob("*.csv.gz")))
    work = "The 21 UCI sets: 14 LR settings, four methods, 250 + 1,000 samples"
    yield Race(work, "QuaPy, extrapolated", ours, theirs, "not compared")

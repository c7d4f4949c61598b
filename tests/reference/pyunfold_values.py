"""Writes pyunfold.json: a small detector, and what PyUnfold 0.5.0 makes of its counts."""

import json
from pathlib import Path

import numpy as np
from pyunfold import iterative_unfold

rng = np.random.default_rng(8)
blur = np.exp(-((np.linspace(0, 4, 8)[:, None] - np.arange(5)) ** 2))
response = np.round(blur * rng.uniform(200, 900, 5), 2)
observed = rng.poisson(response @ [3, 1, 2, 0.5, 0.2])
cases = []
for steps, efficiencies, prior in [
    (1, [1] * 5, [0.2] * 5),
    (7, [1] * 5, [0.2] * 5),
    (40, [0.2, 0.5, 0.8, 0.9, 1], [0.2] * 5),
    (4, [0.2, 0.5, 0.8, 0.9, 1], [0.5, 0.2, 0.15, 0.1, 0.05]),
]:
    chances = response / response.sum(axis=0) * efficiencies
    counts = iterative_unfold(
        data=observed,
        data_err=np.sqrt(observed),
        response=chances,
        response_err=chances / 100,
        efficiencies=efficiencies,
        efficiencies_err=[0.01] * 5,
        prior=prior,
        ts_stopping=1e-300,
        max_iter=steps,
    )["unfolded"]
    shares = list(counts / counts.sum())
    cases.append({"steps": steps, "efficiencies": efficiencies, "prior": prior, "shares": shares})
values = {"response": response.tolist(), "observed": observed.tolist(), "cases": cases}
Path(__file__).with_name("pyunfold.json").write_text(json.dumps(values) + "\n")

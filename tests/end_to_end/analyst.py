"""Made-up ratings, and a model of them, for the tests of `estimate`."""

import csv
import json

import numpy as np
from driver import ordq

STARS = np.arange(1, 4)


def ratings(counts, rng, drift=0.0, **more):
    """Columns with this many rows of each class. `drift` moves the one useful feature."""
    labels = rng.permutation(np.repeat(STARS, counts))
    columns = {"y": labels, "a": 1.5 * labels + drift + rng.normal(size=len(labels))}
    return columns | {name: np.resize(value, len(labels)) for name, value in more.items()}


def with_gold(columns, count):
    return columns | {"gold": [y if i < count else "" for i, y in enumerate(columns["y"])]}


def shares_of(columns, weights=None):
    counts = np.bincount(columns["y"], weights, minlength=4)[1:]
    return counts / counts.sum()


def write(path, *parts):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(parts[0])
        for columns in parts:
            writer.writerows(zip(*columns.values(), strict=True))
    return path


def fit(folder, columns, *flags):
    model = folder / "model.h5"
    ordq(
        "fit", write(folder / "old.csv", columns), "--label=y", "--features=a", *flags, "-o", model
    )
    return model


def answers(model, file, *flags):
    """The JSON of `estimate`, as an array for each key of its samples."""
    found = json.loads(ordq("estimate", model, file, "--format=json", *flags).stdout)
    arrays = {key: [sample[key] for sample in found["samples"]] for key in found["samples"][0]}
    numeric = {"estimate", "low", "high", "significant", "size", "effective_size"}
    return found | {key: np.array(v) if key in numeric else v for key, v in arrays.items()}


def coverage(found, truth):
    return np.mean((found["low"] - 1e-9 <= truth) & (truth <= found["high"] + 1e-9), axis=0)


def error(found, truth):
    return np.abs(found["estimate"] - truth).mean()


def width(found):
    return np.mean(found["high"] - found["low"], axis=0)

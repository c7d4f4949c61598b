"""The generated tables and jobs of features.py. Rows, samples and sites all grow with the scale."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

LABELLED, NEW, TEXTS, EVENTS, SITES, SAMPLES = 2000, 50_000, 10_000, 200_000, 20, 300

DATA = """
[data]
path = "old.csv"
label = "stars"
features = ["x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"]
"""
DRAWN = """
[samples]
size = 200
validation = 100
test = {samples}
repeat_items = true
"""
JOBS = {
    "classic": DRAWN
    + """
[classifiers]
lr.C = [0.1, 1, 10]
forest.trees = 30
[methods]
cc = {{}}
pacc = {{}}
sld = {{}}
hdy = {{}}
kdey-ml = {{}}
o-pacc.tau = [1e-3, 1e-1]
""",
    "intervals": DRAWN
    + """
[methods]
bayes = {{}}
pacc.intervals = true
""",
    "natural": """group = "site"
[samples]
protocols = ["natural"]
gold = 10
[methods.default]
method = "fit"
use_groups = true
""",
}


def reviews(count: int, sites: int, rng: np.random.Generator) -> pd.DataFrame:
    site = rng.integers(sites, size=count)
    mood = rng.normal(rng.normal(0, 0.4, sites)[site])
    stars = np.digitize(mood, [-1.3, -0.6, 0, 0.8])
    features = rng.normal(np.outer(mood, np.linspace(1, 0, 8)))
    features[:, 7] += np.sin(2 * mood) * features[:, 6]
    posteriors = softmax(1.5 * rng.normal(1.5 * np.eye(5)[stars]), axis=1)
    has_code = features[:, :3] + rng.normal(size=(count, 3)) > 0.5
    return pd.concat(
        [
            pd.DataFrame(features.round(4)).add_prefix("x"),
            pd.DataFrame(posteriors.round(5), columns=range(1, 6)).add_prefix("p"),
        ],
        axis=1,
    ).assign(
        stars=stars + 1,
        price=np.exp(mood + 1.7).round(2),
        codes=[";".join(np.array(["price", "speed", "staff"])[own]) or "none" for own in has_code],
        guess=posteriors.argmax(axis=1) + 1,
        shop=rng.choice(list("abcdef"), count),
        site=[f"s{own}" for own in site],
        day=np.datetime64("2020-01-01") + site,
        weight=rng.lognormal(0, 0.5, count).round(3),
    )


def texts(stars: pd.Series, rng: np.random.Generator) -> list[str]:
    """Forty words by Zipf's law, of which every eighth depends on the class."""
    letters = str.maketrans("0123456789", "aeioubdgkm")
    words = rng.zipf(1.2, (len(stars), 40)) % 100_000 + 10
    words[:, ::8] += (stars.to_numpy()[:, None] + rng.integers(3, size=(len(stars), 5))) * 7
    return [" ".join(map(str, own)).translate(letters) for own in words.tolist()]


def events(count: int, slope: float, rng: np.random.Generator) -> pd.DataFrame:
    true = rng.exponential(1 / slope, (count, 2))
    return pd.DataFrame(np.c_[true, rng.normal(true, 0.04)], columns=["t0", "t1", "m0", "m1"])


def write_inputs(folder: Path, scale: int) -> None:
    folder.mkdir()
    rng = np.random.default_rng(scale)
    old = reviews(LABELLED * scale, SITES * scale, rng)
    old.assign(text=texts(old["stars"], rng)).to_csv(folder / "old.csv", index=False)

    new = reviews(NEW * scale, SITES * scale, rng)
    written = texts(new["stars"].head(TEXTS * scale), rng)
    pd.DataFrame({"text": written}).to_csv(folder / "texts.csv", index=False)
    new["gold"] = new["stars"].where(rng.random(len(new)) < 0.02).astype("Int64")
    new["home"] = new.groupby(["site", "shop"]).ngroup() * 100 + rng.integers(100, size=len(new))
    new = new.drop(columns=["stars", "price", "codes"]).astype({"day": str})
    new.to_csv(folder / "new.csv", index=False)
    new.to_json(folder / "new.jsonl", orient="records", lines=True)
    new.to_parquet(folder / "new.parquet")

    seen = EVENTS * scale // 4
    events(EVENTS * scale, 2, rng).round(5).to_csv(folder / "events.csv", index=False)
    events(seen, 3, rng)[["m0", "m1"]].round(5).to_csv(folder / "seen.csv", index=False)
    np.savetxt(folder / "theory.txt", -seen * np.diff(np.exp(-3 * np.linspace(0, 1, 21))))
    for name, job in JOBS.items():
        (folder / f"{name}.toml").write_text(DATA + job.format(samples=SAMPLES * scale))

"""Derived quantities, gold labels and pooling: their errors, their intervals and their speed.

    bench/run questions derived|rise|gold|pooling|scale|classes|bootstrap

The data are in $ORDQ_DATA. docs/statistics.md and docs/performance.md give the results.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import ORDQ, Command, output_of, timed
from numpy.typing import NDArray
from shift import DATA, Array, Tool, clothing_reviews

Scores = Iterator[dict[str, float | str]]
Counts = NDArray[np.integer[Any]]
STARS = np.arange(1, 6)


def estimate(tool: Tool, rows: pd.DataFrame, *flags: str) -> pd.DataFrame:
    """A row for each sample and quantity."""
    rows.drop(columns="label").to_csv(tool.folder / "new.csv", index=False)
    files = [tool.folder / "model.h5", tool.folder / "new.csv"]
    answer = json.loads(
        output_of([ORDQ, "estimate", *files, "--by=sample", "--format=json", *flags])
    )
    found = pd.DataFrame(answer["samples"]).assign(name=lambda f: [answer["classes"]] * len(f))
    columns = [c for c in ("name", "estimate", "low", "high", "significant") if c in found]
    return found[["sample", *columns]].explode(columns).infer_objects()


def judged(found: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """`truth` has a row for each sample, and a column for each quantity."""
    true = (
        truth.rename(index=str, columns=str)
        .stack()
        .loc[list(zip(found["sample"], found["name"], strict=True))]
        .to_numpy()
    )
    return found.assign(
        error=abs(found["estimate"] - true),
        coverage=(found["low"] - 1e-9 <= true) & (true <= found["high"] + 1e-9),
        width=found["high"] - found["low"],
    )


def true_shares(rows: pd.DataFrame, classes: Counts, weights: Array | float = 1) -> pd.DataFrame:
    sums = rows.assign(w=weights).pivot_table("w", "sample", "label", "sum", fill_value=0)
    return sums.reindex(columns=classes, fill_value=0).div(sums.sum(axis=1), axis=0)


def samples_of(pool: pd.DataFrame, counts: Counts, rng: np.random.Generator) -> pd.DataFrame:
    """A sample for each row of counts by class."""
    members = pool.groupby("label").indices.values()
    chosen = [
        np.resize(rng.permutation(m), n)
        for row in counts
        for m, n in zip(members, row, strict=True)
    ]
    return pool.iloc[np.concatenate(chosen)].assign(
        sample=np.repeat(range(len(counts)), counts.sum(axis=1))
    )


def simulated_ratings(rng: np.random.Generator) -> pd.DataFrame:
    labels = rng.choice(STARS, 60_000, p=[0.1, 0.1, 0.2, 0.25, 0.35])
    features = rng.normal(size=(len(labels), 6)) + np.outer(labels, [0.7, 0.7, 0.5, 0, 0, 0])
    features[:, 3] += 0.4 * (labels - 3) ** 2
    return pd.DataFrame(features).add_prefix("x").assign(label=labels)


def derived_scores(
    tool: Tool, pool: pd.DataFrame, weighted: bool, rng: np.random.Generator
) -> dict[str, float]:
    """Samples of 500 with uniform shares; and for the false alarms, pairs from one population."""
    flags = ["--mean", "--combine=low=1,2", "--combine=top=4,5", *["--weight=weight"] * weighted]
    shares = rng.dirichlet(np.ones(5), 40)
    rows = samples_of(pool, rng.multinomial(500, shares), rng)
    truth = true_shares(rows, STARS, rows["weight"].to_numpy() if weighted else 1)
    truth = truth.assign(low=truth[1] + truth[2], top=truth[4] + truth[5], mean=truth @ STARS)
    levels = judged(estimate(tool, rows, *flags), truth).set_index("name")["coverage"]
    changes = judged(estimate(tool, rows, *flags, "--against=previous"), truth.diff()[1:])
    twins = samples_of(pool, rng.multinomial(500, np.repeat(shares[:20], 2, axis=0)), rng)
    alarms = estimate(tool, twins, *flags, "--against=previous")
    return {
        "mean": levels["mean"].mean(),
        "combined": levels[["low", "top"]].mean(),
        "differences": changes["coverage"].mean(),
        "of the mean": changes["coverage"][changes["name"] == "mean"].mean(),
        "false alarms": alarms["significant"][alarms["sample"].astype(int) % 2 == 1].mean(),
    }


def derived(tool: Tool) -> Scores:
    """The coverage of derived quantities, on 3,000 labels. Weights are log-normal."""
    reviews = clothing_reviews()
    for seed in range(24):
        rng = np.random.default_rng(seed)
        sources = {
            "simulation": (
                simulated_ratings(rng),
                ["--features=x0,x1,x2,x3,x4,x5", "--classifier=lr"],
            ),
            "reviews": (reviews.sample(frac=1, random_state=rng), ["--text=text"]),
        }
        for name, (rows, flags) in sources.items():
            rows["weight"] = rng.lognormal(0, 0.7, len(rows))
            for shift in ("prior", "auto"):
                for weighted in (False, True):
                    tool.fit(
                        rows[:3000], f"--shift={shift}", *flags, *["--weight=weight"] * weighted
                    )
                    case = f"{name}, {shift}" + ", weights" * weighted
                    yield {"case": case, **derived_scores(tool, rows[3000:], weighted, rng)}


def rise(tool: Tool) -> Scores:
    """How often a rise of one and two stars from 10.4% to 15.5% is significant."""
    reviews = clothing_reviews()
    before = reviews["label"].value_counts(normalize=True).sort_index().to_numpy()
    low = before[:2].sum()
    after = before * np.where(STARS <= 2, 0.155 / low, 0.845 / (1 - low))
    recipes = {
        "two classes, prior": (["--cuts=3", "--shift=prior"], [], "< 3"),
        "five classes, prior": (["--shift=prior"], ["--combine=low=1,2"], "low"),
        "two classes, auto": (["--cuts=3"], [], "< 3"),
    }
    for seed in range(20):
        rng = np.random.default_rng(seed)
        shuffled = reviews.sample(frac=1, random_state=rng)
        rows = samples_of(shuffled[5000:], rng.multinomial(2000, [before, after]), rng)
        for case, (fitting, asking, name) in recipes.items():
            tool.fit(shuffled[:5000], "--text=text", *fitting)
            found = estimate(tool, rows, "--against=previous", *asking).set_index("name").loc[name]
            yield {"case": case, "significant": found["significant"], "above 0": found["low"] > 0}


def in_file_order() -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
    """Data whose rows are not in random order, so that blocks of them are real samples."""
    yield "reviews", clothing_reviews(), ["--text=text"]
    diamonds = pd.read_csv(DATA / "diamonds.csv.gz")
    yield "diamonds", diamonds.rename(columns={"cut": "label"})[::3], ["--classifier=lr"]
    news = pd.read_csv(DATA / "online_news.csv.gz").rename(columns=str.strip)[::2]
    yield (
        "news",
        news.assign(label=pd.qcut(news.pop("shares"), 3, labels=False)),
        ["--classifier=lr"],
    )
    for name in ("wine-quality", "connect-4", "letter"):
        rows = pd.read_csv(DATA / f"uci/{name}.csv.gz").drop(columns="part")
        yield name, rows[:: len(rows) // 15_000 + 1], ["--classifier=lr"]


def with_gold(rows: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    rank = pd.Series(rng.random(len(rows)), rows.index).groupby(rows["sample"]).rank()
    return rows.assign(gold=rows["label"].where(rank <= count))


def blocks(tool: Tool, size: int, variants: dict[str, tuple[int, list[str]]]) -> Scores:
    """Fits on the first sixth of each file. Each variant has its gold rows and its flags."""
    for name, rows, flags in in_file_order():
        first = len(rows) // 6
        tool.fit(rows[:first], *flags)
        new = rows[first:][lambda f, first=first, rows=rows: f["label"].isin(rows["label"][:first])]
        new = new.assign(sample=np.arange(len(new)) // size)
        truth = true_shares(new, np.unique(rows["label"]))
        for variant, (count, asking) in variants.items():
            given = with_gold(new, count, np.random.default_rng(1))
            found = judged(estimate(tool, given, "--gold=gold", *asking), truth)
            yield {
                "case": f"{name}, {size}, {variant}",
                **found[["error", "coverage", "width"]].mean(),
            }


def gold(tool: Tool) -> Scores:
    """Samples of 400, each by itself, with ever more gold rows."""
    return blocks(tool, 400, {f"{n} gold": (n, ["--pooling=none"]) for n in (0, 1, 10, 50, 200)})


def pooling(tool: Tool) -> Scores:
    for size in (25, 150):
        yield from blocks(
            tool,
            size,
            {
                "alone": (0, []),
                "10 gold": (10, ["--pooling=none"]),
                "10 gold, groups": (10, ["--pooling=groups"]),
                "10 gold, time": (10, ["--pooling=time"]),
            },
        )


def scale(tool: Tool) -> Scores:
    """Samples of 30 rows in five classes, three of them with gold labels."""
    rng = np.random.default_rng(1)
    rows = simulated_ratings(rng)
    tool.fit(rows[:3000], "--classifier=lr")
    files = [tool.folder / "model.h5", tool.folder / "new.csv"]
    for count in (1000, 10_000):
        new = samples_of(
            rows[3000:6000], rng.multinomial(30, rng.dirichlet(np.full(5, 10), count)), rng
        )
        with_gold(new.reset_index(drop=True), 3, rng).to_csv(files[1], index=False)
        for flags in (
            "",
            "--gold=gold",
            "--pooling=time --gold=gold",
            "--pooling=time --gold=gold --mean --against=previous",
        ):
            # A child of this process would inherit its peak of memory.
            timer: Command = ["/usr/bin/time", "--format=%e %M", "-o", tool.folder / "time"]
            output_of([*timer, ORDQ, "estimate", *files, "--by=sample", *flags.split()])
            seconds, kilobytes = map(float, (tool.folder / "time").read_text().split())
            yield {"case": f"{count} {flags}", "seconds": seconds, "MB": kilobytes * 1024 / 1e6}


def cpu_seconds(tool: Tool, rows: pd.DataFrame, *flags: str) -> float:
    rows.drop(columns="label").to_csv(tool.folder / "new.csv", index=False)
    files = [tool.folder / "model.h5", tool.folder / "new.csv"]
    return timed([ORDQ, "estimate", *files, "--threads=1", *flags]).cpu


def classes(tool: Tool) -> Scores:
    """The mean, the changes and the report for 50 samples of 500 rows, on 10,000 labels."""
    rng = np.random.default_rng(1)
    flags = ["--by=sample", "--mean", "--against=previous", f"--report={tool.folder}/page.html"]
    for count in (10, 100):
        labels = rng.integers(count, size=35_000)
        features = rng.normal(size=(len(labels), 8))
        features[:, :3] += np.outer(labels / count, [10, 6, 3])
        features[:, 3] += 3 * np.sin(9 * labels / count)
        rows = pd.DataFrame(features.round(4)).add_prefix("x").assign(label=labels)
        tool.fit(rows[:10_000], "--classifier=lr")
        new = rows[10_000:].assign(sample=np.arange(25_000) // 500)
        yield {"case": f"{count} classes", "seconds": cpu_seconds(tool, new, *flags)}


def bootstrap(tool: Tool) -> Scores:
    """`kdey-hd` on letter, with 8,400 labelled rows and a sample of the other 11,600."""
    rows = pd.read_csv(DATA / "uci/letter.csv.gz")
    is_labelled = rows.pop("part") == "train"
    tool.fit(rows[is_labelled], "--method=kdey-hd")
    for case, flags in {"estimate": [], "with intervals": ["--interval"]}.items():
        yield {"case": case, "seconds": cpu_seconds(tool, rows[~is_labelled], *flags)}


def main() -> None:
    known: list[Callable[[Tool], Scores]] = [
        derived,
        rise,
        gold,
        pooling,
        scale,
        classes,
        bootstrap,
    ]
    benchmarks = {benchmark.__name__: benchmark for benchmark in known}
    parser = argparse.ArgumentParser()
    parser.add_argument("benchmark", choices=benchmarks)
    with tempfile.TemporaryDirectory() as folder:
        scores = pd.DataFrame(
            benchmarks[parser.parse_args().benchmark](Tool(ORDQ, [], Path(folder)))
        )
    print(scores.groupby("case", sort=False).mean().to_string(float_format="{:.4f}".format))


if __name__ == "__main__":
    main()

"""The 38 tasks with real shift as data sets of a job, and the scores of a study on them."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
DATA = Path(os.environ.get("ORDQ_DATA", ".")).resolve()


@dataclass(frozen=True)
class Split:
    """A task's rows, with the columns `part` and `sample`. Only `autopsy` has several."""

    task: str
    rows: pd.DataFrame
    is_series: bool = False


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA / f"{name}.csv.gz", dtype=str, keep_default_na=False)


def divided(rows: pd.DataFrame, by: list[str], trains: pd.Series, drop: str = "") -> pd.DataFrame:
    """Samples are numbered in the order of their values, and numbers sort as numbers."""
    samples = rows[by].map(lambda value: value.zfill(40)).groupby(by).ngroup()
    features = rows.drop(columns=[*by, *drop.split()])
    return features.assign(part=np.where(trains, "train", "test"), sample=samples)


def every_nth(values: pd.Series, step: int) -> pd.Series:
    return values.isin(sorted(set(values))[::step])


def natural_splits() -> Iterator[Split]:
    """Those of docs/statistics.md that are not in the corpus."""
    tweets = read("natural/semeval_5point")
    early = tweets[tweets["part"] != "2017test"]
    yield Split("semeval16", divided(early, ["topic"], early["part"] != "2016test"))
    yield Split("semeval17", divided(tweets, ["part", "topic"], tweets["part"] != "2017test"))
    deaths = read("natural/phmrc_adult")
    for site in sorted(set(deaths["site"])):
        yield Split("autopsy", divided(deaths, ["site"], deaths["site"] != site))
    for name in ("bike", "energy", "covid_tweets", "nepali_tweets"):
        steps = read(f"natural/time_{name}").drop(columns="date", errors="ignore")
        yield Split(name.split("_")[0], divided(steps, ["step"], steps["part"] != "test"), True)
    reviews = read("natural/amazon_instruments")
    old = reviews["month"] < "2013-01"
    yield Split("months", divided(reviews, ["month"], old, "product summary"), True)
    rare = reviews.groupby("product")["label"].transform("size") < 20
    yield Split("products", divided(reviews, ["product"], rare, "month summary"))
    passages = read("natural/llm_trec_relevance")
    yield Split("trec", divided(passages, ["query"], every_nth(passages["query"], 3)))
    ratings = read("natural/llm_summeval")
    yield Split("summeval", divided(ratings, ["system", "aspect"], every_nth(ratings["system"], 4)))


def real_splits() -> Iterator[Split]:
    for task in pd.read_csv(DATA / "corpus/tasks.csv").itertuples():
        yield Split(task.name, read(f"corpus/{task.name}"), task.split == "time")
    yield from natural_splits()


def uci_splits() -> Iterator[Split]:
    """The benchmark's validation rows stand for new data, and its test rows take no part."""
    for path in sorted(DATA.glob("uci/*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        rows = read(f"uci/{name}").query("part != 'test'")
        yield Split(name, rows.replace({"part": {"validation": "test"}}))


def datasets_table(splits: Iterator[Split], folder: Path) -> str:
    """Writes the splits' files. A data set is named TASK-NUMBER."""
    lines = ["[datasets]"]
    for number, split in enumerate(splits):
        path = folder / f"{split.task}-{number}.csv"
        split.rows.to_csv(path, index=False)
        keys = [f"path = {json.dumps(str(path))}"]
        keys += ['text = "text"'] * ("text" in split.rows) + ['time = "sample"'] * split.is_series
        lines.append(f"{path.stem} = {{ {', '.join(keys)} }}")
    return "\n".join(lines)


def scores_of(result: Path) -> pd.DataFrame:
    """By row and task: the mean absolute error, and the coverage, width and Winkler score."""
    frames = []
    with h5py.File(result) as file:
        for number, name in enumerate(file["datasets/name"].asstr()):
            own = file[f"results/{number}"]
            truth, low, high = own["test/true"][0], own["intervals/low"], own["intervals/high"]
            miss = np.maximum(np.maximum(low - truth, truth - high), 0)
            width = high[:] - low[:]
            each = {
                "error": np.abs(own["test/estimate"] - truth),
                "coverage": miss < 1e-9,
                "width": width,
                "score": width + 40 * miss,
            }
            known = own["training/shares"][0] > 0  # `estimate` prints no other class.
            means = {key: values[..., known].mean(axis=(1, 2)) for key, values in each.items()}
            rows = own["winners/method"].asstr()[:]
            frames.append(pd.DataFrame(means | {"row": rows, "task": name.rpartition("-")[0]}))
    return pd.concat(frames).groupby(["row", "task"]).mean()


def over_baselines(scores: pd.DataFrame) -> pd.DataFrame:
    """Errors over that of PCC, and Winkler scores over that of the default, in version 0.4.0."""
    baselines = pd.read_csv(DATA / "corpus/baselines.csv", index_col="task")
    return scores.assign(
        error=scores["error"].div(baselines["pcc"], level="task"),
        score=scores["score"].div(baselines["score"], level="task"),
    )


def summary_of(ratios: pd.DataFrame) -> dict[str, float]:
    """Of a line for each task."""
    return {
        "error": np.exp(np.log(ratios["error"]).mean()),
        "worst": ratios["error"].max(),
        "score": np.exp(np.log(ratios["score"]).mean()),
        "coverage": ratios["coverage"].mean(),
        "under 80%": (ratios["coverage"] < 0.8).sum(),
        "width": ratios["width"].mean(),
    }

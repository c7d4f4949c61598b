"""Plain counting against the default `fit` on four real time series, and the README's picture.

    bench/run counting

The data are in $ORDQ_DATA. docs/index.md gives the results. It draws docs/counting.svg from the
series whose ratio of errors is nearest to the geometric mean of all four.
"""

import io
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt  # type: ignore[import-not-found]
import numpy as np
import pandas as pd
from harness import ORDQ, ROOT, output_of
from matplotlib.dates import ConciseDateFormatter  # type: ignore[import-not-found]

DATA = Path(os.environ.get("ORDQ_DATA", "."))


@dataclass(frozen=True)
class Series:
    file: str
    title: str
    classes: dict[int, str]


SENTIMENTS = {-1: "negative", 0: "neutral", 1: "positive"}
SERIES = {
    "Bike rentals": Series(
        "time_bike", "Share of hours with {} 100 bike rentals", {0: "up to", 1: "over"}
    ),
    "Appliances energy": Series(
        "time_energy",
        "Share of readings with a {} use of energy",
        {0: "low", 1: "medium", 2: "high"},
    ),
    "COVID tweets": Series("time_covid_tweets", "Share of {} tweets on COVID-19", SENTIMENTS),
    "Nepali tweets": Series(
        "time_nepali_tweets", "Share of {} Nepali tweets on COVID-19", SENTIMENTS
    ),
}


def estimates(folder: Path, *flags: str) -> pd.DataFrame:
    model = folder / "model.h5"
    output_of([ORDQ, "fit", folder / "train.csv", "--label=label", "-o", model, *flags])
    text = output_of([ORDQ, "estimate", model, folder / "new.csv", "--by=step", "--format=csv"])
    return pd.read_csv(io.StringIO(text), index_col=["sample", "class"])[["estimate"]]


def compare(series: Series) -> pd.DataFrame:
    """For each later step and class: the truth, the count, and ordq's estimate."""
    rows = pd.read_csv(DATA / "natural" / f"{series.file}.csv.gz", keep_default_na=False)
    train, new = rows[rows["part"] != "test"], rows[rows["part"] == "test"]
    flags = ["--text=text"] if "text" in rows else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train.drop(columns=["part", "step", "date"]).to_csv(folder / "train.csv", index=False)
        new.drop(columns=["part", "date", "label"]).to_csv(folder / "new.csv", index=False)
        found = estimates(folder, *flags)
        found["count"] = estimates(folder, *flags, "--method=cc")["estimate"]
    truth = new.groupby("step")["label"].value_counts(normalize=True)
    found["truth"] = truth.reindex(found.index, fill_value=0)
    dates = pd.to_datetime(new.groupby("step")["date"].first())
    return found.join(dates, on="sample")


def error_of(found: pd.DataFrame, column: str) -> float:
    return float((found[column] - found["truth"]).abs().mean())


def draw(series: Series, found: pd.DataFrame) -> None:
    """It shows the most frequent class."""
    shown = int(found["truth"].groupby("class").mean().idxmax())
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ordq", "font.size": 11})
    steps = 100 * found.xs(shown, level="class").set_index("date").rolling("7D", center=True).mean()
    figure, axes = plt.subplots(figsize=(8.5, 3), layout="constrained")
    axes.plot(steps["truth"], color="black", lw=2, label="Truth")
    axes.plot(steps["count"], "--", color="#d55e00", lw=2, label="Plain counting")
    axes.plot(steps["estimate"], color="#0072b2", lw=2, label="ordq")
    axes.set_title(f"{series.title.format(series.classes[shown])} (7-day average)", loc="left")
    axes.yaxis.set_major_formatter("{x:.0f}%")
    axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
    axes.margins(x=0)
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(ROOT / "docs/counting.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    results = {name: compare(series) for name, series in SERIES.items()}
    print("| Series | Samples | Plain counting | ordq | Ratio |\n" + "|---" * 5 + "|")
    logs = {}
    for name, found in results.items():
        counted, ours = error_of(found, "count"), error_of(found, "estimate")
        samples = found["date"].nunique()
        print(f"| {name} | {samples} | {counted:.3f} | {ours:.3f} | {ours / counted:.2f} |")
        logs[name] = np.log(ours / counted)
    mean = np.mean(list(logs.values()))
    typical = min(logs, key=lambda name: abs(logs[name] - mean))
    print(f"\nThe geometric mean is {np.exp(mean):.2f}, so the picture shows {typical}.")
    draw(SERIES[typical], results[typical])


if __name__ == "__main__":
    main()

"""The default `fit` on artificial samples: its errors, its intervals and its warnings.

    bench/run shift uci|reviews|dresses|gold [--ordq BINARY] [--fit FLAGS]

The data are in $ORDQ_DATA. docs/statistics.md gives the results.
"""

import argparse
import json
import os
import shlex
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from harness import ORDQ, output_of
from numpy.typing import NDArray
from ppi_py import ppi_mean_ci

Array = NDArray[np.float64]
DATA = Path(os.environ.get("ORDQ_DATA", "."))
SAMPLE_SIZE = 500


@dataclass
class Tool:
    """A binary, the flags that its `fit` gets, and a folder for their files."""

    binary: Path
    flags: list[str]
    folder: Path

    def fit(self, rows: pd.DataFrame, *flags: str) -> None:
        rows.to_csv(self.folder / "train.csv", index=False)
        files: list[str | Path] = [self.folder / "train.csv", "-o", self.folder / "model.h5"]
        output_of([self.binary, "fit", *files, "--label=label", *flags, *self.flags])

    def scores(self, samples: list[pd.DataFrame]) -> pd.DataFrame:
        """For each sample: its mean error, coverage and width, and whether it drew a warning."""
        rows = pd.concat(samples, keys=range(len(samples)), names=["sample"]).droplevel(1)
        rows.drop(columns="label").to_csv(self.folder / "new.csv")
        files = [self.folder / "model.h5", self.folder / "new.csv"]
        flags = ["--by=sample", "--interval", "--format=json"]
        answer = json.loads(output_of([self.binary, "estimate", *files, *flags]))
        scores = []
        for sample, found in zip(samples, answer["samples"], strict=True):
            shares = sample["label"].astype(str).value_counts(normalize=True)
            truth = shares.reindex(answer["classes"], fill_value=0).to_numpy()
            estimate, low, high = (np.array(found[key]) for key in ("estimate", "low", "high"))
            scores.append(
                {
                    "error": np.abs(estimate - truth).mean(),
                    "coverage": ((low - 1e-9 <= truth) & (truth <= high + 1e-9)).mean(),
                    "width": (high - low).mean(),
                    "warned": float(bool(found["warnings"])),
                }
            )
        return pd.DataFrame(scores)


def draw(pool: pd.DataFrame, shares: Array, rng: np.random.Generator) -> list[pd.DataFrame]:
    """A sample for each row of shares. An item repeats only once its class has run out."""
    members = pool.groupby("label").indices.values()
    samples = []
    for counts in rng.multinomial(SAMPLE_SIZE, shares):
        parts = [np.resize(rng.permutation(m), n) for m, n in zip(members, counts, strict=True)]
        samples.append(pool.iloc[np.concatenate(parts)])
    return samples


def clothing_reviews() -> pd.DataFrame:
    rows = pd.read_csv(DATA / "clothing_reviews.csv.gz")
    return pd.DataFrame({"text": rows["Review Text"], "label": rows["Rating"]})


Results = Iterator[tuple[str, pd.DataFrame]]


def uci(tool: Tool) -> Results:
    """QuaPy's sets, fitted on 70% of the rows. Samples from the rest have uniform shares."""
    for path in sorted(DATA.glob("uci/*.csv.gz")):
        rows = pd.read_csv(path)
        is_test = rows.pop("part") == "test"
        tool.fit(rows[~is_test], "--unordered")
        rng = np.random.default_rng(1)
        shares = rng.dirichlet(np.ones(rows["label"].nunique()), 200)
        yield path.name.removesuffix(".csv.gz"), tool.scores(draw(rows[is_test], shares, rng))


def reviews(tool: Tool) -> Results:
    """Shares as in the corpus, from Dirichlet(30 times those), and uniform."""
    rows = clothing_reviews()
    natural = rows["label"].value_counts(normalize=True).sort_index().to_numpy()
    for labels, fits in ((300, 24), (5000, 4)):
        for seed in range(fits):
            rng = np.random.default_rng(seed)
            shuffled = rows.sample(frac=1, random_state=rng)
            tool.fit(shuffled[:labels], "--text=text")
            for name, shares in {
                "no shift": np.tile(natural, (20, 1)),
                "mild shift": rng.dirichlet(30 * natural, 20),
                "uniform shares": rng.dirichlet(np.ones(5), 20),
            }.items():
                yield f"{labels} labels, {name}", tool.scores(draw(shuffled[labels:], shares, rng))


def dresses(tool: Tool) -> Results:
    """Fitted on two thirds of the reviews that mention dresses."""
    rows = clothing_reviews()
    of_dresses = rows["text"].str.contains(r"\bdress", case=False)
    jeans = rows[rows["text"].str.contains(r"\bjeans", case=False) & ~of_dresses]
    for seed in range(5):
        rng = np.random.default_rng(seed)
        shuffled = rows[of_dresses].sample(frac=1, random_state=rng)
        labelled, rest = shuffled[: 2 * len(shuffled) // 3], shuffled[2 * len(shuffled) // 3 :]
        tool.fit(labelled, "--text=text")
        yield "all jeans", tool.scores([jeans])
        for name, pool in {"jeans": jeans, "dresses": rest}.items():
            for size in (50, 500):
                samples = [pool.sample(size, random_state=rng) for _ in range(40)]
                yield f"{size} {name}", tool.scores(samples)
        shares = rng.dirichlet(np.ones(5), 40)
        yield f"{SAMPLE_SIZE} dresses, uniform shares", tool.scores(draw(rest, shares, rng))


def ppi_scores(gold: pd.DataFrame, rest: pd.DataFrame) -> pd.DataFrame:
    """ppi-python's tuned interval for each class's share, from whether the model named it."""
    scores = []
    for label in sorted(rest["label"].unique()):
        columns = (gold["label"], gold["answer"], rest["answer"])
        low, high = np.ravel(
            ppi_mean_ci(*((c == label).to_numpy(float) for c in columns), alpha=0.05)
        )
        truth = (rest["label"] == label).mean()
        error = abs((low + high) / 2 - truth)
        scores.append({"error": error, "coverage": low <= truth <= high, "width": high - low})
    return pd.DataFrame(scores).mean().to_frame().T


def gold(tool: Tool) -> Results:
    """`--shift none` on 200 random rows with language models' labels; the sample is the rest."""
    for name, column in {
        "politeness": "gpt4o_label",
        "summeval": "gpt-4o",
        "trec_relevance": "willia-umbrela1",
    }.items():
        rows = pd.read_csv(DATA / f"natural/llm_{name}.csv.gz")
        rows = rows.filter(regex="^(?!Feature_|system|aspect|query)")
        models = ",".join(rows.columns.drop("label"))
        rows["answer"] = rows[column].replace({"impolite": 0, "polite": 1}).astype(int)
        for seed in range(300):
            shuffled = rows.sample(frac=1, random_state=seed)
            for case, columns in {"one model": "answer", "all models": models}.items():
                tool.fit(shuffled[:200], f"--predictions={columns}", "--shift=none")
                yield f"{name}, ordq on {case}", tool.scores([shuffled[200:]])
            yield f"{name}, ppi-python", ppi_scores(shuffled[:200], shuffled[200:])


def main() -> None:
    benchmarks = {benchmark.__name__: benchmark for benchmark in (uci, reviews, dresses, gold)}
    parser = argparse.ArgumentParser()
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--ordq", type=Path, default=ORDQ)
    parser.add_argument("--fit", type=shlex.split, default=[])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = benchmarks[arguments.benchmark](Tool(arguments.ordq, arguments.fit, Path(folder)))
        scores = pd.concat(scores.assign(case=case) for case, scores in results)
    means = scores.astype({"coverage": float}).groupby("case", sort=False).mean()
    if arguments.benchmark == "uci":
        means.loc["mean"] = means.mean()
    print(means.to_string(float_format="{:.4f}".format))


if __name__ == "__main__":
    main()

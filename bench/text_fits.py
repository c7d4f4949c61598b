"""Times TF-IDF and ten logistic regressions on the clothing reviews, in ordq and in scikit-learn,
and then those and the default `fit` in ordq alone on ten times the text. Each has one thread."""

import csv
import gzip
import os
import random
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

from harness import BUILD, ORDQ, ROOT, Command, output_of, timed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

FITS: Command = [BUILD / "bench_fit_times", ROOT / "bench" / "reviews-lr.toml"]


def read_reviews() -> list[tuple[str, str]]:
    with gzip.open(Path(os.environ["ORDQ_DATA"], "clothing_reviews.csv.gz"), "rt") as file:
        return [(row["Rating"], row["Review Text"]) for row in csv.DictReader(file)]


def seconds_in(report: str) -> tuple[float, float]:
    """For the encoding, and for all fits."""
    first, *rest = (float(line.split()[0]) for line in report.splitlines())
    return first, sum(rest)


def run_peer(reviews: list[tuple[str, str]], tolerance: float) -> tuple[float, float]:
    stars = [label for label, _ in reviews]
    training = train_test_split(reviews, train_size=10_000, stratify=stars, random_state=0)[0]
    labels, texts = zip(*training, strict=True)
    start = time.process_time()
    rows = TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True).fit_transform(texts)
    encoded = time.process_time()
    for c in [0.001, 0.01, 0.1, 1, 10]:
        for weights in [None, "balanced"]:
            model = LogisticRegression(C=c, class_weight=weights, tol=tolerance, max_iter=10_000)
            model.fit(rows, labels)
    return encoded - start, time.process_time() - encoded


def time_on(path: Path, items: int) -> None:
    # Through `time`, as a child of this process would start with its memory.
    command = ["/usr/bin/time", "-f", "%M", *FITS, f"data.path={path}", f"data.train={items}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    encoding, fits = seconds_in(done.stdout)
    columns = ["--label=Rating", "--text=Review Text"]
    default = timed([ORDQ, "fit", path, *columns, "--threads=1", "-o", path.with_suffix(".h5")])
    print(
        f"{items} texts, {done.stdout.split()[2]} terms: TF-IDF {encoding:.2f} s, "
        f"fits {fits:.2f} s, {int(done.stderr) * 1024 / 1e6:.0f} MB; default {default.cpu:.2f} s"
    )


def measure_growth(reviews: list[tuple[str, str]], path: Path) -> None:
    """First on real reviews. Past those, a text is the halves of two with one rating."""
    rng = random.Random(0)
    by_label = {label: [t for own, t in reviews if own == label] for label in "12345"}

    def mixed(label: str, text: str) -> tuple[str, str]:
        first, second = text.split(), rng.choice(by_label[label]).split()
        return label, " ".join(first[: len(first) // 2] + second[len(second) // 2 :])

    for items in [2000, 20_000, 10_000, 100_000]:
        count = items * 11 // 10
        real = items in [2000, 20_000]
        rows = (
            rng.sample(reviews, count)
            if real
            else [mixed(*r) for r in rng.choices(reviews, k=count)]
        )
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([("Rating", "Review Text"), *rows])
        time_on(path, items)


def main() -> None:
    reviews = read_reviews()
    rounds = [(seconds_in(output_of(FITS)), run_peer(reviews, 1e-4)) for _ in range(3)]
    ours, theirs = (min(side, key=sum) for side in zip(*rounds, strict=True))
    times = {
        "ordq": ours,
        "scikit-learn": theirs,
        "scikit-learn, tol=1e-7": run_peer(reviews, 1e-7),
    }
    for name, (encoding, fits) in times.items():
        ratio = (encoding + fits) / sum(ours)
        print(f"{name:24}TF-IDF {encoding:.2f} s, fits {fits:.2f} s, {ratio:.1f} times ordq's")
    with tempfile.TemporaryDirectory() as folder:
        measure_growth(reviews, Path(folder, "reviews.csv"))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()

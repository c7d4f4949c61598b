"""The default `ordq fit`, against that of version 0.3.1, which is built from git.

Each side has one thread and one round. The error is the mean absolute one on 200 samples of 500
held-out rows, whose shares are uniform on the simplex.
"""

import io
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from harness import BUILD, ORDQ, ROOT, output_of, timed
from race import Race

RELEASE, COMMIT = "0.3.1", "37393f3"
SAMPLES, SIZE = 200, 500


@dataclass(frozen=True)
class Task:
    labelled: pd.DataFrame
    held_out: pd.DataFrame


@dataclass(frozen=True)
class Outcome:
    seconds: float
    error: float
    megabytes: float


def released_ordq() -> Path:
    folder = BUILD / f"release-{RELEASE}"
    program = folder / "build" / "ordq"
    if not program.exists():
        folder.mkdir(exist_ok=True)
        script = f"git -C {shlex.quote(str(ROOT))} archive {COMMIT} | tar -x"
        subprocess.run(script, shell=True, cwd=folder, check=True)
        output_of(["cmake", "-S", folder, "-B", program.parent, "-G", "Ninja"])
        output_of(["cmake", "--build", program.parent, "--parallel", "2", "--target", "ordq"])
    return program


def uci_tasks() -> dict[str, Task]:
    tasks = {}
    for path in sorted(Path(os.environ["ORDQ_DATA"], "uci").glob("*.csv.gz")):
        rows = pd.read_csv(path, dtype={"label": str})
        is_test = rows.pop("part") == "test"
        tasks[path.name.removesuffix(".csv.gz")] = Task(rows[~is_test], rows[is_test])
    return tasks


def normal_classes(rows: int, columns: int, classes: int) -> Task:
    """The classes' centres are about four standard deviations apart."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(classes, columns)) * np.sqrt(8 / columns)

    def draw(count: int) -> pd.DataFrame:
        labels = np.arange(count) % classes
        values = (centres[labels] + rng.normal(size=(count, columns))).round(4)
        return pd.DataFrame(values).add_prefix("x").assign(label=[f"c{k}" for k in labels])

    return Task(draw(rows), draw(5000))


def write_samples(held_out: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Returns the true shares, a row for each sample."""
    rng = np.random.default_rng(0)
    labels = pd.factorize(held_out["label"])[0]
    sizes = np.bincount(labels)
    count = min(SAMPLES, 10_000_000 // (SIZE * held_out.shape[1]))
    chances = [(shares / sizes)[labels] for shares in rng.dirichlet(np.ones(len(sizes)), count)]
    drawn = np.concatenate([rng.choice(len(labels), SIZE, p=own) for own in chances])
    lines = np.array(held_out.drop(columns="label").to_csv(index=False).splitlines())
    numbers = np.repeat(np.arange(count), SIZE)
    rows = (f"{number},{line}\n" for number, line in zip(numbers, lines[1 + drawn], strict=True))
    path.write_text(f"sample,{lines[0]}\n" + "".join(rows))
    return pd.crosstab(numbers, held_out["label"].to_numpy()[drawn], normalize="index")


def outcomes(task: Task, programs: list[Path]) -> list[Outcome]:
    found = []
    with tempfile.TemporaryDirectory() as folder:
        labelled, samples = Path(folder, "labelled.csv"), Path(folder, "samples.csv")
        task.labelled.to_csv(labelled, index=False)
        truth = write_samples(task.held_out, samples)
        for number, program in enumerate(programs):
            model = Path(folder, f"{number}.h5")
            options = ["--label=label", "--unordered", "--threads=1"]
            seconds = timed([program, "fit", labelled, *options, "-o", model]).cpu
            text = output_of([program, "estimate", model, samples, "--by=sample", "--format=csv"])
            table = pd.read_csv(io.StringIO(text), dtype={"class": str})
            shares = table.pivot(index="sample", columns="class", values="estimate")
            error = float((shares - truth).abs().mean(axis=None))
            found.append(Outcome(seconds, error, model.stat().st_size / 1e6))
    return found


def race_on(work: str, tasks: list[Task]) -> Race:
    ours, theirs = zip(*(outcomes(task, [ORDQ, released_ordq()]) for task in tasks), strict=True)
    errors = [np.mean([own.error for own in side]) for side in (ours, theirs)]
    largest = [max(own.megabytes for own in side) for side in (ours, theirs)]
    return Race(
        f"The default `fit` on {work}",
        f"ordq {RELEASE}",
        sum(own.seconds for own in ours),
        sum(own.seconds for own in theirs),
        "errors {:.4f} and {:.4f}; models of up to {:.1f} and {:.1f} MB".format(*errors, *largest),
    )


def races() -> Iterator[Race]:
    yield race_on("the 21 UCI sets", list(uci_tasks().values()))
    yield race_on("500 rows in 50 classes", [normal_classes(500, 20, 50)])
    yield race_on("1,000 rows of 1,000 columns", [normal_classes(1000, 1000, 5)])

"""`ordq unfold` on toy experiments: its errors, its intervals and its speed.

    bench/run unfolding spectra|development|simulations|strengths|fact|speed

docs/unfolding.md gives the results. The default's constants were set on `development` alone.
"""

import argparse
import io
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from harness import ORDQ, Command, output_of
from numpy import exp
from numpy.typing import NDArray
from scipy.stats import norm

Array = NDArray[np.float64]
Scores = Iterator[dict[str, float | str]]
TOYS = 200


@dataclass
class Experiment:
    """Gaussian smearing, into twice as many cells as bins, on the same range."""

    name: str
    density: Callable[[Array], Array]
    low: float
    high: float
    bins: int
    smearing: float
    events: float

    def __post_init__(self) -> None:
        points = np.linspace(self.low, self.high, 100 * self.bins + 1)
        self.points = (points[1:] + points[:-1]) / 2
        self.chances = self.density(self.points) / self.density(self.points).sum()
        self.truth = self.events * self.chances.reshape(self.bins, -1).sum(axis=1)
        cell_edges = np.linspace(self.low, self.high, 2 * self.bins + 1)
        by_bin = zip(
            np.split(self.points, self.bins), np.split(self.chances, self.bins), strict=True
        )
        columns = [
            np.diff(norm.cdf(cell_edges[:, None], places, self.smearing), axis=0)
            @ weights
            / weights.sum()
            for places, weights in by_bin
        ]
        self.response = np.transpose(columns)

    def edges(self, factor: int = 1) -> str:
        return f"{self.low}:{self.high}:{factor * self.bins}"

    def toys(self, count: int) -> Array:
        expected = self.response @ self.truth
        return np.random.default_rng(1).poisson(expected, (count, len(expected))).astype(float)

    def simulate(self, rng: np.random.Generator) -> pd.DataFrame:
        true = rng.choice(self.points, rng.poisson(self.events), p=self.chances)
        return pd.DataFrame({"true": true, "measured": rng.normal(true, self.smearing)})

    def files(self, folder: Path, observed: Array) -> Command:
        for name, values in {
            "R": self.response,
            "Q": observed,
            "E": self.response.sum(axis=0).clip(0, 1),
        }.items():
            np.savetxt(folder / f"{name}.csv", values, delimiter=",")
        flags = {"response": "R", "observed": "Q", "efficiencies": "E"}
        return [
            *(f"--{flag}={folder / name}.csv" for flag, name in flags.items()),
            f"--edges={self.edges()}",
        ]


SPECTRA = [
    Experiment("steep", lambda x: exp(-4 * x), 0, 2.3, 12, 0.15, 1e6),
    Experiment("steep, few events", lambda x: exp(-4 * x), 0, 2.3, 12, 0.15, 1e4),
    Experiment("knee", lambda x: exp(-2 * x - 2 * (x - 1.2).clip(0)), 0, 2.3, 20, 0.15, 1e5),
    Experiment(
        "two peaks",
        lambda x: 0.2 * norm.pdf(x + 2) + 0.5 * norm.pdf(x - 2) + 0.3 / 14,
        -7,
        7,
        30,
        1,
        1e4,
    ),
    Experiment(
        "bump", lambda x: exp(-2 * x) + 0.04 * exp(-((x - 1.2) ** 2) / 0.02), 0, 2.3, 23, 0.15, 1e5
    ),
]
DEVELOPMENT = [
    Experiment("slope", lambda x: exp(-3 * x), 0, 3, 15, 0.2, 3e4),
    Experiment("power law", lambda x: x**-2.7, 1, 10, 18, 0.4, 2e5),
    Experiment("ankle", lambda x: exp(-3 * x) + 0.03 * exp(-x), 0, 3, 20, 0.15, 2e5),
    Experiment("break", lambda x: exp(-x - 2.5 * (x - 1.4).clip(0)), 0, 3, 18, 0.2, 5e4),
    Experiment("cutoff", lambda x: exp(-1.5 * x - exp(2 * (x - 2.5))), 0, 3, 16, 0.2, 1e5),
    Experiment(
        "line", lambda x: exp(-1.5 * x) + 0.07 * exp(-((x - 1.3) ** 2) / 0.04), 0, 3, 24, 0.2, 1e5
    ),
    Experiment(
        "faint line", lambda x: exp(-x) + 0.05 * exp(-((x - 2) ** 2) / 0.03), 0, 3, 25, 0.17, 6e4
    ),
    Experiment(
        "dip", lambda x: exp(-x) * (1 - 0.4 * exp(-((x - 1) ** 2) / 0.05)), 0, 3, 20, 0.2, 5e4
    ),
    Experiment("resonance", lambda x: 1 / (1 + x**2), -6, 6, 24, 0.6, 2e4),
    Experiment(
        "three peaks",
        lambda x: (
            0.03 + 0.3 * norm.pdf(x + 4) + 0.2 * norm.pdf(x, 0, 1.3) + 0.4 * norm.pdf(x - 3.5)
        ),
        -8,
        8,
        32,
        0.9,
        2e4,
    ),
    Experiment(
        "humps",
        lambda x: 0.025 + 0.4 * norm.pdf(x, -2.2, 1.1) + 0.25 * norm.pdf(x, 2.4, 0.9),
        -6.5,
        6.5,
        26,
        0.9,
        7e3,
    ),
    Experiment("small peak", lambda x: norm.pdf(x, 0.3, 1.2), -3, 3, 9, 0.8, 300),
    Experiment(
        "small threshold", lambda x: exp(-1.5 * x) * norm.cdf(x, 0.6, 0.3), 0, 3, 10, 0.4, 500
    ),
    Experiment("small bend", lambda x: exp(-x - 0.3 * x**2), 0, 3, 10, 0.3, 1000),
    Experiment("faint bend", lambda x: exp(-2 * x - 0.05 * x**2), 0, 3, 14, 0.2, 5e4),
]


def unfold(*arguments: str | Path) -> Array:
    """The estimates, the low ends and the high ends, each by sample and bin."""
    table = pd.read_csv(
        io.StringIO(output_of([ORDQ, "unfold", *arguments, "--counts", "--format=csv"]))
    )
    return np.array(table[["estimate", "low", "high"]]).T.reshape(3, table["sample"].nunique(), -1)


def error_of(estimates: Array, truth: Array) -> float:
    return float(np.sqrt(np.mean((estimates / truth - 1) ** 2)))


def scores_of(found: Array, truth: Array) -> dict[str, float]:
    estimates, low, high = found
    covered = (low <= truth) & (truth <= high)
    error = error_of(estimates, truth)
    return {
        "error": error,
        "coverage": covered.mean(),
        "worst bin": covered.mean(axis=0).min(),
        "width / error": np.mean((high - low) / truth) / error,
    }


def best_ibu(experiment: Experiment, observed: Array) -> float:
    """From a flat start, at the number of steps that suits all toys best."""
    response, estimates, errors = experiment.response, np.ones((len(observed), experiment.bins)), []
    for _ in range(1000):
        estimates *= (observed / (estimates @ response.T)) @ response / response.sum(axis=0)
        errors.append(error_of(estimates, experiment.truth))
    return min(errors)


def with_exact_response(experiments: list[Experiment], folder: Path) -> Scores:
    for experiment in experiments:
        observed = experiment.toys(TOYS)
        scores = scores_of(unfold(*experiment.files(folder, observed)), experiment.truth)
        yield {"case": experiment.name, "best IBU": best_ibu(experiment, observed), **scores}


def spectra(folder: Path) -> Scores:
    return with_exact_response(SPECTRA, folder)


def development(folder: Path) -> Scores:
    return with_exact_response(DEVELOPMENT, folder)


def event_files(folder: Path, experiment: Experiment, rng: np.random.Generator) -> Command:
    # NumPy's format is much faster to write than CSV.
    for name in ("events", "data"):
        np.save(folder / f"{name}.npy", experiment.simulate(rng).to_numpy())
    return [
        *(f"--{name}={folder / name}.npy" for name in ("events", "data")),
        "--true=1",
        "--measured=2",
        f"--edges={experiment.edges()}",
        f"--measured-edges={experiment.edges(2)}",
    ]


def simulations(folder: Path) -> Scores:
    """Each toy has its own simulation, which is as large as the data."""
    rng = np.random.default_rng(2)
    for experiment in SPECTRA:
        found = [unfold(*event_files(folder, experiment, rng)) for _ in range(TOYS)]
        yield {
            "case": experiment.name,
            **scores_of(np.concatenate(found, axis=1), experiment.truth),
        }


def strengths(folder: Path) -> Scores:
    """The errors of the classical methods, at a usual strength and at the automatic one."""
    settings = {
        "ibu": ["--method=ibu", "--param=max_iter=4"],
        "ibu, auto": ["--method=ibu"],
        "run": ["--method=run"],
        "run, auto": ["--method=run", "--param=tau=auto"],
        "o-acc": ["--method=o-acc"],
        "o-acc, auto": ["--method=o-acc", "--param=tau=auto"],
    }
    for experiment in SPECTRA:
        files = [*experiment.files(folder, experiment.toys(TOYS)), "--no-interval"]
        errors = {
            name: error_of(unfold(*files, *flags)[0], experiment.truth)
            for name, flags in settings.items()
        }
        yield {"case": experiment.name, **errors}


def fact(folder: Path) -> Scores:
    """600 events train. The sample is the other 400, or a harder or softer spectrum of them."""
    with h5py.File(Path(os.environ["ORDQ_DATA"]) / "fact_gamma_1000.hdf5") as file:
        columns = {
            name: values[:] for name, values in file["events"].items() if values.dtype.kind in "fi"
        }
    energies = np.log10(columns["corsika_event_header_total_energy"])
    cuts = np.arange(2.7, 3.8, 0.15).round(2)

    def write(name: str, rows: NDArray[np.int64]) -> Path:
        with h5py.File(folder / name, "w") as part:
            for column, values in columns.items():
                part[f"events/{column}"] = values[rows]
        return folder / name

    for seed in range(20):
        rng = np.random.default_rng(seed)
        training, rest = np.split(rng.permutation(1000), [600])
        samples = {
            name: rest[rng.random(400) < 10 ** (tilt * (energies[rest] - pivot))]
            for name, tilt, pivot in [("same", 0, 0), ("harder", 0.7, 3.6), ("softer", -0.7, 2.7)]
        }
        files = [write(name, rows) for name, rows in samples.items()]
        truth = [
            np.bincount(np.digitize(energies[r], cuts), minlength=9) / len(r)
            for r in samples.values()
        ]
        fitting: Command = [
            write("training", training),
            "--input-format=fact",
            "--label=log10_energy",
        ]
        fitting += [
            f"--cuts={','.join(map(str, cuts))}",
            "--classifier=forest",
            "-o",
            folder / "model.h5",
        ]
        for method in ("smooth", "bayes", "ibu", "run", "pcc"):
            output_of([ORDQ, "fit", *fitting, f"--method={method}"])
            text = output_of(
                [ORDQ, "estimate", folder / "model.h5", *files, "--interval", "--format=csv"]
            )
            found = pd.read_csv(io.StringIO(text)).assign(truth=np.concatenate(truth))
            yield {
                "case": method,
                "error": abs(found["estimate"] - found["truth"]).mean(),
                "coverage": found["truth"].between(found["low"], found["high"]).mean(),
                "width": (found["high"] - found["low"]).mean(),
            }


def measured(folder: Path, *arguments: str | Path) -> dict[str, float]:
    """The fastest of three runs. A child of this process would inherit its peak of memory."""
    timer: Command = ["/usr/bin/time", "--format=%e %M", "-o", folder / "time"]
    runs = []
    for _ in range(3):
        output_of(
            [*timer, ORDQ, "unfold", *arguments, "--threads=1", "--covariance", folder / "C.csv"]
        )
        runs.append([float(word) for word in (folder / "time").read_text().split()])
    seconds, kilobytes = min(runs)
    return {"seconds": seconds, "MB": kilobytes * 1024 / 1e6}


def speed(folder: Path) -> Scores:
    """On one thread, with the covariance written to a file."""
    for bins, smearing in [(40, 0.08), (600, 0.01)]:
        experiment = Experiment("", SPECTRA[-1].density, 0, 2.3, bins, smearing, 1e6)
        experiment.response = (1e5 * experiment.response).round() / 1e5
        yield {
            "case": f"{bins} bins",
            **measured(folder, *experiment.files(folder, experiment.toys(1))),
        }
    rows = (
        SPECTRA[0]
        .simulate(np.random.default_rng(3))
        .to_csv(index=False, header=False, float_format="%.6f")
    )
    for millions in (1, 10):
        (path := folder / "events.csv").write_text("t,m\n" + rows * millions)
        flags: Command = [
            "--events",
            path,
            "--data",
            path,
            "--true=t",
            "--measured=m",
            "--edges=0:2.3:40",
        ]
        yield {"case": f"{millions} million events, twice", **measured(folder, *flags)}


def main() -> None:
    known = [spectra, development, simulations, strengths, fact, speed]
    benchmarks = {benchmark.__name__: benchmark for benchmark in known}
    parser = argparse.ArgumentParser()
    parser.add_argument("benchmark", choices=benchmarks)
    with tempfile.TemporaryDirectory() as folder:
        scores = pd.DataFrame(benchmarks[parser.parse_args().benchmark](Path(folder)))
    print(scores.groupby("case", sort=False).mean().to_string(float_format="{:.4f}".format))


if __name__ == "__main__":
    main()

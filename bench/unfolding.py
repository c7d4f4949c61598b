"""`unfold` on toy experiments: its errors, its intervals, its theory test and its speed.

    bench/run unfolding family|planes|weights|theory|strengths|fact|speed

docs/unfolding.md gives the results. The spectra are not those on which the constants were fitted.
"""

import argparse
import io
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import hist
import numpy as np
import pandas as pd
from harness import ORDQ, Command, output_of
from numpy.typing import NDArray
from scipy.stats import gmean, kstest
from spectra import Array, Experiment
from unfolding_toys import ROUTES, Analysis, counts_of

Scores = Iterator[dict[str, float | str]]
FIRST_SEED = 20_000


def accuracy(name: str, experiments: list[Experiment], count: int) -> Scores:
    """The geometric means of the error over IBU's, and the coverage of all bins."""
    rows, coverages = [], []
    for experiment in experiments:
        analysis, toys = Analysis(experiment), experiment.toys(count)
        of_ibu = {
            start: analysis.best_ibu(toys, start == "flat") for start in ["simulation", "flat"]
        }
        for route in ROUTES:
            spectra = analysis.unfold(route, list(toys))
            error = analysis.error_of(counts_of(spectra))
            rows.append(
                {"route": route}
                | {f"over IBU from {start}": error / own for start, own in of_ibu.items()}
            )
            coverages.append(analysis.covered(spectra))
    for route, own in pd.DataFrame(rows).groupby("route"):
        covered = np.concatenate([coverages[row] for row in own.index])
        ratios = {str(column): gmean(own[column]) for column in own.columns[1:]}
        yield {
            "case": f"{name}, {route}",
            **ratios,
            "coverage": covered.mean(),
            "bins under 80%": float(np.mean(covered < 0.8)),
        }


def fresh(count: int, bins: tuple[int, ...] = ()) -> list[Experiment]:
    return [Experiment(FIRST_SEED + number, bins) for number in range(count)]


def family(_: Path) -> Scores:
    return accuracy("one axis", fresh(100), 50)


def planes(_: Path) -> Scores:
    yield from accuracy("8 x 4", fresh(30, (8, 4)), 30)
    yield from accuracy("20 x 20", fresh(10, (20, 20)), 15)


def weighted(experiment: Experiment, counts: NDArray[Any], weights: Array | float) -> Any:
    histogram = hist.Hist(
        hist.axis.Variable(*experiment.cell_edges()), storage=hist.storage.Weight()
    )
    histogram[...] = np.stack([counts * weights, counts * weights**2], -1)
    return histogram


def weights(_: Path) -> Scores:
    """Triggers keep every 50th and every 7th event of the lower thirds of the cells. The background
    has as many events as the signal, and is measured for half as long."""
    for experiment in fresh(40):
        analysis, rng = Analysis(experiment), np.random.default_rng(experiment.seed)
        expected = experiment.expected
        prescales = np.array([50.0, 7, 1])[np.arange(len(expected)) * 3 // len(expected)]
        toys = [
            weighted(experiment, rng.poisson(expected / prescales), prescales) for _ in range(25)
        ]
        yield {
            "case": "prescaled",
            "coverage": analysis.covered(analysis.unfold("histograms", toys)).mean(),
        }
        background = np.full_like(expected, expected.mean())
        spectra = [
            analysis.unfold(
                "histograms",
                [rng.poisson(expected + background)],
                background=weighted(experiment, rng.poisson(background / 2), 2.0),
            )[0]
            for _ in range(15)
        ]
        yield {"case": "on and off", "coverage": analysis.covered(spectra).mean()}


def theory(_: Path) -> Scores:
    """The p-values of the true spectrum, each with a simulation and data of its own."""
    found: dict[str, list[float]] = {}
    for experiment in fresh(400):
        analysis = Analysis(experiment)
        for route in ROUTES:
            (spectrum,) = analysis.unfold(route, list(experiment.toys(1)), theory=experiment.truth)
            (test,) = spectrum.theories.values()
            found.setdefault(
                f"{route}, {'with' if experiment.features else 'no'} features", []
            ).append(test.p_value)
    for case, values in sorted(found.items()):
        shares = {
            f"under {level}": float(np.mean(np.less(values, level))) for level in [0.01, 0.05, 0.5]
        }
        yield {
            "case": case,
            "tests": len(values),
            **shares,
            "p of uniformity": kstest(values, "uniform").pvalue,
        }


def strengths(_: Path) -> Scores:
    """The classical methods' errors over the default's, at usual and automatic strengths."""
    settings: dict[str, dict[str, Any]] = {
        "ibu": {"method": "ibu", "max_iter": 4},
        "ibu, auto": {"method": "ibu"},
        "run": {"method": "run"},
        "run, auto": {"method": "run", "tau": "auto"},
        "o-acc": {"method": "o-acc"},
        "o-acc, auto": {"method": "o-acc", "tau": "auto"},
    }
    errors = []
    for experiment in fresh(30):
        analysis, toys = Analysis(experiment), list(experiment.toys(5))
        errors.append(
            [
                analysis.error_of(counts_of(analysis.unfold("histograms", toys, **own)))
                for own in [{}, *settings.values()]
            ]
        )
    default, *others = gmean(errors)
    for name, error in zip(settings, others, strict=True):
        yield {"case": name, "error": error / default}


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
    """From CSV files of events, on one thread, with the covariance written to a file."""
    rng = np.random.default_rng(3)
    true = rng.exponential(0.4, (1_000_000, 2))
    for bins, millions in [([40], 1), ([40], 10), ([600], 1), ([20, 20], 1)]:
        axes = range(len(bins))
        columns = {f"t{axis}": true[:, axis] for axis in axes}
        columns |= {f"m{axis}": rng.normal(true[:, axis], 0.7 / bins[axis]) for axis in axes}
        simulation = pd.DataFrame(columns)
        data = simulation[rng.random(len(true)) < np.exp(-true[:, 0]) / 2]
        flags: Command = [
            f"--{name}=" + ",".join(f"{name[0]}{axis}" for axis in axes)
            for name in ["true", "measured"]
        ]
        for name, events in {"events": simulation, "data": data}.items():
            header, rows = events.to_csv(index=False, float_format="%.6f").split("\n", 1)
            (folder / f"{name}.csv").write_text(header + "\n" + rows * millions)
            flags += [f"--{name}", folder / f"{name}.csv"]
        flags += [
            f"--{name}=0:1:{factor * own}"
            for own in bins
            for name, factor in [("edges", 1), ("measured-edges", 2)]
        ]
        yield {
            "case": f"{bins} bins, {millions} million simulated events",
            **measured(folder, *flags),
        }


def main() -> None:
    known = [family, planes, weights, theory, strengths, fact, speed]
    benchmarks = {benchmark.__name__: benchmark for benchmark in known}
    parser = argparse.ArgumentParser()
    parser.add_argument("benchmark", choices=benchmarks)
    with tempfile.TemporaryDirectory() as folder:
        scores = pd.DataFrame(benchmarks[parser.parse_args().benchmark](Path(folder)))
    print(scores.groupby("case", sort=False).mean().to_string(float_format="{:.4f}".format))


if __name__ == "__main__":
    main()

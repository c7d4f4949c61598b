import csv
import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from analyst import write
from driver import command, ordq, refusal, rows_of

EDGES = np.linspace(0, 2, 11)
PLAIN_STEPS = ["--method=ibu", "--param=max_iter=4"]


def events(rng, count, slope, shift=0.0):
    """An exponential from -0.5 on, so that events enter from both sides. A fifth is lost."""
    true = rng.exponential(1 / slope, count) - 0.5
    measured = rng.normal(true + shift, 0.12)
    return {"t": true, "m": np.where(rng.random(count) < 0.8, measured, np.nan)}


def expected(count, slope):
    return -count * np.diff(np.exp(-slope * (EDGES + 0.5)))


@pytest.fixture
def files(tmp_path):
    def write_both(simulation, data):
        paths = [write(tmp_path / "sim.csv", *simulation), write(tmp_path / "data.csv", *data)]
        columns = ["--true=t", "--measured=m", "--edges=0:2:10", "--counts"]
        return ["unfold", "--events", paths[0], "--data", paths[1], *columns]

    return write_both


@pytest.fixture
def usual(files, rng):
    return files([events(rng, 30_000, 1.5)], [events(rng, 10_000, 2)])


def spectrum(*arguments):
    rows = rows_of(*arguments, "--format=csv")
    return {key: np.array([float(row[key]) for row in rows]) for key in list(rows[0])[2:-1]}


def parts_of(folder, *arguments):
    ordq(*arguments, "--covariance", folder / "C.csv")
    parts = {}
    for row in csv.DictReader((folder / "C.csv").read_text().splitlines()):
        parts.setdefault(row["part"], []).append(float(row["covariance"]))
    return {part: np.reshape(v, (int(len(v) ** 0.5), -1)) for part, v in parts.items()}


def test_weights_losses_fakes_and_flow_leave_the_true_counts(files, rng):
    def fakes(count):
        return {"t": [""] * count, "m": rng.uniform(0, 2, count)}

    flat = events(rng, 100_000, 1)
    flat["w"] = np.exp(-(flat["t"] + 0.5)) * 2
    unfold = files(
        [flat, fakes(10_000) | {"w": [1] * 10_000}], [events(rng, 50_000, 2), fakes(5000)]
    )
    found = spectrum(*unfold, "--weight=w", "--measured-edges=0:2:20", "--fakes-error=0")
    truth = expected(50_000, 2)
    assert found["estimate"][:7] == pytest.approx(truth[:7], rel=0.08)
    assert np.mean((found["low"] < truth) & (truth < found["high"])) >= 0.9
    assert (found["high"] - found["low"])[0] < 0.15 * truth[0]


def test_events_from_outside_follow_the_data_and_not_the_simulation(files, rng):
    found = spectrum(*files([events(rng, 100_000, 0.5)], [events(rng, 100_000, 3)]))
    assert found["estimate"][0] == pytest.approx(expected(100_000, 3)[0], rel=0.06)


def test_a_simulation_with_another_slope_does_not_bias_wide_bins(files, rng):
    def power_law(energies):
        measured = energies * rng.lognormal(0, 0.3, len(energies))
        return {
            "t": energies,
            "m": np.where(rng.random(len(energies)) < energies / 3, measured, ""),
        }

    simulation = power_law(0.3 * 1000 ** rng.random(150_000))
    unfold = files([simulation], [power_law(0.3 * (1 + rng.pareto(1.7, 200_000)))])
    unfold[unfold.index("--edges=0:2:10")] = "--edges=1:100:4:log"
    found = spectrum(*unfold, "--measured-edges=1:100:8:log")
    truth = -2e5 * np.diff((np.geomspace(1, 100, 5) / 0.3) ** -1.7)
    assert found["estimate"][:2] == pytest.approx(truth[:2], rel=0.04)


def test_plain_steps_start_from_the_simulation(files, rng):
    simulation, data = events(rng, 5000, 1), events(rng, 2000, 2)
    inside = (simulation["t"] > 0) & (simulation["t"] < 2)
    simulation = {name: values[inside] for name, values in simulation.items()}
    counts = np.histogram(simulation["t"], EDGES)[0]
    response = np.histogram2d(simulation["m"], simulation["t"], [EDGES, EDGES])[0] / counts
    for _ in range(4):
        ratios = np.histogram(data["m"], EDGES)[0] / (response @ counts)
        counts = counts * (ratios @ response) / response.sum(axis=0)
    unfold = files([simulation], [data])
    assert spectrum(*unfold, *PLAIN_STEPS)["estimate"] == pytest.approx(counts)
    assert "limit of steps" not in ordq(*unfold, *PLAIN_STEPS).stderr
    unfold.remove("--counts")
    assert spectrum(*unfold, *PLAIN_STEPS, "--density")["estimate"] == pytest.approx(counts / 0.2)
    assert spectrum(*unfold, *PLAIN_STEPS)["estimate"] == pytest.approx(counts / counts.sum())


def test_events_from_far_outside_are_named(files, rng):
    simulation = events(rng, 5000, 1)
    simulation["t"][:1500] += 100
    unfold = files([simulation], [events(rng, 2000, 2)])
    assert "have a true value far outside the edges" in ordq(*unfold, *PLAIN_STEPS).stderr


@pytest.mark.parametrize("method", [[], PLAIN_STEPS])
def test_the_covariance_has_its_parts_apart(method, usual, tmp_path, rng):
    varied = write(tmp_path / "up.csv", events(rng, 30_000, 1.5, shift=0.05))
    usual += [*method, "--background", ",".join(["20"] * 10)]
    parts = parts_of(tmp_path, *usual, f"--variation=scale, up={varied}")
    total = parts.pop("total")
    assert set(parts) - {"smoothing"} == {"data", "response", "background", "scale, up"}
    assert total == pytest.approx(sum(parts.values()))
    for part in parts.values():
        values = np.linalg.eigvalsh(part)
        assert values[0] > -1e-9 * values[-1] < 0
    nominal = spectrum(*usual)
    shift = spectrum(*usual[:2], varied, *usual[3:])["estimate"] - nominal["estimate"]
    assert parts["scale, up"] == pytest.approx(np.outer(shift, shift))
    assert (spectrum(*usual, f"--variation=a={varied}")["high"] > nominal["high"]).all()
    uncertain = parts_of(tmp_path, *usual, "--background-error=0.5")
    assert uncertain["background"].trace() > 3 * parts["background"].trace()


@pytest.mark.parametrize("method", [[], PLAIN_STEPS])
def test_an_empty_true_bin_is_named_and_left_open(method, files, rng):
    simulation = events(rng, 20_000, 1)
    kept = (simulation["t"] < 1) | (simulation["t"] >= 1.2)
    unfold = files([{k: v[kept] for k, v in simulation.items()}], [events(rng, 5000, 1)])
    found = spectrum(*unfold, *method, "--toys=5")
    assert np.isfinite(list(found.values())).all()
    assert found["estimate"][5] == 0 < expected(5000, 1)[5] < found["high"][5]
    assert "no simulated event of `[1, 1.2)`" in ordq(*unfold, *method).stderr


def test_toys_show_the_bias_of_too_few_steps(files, rng):
    unfold = [*files([events(rng, 40_000, 0.3)], [events(rng, 40_000, 3)]), "--toys=100"]
    default = spectrum(*unfold)
    hasty = spectrum(*unfold, "--method=ibu", "--param=max_iter=1")
    assert default["coverage"].mean() > 0.92
    assert hasty["coverage"].mean() < 0.5
    assert abs(default["bias"]).mean() < 0.05 < abs(hasty["bias"]).mean()


def test_negative_weights_cancel(files, rng):
    simulation, extra = events(rng, 20_000, 1.5), events(rng, 3000, 1)
    data = [events(rng, 5000, 2)]

    def weighted(columns, weight):
        return columns | {"w": [weight] * len(columns["t"])}

    plain = spectrum(*files([simulation], data), *PLAIN_STEPS)
    both = files([weighted(simulation, 1), weighted(extra, 1), weighted(extra, -1)], data)
    found = spectrum(*both, "--weight=w", *PLAIN_STEPS)
    assert found["estimate"] == pytest.approx(plain["estimate"])
    assert (found["high"] > plain["high"]).all()
    stray = files([weighted(simulation, 1), {"t": [0.1], "m": [1.9], "w": [-1]}], data)
    assert "negative sum in 1 cell" in ordq(*stray, "--weight=w").stderr


def test_one_file_as_a_spreadsheet_saves_it_serves_for_both(usual, tmp_path):
    lines = ["Run 7", "", "Part;T;M"]
    for part, path in [("MC", usual[2]), ("1.0", usual[4])]:
        rows = path.read_text().replace(",", ";").replace(".", ",").replace("nan", "").split()[1:]
        lines += [f"{part.replace('.', ',')};{row}" for row in rows]
    (both := tmp_path / "both.csv").write_text("\r\n".join(lines))
    flags = ["--events-where=part=mc", "--data-where=part=1", *usual[5:]]
    found = spectrum("unfold", "--events", both, "--data", both, *flags)
    assert found["estimate"] == pytest.approx(spectrum(*usual)["estimate"])


def test_json_has_every_unit_and_the_plot_its_panels(usual, tmp_path):
    done = ordq(*usual, "--format=json", "--plot", tmp_path / "s.svg")
    (found,) = json.loads(done.stdout)["samples"]
    assert found["densities"]["high"] == pytest.approx(np.divide(found["high"], 0.2))
    assert found["chi_square"] < 3 * found["cells"] == 30
    texts = " ".join(ElementTree.parse(tmp_path / "s.svg").getroot().itertext())
    assert all(title in texts for title in ["Spectrum", "Correlations", "refolded", "Residuals"])


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ("", {"--edges": "0,2,1"}, "out of order: 1 follows 2"),
        ("", {"--edges": "2:0:5"}, "out of order"),
        ("", {"--edges": "0:2:2.5"}, "cannot be 2.5 bins"),
        ("", {"--edges": "0:2:5000"}, "1000 true bins"),
        ("", {"--edges": "0:2:4:log"}, "above 0"),
        ("", {"--edges": "50:60:4"}, "no event that is observed"),
        ("", {"--edges": "0:20:4"}, "only 1 true bin"),
        ("", {"--true": "energy"}, "no column `energy`"),
        ("", {"--events-where": "w=7"}, "no event has `w=7`"),
        ("", {"--variation": "data=sim.csv"}, "cannot be named `data`"),
        ("", {"--variation": "a=other.csv"}, "variation `a` has no observed event of `[1, 2)`"),
        ("", {"--covariance": "sim.csv"}, "would replace an input"),
        ("1.5,1.4 GeV,1\n", {}, "sim.csv:4"),
        ("1.5,1.4,\n", {"--weight": "w", "--data-weight": "none"}, "sim.csv:4"),
    ],
)
def test_bad_events_are_refused(rows, flags, message, tmp_path):
    (tmp_path / "sim.csv").write_text("t,m,w\n0.5,0.6,1\n1.5,1.4,1\n" + rows)
    (tmp_path / "other.csv").write_text("t,m,w\n0.5,0.6,1\n")
    given = {"--events": "sim.csv", "--data": "sim.csv", "--true": "t", "--measured": "m"}
    arguments = [f"{k}={v}" for k, v in (given | {"--edges": "0:2:2"} | flags).items()]
    assert message in refusal("unfold", *arguments, cwd=tmp_path)


def test_events_stream(usual):
    def kilobytes():
        timed = ["/usr/bin/time", "-f%M", *command(usual)]
        return int(subprocess.run(timed, capture_output=True, check=True).stderr.split()[-1])

    before = kilobytes()
    header, rows = usual[2].read_text().split("\n", 1)
    usual[2].write_text(header + "\n" + rows * 70)
    assert kilobytes() < before + 8000


@pytest.mark.skipif("ORDQ_DATA" not in os.environ, reason="needs ORDQ_DATA")
def test_roounfolds_example(tmp_path):
    folder = Path(os.environ["ORDQ_DATA"]) / "unfolding"
    peer = np.genfromtxt(folder / "roounfold_example_bayes4.csv", delimiter=",", names=True)
    both = folder / "roounfold_example.csv.gz"
    unfold = ["unfold", "--events", both, "--data", both, "--true=true", "--measured=measured"]
    unfold += ["--events-where=part=train", "--data-where=part=test", "--edges=-10:10:40"]
    unfold += ["--counts"]
    assert spectrum(*unfold, *PLAIN_STEPS)["estimate"] == pytest.approx(peer["unfolded"], abs=0.05)
    errors = np.sqrt(parts_of(tmp_path, *unfold, *PLAIN_STEPS)["data"].diagonal())
    assert errors == pytest.approx(peer["error"], abs=0.051)

    def distance(counts):
        return np.linalg.norm(counts - peer["test_truth"])

    assert distance(spectrum(*unfold)["estimate"]) < distance(peer["unfolded"])

"""Several axes, weights, backgrounds, stand-ins, pairs and theories, and how they are printed."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from analyst import write
from driver import ordq, refusal, rows_of
from lequa import write_rows

STEPS = ["--method=ibu", "--param=max_iter=3"]
EDGES = np.linspace(0, 2, 5)
ONE_AXIS = ["--true=t", "--measured=m", "--edges=0:2:4", "--counts"]
TWO_AXES = ["--true=t,u", "--measured=m,n", "--edges=0:2:4", "--edges=1,2,4", "--counts"]


def events(rng, count, shift=0.0):
    """Inside the edges. A fifth lacks `m`, and a twentieth `n`."""
    t, u = 2 * rng.beta(1, 1.5, count), rng.uniform(1, 4, count)
    m = np.where(rng.random(count) < 0.8, rng.normal(t + shift, 0.15), np.nan)
    n = np.where(rng.random(count) < 0.95, rng.normal(u, 0.2), np.nan)
    return {"t": t, "u": u, "m": m, "n": n}


@pytest.fixture
def simulation(rng):
    return events(rng, 8000)


@pytest.fixture
def data(rng):
    return events(rng, 3000)


@pytest.fixture
def unfold(simulation, data, tmp_path):
    files = [write(tmp_path / "sim.csv", simulation), write(tmp_path / "data.csv", data)]
    return ["unfold", "--events", files[0], "--data", files[1]]


def document(*arguments):
    return json.loads(ordq(*arguments, "--format=json").stdout)


def sample(*arguments):
    (found,) = document(*arguments)["samples"]
    return found | {"sample": ""}


def variances(folder, *arguments):
    ordq(*arguments, "--covariance", folder / "C.csv")
    parts = {}
    for row in csv.DictReader((folder / "C.csv").read_text().splitlines()):
        if row["row"] == row["column"]:
            parts.setdefault(row["part"], []).append(float(row["covariance"]))
    return {part: np.array(values) for part, values in parts.items()}


def flat_counts(columns, names):
    edges = [EDGES, [1, 2, 4]] * (len(names) // 2)
    return np.histogramdd([columns[name] for name in names], edges)[0]


def test_two_axes_give_what_the_flattened_matrix_gives(unfold, simulation, data, tmp_path):
    write_rows(tmp_path / "R.csv", flat_counts(simulation, "mntu").reshape(8, 8))
    write_rows(tmp_path / "Q.csv", flat_counts(data, "mn"))
    write_rows(tmp_path / "T.csv", flat_counts(simulation, "tu").reshape(1, 8))
    matrix = ["unfold", "--response=R.csv", "--observed=Q.csv", "--truth=T.csv", *TWO_AXES[2:]]
    matrix += [flag.replace("--", "--measured-") for flag in TWO_AXES[2:4]]
    found = sample(*unfold, *TWO_AXES, *STEPS)
    flattened = json.loads(ordq(*matrix, *STEPS, "--format=json", cwd=tmp_path).stdout)
    assert flattened["classes"][:2] == ["[0, 0.5) x [1, 2)", "[0, 0.5) x [2, 4)"]
    for key in ["estimate", "high"]:
        assert found[key] == pytest.approx(flattened["samples"][0][key])
    assert found["edges"] == [list(EDGES), [1, 2, 4]]
    assert found["densities"]["estimate"] == pytest.approx(
        np.divide(found["estimate"], [0.5, 1] * 4)
    )
    last = rows_of(*unfold, *TWO_AXES, *STEPS, "--format=csv")[-1]
    edges = [float(last[f"bin_{end}_{axis}"]) for axis in "12" for end in ["low", "high"]]
    assert edges == [1.5, 2, 2, 4]


def test_the_default_unfolds_and_draws_two_axes(unfold, data, tmp_path):
    found = sample(*unfold, *TWO_AXES, "--plot", tmp_path / "s.svg")
    truth = flat_counts(data, "tu").ravel()
    assert ((found["low"] < truth) & (truth < found["high"])).all()
    assert "last axis varies fastest" in (tmp_path / "s.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--true=t,u", "--measured=m,n", "--edges=0:2:4"], "`--true` names 2 columns"),
        ([*TWO_AXES[:1], "--measured=m", *TWO_AXES[2:]], "`--measured` names 1 column"),
        ([*TWO_AXES, "--measured-edges=0:2:8"], "2 true and 1 measured"),
        ([*TWO_AXES[:2], "--edges=0:2:40", "--edges=0:2:40"], "1000 true bins"),
        ([*TWO_AXES, "--edges=0,1", "--edges=0,1"], "at most 3"),
        ([*TWO_AXES, "--method=run"], "smooths along one axis"),
        ([*TWO_AXES, "--method=o-acc"], "smooths along one axis"),
        ([*TWO_AXES, "--method=ibu", "--param=factor=0.1"], "smooths along one axis"),
        ([*ONE_AXIS, "--theory=5,6,7"], "it has 3 numbers, but the edges make 4 true bins"),
        ([*ONE_AXIS, "--theory=0.1,0.2,0.3,0.4"], "not its share"),
        ([*ONE_AXIS, "--theory=shifted.csv"], "the edge 2.5 where the true bins have 2"),
        ([*ONE_AXIS, "--theory=named.csv"], "it has `[0, 1)` in place of `[0, 0.5)`"),
        ([*ONE_AXIS, "--theory=absent.csv"], "neither a file nor a list"),
        ([*ONE_AXIS, "--variation=a=bad.csv,absent.csv"], "absent.csv"),
        ([*ONE_AXIS, "--background-error=0.1"], "no effect without a background"),
        ([*ONE_AXIS, "--missing=dummy"], "cannot be `dummy`"),
    ],
)
def test_a_mismatch_is_refused_before_any_event_is_read(flags, message, tmp_path):
    (tmp_path / "bad.csv").write_text("other\n1\n")
    write(tmp_path / "named.csv", {"bin": [f"[{i}, {i + 1})" for i in range(4)], "n": [9] * 4})
    write_rows(tmp_path / "shifted.csv", np.c_[EDGES[:-1], [0.5, 1, 1.5, 2.5], [9, 8, 7, 6]])
    assert message in refusal("unfold", "--events=bad.csv", "--data=bad.csv", *flags, cwd=tmp_path)


@pytest.mark.parametrize("stand_in", [-1, -999, 9999])
def test_a_stand_in_gives_the_result_of_an_empty_field(stand_in, unfold, simulation, data):
    simulation["t"][:300] = np.nan
    write(unfold[2], simulation)
    blank = sample(*unfold, *ONE_AXIS)
    for path, columns in [(unfold[2], simulation), (unfold[4], data)]:
        write(path, {name: np.nan_to_num(own, nan=stand_in) for name, own in columns.items()})
    found = document(*unfold, *ONE_AXIS)
    assert found["samples"][0] | {"sample": ""} == blank
    assert sum(f"share the value {stand_in} in column" in note for note in found["notes"]) == 3
    assert sample(*unfold, *ONE_AXIS, "--missing", stand_in) == blank
    assert sample(*unfold, *ONE_AXIS, "--missing=none") != blank
    piped = [*unfold[:2], "-", *unfold[3:], *ONE_AXIS]
    assert "add `--missing" in refusal(*piped, input=unfold[2].read_text())


def test_a_stand_in_within_the_edges_needs_an_answer(unfold, simulation):
    blank = sample(*unfold, *ONE_AXIS, *STEPS)
    write(unfold[2], simulation | {"m": np.nan_to_num(simulation["m"])})
    assert "share the value 0 in column `m`" in refusal(*unfold, *ONE_AXIS)
    assert sample(*unfold, *ONE_AXIS, *STEPS, "--missing=0") == blank


@pytest.mark.parametrize(("scale", "decimals"), [(0.1, 2), (1, 1), (10, 0)])
def test_rounded_values_are_no_stand_ins(scale, decimals, unfold, simulation, data):
    for path, columns in [(unfold[2], simulation), (unfold[4], data)]:
        write(path, {name: np.round(scale * own, decimals) for name, own in columns.items()})
    assert "share the value" not in ordq(*unfold, *ONE_AXIS[:2], f"--edges=0:{2 * scale}:4").stderr


def test_weights_of_the_data_scale_its_error(unfold, data, tmp_path):
    plain = variances(tmp_path, *unfold, *ONE_AXIS, *STEPS)["data"]
    write(unfold[4], data | {"weight": [5] * 3000})
    assert "add `--data-weight weight`, or" in refusal(*unfold, *ONE_AXIS)
    unweighted = variances(tmp_path, *unfold, *ONE_AXIS, *STEPS, "--data-weight=none")["data"]
    assert unweighted == pytest.approx(plain)
    weighted = variances(tmp_path, *unfold, *ONE_AXIS, *STEPS, "--data-weight=weight")["data"]
    assert weighted == pytest.approx(25 * plain, rel=1e-3)


def test_data_without_a_measured_value_are_counted(unfold, data):
    lacking = np.isnan(data["m"]).sum()
    assert f"{lacking} events of the data without a measured" in ordq(*unfold, *ONE_AXIS).stderr


def test_a_rejected_refolding_scales_the_errors(unfold, data, tmp_path):
    unfold += [*ONE_AXIS, "--measured-edges=0:2:20"]
    assert "misfit" not in variances(tmp_path, *unfold)
    write(unfold[4], {"m": np.append(data["m"], np.linspace(1.21, 1.29, 600))})
    parts, refolding = variances(tmp_path, *unfold), sample(*unfold)
    scale = parts["total"] / (parts["total"] - parts["misfit"])
    assert scale == pytest.approx(refolding["chi_square"] / refolding["cells"], rel=1e-3)


def test_background_events_bring_their_statistical_error(unfold, simulation, rng, tmp_path):
    off = rng.uniform(0, 2, 100)
    exact = ["--background", ",".join(map(str, 4 * np.histogram(off, EDGES)[0]))]
    counted = ["--background-events", write(tmp_path / "off.csv", {"m": off, "w": [8] * 100})]
    unfold += [*ONE_AXIS, *STEPS]
    scaled = [*unfold, *counted, "--background-scale=4"]
    assert sample(*scaled)["estimate"] == pytest.approx(sample(*unfold, *exact)["estimate"])
    part = variances(tmp_path, *scaled)["background"]
    # Poisson's variance of 4 n, and 16 n for the off region.
    assert part == pytest.approx(5 * variances(tmp_path, *unfold, *exact)["background"], rel=0.01)
    write(unfold[2], simulation | {"w": [1] * 8000})
    weighted = [*unfold, *counted, "--background-scale=0.5", "--weight=w"]
    assert sample(*weighted) == sample(*scaled)
    assert "background's events are weighted by it" in ordq(*weighted).stderr


def test_efficiencies_multiply_those_of_the_events(unfold):
    unfold += [*ONE_AXIS, "--method=acc"]
    found = sample(*unfold, "--efficiencies=0.5,0.25,1,0.1")["estimate"]
    assert found == pytest.approx(np.multiply(sample(*unfold)["estimate"], [2, 4, 1, 10]), rel=1e-4)


def test_events_unfold_counts_that_were_binned_before(unfold, data, tmp_path):
    write_rows(tmp_path / "Q.csv", [np.histogram(data["m"], EDGES)[0]])
    binned = [*unfold[:3], "--observed", tmp_path / "Q.csv", *ONE_AXIS, *STEPS]
    assert sample(*binned) == sample(*unfold, *ONE_AXIS, *STEPS)


def test_a_pair_is_one_source(unfold, rng, tmp_path):
    up, down = (write(tmp_path / f"a={s}.csv", events(rng, 8000, s)) for s in [0.1, -0.1])
    unfold += [*ONE_AXIS, *STEPS]
    pair = variances(tmp_path, *unfold, f"--variation=m=172={up},{down}")
    apart = variances(tmp_path, *unfold, f"--variation=up={up}", f"--variation=down={down}")
    assert set(pair) == set(apart) - {"up", "down"} | {"m=172"}
    assert (pair["m=172"] <= np.maximum(apart["up"], apart["down"]) * 1.001).all()
    assert pair["m=172"].sum() >= min(apart["up"].sum(), apart["down"].sum()) / 2


def test_a_theory_is_read_in_each_form_and_tested_in_each_format(unfold, tmp_path):
    unfold += ONE_AXIS
    (tmp_path / "own.csv").write_text(ordq(*unfold, "--format=csv").stdout)
    counts = np.array(sample(*unfold)["estimate"])
    write_rows(tmp_path / "row.csv", [counts])
    write(tmp_path / "column.csv", {"events": counts})
    write_rows(tmp_path / "flat.csv", [[750] * 4])
    table = {"from": EDGES[:-1], "to": EDGES[1:], "events": counts}
    write(tmp_path / "edges.csv", table)
    write(tmp_path / "spare.csv", table | {"": [""] * 4})
    write(tmp_path / "remarks.csv", table | {"Remarks": ["", "checked", "", ""]})
    write(tmp_path / "noted.csv", {"events": counts, "Note": ["checked"] * 4})
    names = ["own", "row", "column", "edges", "spare", "remarks", "noted", "flat"]
    unfold += [f"--theory={name}={tmp_path / name}.csv" for name in names]
    *right, flat = sample(*unfold, "--plot", tmp_path / "s.svg")["theories"]
    assert [test["name"] for test in right] == names[:-1]
    assert [test["chi_square"] for test in right] == pytest.approx([right[0]["chi_square"]] * 7)
    assert flat["p_value"] < 1e-6 < 0.05 < right[0]["p_value"]
    assert "flat (p = " in " ".join(ElementTree.parse(tmp_path / "s.svg").getroot().itertext())
    assert "Theory `flat`: a chi-square of" in ordq(*unfold).stdout
    assert "theory `flat`: a chi-square of" in ordq(*unfold, "--format=csv").stderr


def test_densities_are_no_theory(unfold, tmp_path):
    unfold += ONE_AXIS[:-1]
    (tmp_path / "own.csv").write_text(ordq(*unfold, "--density", "--format=csv").stdout)
    assert "holds densities" in refusal(*unfold, "--theory", tmp_path / "own.csv")


@pytest.mark.parametrize("flag", ["--param=max_iter=4", "--prior=1,2,3,4"])
def test_a_parameter_or_a_prior_without_a_method_means_ibu(flag, unfold):
    unfold += [*ONE_AXIS, flag]
    assert sample(*unfold) == sample(*unfold, "--method=ibu")


def test_the_names_of_cells_may_stand_last(tmp_path):
    columns = {"cell": ["a", "b"], "low": [80, 20], "high": [30, 70]}
    counts = write(tmp_path / "q.csv", {"count": [40, 60], "Cell": ["b", "a"]})
    for names in (columns, ["low", "high", "cell"]):
        response = write(tmp_path / "r.csv", {name: columns[name] for name in names})
        found = sample("unfold", "--response", response, "--observed", counts, "--method=acc")
        assert found["estimate"] == pytest.approx([0.6, 0.4])


def test_the_level_is_that_of_each_output(unfold, tmp_path):
    unfold += [*ONE_AXIS, *STEPS]
    found = document(*unfold, "--level=0.6827")
    (counts,) = (own["counts"] for own in found["samples"])
    errors = np.sqrt(variances(tmp_path, *unfold)["total"])
    assert found["level"] == 0.6827
    assert np.subtract(counts["estimate"], counts["low"]) == pytest.approx(errors, rel=1e-3)
    assert "68% intervals" in ordq(*unfold, "--level=0.68", "--plot", tmp_path / "s.svg").stdout
    assert "68%" in (tmp_path / "s.svg").read_text()


@pytest.mark.parametrize("method", [[], STEPS])
def test_errors_without_the_bias_of_smoothing_say_so(method, unfold, tmp_path):
    unfold += [*ONE_AXIS, *method]
    outputs = [ordq(*unfold, f"--format={form}").stdout for form in ["text", "json", "hepdata"]]
    outputs += [ordq(*unfold, "--format=csv", "--plot", tmp_path / "s.svg").stderr]
    outputs += [(tmp_path / "s.svg").read_text()]
    assert ["statistical errors" in output for output in outputs] == [bool(method)] * 5
    assert ("statistical_only" in rows_of(*unfold, "--format=csv")[0]) == bool(method)

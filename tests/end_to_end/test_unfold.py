import csv
import json
import subprocess

import numpy as np
import pytest
from driver import ROOT, command, ordq, refusal
from lequa import write_rows

REFERENCE = ROOT / "tests" / "reference"
PEER = json.loads((REFERENCE / "pyunfold.json").read_text())
METHODS = ["smooth", "ibu", "run", "o-acc"]


@pytest.fixture
def files(tmp_path):
    def write(response, observed):
        for name, content in [("R.csv", response), ("Q.csv", observed)]:
            if isinstance(content, str):
                (tmp_path / name).write_bytes(content.encode())
            else:
                write_rows(tmp_path / name, content)
        return ["unfold", "--response", tmp_path / "R.csv", "--observed", tmp_path / "Q.csv"]

    return write


def samples(*arguments):
    return json.loads(ordq(*arguments, "--format=json").stdout)["samples"]


def listed(numbers):
    return ",".join(map(str, numbers))


@pytest.mark.parametrize("case", PEER["cases"])
def test_ibu_matches_pyunfold(case, files):
    flags = ["--method=ibu", f"--param=max_iter={case['steps']}", "--prior", listed(case["prior"])]
    unfold = files(PEER["response"], [PEER["observed"]])
    found = samples(*unfold, *flags, "--efficiencies", listed(case["efficiencies"]))
    assert found[0]["estimate"] == pytest.approx(case["shares"], abs=1e-10)


def test_counts_give_the_reference_values_of_their_items(files):
    def table(name):
        return list(csv.DictReader((REFERENCE / f"post5_{name}.csv").read_text().splitlines()))

    rows = [row for row in table("expected") if "cells=" in row["params"]]
    assert {row["method"] for row in rows} == {"ibu", "run"}
    cells = 1 + max(int(row["cell"]) for row in table("labelled") + table("samples"))
    response, observed = np.zeros((cells, 5)), np.zeros((3, cells))
    for row in table("labelled"):
        response[int(row["cell"]), int(row["label"])] += 1
    for row in table("samples"):
        observed[int(row["sample"]), int(row["cell"])] += 1
    for row in rows:
        # The reference has the defaults of a study, in which IBU smooths until it settles.
        given = {"factor": 0.01, "tol": 1e-6} if row["method"] == "ibu" else {}
        given |= dict(pair.split("=") for pair in row["params"].split())
        params = [f"--param={key}={value}" for key, value in given.items() if key != "cells"]
        found = samples(*files(response, observed), "--method", row["method"], *params)
        expected = [float(value) for value in row["estimate"].split()]
        assert found[int(row["sample"])]["estimate"] == pytest.approx(
            expected, abs=float(row["tolerance"])
        )


@pytest.mark.parametrize(
    ("response", "observed"),
    [
        ("low,high\n80.5,10\n15,30\n5,60\n", "a,b,c\n50,20,31\n"),
        (",low,high\na,80.5,10\nb,15,30\nc,5,60\n", ",C,a,b\nMay,31,50,20\n"),
        (
            "\ufeffDetector\r\n\r\nbin;low;high\r\n1;80,5;10\r\n2;15;30\r\n3;5;60\r\n",
            "id;1;2;3\n7;50;20;31",
        ),
        ("measured/true,low,high\na,80.5,10\nb,15,30\nc,5,60\n", "50,20,31\n"),
        (",0,1\n0,80.5,10\n1,15,30\n2,5,60\n", ",0,1,2\n0,50,20,31\n"),
        ("80.5\t10\t\n15\t30\t\n\n5\t60\t\n", "count\n50\n20\n31\n"),
        ("80.5,10\n15,30\n5,60\n", ",count\n0,50\n1,20\n2,31\n"),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(response, observed, files):
    clean = samples(*files("80.5,10\n15,30\n5,60\n", "50,20,31\n"))[0]
    (found,) = samples(*files(response, observed))
    assert found | {"sample": "0"} == clean


@pytest.mark.parametrize(
    ("response", "warns"),
    [("9,1,\n2,7,\n1,8,\n", True), ("a,b,\n9,1,\n2,7,\n1,8,\n", False), ("9,1\n2,7\n1,8\n", False)],
)
def test_an_empty_last_column_may_be_a_lost_class_unless_a_header_tells(response, warns, files):
    warnings = ordq(*files(response, "50,20,31\n")).stderr
    assert ("R.csv ends in an empty column and gives 2 true bins" in warnings) == warns


def test_the_background_is_subtracted_and_adds_to_the_noise(files, tmp_path):
    steps = ["--method=ibu", "--param=max_iter=4"]
    (plain,) = samples(*files(PEER["response"], [PEER["observed"]]), *steps)
    write_rows(tmp_path / "B.csv", [[5000]] * 8)
    noisy = [*files(PEER["response"], [np.add(PEER["observed"], 5000)]), *steps]
    (found,) = samples(*noisy, "--background", tmp_path / "B.csv")
    assert found["estimate"] == pytest.approx(plain["estimate"])
    assert (
        np.subtract(found["high"], found["low"]).sum()
        > 1.5 * np.subtract(plain["high"], plain["low"]).sum()
    )
    assert samples(*noisy, "--no-interval")[0]["low"] is None


def steep_spectrum():
    """A response and its counts for a truth that falls by five orders of magnitude."""
    response = np.exp(-(((np.arange(10)[:, None] - np.arange(10)) / 0.85) ** 2))
    truth = 1e6 * 0.35 ** np.arange(10)
    return response, response / response.sum(axis=0) @ truth, truth


def test_the_default_follows_a_steep_spectrum_and_others_warn_that_they_miss(files):
    response, observed, truth = steep_spectrum()
    unfold = files(response, [observed])
    (found,) = samples(*unfold, "--counts")
    assert found["estimate"] == pytest.approx(truth, rel=1e-3)
    assert found["warnings"] == []
    assert "5.12e-03%" in ordq(*unfold).stdout
    for method in [["ibu", "--param=max_iter=4"], ["run"]]:
        assert "refolded estimate misses" in ordq(*unfold, "--method", *method).stderr


def test_ibu_chooses_its_number_of_plain_steps(files):
    unfold = [*files(PEER["response"], [PEER["observed"]]), "--method=ibu"]
    (found,) = samples(*unfold)
    (plain,) = samples(*unfold, "--param", found["chosen"], "--param=factor=0", "--param=tol=0")
    assert found["estimate"] == plain["estimate"]


@pytest.mark.parametrize("method", ["acc", "ibu"])
def test_intervals_of_shares_include_the_error_of_the_response(method, files):
    def width(simulated):
        (found,) = samples(*files(simulated * np.array([[8, 2], [2, 8]]), [[6e5, 4e5]]), *flags)
        return found["high"][0] - found["low"][0]

    flags = ["--method", method]
    assert width(10) > 20 * width(1_000_000)


@pytest.mark.parametrize("method", ["ibu", "run", "o-acc", "acc"])
def test_an_empty_column_leaves_the_other_bins_as_they_are(method, files):
    response, observed = 1000 * np.eye(3) + 20, [[1000, 3000, 6000]]
    (whole,) = samples(*files(response, observed), "--method", method)
    (found,) = samples(*files(np.insert(response, 1, 0, axis=1), observed), "--method", method)
    for key, of_empty in {"estimate": 0, "low": 0, "high": 1}.items():
        assert found[key] == pytest.approx(np.insert(whole[key], 1, of_empty))


@pytest.mark.parametrize(
    ("method", "key", "extremes"),
    [("run", "tau", [0, 10]), ("o-acc", "tau", [0, 10]), ("ibu", "max_iter", [1, 1000])],
)
def test_an_automatic_strength_beats_both_extremes(method, key, extremes, files, rng):
    bins = np.arange(16)
    response = np.exp(-(((bins[:, None] - bins) / 2) ** 2))
    truth = 200 + 1500 * np.exp(-(((bins - 7) / 3) ** 2))
    unfold = files(response, rng.poisson(response / response.sum(axis=0) @ truth, (10, 16)))
    unfold += ["--method", method, "--counts", "--no-interval"]
    automatic, *fixed = (samples(*unfold, f"--param={key}={v}") for v in ["auto", *extremes])

    def error(found):
        return np.linalg.norm([sample["estimate"] - truth for sample in found])

    assert error(automatic) < 0.5 * min(map(error, fixed))
    again = samples(*unfold, "--param", automatic[0]["chosen"])
    assert again[0]["estimate"] == automatic[0]["estimate"]


def test_the_size_of_the_background_is_fitted_and_hides_no_misfit(files):
    response = np.exp(-(((np.arange(20)[:, None] / 2 - np.arange(10)) / 0.85) ** 2))
    truth = 2e4 * 0.6 ** np.arange(10)
    observed = response / response.sum(axis=0) @ truth + 4500
    flags = ["--background", listed([5000] * 20), "--background-error=0.1", "--counts"]
    (found,) = samples(*files(response, [observed]), *flags)
    assert found["estimate"] == pytest.approx(truth, rel=0.1)
    assert found["warnings"] == []
    observed[15] += 900
    assert "estimate misses" in ordq(*files(response, [observed]), *flags).stderr


def test_an_empty_tail_may_have_no_share(files):
    (found,) = samples(*files(np.eye(6) + 0.01 * np.eye(6, k=1), [[900, 500, 100, 0, 0, 0]]))
    assert found["low"][-2:] == [0, 0]


def test_a_variation_is_matched_by_its_names(files, tmp_path):
    unfold = files(",a,b\nx,80,10\ny,20,90\n", "500,300\n")
    varied = tmp_path / "V.csv"
    varied.write_text(",b,a\ny,90,20\nx,10,80\n")
    assert samples(*unfold, f"--variation=v={varied}") == samples(*unfold)
    for other in [",a,c\nx,80,10\ny,20,90\n", "80,10,1\n20,90,4\n"]:
        varied.write_text(other)
        assert "on other bins" in refusal(*unfold, f"--variation=v={varied}")


@pytest.mark.parametrize("method", ["smooth", "acc", "ibu", "run"])
def test_an_empty_cell_leaves_room_for_its_class(method, files):
    """No count in 100 allows 3.6% (Clopper and Pearson), or 4.5% at a sensitivity of 0.8.
    The classical methods leave room for four events, which are 5%."""
    exact = ["--param=max_iter=1000"] if method == "ibu" else []
    (found,) = samples(*files("1,0.2\n0,0.8\n", "100,0\n"), "--method", method, *exact)
    assert 0.044 < round(found["high"][1], 9) <= 0.05
    assert found["low"][0] == pytest.approx(1 - found["high"][1])


def test_rounding_error_is_no_share(files):
    (found,) = samples(*files("1,0.2\n0,0.8\n", "100,0\n"), "--method=acc")
    assert (found["estimate"][1], found["low"][1]) == (0, 0)


@pytest.mark.threaded
def test_intervals_cover_the_spectrum(files):
    truth = np.array([0.4, 0.25, 0.15, 0.12, 0.08])
    expected = PEER["response"] / np.sum(PEER["response"], axis=0) @ truth * 5000
    observed = np.random.default_rng(9).poisson(expected, (150, 8))
    found = samples(*files(PEER["response"], observed), "--method=run", "--param=tau=0")
    assert 0.91 < np.mean([(s["low"] <= truth) & (truth <= s["high"]) for s in found]) < 0.98


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("response", "observed", "warning"),
    [
        ([[9, 1, 0], [0, 0, 0], [1, 8, 2], [0, 1, 9]], [40, 7, 30, 20], "7 of its counts"),
        ([[0.009, 1e-9, 0], [0.001, 8e-9, 2e7], [0, 1e-9, 9e7]], [0.4, 0.3, 0.2], "only 0.9 items"),
        ([[9, 5, 1, 1], [1, 5, 9, 9]], [400, 300], "2 cells cannot determine 4 true bins"),
        ([[9, 5, 1]], [400], "1 cell cannot determine"),
    ],
)
def test_awkward_responses_give_shares_and_a_warning(response, observed, warning, method, files):
    done = ordq(*files(response, [observed]), "--method", method, "--format=json")
    (found,) = json.loads(done.stdout)["samples"]
    assert sum(found["estimate"]) == pytest.approx(1)
    assert np.isfinite([found["low"], found["high"]]).all()
    assert warning in done.stderr


@pytest.mark.parametrize(
    ("response", "observed", "flags", "message"),
    [
        ("a,b\n5,0\n7,0\n", "4,5\n", [], "only 1 true bin"),
        ("5,1\n7,-2\n", "4,5\n", [], "R.csv:2"),
        ("5,-0.3\n7,2\n", "4,5\n", [], "`-0.3` in column 2 is negative"),
        ("0,0\n0,0\n", "4,5\n", [], "has no events"),
        ("true,a,b\na,19,1\nb,3,7\n", "a,b\n82,18\n", [], "transposed"),
        (",x,y\na,19,1\nb,3,7\n", "x,y\n82,18\n", [], "transposed"),
        (",a,b\nx,19,1\ny,3,7\n", "x,z\n82,18\n", [], "it names `x` and `z`"),
        ("0,1\n80,10\n15,30\n5,60\n", "50,20,31\n", [], "the response has 4 cells"),
        ("reco,a,b\n0,8,1\n1,2,3\n2,1,6\n", "50,20,31\n", [], "name it `id`"),
        ("a,2,c\n8,1,1\n2,3,1\n", "50,20\n", [], "names must all be text"),
        ("9,3,1\n1,4,8\n", "4,5,6\n", [], "transposed"),
        ("5,1\n2,7\n", "4,5\n", ["--edges=0:3:3"], "the edges make 3 true bins"),
        ("5,1\n7,\n8,2\n", "4,5,6\n", [], "R.csv:2"),
        ("5,1\n2,7\n", "4,5,6\n", [], "3 numbers, but"),
        ("5,1\n2,7\n", "4,5\n0,0\n", [], "Q.csv:2"),
        ("5,1\n2,7\n1,1\n", "1,2,3\n4,5,6\n", [], "may be a header"),
        (",a,b,All\nx,5,1,6\ny,2,7,9\n", "4,5\n", [], "totals"),
        ("5,1,6\n2,7,9\n1,1,2\n", "4,5,6\n", [], "totals"),
        ("e,a,b\n10,5,1\n20,2,7\n30,1,9\n40,0,3\n", "4,5,6,7\n", [], "rises evenly"),
        ("5,1\n2,7\n1,1\n", "100,2O0,300\n3,2,1\n", [], "`2O0`"),
        ("5,1\n2,7\n1,1\n", "100,,\n3,2,1\n", [], "Q.csv:1"),
        ("5,1\n2,7\n", "4,5\n", ["--efficiencies=0.5,0"], "efficiency"),
        ("5,1\n2,7\n", "4,5\n", ["--prior=1,2,3"], "has 2 true bins"),
        ("5,1\n2,7\n", "4,5\n", ["--prior=1,2", "--method=run"], "only `ibu`"),
        ("5,1\n2,7\n", "4,5\n", ["--method=sld"], "cannot unfold"),
        ([[1] * 1001] * 2, "4,5\n", [], "1000 true bins"),
    ],
)
def test_bad_input_is_refused(response, observed, flags, message, files):
    assert message in refusal(*files(response, observed), *flags)


@pytest.mark.parametrize("method", METHODS)
def test_600_bins_fit_in_a_gigabyte(method, files):
    bins = np.arange(600)
    response = np.round(1000 * np.exp(-(((bins[:, None] - bins) / 3) ** 2)))
    truth = np.exp(-bins / 200) / np.exp(-bins / 200).sum()
    observed = np.random.default_rng(10).poisson(response / response.sum(axis=0) @ truth * 1e6)
    arguments = [*files(response, [observed]), "--method", method, "--no-interval", "--format=json"]
    done = subprocess.run(
        ["/usr/bin/time", "-f%M", *command(arguments)], capture_output=True, check=True
    )
    assert int(done.stderr.splitlines()[-1]) < 1e6
    assert np.abs(np.cumsum(json.loads(done.stdout)["samples"][0]["estimate"] - truth)).max() < 0.01

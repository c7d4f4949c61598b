"""Real samples, further protocols, changed training pools, and samples on their way out and in."""

import collections
import csv
import re

import h5py
import numpy as np
import pytest
from driver import FILES, differences, ordq, pieces, refusal, rows_of
from lequa import write_rows

JOB = """
data = { path = "items.csv", label = "y", features = ["x"] }
samples = { size = 40, validation = 20, test = 60 }
select.measure = "ae"
methods = { pcc = {}, pacc-qp = {} }
"""
NATURAL = ["--set=data.group=site", "--set=samples.protocols=natural"]


def items():
    """Sites of many sizes, each with its own shares. Every hundredth row has no label."""
    rng = np.random.default_rng(1)
    rows = []
    for site in range(24):
        for y in rng.choice(3, 20 + 9 * site, p=rng.dirichlet([3, 2, 1])):
            rows.append(
                [round(y + 0.6 * rng.normal(), 9), f"s{site}", y if len(rows) % 100 != 7 else ""]
            )
    return rows


ITEMS = items()
LABELLED = sum(y != "" for _, _, y in ITEMS)


@pytest.fixture
def job(tmp_path):
    write_rows(tmp_path / "items.csv", [["x", "site", "y"], *ITEMS])
    (tmp_path / "job.toml").write_text(JOB)
    return tmp_path / "job.toml"


def samples_in(result, *flags):
    samples = collections.defaultdict(list)
    for row in rows_of("export", result, *(flags or ["--samples"])):
        samples[int(row["repeat"]), int(row["sample"])].append(int(row["row"]))
    return samples


def pool_in(result, pool, repeat="0"):
    split = rows_of("export", result, "--split", f"--repeat={repeat}")
    return {int(row["row"]): int(row["class"]) for row in split if row["pool"] == pool}


def shares_of(rows):
    return np.bincount([ITEMS[row][2] for row in rows], minlength=3) / len(rows)


def array(result, name):
    with h5py.File(result) as file:
        return file[name][()]


def test_exported_rows_are_those_of_the_samples(job, out):
    ordq("run", job, "--set=repeats=2", "--set=samples.protocols=[npp, app]", "-o", out)
    samples, truths = samples_in(out), array(out, "test/true")
    assert len(samples) == 2 * 120
    assert all(np.array_equal(shares_of(rows), truths[at]) for at, rows in samples.items())
    assert set(samples[1, 70]) <= set(pool_in(out, "test", 1))
    assert set(samples_in(out, "--samples=validation")[0, 3]) <= set(pool_in(out, "validation"))
    assert sorted(samples_in(out, "--samples", "--protocol=app", "--repeat=1"))[0] == (1, 60)
    assert len(rows_of("export", out, "--split")) == 2 * LABELLED
    assert "run the job again" in refusal("export", FILES / "result-v1.h5", "--split")


@pytest.mark.parametrize("part", ["export", "split", "samples"])
def test_a_file_of_version_2_gives_what_it_gave_when_it_was_written(part):
    flags = [] if part == "export" else [f"--{part}"]
    assert (
        ordq("export", FILES / "result-v2.h5", *flags).stdout
        == (FILES / f"result-v2.{part}.csv").read_text()
    )


@pytest.mark.quick
def test_each_group_is_a_sample_of_its_own_size(job, out, tmp_path):
    keys = [*NATURAL, "--set=repeats=4", "--set=select.measure=rae"]
    ordq("run", job, *keys, "-o", out, ranks=3)
    ordq("check", out)
    samples, sizes = samples_in(out), array(out, "test/size")
    assert len(set((sizes > 0).sum(axis=1))) > 1
    for line in rows_of("export", out, "--method=pcc")[::3]:
        at = int(line["repeat"]), int(line["sample"])
        members = [
            row for row, (_, site, y) in enumerate(ITEMS) if site == line["group"] and y != ""
        ]
        assert samples[at] == members
        assert (sizes[at], float(line["true"])) == (len(members), shares_of(members)[0])
    training = array(out, "training/shares")
    errors = [
        np.mean(np.abs(shares_of(rows) - training[repeat]) / (shares_of(rows) + 0.5 / len(rows)))
        for (repeat, _), rows in samples.items()
    ]
    baseline = rows_of("table", out, "--format=csv")[-1]
    assert (baseline["method"], float(baseline["mean"])) == (
        "training shares",
        pytest.approx(np.mean(errors)),
    )
    assert "1/(2N)" in ordq("table", out).stdout
    ordq("report", out, "-o", tmp_path / "page.html")
    ordq("run", job, *keys, "-o", tmp_path / "alone.h5", "--threads=1")
    assert differences(out, tmp_path / "alone.h5") == []


def test_each_group_is_left_out_in_turn(job, out):
    ordq("run", job, *NATURAL, "--set=data.split=leave-one-group-out", "-o", out)
    lines = rows_of("export", out, "--method=pcc")[::3]
    assert [line["group"] for line in lines] == [f"s{site}" for site in range(24)]
    assert {ITEMS[row][1] for row in pool_in(out, "train", 5) | pool_in(out, "validation", 5)} == {
        f"s{site}" for site in range(24) if site != 5
    }
    assert "names none" in refusal("run", job, "--set=samples.protocols=natural", "--dry-run")


def test_any_method_gets_intervals_without_another_estimate(job, out, tmp_path):
    ordq("run", job, "-o", tmp_path / "plain.h5")
    ordq("run", job, "--set=methods={ pcc.intervals = true, pacc-qp.intervals = true }", "-o", out)
    assert np.array_equal(
        array(out, "test/estimate"), array(tmp_path / "plain.h5", "test/estimate")
    )
    pcc, pacc = (float(row["coverage"]) for row in rows_of("table", out, "--format=csv"))
    assert pcc < 0.9 < pacc


def test_a_grid_has_every_point_and_a_concentration_narrows_the_shares(job, out):
    keys = "protocols = ['grid', 'app'], grid_points = 5, grid_repeats = 2, concentration = 100"
    ordq("run", job, f"--set=samples={{ {keys} }}", "-o", out)
    grid, drawn = np.split(array(out, "test/true")[0], [30])
    assert sorted(map(tuple, 4 * grid[::2])) == [
        (a, b, 4 - a - b) for a in range(5) for b in range(5 - a)
    ]
    assert np.abs(drawn - 1 / 3).max() < 0.12
    huge = "--set=samples={ protocols = 'grid', grid_points = 2000 }"
    assert "more than 1,000,000 samples" in refusal("run", job, huge, "--dry-run")
    assert "no protocol uses" in refusal("run", job, "--set=samples.grid_points=3", "--dry-run")


def test_the_training_pool_takes_a_share_prevalences_and_noise(job, out, tmp_path):
    ordq("run", job, "--set=data.train=0.6", "-o", out)
    assert len(pool_in(out, "train")) == round(0.6 * LABELLED)
    changed = tmp_path / "changed.h5"
    keys = "--set=data={ train = 0.6, train_subset = 500, train_prevalences = [0.25, 0.25, 0.5] }"
    ordq("run", job, keys, "--set=data.train_subset=400", "-o", changed)
    assert list(400 * shares_of(pool_in(changed, "train"))) == [100, 100, 200]
    assert samples_in(changed) == samples_in(out)
    assert "set `train_subset` from 3 to" in refusal(
        "run", job, keys, "--set=data.train_subset=5000", "--dry-run"
    )

    ordq("run", job, "--set=data={ train = 0.6, label_noise = 0.3 }", "-o", changed)
    flipped = [ITEMS[row][2] != label for row, label in pool_in(changed, "train").items()]
    assert np.mean(flipped) == pytest.approx(0.3, abs=0.04)
    assert np.array_equal(array(changed, "test/true"), array(out, "test/true"))
    assert array(changed, "test/error")[0, :, 3].mean() > array(out, "test/error")[0, :, 3].mean()


def test_a_refit_winner_is_one_fitted_on_both_pools(job, out, tmp_path):
    ordq("run", job, "--set=select.refit=true", "--set=classifiers.lr.C=[1e-5, 1]", "-o", out)
    fitted = sorted(pool_in(out, "train") | pool_in(out, "validation"))
    write_rows(
        tmp_path / "both.csv", [["x", "y"], *([ITEMS[row][0], ITEMS[row][2]] for row in fitted)]
    )
    write_rows(
        tmp_path / "sample.csv", [["x"], *([ITEMS[row][0]] for row in samples_in(out)[0, 0])]
    )
    expected = [float(row["estimate"]) for row in rows_of("export", out, "--method=pcc")[:3]]
    for source in [[tmp_path / "both.csv", "--label=y"], ["--from", out]]:
        ordq("fit", *source, "--method=pcc", "-o", tmp_path / "model.h5")
        found = rows_of("estimate", tmp_path / "model.h5", tmp_path / "sample.csv", "--format=csv")
        assert [float(row["estimate"]) for row in found] == pytest.approx(expected, abs=1e-6)


def test_lists_of_sizes_give_curves(job, out, tmp_path):
    ordq("run", job, "--set=samples.size=[10, 100]", "--set=data.train=[30, 1000]", "-o", out)
    means = {row["dataset"]: row["mean"] for row in rows_of("table", out, "--format=csv")}
    assert list(means) == [
        f"job train={train} size={size}" for train in [30, 1000] for size in [10, 100]
    ]
    ordq("run", job, "--set=samples.size=10", "--set=data.train=1000", "-o", tmp_path / "one.h5")
    assert (
        rows_of("table", tmp_path / "one.h5", "--format=csv")[-1]["mean"]
        == means["job train=1000 size=10"]
    )
    assert "mean rank" not in ordq("table", out, "--by-dataset").stdout
    ordq("report", out, "-o", tmp_path / "page.html", "--figures", tmp_path)
    curves = (tmp_path / "job-app-size.svg").read_text()
    assert all(text in curves for text in ["sample size", "train=30", "train=1000"])
    assert (tmp_path / "job-app-train.pdf").exists()


def test_a_score_chooses_its_highest_value(job, out):
    ordq(
        "run",
        job,
        "--set=select.measure=[csmf, nae]",
        "--set=classifiers.lr.C=[1e-5, 1, 1e-4]",
        "-o",
        out,
    )
    rows = rows_of("table", out, "--format=csv")
    for score, error in zip(rows[:2], rows[2:], strict=True):
        assert float(score["mean"]) == pytest.approx(1 - float(error["mean"]))
        assert (score["chosen"], score["bold"]) == (error["chosen"], error["bold"])
    assert "higher is better" in ordq("table", out, "--measure=emd-score").stdout
    assert "did not record MSE" in refusal("table", out, "--measure=mse", "--trials")


def test_imported_estimates_are_a_row(job, out, tmp_path):
    bounded = ["--set=repeats=2", "--set=methods.pcc.intervals=true"]
    ordq("run", job, *bounded, "-o", out)
    lines = list(csv.reader(ordq("export", out, "--method=pcc").stdout.splitlines()))
    theirs = [*bounded, "--set=methods.theirs.estimates=theirs.csv", "-o", out]
    write_rows(tmp_path / "theirs.csv", [[name.upper() for name in lines[0]], *lines[:0:-1]])
    work = pieces(out)
    ordq("run", job, *theirs)
    ours, _, imported = rows_of("table", out, "--format=csv")
    assert all(imported[key] == ours[key] for key in ["mean", "p_value", "coverage"])
    assert pieces(out) == work
    assert "finished" in ordq("status", out).stdout

    def changed(column, value):
        return [lines[0], [*lines[1][:column], value, *lines[1][column + 1 :]], *lines[2:]]

    for rows, message in [
        (lines[:-3], "sample 59 of repeat 1 lacks an estimate"),
        (changed(4, "0.9999"), r"the true share is 0.9999(?s:.*)theirs.csv:2"),
        (changed(3, "seven"), "no class `seven`"),
        (changed(5, "0"), "sum to"),
        (changed(7, "0"), "`low` is above `high`"),
        (changed(2, "60"), "from 0 to 59"),
        ([*lines, changed(5, "0")[1]], "an earlier line"),
    ]:
        write_rows(tmp_path / "theirs.csv", rows)
        assert re.search(message, refusal("run", job, *theirs))


def test_a_submission_can_be_imported(job, out, tmp_path):
    ordq("run", job, "-o", out)
    (tmp_path / "job.txt").write_text(ordq("export", out, "--method=pcc", "--format=lequa").stdout)
    ordq("run", job, "--set=methods.theirs.estimates='{dataset}.txt'", "-o", out)
    ours, _, imported = rows_of("table", out, "--format=csv")
    assert imported["mean"] == ours["mean"]
    (tmp_path / "job.txt").write_text(
        ordq("export", out, "--method=pacc-qp", "--format=lequa").stdout
    )
    ordq("run", job, "--set=methods.theirs.estimates='{dataset}.txt'", "-o", out)
    assert rows_of("table", out, "--format=csv")[-1]["mean"] != ours["mean"]


def test_a_small_pool_names_the_size_that_fits_and_warns_of_repeats(job):
    message = refusal("run", job, "--set=samples.size=3000", "--dry-run")
    size = int(re.search(r"`size = (\d+)`", message)[1])
    assert "warning" not in ordq("run", job, f"--set=samples.size={size}", "--dry-run").stderr
    refusal("run", job, f"--set=samples.size={size + 1}", "--dry-run")
    repeated = ordq("run", job, "--set=samples={ size = 5000, repeat_items = true }", "--dry-run")
    assert re.search(r"warning: the test pool has \d+ items of class `2`", repeated.stderr)


@pytest.mark.parametrize(("count", "used"), [(2, 2), (9, 3)])
def test_a_prevalence_file_that_differs_from_the_count_gets_a_warning(job, tmp_path, count, used):
    write_rows(
        tmp_path / "shares.csv", [["id", 0, 1, 2], *([i, 0.5, 0.25, 0.25] for i in range(3))]
    )
    files = "validation_prevalences = 'shares.csv', test_prevalences = 'shares.csv', validation = 3"
    done = ordq("run", job, f"--set=samples={{ {files}, test = {count} }}", "--dry-run")
    (warning,) = re.findall("warning: .*", done.stderr)
    assert warning.endswith(
        f"shares.csv lists 3 samples, and `test = {count}`; only {used} are used"
    )


def test_a_row_can_be_removed_and_a_study_renamed(job, out):
    ordq("run", job, "-o", out)
    work = pieces(out)
    assert "lacks its row `pcc`" in refusal(
        "run", job, "--set=name=new", "--set=methods.pcc=false", "-o", out
    )
    ordq("run", job, "--set=name=new", "-o", out)
    ordq("run", job, "--set=name=new", "--set=methods.pcc=", "-o", out)
    assert [(row["dataset"], row["method"]) for row in rows_of("table", out, "--format=csv")] == [
        ("new", "pacc-qp")
    ]
    # Nothing is done again, and the log leaves out the removed row.
    assert 0 < pieces(out, run=0) == pieces(out) < work

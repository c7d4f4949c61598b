"""The methods of QuaPy and qunfold, committees and composed methods, through the commands."""

import json

import numpy as np
import pytest
from driver import differences, ordq, refusal, rows_of
from lequa import write_rows

NAMED = (
    "hdx dys smm t50 max x ms ms2 kdey-ml kdey-hd kdey-cs sld-ts sld-bcts sld-nbvs sld-vs "
    "o-hdy o-edy o-kdey custom"
)
SETTINGS = [
    *(name + " draws=300" * (name == "kdey-hd") for name in NAMED.split()),
    "acc one_vs_all=true",
    "sld one_vs_all=true",
    "sld members=4",
    "hdy members=4 policy=ptr",
    "dys members=2",
    "custom embedding=cells loss=likelihood cells=10 tau=1e-4",
    "custom embedding=histograms input=features loss=topsoe",
    "custom embedding=distances input=features penalty=norm",
]
COUNTS = [280, 80, 40]
JOB = """name = "peers"
[data]
path = "labelled.csv"
label = "grade"
train = 600
[samples]
size = 100
validation = 10
test = 20
repeat_items = true
protocols = ["app"]
[select]
measure = "ae"
[classifiers.lr]
"""


def write_items(path, counts, seed):
    rng = np.random.default_rng(seed)
    grades = rng.permutation(np.repeat(range(len(counts)), counts))
    points = 2.5 * np.eye(3)[grades] + rng.normal(size=(len(grades), 3))
    write_rows(path, [["a", "b", "c", "grade"], *zip(*points.round(3).T, grades, strict=True)])
    return path


@pytest.fixture
def labelled(tmp_path):
    return write_items(tmp_path / "labelled.csv", [400, 400, 400], 1)


@pytest.fixture
def job(labelled):
    def write(methods):
        labelled.with_name("job.toml").write_text(JOB + methods)
        return labelled.with_name("job.toml")

    return write


def flags(setting):
    name, *pairs = setting.split()
    return [f"--method={name}", *(f"--param={pair}" for pair in pairs)]


def table_of(row, setting):
    name, *pairs = setting.split()
    keys = [pair.split("=") for pair in pairs]
    lines = [f"{k} = {v if v[0].isdigit() or v == 'true' else repr(v)}\n" for k, v in keys]
    return f"[methods.{row}]\nmethod = '{name}'\n{''.join(lines)}"


def estimated(model, path, *options):
    return json.loads(ordq("estimate", model, path, "--format=json", *options).stdout)["samples"][0]


@pytest.mark.threaded
def test_all_run_and_give_the_same_bits_on_any_threads(job, tmp_path, out):
    path = job(
        "".join(table_of(f"row{i}", setting) for i, setting in enumerate(["pcc", *SETTINGS]))
    )
    ordq("run", path, "-o", out, "--threads=1")
    ordq("run", path, "-o", tmp_path / "other.h5", "--threads=3")
    assert differences(out, tmp_path / "other.h5") == []
    unadjusted, *errors = (float(row["mean"]) for row in rows_of("table", out, "--format=csv"))
    assert [s for s, error in zip(SETTINGS, errors, strict=True) if error >= unadjusted] == []


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_fits_and_estimates_with_an_interval(setting, labelled, tmp_path, out):
    ordq("fit", labelled, "--label=grade", *flags(setting), "-o", out)
    found = estimated(out, write_items(tmp_path / "new.csv", COUNTS, 2), "--interval")
    assert found["estimate"] == pytest.approx(np.divide(COUNTS, sum(COUNTS)), abs=0.07)
    widths = np.subtract(found["high"], found["low"])
    assert 0.01 < widths.min() <= widths.max() < 0.3


@pytest.mark.parametrize("setting", ["kdey", "sld one_vs_all=true"])
def test_a_streamed_sample_gives_the_estimate_of_a_small_one(setting, labelled, tmp_path, out):
    ordq("fit", labelled, "--label=grade", *flags(setting), "-o", out)
    small = write_items(tmp_path / "small.csv", COUNTS, 2)
    header, *lines = small.read_text().splitlines(keepends=True)
    (tmp_path / "large.csv").write_text(header + "".join(lines) * 60)
    large = estimated(out, tmp_path / "large.csv")
    assert large["estimate"] == pytest.approx(estimated(out, small)["estimate"], abs=1e-7)


def test_a_winning_committee_becomes_a_model(job, tmp_path, out):
    ordq("run", job("[classifiers.tree]\n[methods.smm]\nmembers = 2\nfolds = 2"), "-o", out)
    ordq("fit", "--from", out, "-o", tmp_path / "model.h5")
    found = estimated(tmp_path / "model.h5", write_items(tmp_path / "new.csv", COUNTS, 2))
    assert found["estimate"] == pytest.approx(np.divide(COUNTS, sum(COUNTS)), abs=0.07)


def test_the_parts_of_a_composed_method_are_axes(job, out):
    axes = "embedding = ['labels', 'histograms']\nloss = ['hellinger', 'least-squares']\n"
    axes += "penalty = ['curvature', 'norm']\nbins = [4, 8]"
    assert (
        "12 trials" in ordq("run", job("[methods.custom]\n" + axes), "-o", out, "--dry-run").stdout
    )


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("custom loss=energy", "the embedding `posteriors` takes the loss `least-squares`"),
        ("custom embedding=distances loss=hellinger", "takes the loss `energy` or"),
        ("custom input=features", "goes with `histograms` or `distances`"),
        ("custom embedding=distances input=features folds=3", "no classifier to measure"),
        ("custom embedding=cells folds=3", "exclude each other"),
        ("custom bins=4", "`bins` has no effect here"),
        ("acc members=4 keep=2", "`keep` needs `policy"),
        ("acc policy=ptr", "needs at least as many `members`"),
        ("acc members=3 policy=ptr keep=4", "needs at least as many `members`"),
        ("kdey-hd one_vs_all=true", " `one_vs_all`\n"),
    ],
)
def test_senseless_settings_are_refused(setting, message, labelled, job, out):
    assert message in refusal("fit", labelled, "--label=grade", *flags(setting), "-o", out)
    assert message in refusal("run", job(table_of("row", setting)), "-o", out)


def test_only_the_penalty_on_curvature_needs_an_order(labelled, job, out):
    fit = ["fit", labelled, "--label=grade", "--unordered", "-o", out]
    assert "needs ordered classes" in refusal(*fit, *flags("custom tau=0.1"))
    path = job("[methods.custom]\npenalty = ['norm', 'curvature']")
    assert "needs ordered classes" in refusal("run", path, "--set=data.ordered=false", "-o", out)
    ordq(*fit, *flags("custom penalty=norm"))


def test_given_posteriors_serve_one_vs_all_but_no_ensemble(tmp_path, out):
    rows = [[0.8, 0.1, 0.1, 0], [0.1, 0.7, 0.2, 1], [0.2, 0.2, 0.6, 2]]
    write_rows(tmp_path / "labelled.csv", [["a", "b", "c", "grade"], *rows * 20])
    fit = ["fit", tmp_path / "labelled.csv", "--label=grade", "--posteriors=a,b,c", "-o", out]
    assert "fits classifiers of its own" in refusal(*fit, *flags("max members=2"))
    ordq(*fit, "--method=max")
    write_rows(tmp_path / "new.csv", [["a", "b", "c", "grade"], *rows * 10, *rows[:1] * 20])
    assert estimated(out, tmp_path / "new.csv")["estimate"] == pytest.approx([0.6, 0.2, 0.2])


def test_unfold_refuses_what_needs_items(tmp_path):
    write_rows(tmp_path / "r.csv", [[9, 1], [1, 9]])
    write_rows(tmp_path / "q.csv", [[5, 5]])
    unfold = ["unfold", "--response", tmp_path / "r.csv", "--observed", tmp_path / "q.csv"]
    assert "50.0%" in ordq(*unfold, "--method=acc").stdout
    assert "cannot unfold counts" in refusal(*unfold, "--method=kdey")
    assert "no parameter `members`" in refusal(*unfold, *flags("acc members=2"))

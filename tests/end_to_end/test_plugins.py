"""Methods and classifiers in Python, with NumPy alone. tests/package has scikit-learn and QuaPy."""

import json
import os
import re
import signal
import time
from pathlib import Path

import analyst
import h5py
import numpy as np
import pytest
from driver import PATIENCE, Running, differences, ordq, refusal, rows_of

JOB = """
data = { generator = "friedman", rows = 3000, label = "Y", cuts = [12, 17] }
samples = { size = 80, validation = 60, test = 110 }
classifiers.lr.C = [0.01, 1]
methods.sld = {}
"""
SLD = """
import numpy as np
from stopping import LEAST_STEPS

class Mine:
    def __init__(self, tol=1e-4):
        self.tol = tol

    def fit(self, posteriors, labels):
        self.training = np.bincount(labels) / len(labels)

    def predict(self, posteriors):
        shares = self.training
        for step in range(1, 1001):
            weighted = posteriors * shares / self.training
            shares, before = (weighted / weighted.sum(1, keepdims=True)).mean(0), shares
            if step >= LEAST_STEPS and np.abs(shares - before).mean() < self.tol:
                break
        return shares
"""
TEMPLATE = """
import ctypes, os, subprocess, sys, time
import numpy as np

class Mine:
    def __init__(self, bad=False, **others):
        self.bad, self.others, self.calls = bad, others, 0

    def fit(self, rows, labels):
        self.width = rows.shape[1]
        {fit}

    def predict(self, rows):
        self.calls += 1
        if self.bad:
            {predict}
        return rows.mean(axis=0)

    classify = aggregate = None  # Only QuaPy's own have a meaning.
"""


@pytest.fixture
def job(tmp_path):
    (tmp_path / "job.toml").write_text(JOB + 'methods.mine.python = "mine.py:Mine"\n')
    (tmp_path / "mine.py").write_text(SLD)
    (tmp_path / "stopping.py").write_text("LEAST_STEPS = 12\n")
    return tmp_path / "job.toml"


def write_plugin(job, fit="pass", predict="pass"):
    job.with_name("mine.py").write_text(TEMPLATE.format(fit=fit, predict=predict))


def estimates(result, method):
    return [float(row["estimate"]) for row in rows_of("export", result, f"--method={method}")]


def failures(result):
    with h5py.File(result) as file:
        return [cause for cause in file["validation/failure"].asstr()[0] if cause]


@pytest.mark.quick
def test_sld_as_a_plugin_matches_the_built_in_one_on_any_ranks(job, out, tmp_path):
    ordq("run", job, "-o", out, "--threads=1")
    assert estimates(out, "mine") == pytest.approx(estimates(out, "sld"), abs=1e-6)
    ordq("run", job, "-o", tmp_path / "three.h5", ranks=3)
    assert differences(out, tmp_path / "three.h5") == []


def test_random_numbers_and_state_do_not_depend_on_the_ranks(job, out, tmp_path):
    draw = "return np.random.dirichlet([self.calls, 1, self.start])"
    write_plugin(
        job, fit="self.start, self.unpicklable = 1 + np.random.rand(), lambda: 0", predict=draw
    )
    ordq("run", job, "--set=methods.mine.bad=true", "-o", out, "--threads=1")
    ordq("run", job, "--set=methods.mine.bad=true", "-o", tmp_path / "three.h5", ranks=3)
    assert len(set(estimates(out, "mine"))) == 330
    assert differences(out, tmp_path / "three.h5") == []


def test_workers_need_no_file_of_the_plugin(job, out, tmp_path):
    vanish = (
        "\nimport pathlib\nfor path in pathlib.Path(__file__).parent.glob('*.py'): path.unlink()\n"
    )
    (tmp_path / "mine.py").write_text(SLD + vanish)
    ordq("run", job, "-o", out, ranks=3)
    assert not (tmp_path / "stopping.py").exists()
    assert failures(out) == []
    assert len(estimates(out, "mine")) == 330


@pytest.mark.parametrize("edited", ["mine.py", "stopping.py", "lib/deep/part.py", "path/far.py"])
def test_an_edit_redoes_that_row_alone(job, out, tmp_path, edited):
    (tmp_path / "lib/deep").mkdir(parents=True)
    (tmp_path / "path").mkdir()
    for name in ["lib/top.py", "lib/deep/part.py", "path/far.py"]:
        (tmp_path / name).touch()
    (tmp_path / "mine.py").write_text("import far, lib.deep.part" + SLD)
    search = {"PYTHONPATH": str(tmp_path / "path")}
    ordq("run", job, "-o", out, env=search)
    ordq("run", job, "-o", out, env=search)
    (tmp_path / edited).write_text((tmp_path / edited).read_text() + "# An edit.\n")
    ordq("run", job, "-o", out, env=search)
    assert failures(out) == []
    with h5py.File(out) as file:
        assert set(file["tasks/run"]) == {0, 1}
        assert set(file["tasks/method"].asstr()[:][file["tasks/run"][:] == 1]) == {"mine"}


@pytest.mark.parametrize(
    ("predict", "cause"),
    [
        ("raise ValueError('boom')", r"ValueError: boom\n.*mine.py., line 16, in predict"),
        ("sys.exit(3)", "SystemExit: 3"),
        ("os._exit(4)", "Python exited with status 4"),
        ("ctypes.string_at(0)", r"(?s)killed by signal 11.*mine.py., line 16"),
        ("time.sleep(1000)", r"(?s)no answer within the `timeout` of 2.0 s.*mine.py., line 16"),
        ("return None", "no distribution over 3 classes: None"),
        ("return [0.5, 0.5]", "no distribution over 3 classes"),
        ("return [1, 1, 1]", r"no distribution.*\[1.0, 1.0, 1.0\]"),
        ("return [np.nan, 0.5, 0.5]", "no distribution"),
        ("return [-0.5, 0.5, 1]", "no distribution"),
    ],
)
def test_a_fault_fails_its_trial_alone(job, out, predict, cause):
    write_plugin(job, predict=predict)
    timeout = 2 if "sleep" in predict else PATIENCE
    keys = f"--set=methods.mine={{ bad = [true, false], timeout = {timeout} }}"
    done = ordq("run", job, keys, "--set=classifiers.lr.C=1", "-o", out, "--threads=2")
    (failure,) = failures(out)
    assert re.search(cause, failure)
    assert "<ordq>" not in failure
    assert failure.splitlines()[0] in done.stderr
    assert [row["chosen"][:9] for row in rows_of("table", out, "--format=csv")][1] == "bad=false"


def test_a_fault_on_import_fails_that_row_alone(job, out):
    job.with_name("mine.py").write_text("import os\nos._exit(5)\n")
    ordq("run", job, "-o", out)
    assert failures(out) == ["fitting failed: on import, Python exited with status 5"] * 2
    assert len(estimates(out, "sld")) == 330


def test_what_a_plugin_prints_stays_out_of_the_table(job, out):
    write_plugin(job, fit="print('chatter'); os.write(1, b'raw'); assert sys.stdin.read() == ''")
    done = ordq("run", job, "-o", out)
    assert done.stdout == ordq("table", out).stdout
    assert "chatter" in done.stderr
    assert failures(out) == []


def is_alive(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and ") Z" not in status.read_text()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_no_worker_and_no_child_of_one_outlives_the_run(job, out, tmp_path, number):
    child = "subprocess.Popen(['sleep', '1000']).pid"
    write_plugin(
        job, fit=f"open('%s.%d.%d' % (__file__, os.getpid(), {child}), 'w'); time.sleep(1000)"
    )
    deadline = time.monotonic() + PATIENCE
    with Running([job, "--threads=1"], out) as run:
        while not list(tmp_path.glob("mine.py.*")):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        processes = next(tmp_path.glob("mine.py.*")).name.split(".")[2:]
        assert all(map(is_alive, processes))
        os.kill(run.process.pid, number)
        run.end()
    while any(map(is_alive, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_values_reach_the_constructor_in_their_types(job, out):
    expected = {
        "folds": 7,
        "lambda_": 2,
        "none": None,
        "pair": [1, 2],
        "part": 0j,
        "real": 1.0,
        "text": "a b",
        "whole": 1,
    }
    write_plugin(job, fit=f"assert repr(dict(sorted(self.others.items()))) == {repr(expected)!r}")
    keys = "real = 1.0, whole = 1, text = 'a b', pair = [[1, 2]], none = 'None', "
    keys += "folds_ = 7, lambda_ = 2, folds = 3"
    ordq(
        "run", job, f"--set=methods.mine={{ {keys}, part.python = 'builtins:complex' }}", "-o", out
    )
    assert failures(out) == []
    assert "finished" in ordq("status", out).stdout
    with h5py.File(out) as file:
        job.write_text(file["study/job"].asstr()[()])
    ordq("run", job, "-o", out.with_name("again.h5"))
    assert differences(out, out.with_name("again.h5")) == []


def test_a_method_may_ask_for_features_and_give_intervals(job, out):
    job.with_name("mine.py").write_text("""
import numpy as np

class Mine:
    input = "features"

    def fit(self, features, labels):
        assert features.shape == (1500, 10)
        self.shares = np.bincount(labels) / len(labels)

    def predict(self, features):
        return self.shares

    def predict_interval(self, features):
        assert features.shape == (80, 10)
        return self.shares, np.zeros(3), np.ones(3)
""")
    ordq("run", job, "-o", out)
    row = rows_of("table", out, "--format=csv")[1]
    assert (float(row["coverage"]), float(row["width"])) == pytest.approx((1, 1))


def test_a_classifier_serves_the_built_in_methods(job, out, tmp_path):
    (tmp_path / "bayes.py").write_text("""
import numpy as np

class Naive:
    def fit(self, x, y):
        self.classes = [x[y == label] for label in np.unique(y)]

    def predict_proba(self, x):
        logs = [
            np.log(len(c)) - (np.log(c.var(0)) + (x - c.mean(0)) ** 2 / c.var(0)).sum(1) / 2
            for c in self.classes
        ]
        return (np.exp(logs) / np.exp(logs).sum(0)).T
""")
    rows = "methods={ mine = false, sld.per_classifier = true }"
    kinds = "classifiers={ lr = false, nb = {}, own.python = 'bayes.py:Naive' }"
    ordq("run", job, "--set", rows, "--set", kinds, "-o", out, ranks=2)
    assert np.allclose(estimates(out, "sld/own"), estimates(out, "sld/nb"), atol=1e-5)
    model = tmp_path / "model.h5"
    assert "holds no code" in refusal("fit", "--from", out, "--method=sld/own", "-o", model)


def test_reading_a_result_runs_no_code(job, out):
    ordq("run", job, "-o", out)
    without = {"ORDQ_PYTHON": "/none"}
    for command in [["table"], ["status"], ["check"], ["export", "--split"]]:
        ordq(*command, out, env=without)
    ordq("report", out, "-o", out.with_suffix(".html"), env=without)
    assert "set ORDQ_PYTHON" in refusal("run", job, "-o", out, env=without)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("python=mine.py", "names no class"),
        ("python=yours.py:Mine", "cannot read .*yours.py"),
        ("python=mine.py:Yours", "no class `Yours`(?s:.*)Mine"),
        ("python=no_such_module:Mine", "No module named 'no_such_module'"),
        ("python=broken.py:Mine", "not valid Python(?s:.*)broken.py:2"),
        ("python=collections:Counter", "no method `fit`"),
        ("toll=1", "no argument `toll`(?s:.*)write `tol`"),
        ("revision=main", "write `revision_`"),
        ("intervals=true", "predict_interval"),
    ],
)
def test_a_wrong_table_is_refused_before_any_work(job, out, key, message):
    job.with_name("broken.py").write_text("x = 1\nclass :\n")
    assert re.search(message, refusal("run", job, f"--set=methods.mine.{key}", "-o", out))


LINEAR = """
import numpy as np

class Mine:
    def __init__(self, sharpness=1.0, folds=None, power=1):
        assert folds in (None, "few")
        self.sharpness, self.power = sharpness, power

    def fit(self, rows, labels):
        means = np.array([rows[labels == k].mean(axis=0) for k in range(labels.max() + 1)])
        self.coef_ = self.sharpness * means
        self.intercept_ = -self.sharpness * (means**2).sum(axis=1) / 2

    def predict_proba(self, rows):
        odds = np.exp(rows @ self.coef_.T + self.intercept_) ** self.power
        return odds / odds.sum(axis=1, keepdims=True)
"""


@pytest.fixture
def fit_flags(tmp_path):
    (tmp_path / "linear.py").write_text(LINEAR)
    old = analyst.write(tmp_path / "old.csv", analyst.ratings([300] * 3, np.random.default_rng(1)))
    plugin = f"--classifier={tmp_path}/linear.py:Mine"
    return ["fit", old, "--label=y", plugin, "-o", tmp_path / "model.h5"]


@pytest.mark.parametrize("method", [[], ["--method=pacc"]])
def test_fit_keeps_a_linear_plugin_as_numbers(method, fit_flags, tmp_path):
    printed = ordq(*fit_flags, *method, "--param=sharpness=2.5", "--param=folds_=few").stdout
    assert "linear.py:Mine(sharpness=2.5, folds_=few)" in printed
    (tmp_path / "linear.py").unlink()
    new = analyst.ratings([1200, 500, 300], np.random.default_rng(2))
    files = tmp_path / "model.h5", analyst.write(tmp_path / "new.csv", new)
    found = ordq("estimate", *files, "--format=json", env={"ORDQ_PYTHON": "/none"}).stdout
    assert json.loads(found)["samples"][0]["estimate"] == pytest.approx([0.6, 0.25, 0.15], abs=0.06)


@pytest.mark.parametrize("method", [[], ["--method=pacc"]])
def test_fit_says_why_a_plugin_cannot_be_kept(method, fit_flags, tmp_path):
    said = refusal(*fit_flags, *method, "--param=power=2")
    assert "do not follow from its coefficients" in said
    assert "help: fit on its held-out probabilities with `--posteriors`" in said
    assert not (tmp_path / "model.h5").exists()
    assert "write `sharpness`" in refusal(*fit_flags, "--param=sharpnes=2")

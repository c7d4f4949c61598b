import os
import pty
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from driver import ORDQ, PATIENCE, SMALL, command, differences, ordq, rows_of


@pytest.mark.quick
@pytest.mark.parametrize(
    ("ranks", "threads"),
    [pytest.param(None, 3, marks=pytest.mark.threaded), (1, 1), (2, 1), (5, 1), (3, 2)],
)
def test_same_bits_on_any_ranks_and_threads(small, out, ranks, threads):
    done = ordq("run", *SMALL, "-o", out, "--threads", threads, ranks=ranks)
    assert differences(small, out) == []
    assert done.stdout == ordq("table", out).stdout
    assert re.search(rf"on {ranks or 1} ranks?, \d+% busy\n$", done.stderr)
    with h5py.File(out) as file:
        assert set(file["tasks/rank"][:]) == set(range(ranks or 1))
        assert file["tasks/seconds"][:].min() > 0


def test_messages_in_many_chunks(small, out):
    ordq("run", *SMALL, "-o", out, ranks=3, env={"ORDQ_CHUNK_BYTES": "1000"})
    assert differences(small, out) == []


def test_the_stored_job_gives_the_same_result(small, tmp_path, out):
    with h5py.File(small) as file:
        (tmp_path / "stored.toml").write_text(file["study/job"].asstr()[()])
    ordq("run", tmp_path / "stored.toml", "-o", out)
    assert differences(small, out) == []


def test_only_rank_0_needs_the_files(tmp_path):
    home, elsewhere = tmp_path / "home", tmp_path / "elsewhere"
    home.mkdir()
    elsewhere.mkdir()
    rng = np.random.default_rng(0)
    lines = [f"{y + rng.normal():.3f},{'abc'[y]}\n" for y in rng.integers(3, size=900)]
    (home / "data.csv").write_text("x,y\n" + "".join(lines))
    (home / "job.toml").write_text(
        "data = { path = 'data.csv', label = 'y' }\nsamples = { size = 50, test = 200 }\n"
        "classifiers.lr.C = [0.1, 1, 10]\nmethods.cc = {}\nmethods.em = {}\n"
    )
    run = command(["run", "job.toml", "-o", "out.h5", "--threads", 1], 3)
    move = '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || cd ../elsewhere; exec "$0" "$@"'
    program = run.index(str(ORDQ))
    run[program:program] = ["sh", "-c", move]
    subprocess.run(run, cwd=home, capture_output=True, check=True, timeout=PATIENCE)
    assert list(elsewhere.iterdir()) == []
    with h5py.File(home / "out.h5") as file:
        assert set(file["tasks/rank"][:]) == {0, 1, 2}
    counted, adjusted = rows_of("table", home / "out.h5", "--format", "csv")
    assert (adjusted["method"], adjusted["measure"]) == ("em", "ae")
    assert float(adjusted["mean"]) < float(counted["mean"])


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_terminal_gets_one_status_line_and_a_log_plain_ones(tmp_path, ranks):
    log = ordq("run", *SMALL, "-o", tmp_path / "a.h5", ranks=ranks, progress=True).stderr
    assert "\nfitting: 0% done\n" in log
    assert "\x1b" not in log

    screen, terminal = pty.openpty()
    run = command(["run", *SMALL, "-o", tmp_path / "b.h5"], ranks)
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(run, stdout=subprocess.PIPE, stderr=terminal, env=env, timeout=PATIENCE)
    shown = os.read(screen, 100_000).decode()
    assert re.search(r"\r\x1b\[Kfitting: 0% done  ░{20}\r\x1b\[K", shown)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_unused_cores_are_pointed_out_once(tmp_path):
    def messages(binding):
        run = command(["run", *SMALL, "-o", tmp_path / f"{binding}.h5"], 1)
        run[1:1] = ["--bind-to", binding]
        return subprocess.run(run, capture_output=True, text=True, check=True).stderr

    assert messages("hwthread").count("--bind-to none") == 1
    assert "--bind-to" not in messages("none")


def test_a_dry_run_prints_the_plan_and_writes_nothing(small, tmp_path, out):
    plan = ordq("run", *SMALL, "-o", out, "--dry-run", ranks=2).stdout
    assert list(tmp_path.iterdir()) == []
    with h5py.File(small) as file:
        trials = len(file["trials/method"])
        fits = list(file["tasks/kind"].asstr()).count("fit")
    assert re.search(rf"\nfits +{fits} +0 +{fits}\ntrials +{trials} +0 +{trials}\n", plan)
    assert re.search(r"\ntasks: about [1-9]\d*\nmemory: about [1-9]\d* MB", plan)
    shutil.copy(f"{small}.journal", f"{out}.journal")
    assert "tasks: about 0\n" in ordq("run", *SMALL, "-o", out, "--dry-run").stdout


def test_methods_lists_parameters_and_defaults():
    listing = ordq("methods").stdout
    twelve = [
        "cc",
        "pcc",
        "acc",
        "pacc",
        "sld",
        "oqt",
        "arc",
        "ibu",
        "run",
        "o-acc",
        "o-pacc",
        "o-sld",
    ]
    for name in [*twelve, "lr", "tree"]:
        assert f"\n  {name} " in listing
    assert "tau=0.001" in listing
    assert "`gini` or `entropy`; default gini" in ordq("methods", "tree").stdout

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from driver import LONGER, SMALL, Running, command, differences, ordq, rows_of


@pytest.mark.parametrize("victim", [0, 2])
def test_a_killed_rank_ends_the_run_and_a_rerun_completes(longer, out, victim):
    with Running(LONGER, out, ranks=3) as run:
        run.await_journal()
        os.kill(run.rank(victim), signal.SIGKILL)
        status, messages = run.end()
    assert status != 0
    assert f"rank {victim} with PID" in messages
    assert "work is saved" in messages
    ordq("run", *LONGER, "-o", out, ranks=2)
    assert differences(longer, out) == []


def test_a_frozen_worker_does_not_hang_the_run(longer, out):
    with Running(LONGER, out, ranks=3, env={"ORDQ_SILENCE_LIMIT": "3"}) as run:
        run.await_journal()
        os.kill(run.rank(1), signal.SIGSTOP)
        status, messages = run.end()
    assert status == 1
    assert "error: rank 1 on " in messages
    ordq("run", *LONGER, "-o", out)
    assert differences(longer, out) == []


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_failed_write_is_reported_and_damages_nothing(small, out):
    run = ["run", *SMALL, "-o", out]
    message = ordq(*run, status=1, preexec_fn=limit_files_to(300_000)).stderr
    assert f"error: cannot write {out}.journal" in message
    assert "work is saved" in message
    ordq(*run)
    assert differences(small, out) == []

    before = out.read_bytes()
    journal = out.with_suffix(".h5.journal")
    journal.write_bytes(journal.read_bytes()[:-1])  # Without its conclusion, a run writes again.
    assert "error: cannot write" in ordq(*run, status=1, preexec_fn=limit_files_to(50_000)).stderr
    assert out.read_bytes() == before
    assert sorted(path.name for path in out.parent.iterdir()) == ["out.h5", "out.h5.journal"]


def test_a_full_disk_under_mpirun(small, out):
    Path(f"{out}.partial").symlink_to("/dev/full")
    message = ordq("run", *SMALL, "-o", out, ranks=2, status=1).stderr
    assert message.count("No space left on device") == 1
    ordq("run", *SMALL, "-o", out, ranks=2)
    assert differences(small, out) == []


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_an_unwritable_standard_error_changes_nothing(small, out, redirection):
    def status(*arguments):
        shell = ["sh", "-c", f'exec "$@" {redirection}', "sh", *command(arguments)]
        return subprocess.run(shell, stdout=subprocess.DEVNULL).returncode

    assert status("estimate", "no.h5", "no.csv") == 2
    assert status("run", *SMALL, "-o", out) == 0
    assert differences(small, out) == []
    assert "dropped" not in ordq("run", *SMALL, "-o", out).stderr


@pytest.mark.parametrize("stopped", [False, True])
def test_a_removed_folder_is_not_said_to_hold_the_work(tmp_path, stopped):
    folder = tmp_path / "folder"
    folder.mkdir()
    with Running(LONGER, folder / "out.h5") as run:
        run.await_journal()
        shutil.rmtree(folder)
        if stopped:
            run.process.send_signal(signal.SIGUSR1)
        status, messages = run.end()
    assert status == 1
    assert "the work is lost" in messages
    assert "saved" not in messages


def test_a_throwing_trial_is_recorded_and_the_run_goes_on(tmp_path, out):
    rng = np.random.default_rng(1)
    lines = [f"{(y + rng.normal()) * 1e200},{y}\n" for y in rng.integers(3, size=600)]
    (tmp_path / "huge.csv").write_text("x,y\n" + "".join(lines))
    job = tmp_path / "job.toml"
    job.write_text(
        "data = { path = 'huge.csv', label = 'y', standardize = false }\n"
        "samples = { size = 20, validation = 20, test = 20 }\n"
        "classifiers = { lr = {}, tree = {} }\nmethods.cc = {}\nmethods.sld.classifiers = 'lr'\n"
    )
    assert "warning: 2 trials failed" in ordq("run", job, "-o", out, ranks=2).stderr
    counted, failed = rows_of("table", out, "--format", "csv")
    assert counted["chosen"].startswith("on tree")
    assert failed["mean"] == ""
    with h5py.File(out) as file:
        assert list(file["validation/status"].asstr()[0]) == ["failed", "ok", "failed"]
    assert "sld tol=0.0001 max_iter=1000 on lr C=1" in ordq("status", out).stdout
    assert "overflows" in ordq("status", out).stdout
    only = ["--set", "methods.cc.classifiers=lr"]
    assert "error: every trial failed" in ordq("run", job, *only, "-o", out, status=1).stderr


def test_a_file_system_without_locks(small, tmp_path, out):
    library = tmp_path / "no_locks.so"
    source = Path(__file__).with_name("no_locks.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    env = {"LD_PRELOAD": str(library)}
    plain = subprocess.run(["h5dump", "-H", small], env=os.environ | env, capture_output=True)
    assert plain.returncode != 0  # HDF5 as it comes fails there.
    ordq("run", *SMALL, "-o", out, ranks=2, env=env)
    assert differences(small, out) == []


def test_a_message_above_2_gib(request, tmp_path):
    if not request.config.getoption("huge"):
        pytest.skip("needs --huge")
    rows, columns = 2_800_000, 100
    assert rows * columns * 8 > 2**31
    rng = np.random.default_rng(2)
    with open(tmp_path / "wide.csv", "wb") as file:
        for _ in range(28):
            text = np.full((rows // 28, 2 * columns + 2), ord(","), np.uint8)
            text[:, ::2] = rng.integers(10, size=(rows // 28, columns + 1)) + ord("0")
            text[:, -2] = (text[:, 0] + text[:, 2] > 105) + ord("0")
            text[:, -1] = ord("\n")
            file.write(text.tobytes())
    job = tmp_path / "job.toml"
    job.write_text(
        "data = { path = 'wide.csv', header = false, label = 101, train = 2000 }\n"
        "samples = { validation = 50, test = 50 }\n"
        "classifiers.lr.C = [0.01, 0.1, 1]\nmethods.sld = {}"
    )
    ordq("run", job, "-o", tmp_path / "two.h5", "--threads", 1, ranks=2)
    ordq("run", job, "-o", tmp_path / "one.h5")
    assert differences(tmp_path / "one.h5", tmp_path / "two.h5") == []
    with h5py.File(tmp_path / "two.h5") as file:
        assert (1, b"validation") in zip(file["tasks/rank"], file["tasks/kind"], strict=True)

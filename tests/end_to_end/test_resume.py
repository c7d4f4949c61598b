import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest
from driver import FILES, LONGER, SMALL, Running, differences, ordq, pieces, refusal


def copy_study(source, target):
    shutil.copy(source, target)
    shutil.copy(f"{source}.journal", f"{target}.journal")


def pytest_generate_tests(metafunc):
    if "kill" in metafunc.fixturenames:
        metafunc.parametrize("kill", range(metafunc.config.getoption("kills")))


def test_a_killed_run_resumes_to_the_same_bits(longer, out, kill):
    rng = random.Random(kill)
    size = Path(f"{longer}.journal").stat().st_size
    with Running(LONGER, out, ranks=rng.choice([None, 2, 3])) as run:
        # Every fifth dies near the writing of the result, and the others anywhere before.
        run.await_journal(size * (0.98 if kill % 5 == 3 else rng.uniform(0, 0.95)))
        time.sleep(rng.uniform(0, 0.04))
        run.kill()
        assert run.end()[0] == -signal.SIGKILL
    ordq("run", *LONGER, "-o", out, ranks=rng.choice([None, 2, 4]))
    assert differences(longer, out) == []
    assert ordq("export", out).stdout == ordq("export", longer).stdout
    assert pieces(out) <= pieces(longer)
    assert sorted(path.name for path in out.parent.iterdir()) == ["out.h5", "out.h5.journal"]


@pytest.mark.parametrize(
    ("stop", "ranks", "target"),
    [
        (signal.SIGUSR1, None, None),
        (signal.SIGTERM, None, None),
        (signal.SIGINT, None, None),
        (signal.SIGUSR1, 3, None),
        (signal.SIGTERM, 3, 2),
    ],
)
def test_a_signal_stops_the_run_with_75(longer, out, stop, ranks, target):
    with Running(LONGER, out, ranks) as run:
        run.await_journal()
        os.kill(run.rank(target) if target else run.process.pid, stop)
        status, messages = run.end()
    assert status == 75
    assert messages.count(f"stopping early on {stop.name}") == 1
    assert not out.exists()
    assert "unfinished" in ordq("status", out).stdout
    assert "resuming" in ordq("run", *LONGER, "-o", out).stderr
    assert differences(longer, out) == []
    assert pieces(out) == pieces(longer)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_stopping_mpirun_loses_only_running_tasks(longer, out, stop):
    with Running(LONGER, out, ranks=2) as run:
        run.await_journal()
        run.process.send_signal(stop)
        run.end()
    assert "resuming" in ordq("run", *LONGER, "-o", out).stderr
    assert differences(longer, out) == []
    assert pieces(out) == pieces(longer)


def test_a_time_limit_does_not_wait_for_a_long_task(out):
    endless = ["--set=methods.sld={ tol = 0, max_iter = 1e9 }", "--time-limit", "1s"]
    done = ordq("run", *SMALL, *endless, "-o", out, ranks=2, status=75)
    assert "stopping early on the time limit" in done.stderr
    assert done.stdout == ""


@pytest.mark.quick
def test_a_torn_record_is_dropped(small, out):
    whole = Path(f"{small}.journal").read_bytes()
    Path(f"{out}.journal").write_bytes(whole[: len(whole) * 2 // 3])
    assert "torn" in ordq("run", *SMALL, "-o", out).stderr
    assert differences(small, out) == []


def test_a_second_run_on_an_output_in_use_is_refused(longer, out):
    with Running(LONGER, out) as first:
        first.await_journal()
        first.process.send_signal(signal.SIGSTOP)
        assert f"process {first.process.pid}" in refusal(
            "run", *LONGER, "-o", out, "--overwrite", ranks=2
        )
        assert "running" in ordq("status", out).stdout
        first.process.send_signal(signal.SIGCONT)
        assert first.end()[0] == 0
    assert differences(longer, out) == []


@pytest.mark.parametrize(
    "growth",
    [
        "methods.new={ method = 'pacc', folds = 3 }",
        "methods.run.tau=[1, 1e-1, 1e-3, 1e-5]",
        "samples.test=260",
    ],
)
def test_a_study_grows_by_the_new_work_alone(small, tmp_path, out, growth):
    copy_study(small, out)
    ordq("run", *SMALL, "--set", growth, "-o", out, ranks=2)
    ordq("run", *SMALL, "--set", growth, "-o", tmp_path / "fresh.h5")
    assert differences(tmp_path / "fresh.h5", out) == []
    assert 0 < pieces(out, run=1) < pieces(small) / 5


@pytest.mark.parametrize(("change", "part"), [("seed=2", "seed"), ("data.rows=4001", "data")])
def test_another_study_is_replaced_only_on_request(small, tmp_path, out, change, part):
    copy_study(small, out)
    run = ["run", *SMALL, "--set", change, "-o"]
    message = refusal(*run, out)
    assert f"different study: its {part}" in message
    assert "--overwrite" in message
    assert refusal(*run, out, "--dry-run") == message
    assert out.read_bytes() == small.read_bytes()
    out.unlink()
    assert "different study" in refusal(*run, out)  # The journal alone is protected too.
    ordq(*run, out, "--overwrite")
    ordq(*run, tmp_path / "fresh.h5")
    assert differences(tmp_path / "fresh.h5", out) == []


def test_a_foreign_file_is_not_replaced(out):
    out.write_text("notes")
    assert "--overwrite" in refusal("run", *SMALL, "-o", out)
    assert out.read_text() == "notes"


def test_a_finished_study_costs_nothing_and_needs_no_journal(small, out):
    copy_study(small, out)
    ordq("run", *SMALL, "-o", out, ranks=2)
    assert differences(small, out) == []
    assert pieces(out) == pieces(small)
    assert ordq("status", out).stdout.startswith("demo: finished\n")
    Path(f"{out}.journal").unlink()
    assert ordq("status", out).stdout.startswith("demo: finished, with")


def test_the_journal_of_another_release_is_ignored_with_a_note(out):
    shutil.copy(FILES / "journal-0.3.1", f"{out}.journal")
    assert "starts afresh" in ordq("status", out).stdout
    messages = ordq("run", FILES / "result-v1.toml", "-o", out).stderr
    assert "note: another release of ordq wrote the journal" in messages
    assert "resuming" not in messages
    ordq("run", FILES / "result-v1.toml", "-o", out.with_name("fresh.h5"))
    assert differences(out, out.with_name("fresh.h5")) == []

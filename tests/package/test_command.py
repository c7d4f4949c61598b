"""The command of the Python package, which has no MPI."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import driver
import h5py
import ordq
import pytest

COMMAND = [sys.executable, "-m", "ordq"]
COLLEAGUES = driver.FILES / "colleagues"


def run(*words, status=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=driver.PATIENCE, **options)
    assert done.returncode == status, done.stderr
    return done


def test_a_study_has_the_bits_of_the_programs(tmp_path):
    ours, programs = tmp_path / "ours.h5", tmp_path / "programs.h5"
    table = run(*COMMAND, "run", *driver.SMALL, "-o", ours).stdout
    assert table == driver.ordq("run", *driver.SMALL, "-o", programs).stdout
    assert driver.differences(ours, programs) == ["software/name", "software/version"]
    with h5py.File(ours) as file:
        assert b"MPI" not in file["software/name"][:].tolist()


def test_several_ranks_are_refused_once(tmp_path):
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3"]
    done = run(*launcher, *COMMAND, "run", *driver.SMALL, "-o", tmp_path / "out.h5", status=2)
    assert done.stderr.count("error: ") == done.stderr.count("for the MPI build") == 1
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "launch", [{"PMIX_RANK": "0"}, {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}]
)
def test_no_mpi_overrides_a_launcher(launch):
    dry_run, env = [*COMMAND, "run", *driver.SMALL, "--dry-run"], os.environ | launch
    assert "has no MPI" in run(*dry_run, env=env, status=2).stderr
    run(*dry_run, "--no-mpi", env=env)


def test_it_starts_without_the_packages_of_the_api():
    done = run(sys.executable, "-X", "importtime", "-m", "ordq", "--version")
    assert done.stdout == f"ordq {ordq.__version__}\n"
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "ordq._core" in imported
    assert not imported & {"numpy", "pandas", "sklearn"}


def test_the_api_loads_on_first_use():
    assert all(getattr(ordq, name).__name__ == name for name in ordq.__all__)
    assert set(ordq.__all__) <= set(dir(ordq))
    assert not hasattr(ordq, "absent")
    assert ordq.__getattr__("study").Study is ordq.Study


def test_its_worker_is_its_own_python(tmp_path):
    env = os.environ | {"PATH": str(tmp_path)}
    del env["ORDQ_PYTHON"]
    fit = ["fit", COLLEAGUES / "libreoffice.xlsx", "--label=y", "--method=pacc"]
    run(*COMMAND, *fit, "-o", tmp_path / "model.h5", env=env)


def test_a_file_name_need_not_be_utf8(tmp_path):
    data = shutil.copy(COLLEAGUES / "plain.csv", tmp_path / os.fsdecode(b"caf\xe9.csv"))
    fit = ["fit", data, "--label=y", "--method=pacc", "-o", tmp_path / "model.h5"]
    run(*COMMAND, *fit, errors="replace")


def test_ctrl_c_ends_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "data.csv")
    with (
        subprocess.Popen(
            [*COMMAND, "fit", pipe, "--label=y", "-o", tmp_path / "model.h5"],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        pipe.open("w"),  # It returns once the command reads.
    ):
        process.send_signal(signal.SIGINT)
        assert process.wait(driver.PATIENCE) == -signal.SIGINT


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "methods"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_figures_take_the_font_beside_the_package(tmp_path):
    """As in the wheel. The font is one that the system would not choose."""
    package = shutil.copytree(Path(ordq.__file__).parent, tmp_path / "ordq")
    shutil.copy("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", package / "DejaVuSans.ttf")
    data = COLLEAGUES / "plain.csv"
    run(*COMMAND, "fit", data, "--label=y", "--method=pacc", "-o", tmp_path / "model.h5")
    estimate = [*COMMAND, "estimate", "model.h5", data, "--by=town", "--plot=shares.pdf"]
    run(*estimate, cwd=tmp_path)
    assert "DejaVuSerif" in run("pdffonts", tmp_path / "shares.pdf").stdout

    (package / "DejaVuSans.ttf").write_text("damaged")
    assert "cannot read the font" in run(*estimate, cwd=tmp_path, status=1).stderr

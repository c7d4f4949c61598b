"""How ordq decides whether it is one of several ranks."""

import os
import subprocess

import h5py
import pytest
from driver import ORDQ, PATIENCE, SMALL, command, differences, ordq, refusal

SHELL_OF_A_STEP = {"SLURM_PTY_PORT": "40000", "SLURM_PROCID": "0", "PMI_RANK": "0", "PMI_SIZE": "4"}
WITHOUT_SIZE = "unset OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_RANK"


def ranks_that_worked(out, preamble, *flags):
    """Under mpirun, with a line of shell that makes it look like another launcher."""
    run = command(["run", *SMALL, "-o", out, "--threads=1", *flags], 2)
    program = run.index(str(ORDQ))
    run[program:program] = ["sh", "-c", f'{preamble}; exec "$0" "$@"']
    done = subprocess.run(run, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    with h5py.File(out) as file:
        return set(file["tasks/rank"][:])


@pytest.mark.parametrize(
    "preamble",
    [
        WITHOUT_SIZE,
        f"{WITHOUT_SIZE}; export PALS_RANKID=$PMIX_RANK",
        f"{WITHOUT_SIZE}; export SLURM_PTY_PORT=40000 SLURM_TASK_PID=$$",
    ],
)
def test_ranks_without_a_size_variable_connect(small, out, preamble):
    assert ranks_that_worked(out, preamble) == {0, 1}
    assert differences(small, out) == []


def test_a_command_in_the_shell_of_a_step_runs_alone(small, out):
    ordq("run", *SMALL, "-o", out, env=SHELL_OF_A_STEP)
    assert differences(small, out) == []


def test_a_wrapped_task_of_a_later_step_does_not_run_alone(out):
    task = SHELL_OF_A_STEP | {"SLURM_TASK_PID": str(os.getpid())}
    assert "4 copies" in refusal("run", *SMALL, "-o", out, env=task, start_new_session=True)


def test_the_flags_override_the_detection(out, tmp_path):
    unconnected = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "`--no-mpi`" in refusal("run", *SMALL, "-o", out, env=unconnected)
    ordq("run", *SMALL, "-o", out, "--no-mpi", env=unconnected)
    assert ranks_that_worked(tmp_path / "b.h5", "export OMPI_COMM_WORLD_SIZE=1", "--mpi") == {0, 1}

"""Sizing a job by `--dry-run` and `--pilot`."""

import re
import shlex

import pytest
from driver import SMALL, ordq

HUNGRY = """
import numpy as np
IMPORTED = np.ones(12_500_000)
class Hungry:
    def fit(self, *_):
        global FITTED
        FITTED = np.ones(25_000_000)
    def predict(self, rows):
        return [0.2] * 5
"""


def megabytes(pattern, text):
    return int(re.search(pattern.replace("MB", r"([\d,]+) MB"), text)[1].replace(",", ""))


def test_memory_counts_a_python_worker_for_each_thread(tmp_path):
    (tmp_path / "hungry.py").write_text(HUNGRY)
    (tmp_path / "job.toml").write_text(
        'data = { generator = "friedman", rows = 2000, label = "Y", cuts = [9, 12, 15, 18] }\n'
        "samples = { size = 20, validation = 5, test = 5 }\n"
        'methods.hungry.python = "hungry.py:Hungry"'
    )
    for flag, least in [("--dry-run", 100), ("--pilot", 300)]:
        plan = ordq("run", tmp_path / "job.toml", flag, "--threads=16").stdout
        assert least <= megabytes("includes MB for each", plan) < least + 100
        assert megabytes("MB for rank 0", plan) > 16 * least
        assert megabytes("MB for each other rank", plan) > 16 * least


@pytest.mark.parametrize("grid", ["gp.points", "forest.trees"])
def test_memory_counts_a_kernel_or_a_forest_for_each_thread(grid, tmp_path):
    (tmp_path / "job.toml").write_text(
        'data = { generator = "friedman", rows = 24000, train = 20000, label = "Y", cuts = [14] }\n'
        "samples = { size = 20, validation = 5, test = 5 }\n"
        f"classifiers.{grid} = 500\nmethods.cc = {{}}"
    )
    plan = ordq("run", tmp_path / "job.toml", "--dry-run", "--threads=4").stdout
    assert megabytes("MB for each other rank", plan) > 4 * 20_000 * 500 * 8 / 1e6


def test_a_pilot_writes_nothing_and_prints_a_command_for_the_same_job(tmp_path, out):
    plan = ordq("run", *SMALL, "--pilot", "-o", out, "--threads=4").stdout
    assert "Python" not in plan
    assert not list(tmp_path.iterdir())
    words = shlex.split(plan.splitlines()[-1])
    assert words[0] == "sbatch"
    assert words[5:] == ["slurm/study.sbatch", str(SMALL[0]), str(out), *SMALL[1:]]

import csv
import os
import re
import shutil
import subprocess
import sys

import pytest
from driver import ORDQ, ROOT, example, ordq, rows_of


def test_the_example_job_runs(tmp_path, out):
    (tmp_path / "job.toml").write_text(example("docs/jobs.md", "toml"))
    ordq("run", tmp_path / "job.toml", "-o", out)
    assert [row["method"] for row in rows_of("table", out, "--format", "csv")] == ["cc", "o-pacc"]


def test_the_example_in_h5py_prints_each_winner(small, tmp_path):
    shutil.copy(small, tmp_path / "fried.h5")
    script = [sys.executable, "-c", example("hdf5schemas/README.md", "python")]
    lines = subprocess.check_output(script, cwd=tmp_path, text=True).splitlines()
    assert len(lines) == 2 * 2 * 12
    assert lines[0].startswith("nmd app cc 0.")


def test_the_tutorial_finds_the_trend(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    path = {"PATH": f"{ORDQ.parent}:{os.environ['PATH']}"}
    subprocess.run(
        ["bash", "-ec", "".join(blocks)], cwd=tmp_path, env=os.environ | path, check=True
    )
    rows = csv.DictReader((tmp_path / "trend.csv").read_text().splitlines())
    angry = [float(row["estimate"]) for row in rows if row["class"] == "1"]
    assert angry == pytest.approx([0.05, 0.2, 0.4], abs=0.07)

"""Builds the examples of docs/extending.md into a copy of the program."""

import csv
import json
import re
import shlex
import subprocess

import pytest
from driver import ORDQ, ROOT

JOB = """data = { path = "items.ltsv", label = "grade" }
samples = { size = 20, validation = 20, test = 20 }
classifiers.centroid = {}
methods.pacc = {}
methods.plain = { method = "shrunk", weight = 0 }
methods.stubborn = { method = "shrunk", weight = 1 }
"""


def write_examples(folder):
    """Each file, and its list with the one more line, as one unit."""
    page = (ROOT / "docs/extending.md").read_text()
    examples = re.findall(
        r"```cpp\n// src/(\S+)/\w+\.cpp\n(.*?)```.*?`(\w+\(\w+\) \\)`", page, re.S
    )
    assert len(examples) == 3
    unit = ""
    for parent, code, line in examples:
        head, rest = (ROOT / "src" / parent / "list.hpp").read_text().rsplit("\\\n", 1)
        (folder / parent).mkdir(parents=True)
        (folder / parent / "list.hpp").write_text(f"{head}\\\n{line}\n{rest}")
        unit += code + (ROOT / "src" / parent / "list.cpp").read_text()
    (folder / "examples.cpp").write_text(unit)


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder, build = tmp_path_factory.mktemp("extended"), ORDQ.parent
    write_examples(folder)
    units = json.loads((build / "compile_commands.json").read_text())
    compiler, *flags = shlex.split(next(u["command"] for u in units if "ordq.dir" in u["command"]))
    flags = [f"-I{folder}", *flags[: flags.index("-o")], "-O0", "-Werror"]
    subprocess.run([compiler, *flags, "-c", "examples.cpp"], cwd=folder, check=True)
    # The longer lists come first, and so take the place of those in the libraries.
    steps = subprocess.check_output(["ninja", "-t", "commands", "-s", "ordq"], cwd=build, text=True)
    link = shlex.split(steps.split("&&")[1])
    link[link.index("-o") + 1] = folder / "ordq"
    link.insert(1, folder / "examples.o")
    subprocess.run(link, cwd=build, check=True)
    return folder / "ordq"


def test_a_job_uses_the_new_method_classifier_and_format(extended, tmp_path):
    def output_of(*arguments):
        return subprocess.check_output([extended, *arguments], cwd=tmp_path, text=True)

    lines = [f"size:{i % 3 * 10 + i % 7}\tgrade:{i % 3}\n" for i in range(600)]
    (tmp_path / "items.ltsv").write_text("".join(lines))
    (tmp_path / "job.toml").write_text(JOB)
    output_of("run", "job.toml", "-o", "out.h5")
    rows = csv.DictReader(output_of("table", "out.h5", "--format=csv").splitlines())
    errors = {row["method"]: float(row["mean"]) for row in rows}
    assert errors["plain"] == errors["pacc"] < 0.03 < 0.1 < errors["stubborn"]
    assert "of the training shares" in output_of("methods", "shrunk")

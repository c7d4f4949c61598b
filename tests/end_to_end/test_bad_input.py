import pytest
from driver import SMALL, ordq, refusal

JOB = """\
[data]
path = "data.csv"
label = "y"
classes = [1, 2, 3]

[samples]
size = 10
validation = 5
test = 5

[methods.sld]
tol = 0.001
"""
DATA = "x,y\n" + "".join(f"{i}.5,{i % 3 + 1}\n" for i in range(150))

# What to replace in the job or the data, where the error must point, and part of its text.
FAULTS = {
    "missing file": ("data.csv", "gone.csv", "job.toml:2", "ORDQ_DATA"),
    "misspelt key": ("tol =", "toll =", "job.toml:12", "write `tol`"),
    "out of range": ("0.001", "-1", "job.toml:12", "at least 0"),
    "unknown column": ('"y"', '"why"', "job.toml:3", "`x` and `y`"),
    "ragged row": ("\n7.5,2", "\n7.5,2,9", "data.csv:9", "3 fields"),
    "not a number": ("\n7.5,2", "\nseven,2", "data.csv:9", "`seven`"),
    "empty class": ("2, 3]", "2, 3, 4]", "job.toml:4", "no items of class `4`"),
    "class runs out": ("size = 10", "size = 90", "job.toml:7", "repeat_items"),
    "minimum too large": ("test = 5", "min_per_class = 4", "job.toml:9", "do not fit"),
    "too much training": ("classes = [1, 2, 3]", "train = 150", "job.toml:4", "to 144"),
    "no order": ("3]\n", "3]\nordered = false\n[methods.oqt]", "job.toml:6", "ordered classes"),
}


def write_inputs(folder, old="", new=""):
    (folder / "job.toml").write_text(JOB.replace(old, new))
    (folder / "data.csv").write_text(DATA.replace(old, new))
    return folder / "job.toml"


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize("fault", FAULTS)
def test_one_message_and_the_output_untouched(tmp_path, out, fault, ranks):
    old, new, place, text = FAULTS[fault]
    ordq("run", write_inputs(tmp_path), "-o", out)
    before = {path: path.read_bytes() for path in tmp_path.glob("out.*")}
    message = refusal("run", write_inputs(tmp_path, old, new), "-o", out, ranks=ranks)
    assert f"--> {tmp_path}/{place}" in message
    assert text in message
    assert {path: path.read_bytes() for path in tmp_path.glob("out.*")} == before


@pytest.mark.parametrize("ranks", [None, 3])
def test_unwritable_outputs(tmp_path, ranks):
    job = write_inputs(tmp_path)
    for output in [tmp_path / "no" / "out.h5", tmp_path, job / "out.h5"]:
        assert "cannot write the output" in refusal("run", job, "-o", output, ranks=ranks)
    assert "inputs" in refusal("run", job, "-o", tmp_path / "data.csv", "--overwrite", ranks=ranks)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "job.toml"]


@pytest.mark.parametrize("ranks", [None, 3])
def test_bad_usage(out, ranks):
    assert "write `run`" in refusal("rum", ranks=ranks)
    assert "--fast" in refusal("run", *SMALL, "-o", out, "--fast", ranks=ranks)
    assert "-o OUT.h5" in refusal("run", *SMALL, ranks=ranks)
    assert "30m" in refusal("run", *SMALL, "-o", out, "--time-limit", "soon", ranks=ranks)
    assert "No such file" in refusal("run", out, "-o", out, ranks=ranks)


def test_unknown_names(small, out):
    assert "write `nmd`" in refusal("table", small, "--measure", "ndm")
    assert "write `o-sld`" in refusal("methods", "osld")
    assert "No such file" in refusal("table", out)
    assert "not a file" in refusal("table", out.parent)
    assert "no work is saved" in refusal("status", out)


def test_a_study_past_a_limit(out):
    many = ["--set=repeats=1000", "--set=samples.validation=1e6"]
    assert "10 million samples" in refusal("run", *SMALL, *many, "-o", out)


def test_unconnected_copies_are_refused(out):
    step = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "--mpi=pmix" in refusal("run", *SMALL, "-o", out, env=step)

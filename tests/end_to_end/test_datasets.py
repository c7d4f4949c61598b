"""Jobs on several data sets."""

import os
import re

import h5py
import numpy as np
import pytest
from driver import FILES, contents, differences, ordq, pieces, refusal, rows_of

JOB = """name = "many"
data = { path = "sets/*.csv", label = "y" }
samples = { size = 30, validation = 40, test = 60 }
select.measure = "ae"
classifiers.lr.C = [0.01, 1]
methods = { cc = {}, pacc = {}, o-pacc = {} }
"""


def write_set(folder, name, labels):
    rng = np.random.default_rng(list(name.encode()))
    lines = [f"{y + rng.normal():.3f},{labels[y]}\n" for y in rng.integers(len(labels), size=900)]
    (folder / "sets" / f"{name}.csv").write_text("x,y\n" + "".join(lines))


@pytest.fixture
def job(tmp_path):
    (tmp_path / "sets").mkdir()
    write_set(tmp_path, "stars", [1, 2, 3, 4])
    write_set(tmp_path, "trees", ["ash", "elm", "oak"])
    (tmp_path / "job.toml").write_text(JOB)
    return tmp_path / "job.toml"


def means_in(result):
    rows = rows_of("table", result, "--format=csv")
    return {(row["dataset"], row["method"]): row["mean"] for row in rows}


@pytest.mark.quick
def test_each_data_set_gets_the_numbers_of_a_job_of_its_own(job, out, tmp_path):
    ordq("run", job, "-o", out, ranks=3)
    ordq("check", out)
    alone = tmp_path / "alone.h5"
    ordq("run", job, "--set=data.path=sets/stars.csv", "-o", alone)
    together = [row for row in rows_of("export", out) if row.pop("dataset") == "stars"]
    assert together == rows_of("export", alone) != []
    assert contents(out)["results/0/test/error"] == contents(alone)["test/error"]
    ordq("run", job, "-o", tmp_path / "again.h5", "--threads=1")
    assert differences(out, tmp_path / "again.h5") == []


def test_a_method_that_does_not_suit_a_data_set_gets_a_dash(job, out):
    messages = ordq("run", job, "-o", out).stderr
    assert any("trees" in line and "o-pacc" in line for line in messages.splitlines())
    means = means_in(out)
    assert [key for key, mean in means.items() if not mean] == [("trees", "o-pacc")]
    table = ordq("table", out, "--by-dataset").stdout
    rows = {line.split()[0]: line.split() for line in table.splitlines() if line}
    assert "-" in rows["trees"]
    assert "-" not in rows["stars"]
    choice = ["--dataset=trees", "--method=o-pacc"]
    assert "does not suit" in refusal("export", out, "--format=lequa", *choice)
    assert "does not suit" in refusal("fit", "--from", out, *choice, "-o", out.with_name("m.h5"))
    assert re.search(r"\nwinners +5 +0 +5\n", ordq("run", job, "--dry-run").stdout)


def test_a_new_data_set_adds_only_its_own_work(job, out, tmp_path):
    ordq("run", job, "-o", out)
    before = means_in(out)
    write_set(tmp_path, "sizes", [1, 2, 3])
    ordq("run", job, "-o", out, ranks=2)
    assert before.items() < means_in(out).items()
    with h5py.File(out) as file:
        assert list(file["datasets/name"].asstr()) == ["sizes", "stars", "trees"]
        runs = [set(file[f"results/{i}/tasks/run"]) for i in range(3)]
    assert runs[1] == runs[2]
    assert runs[0].isdisjoint(runs[1])


def test_a_study_of_one_data_set_grows_into_one_of_several(job, out, tmp_path):
    ordq("run", job, "--set=data.path=sets/stars.csv", "-o", out)
    work = pieces(out)
    ordq("run", job, "-o", out)
    with h5py.File(out) as file:
        log = file["results/0/tasks"]
        assert (sum(log["pieces"]), len(set(log["run"]))) == (work, 1)
        assert set(log["run"]).isdisjoint(file["results/1/tasks/run"])


def test_a_named_data_set_overrides_the_shared_keys(job, out):
    job.write_text(JOB + "[datasets.halves]\npath = 'sets/stars.csv'\ncuts = [2.5]\n")
    ordq("run", job, "-o", out)
    classes = {row["class"] for row in rows_of("export", out, "--dataset=halves")}
    assert classes == {"< 2.5", ">= 2.5"}
    assert "`halves`" in refusal("export", out, "--dataset=halfs")
    ordq("fit", "--from", out, "--dataset=halves", "--method=pacc", "-o", out.with_name("m.h5"))
    assert (
        len(
            rows_of(
                "estimate", out.with_name("m.h5"), job.parent / "sets/stars.csv", "--format=csv"
            )
        )
        == 2
    )


def test_a_data_set_is_never_tested_on_the_files_of_another(job):
    pools = [f"--set=data.{key}_path=sets/stars.csv" for key in ["validation", "test"]]
    assert "every file that the pattern" in refusal("run", job, *pools, "--dry-run")
    two = ["--set=data.path=sets/stars.csv", "--set=datasets.own.path=sets/trees.csv"]
    plan = ordq("run", job, *pools, *two, "--dry-run").stdout
    assert re.search("stars: .* pools of 900, 900 and 900", plan)
    assert re.search("own: .* pools of 450, 225 and 225", plan)


def test_an_empty_list_removes_a_shared_key(job):
    plan = ordq("run", job, "--set=data.train=100", "--set=datasets.trees.train=[]", "--dry-run")
    assert re.findall(r"pools of (\d+)", plan.stdout) == ["100", "450"]


def test_time_is_attributed_to_methods_and_classifiers(job, out):
    ordq("run", job, "-o", out)
    with h5py.File(out) as file:
        log = file["results/0/tasks"]
        tasks = set(
            zip(*(log[name].asstr() for name in ["kind", "method", "classifier"]), strict=True)
        )
    assert {method for kind, method, _ in tasks if kind == "test"} == {"cc", "pacc", "o-pacc"}
    assert all(classifier.startswith("lr") for _, _, classifier in tasks)


def test_a_bad_data_set_is_named_before_any_work(job, out, tmp_path):
    assert "sets/*.tsv" in refusal("run", job, "--set=data.path=sets/*.tsv", "-o", out)
    (tmp_path / "sets/weeds.csv").write_text("x,z\n1,2\n")
    assert "weeds.csv" in refusal("run", job, "-o", out)
    assert not out.exists()


def test_a_changed_data_set_does_not_replace_the_result(job, out, tmp_path):
    ordq("run", job, "-o", out)
    write_set(tmp_path, "trees", ["ash", "elm"])
    assert "`trees` has changed" in refusal("run", job, "-o", out)


def test_a_rerun_keeps_the_result_only_while_it_is_current(job, out):
    def is_rewritten(*options):
        with out.open("rb") as before:
            ordq("run", job, "-o", out, *options)
            return not os.path.samestat(os.fstat(before.fileno()), out.stat())

    table = ordq("run", job, "-o", out).stdout
    status = ordq("status", out).stdout
    first = out.read_bytes()
    assert not is_rewritten()
    assert ordq("run", job, "-o", out).stdout == table
    assert is_rewritten("--overwrite")
    with h5py.File(out, "r+") as file:
        file["results/0/test/error"][0] = 1
    assert ordq("status", out).stdout == status
    assert is_rewritten()
    assert out.read_bytes() == first
    ordq("run", job, "-o", out, "--set=methods.cc=false")
    assert ("stars", "cc") not in means_in(out)
    out.write_bytes(first)
    assert "unfinished" in ordq("status", out).stdout
    assert is_rewritten("--set=methods.cc=false")
    assert ordq("run", job, "-o", out).stdout == table
    assert out.read_bytes() == first


def test_the_export_of_one_data_set_reads_no_other(job, out):
    ordq("run", job, "-o", out)
    expected = ordq("export", out, "--dataset=trees").stdout
    with h5py.File(out, "r+") as file:
        del file["results/0/test"]
    assert ordq("export", out, "--dataset=trees").stdout == expected
    assert "/results/0" in ordq("export", out, status=2).stderr


def test_a_result_of_many_small_data_sets_is_about_as_large_as_its_journal(job, out, tmp_path):
    for number in range(30):
        write_set(tmp_path, f"set{number}", [1, 2, 3])
    ordq("run", job, "-o", out, "--set=samples.validation=5", "--set=samples.test=5")
    assert out.stat().st_size < 2 * out.with_suffix(".h5.journal").stat().st_size
    with h5py.File(out) as file:
        shared = file["results/7/test/size"]
        assert [axis.label for axis in shared.dims] == ["repeat", "sample"]
        assert shared.attrs["about"]


def test_a_result_of_version_2_opens_whole():
    result = FILES / "result-v3.h5"
    ordq("check", result)
    assert ordq("export", result).stdout == (FILES / "result-v3.export.csv").read_text()

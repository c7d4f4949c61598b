"""Jobs that nest deeply or list much."""

import pytest
from driver import cap_resources, ordq, refusal

JOB = 'data = { generator = "friedman", label = "Y", cuts = [10, 18] }\nmethods.cc = {}\n'


@pytest.fixture
def job(tmp_path):
    (tmp_path / "job.toml").write_text(JOB)
    return tmp_path / "job.toml"


@pytest.mark.parametrize(
    "line",
    [
        "a." * 30_000 + "a = 1",
        "'a'." * 30_000 + "a = 1",
        "[" + "a." * 30_000 + "a]",
        "seed = { y = '''.'''', " + "a." * 30_000 + "a = 1 }",
        "seed = " + ("{" + "a." * 200 + "a = ") * 200 + "1" + "}" * 200,
        "seed = " + "[" * 30_000 + "]" * 30_000,
    ],
    ids=["key", "quoted key", "table", "key after a string", "inline tables", "lists"],
)
def test_deep_nesting_is_refused(job, line):
    assert len(refusal("run", job, "--dry-run", f"--set={line}")) < 1000
    job.write_text(f"# A comment's quote opens no string.\n{line}\n")
    assert f"more than 32 deep\n  --> {job}:2\n" in refusal("run", job, "--dry-run")


def test_dots_and_brackets_in_text_are_no_nesting(job):
    text = "[a." * 50
    job.write_text(f'# {text}\nname = "\\"{text}"\n{JOB}')
    assert text in ordq("run", job, "--dry-run").stdout
    assert f"b{text}" in ordq("run", job, "--dry-run", f"--set=name=b{text}").stdout


def test_a_long_list_needs_little_memory(job):
    values = ",".join(map(str, range(1, 16_000)))
    run = ["run", job, "--dry-run", "--threads=1", f"--set=classifiers.lr.C=[{values}]"]
    assert "15,999 trials" in ordq(*run, preexec_fn=cap_resources).stdout


def test_a_sweep_does_not_copy_the_other_lists(job):
    sizes, values = list(range(1, 1001)), list(range(1, 5000))
    job.write_text(f"{JOB}samples.size = {[*sizes[:-1], -1]}\nclassifiers.lr.C = {values}")
    assert "`size` cannot be `-1`" in refusal("run", job, "--dry-run", preexec_fn=cap_resources)


def test_the_limit_on_trials_holds_before_memory_is_spent(job):
    rows = [f"classifiers.c{i}.classifier = 'lr'\nmethods.m{i}.method = 'cc'" for i in range(8000)]
    job.write_text(JOB + "\n".join(rows))
    assert "more than 100,000 trials" in refusal("run", job, "--dry-run", preexec_fn=cap_resources)


def test_a_long_name_is_not_copied_for_each_key(job):
    keys = "".join(f"k{i} = 1\n" for i in range(3000))
    job.write_text(f"{JOB}[methods.{'a' * 500_000}]\nmethod = 'cc'\n{keys}")
    assert "no key `k0`" in ordq("run", job, "--dry-run", status=2, preexec_fn=cap_resources).stderr

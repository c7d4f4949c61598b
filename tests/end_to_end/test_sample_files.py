import csv
import gzip
import os
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from driver import PATIENCE, ROOT, command, differences, ordq, pieces, refusal, rows_of
from lequa import write_rows, write_task

JOB = """
[data]
path = "public/training_data.txt"
label = "label"
ordered = false

[samples]
validation_folder = "public/dev_samples"
validation_prevalences = "public/dev_prevalences.txt"
test_folder = "public/test_samples"
test_prevalences = "public/test_prevalences.txt"

[select]
measure = "rae"

[classifiers.lr]
C = [0.1, 1]

[methods.EM]
[methods.hdy]
bins = [4, 8]
[methods.edy]
[methods.edx]
[methods.cc]
classifiers = ["lr"]
"""
NO_TRUTH = "--set=samples.test_prevalences=''"


@pytest.fixture
def public(tmp_path):
    return write_task(tmp_path)


@pytest.fixture
def job(public):
    (public.parent / "task.toml").write_text(JOB)
    return public.parent / "task.toml"


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def rewrite(path, change):
    write_rows(path, change(read_rows(path)))


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("2022-t1a", {"classes": 2}),
        ("2022-t1b", {"classes": 4}),
        ("2022-t2a", {"classes": 2, "text": True}),
        ("2022-t2b", {"classes": 4, "text": True}),
        ("2024-t1", {"classes": 2}),
        ("2024-t2", {"classes": 4}),
        ("2024-t3", {"classes": 5, "training_samples": True}),
        ("2024-t4", {"classes": 2}),
    ],
)
def test_each_lequa_job_leads_to_a_submission(name, layout, tmp_path, out):
    public = write_task(tmp_path / name[5:].upper(), **layout)
    ordq("run", ROOT / "jobs/lequa" / f"{name}.toml", "-o", out, env={"ORDQ_DATA": str(tmp_path)})
    rows = rows_of("table", out, "--measure", "rae", "--format", "csv")
    edy = next(row for row in reversed(rows) if row["method"].startswith("edy"))
    submission = tmp_path / "submission.txt"
    submission.write_text(ordq("export", out, "--format=lequa", "--method", edy["method"]).stdout)
    score = ["score", public / "test_prevalences.txt", submission]
    error = ordq(*score, "--measure=rae", "--sample-size=40")
    assert (float(error.stdout), error.stderr) == (pytest.approx(float(edy["mean"])), "")
    assert float(ordq(*score, "--measure=ae").stdout) < 0.08


def test_estimates_belong_to_their_files(job, public, out):
    """A deep tree on its own training rows counts them exactly."""
    header, *labelled = read_rows(public / "training_data.txt")
    expected = []
    for number in range(12):
        rows = [row for row in labelled if row[0] != str(number % 3)][number : number + 40]
        write_rows(public / "test_samples" / f"{number}.txt", [row[1:] for row in [header, *rows]])
        expected += [sum(row[0] == label for row in rows) / 40 for label in "012"]
    tree = "--set=classifiers.tree={ max_depth = 99, calibration = 'none' }"
    ordq("run", job, tree, "--set=methods.cc.classifiers=tree", "-o", out)
    estimates = [float(row["estimate"]) for row in rows_of("export", out, "--method", "CC")]
    assert estimates == pytest.approx(expected)


def test_ranks_and_the_form_of_the_files_change_no_bit(job, public, tmp_path, out):
    ordq("run", job, "-o", out, "--threads", 1)
    samples = public / "test_samples"
    rewrite(samples / "1.txt", lambda rows: [row[::-1] for row in rows])
    rewrite(samples / "2.txt", lambda rows: [[n or "", *row] for n, row in enumerate(rows)])
    text = (samples / "3.txt").read_text().replace(",", ";").replace(".", ",")
    (samples / "3.txt").write_text("\ufeffMarch\r\n\r\n" + text.replace("\n", "\r\n"))
    (samples / "4.csv.gz").write_bytes(gzip.compress((samples / "4.txt").read_bytes()))
    (samples / "4.txt").unlink()
    (samples / ".DS_Store").write_text("not a sample")
    rewrite(
        public / "test_prevalences.txt", lambda rows: [r[::-1] for r in [rows[0], *rows[:0:-1]]]
    )
    ordq("run", job, "-o", tmp_path / "other.h5", ranks=3)
    assert differences(out, tmp_path / "other.h5") == []


def test_a_resume_parses_only_the_files_that_changed(job, public, out):
    assert re.search(
        "read 18 sample files .* on 2 ranks", ordq("run", job, "-o", out, ranks=2).stderr
    )
    assert "sample file" not in ordq("run", job, "-o", out).stderr
    changed = public / "test_samples/3.txt"
    before = changed.stat()
    rewrite(changed, lambda rows: [rows[0], *rows[:0:-1]])
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changed.stat().st_size == before.st_size
    assert "read 1 sample file " in ordq("run", job, "-o", out).stderr


@pytest.mark.parametrize("has_other_files", [False, True])
def test_a_rank_that_cannot_see_the_files_is_sent_them(has_other_files, job, tmp_path, out):
    """The paths are relative, and the other ranks work in another folder."""
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    if has_other_files:
        write_task(elsewhere, size=41)
    ordq("run", job, "-o", out)
    run = command(["run", job.name, "-o", "other.h5", "--threads=1"])
    # The mpirun of Debian 13 crashes on several programs, so a shell changes the folder.
    moving = ["sh", "-c", '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || cd elsewhere; exec "$@"', "sh"]
    launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3", *moving, *run]
    subprocess.run(launch, cwd=tmp_path, check=True, timeout=PATIENCE)
    assert differences(out, tmp_path / "other.h5") == []


def test_the_first_bad_file_is_named_whichever_rank_reads_it(job, public, out):
    for number in [4, 9]:
        rewrite(public / f"test_samples/{number}.txt", set_row(3, [1, 2, "x", 4, 5, 6]))
    message = ordq("run", job, "-o", out, ranks=3, status=2).stderr
    assert message.count("error: ") == 1
    assert "`x` in column `2`" in message
    assert "test_samples/4.txt:4\n" in message


def test_a_file_that_changes_during_the_run_is_refused(job, public, out):
    """The test files are read for their scores only after the plug-in's fit has changed one."""
    first, second = (str(public / f"test_samples/{number}.txt") for number in [1, 2])
    (job.parent / "edit.py").write_text(
        f"import shutil\nclass Edit:\n def fit(self, *_): shutil.copy({first!r}, {second!r})\n"
        " def predict(self, rows): return [1, 0, 0]"
    )
    job.write_text(JOB.split("[classifiers")[0] + '[methods.edit]\npython = "edit.py:Edit"')
    message = ordq("run", job, "-o", out, status=2).stderr
    assert "has changed during the run" in message
    assert "test_samples/2.txt" in message


def test_a_pipe_is_read_once_whatever_the_grid(job, public, out):
    writers = []
    for name in ["dev_samples/0.txt", "dev_samples/3.txt", "test_samples/7.txt"]:
        source = shutil.move(public / name, public / f"moved{len(writers)}")
        os.mkfifo(public / name)
        writers.append(subprocess.Popen(["cp", source, public / name]))
    ordq("run", job, "-o", out, ranks=2)
    assert [writer.wait() for writer in writers] == [0, 0, 0]


def test_memory_does_not_grow_with_the_files(tmp_path):
    public = write_task(tmp_path, size=5000, samples=(1, 1))
    (tmp_path / "task.toml").write_text(JOB.split("[classifiers")[0] + "[methods.pcc]")

    def peak(files):
        for number in range(1, files):
            (public / f"test_samples/{number}.txt").unlink(missing_ok=True)
            os.link(public / "test_samples/0.txt", public / f"test_samples/{number}.txt")
        run = ["run", tmp_path / "task.toml", NO_TRUTH, "--threads=1", "-o", tmp_path / f"{files}"]
        process = subprocess.Popen(command(run), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss * 1024

    # The 600 further files hold 144 MB of numbers.
    assert -peak(150) + peak(750) < 30e6


def test_without_test_prevalences_there_are_estimates_and_no_errors(job, out):
    done = ordq("run", job, NO_TRUTH, "-o", out)
    assert "Mean validation RAE" in done.stdout
    assert {row["true"] for row in rows_of("export", out)} == {""}
    assert "--trials" in refusal("table", out)
    ordq("check", out)
    with h5py.File(out) as file:
        assert np.isnan(file["test/error"]).all()
        assert file["study/epsilon"][()] == 1 / 80
    submission = ordq("export", out, "--format=lequa", "--method=em").stdout
    work = pieces(out)
    assert "Mean test RAE" in ordq("run", job, "-o", out).stdout
    assert pieces(out) == work
    assert ordq("export", out, "--format=lequa", "--method=em").stdout == submission


def test_validation_files_alone_give_the_table_of_trials(job, out):
    done = ordq("run", job, NO_TRUTH, "--set=samples.test_folder=''", "-o", out)
    assert "bins=8 on lr C=0.1" in done.stdout
    assert "finished" in ordq("status", out).stdout
    assert "no test samples" in refusal("export", out)


def test_a_changed_file_is_evaluated_again(job, public, tmp_path, out):
    ordq("run", job, "-o", out)
    shutil.copy(public / "test_samples/1.txt", public / "test_samples/2.txt")
    rewrite(public / "dev_prevalences.txt", lambda rows: [*rows[:-1], [5, 1, 0, 0]])
    ordq("run", job, "-o", out)
    ordq("run", job, "-o", tmp_path / "fresh.h5")
    assert differences(out, tmp_path / "fresh.h5") == []


def test_class_names_and_order_do_not_move_the_shares(job, tmp_path, out):
    def submitted(*settings):
        ordq("run", job, *settings, "-o", out, "--overwrite")
        text = ordq("export", out, "--format=lequa", "--method=edx").stdout
        error = rows_of("table", out, "--format=csv")[3]["mean"]
        return [float(error), *np.loadtxt(text.splitlines()[1:], delimiter=",").ravel()]

    plain = submitted()
    names = "--set=data.label_map=public/label_map.txt"
    assert submitted("--set=data.classes=[2, 0, 1]") == pytest.approx(plain)
    assert submitted(names) == plain
    assert rows_of("export", out)[1]["class"] == "Kind 1"
    assert "exclude each other" in refusal("run", job, names, "--set=data.classes=[2, 0, 1]")


def drop_row(number):
    return lambda rows: rows[:number] + rows[number + 1 :]


def set_row(number, row):
    return lambda rows: [*rows[:number], row, *rows[number + 1 :]]


@pytest.mark.parametrize(
    ("name", "change", "cause", "place"),
    [
        ("test_samples/7.txt", None, "test_samples/7.txt is missing", "test_prevalences.txt:9"),
        ("dev_samples/0.txt", None, "dev_samples/0.txt is missing", "dev_prevalences.txt:2"),
        ("test_samples/7.txt", set_row(5, [1, 2]), "the row has 2 fields", "7.txt:6"),
        (
            "test_samples/7.txt",
            lambda rows: [r[:5] for r in rows],
            "lacks the column `5`",
            "7.txt:1",
        ),
        (
            "test_samples/7.txt",
            lambda rows: [[*r, 6] for r in rows],
            "surplus column `6`",
            "7.txt:1",
        ),
        ("test_samples/7.txt", drop_row(0), "surplus column", "7.txt:1"),
        ("test_samples/7.txt", drop_row(40), "has 39 items", "7.txt"),
        ("test_samples/7.txt", set_row(3, [1, 2, "x", 4, 5, 6]), "`x` in column `2`", "7.txt:4"),
        ("test_prevalences.txt", set_row(3, [2, 0.5, 0.3, 0.1]), "sum to 0.9", "ces.txt:4"),
        ("test_prevalences.txt", set_row(3, [2, 1.1, -0.1, 0]), "1.1 is no share", "ces.txt:4"),
        ("test_prevalences.txt", set_row(3, [2, 0.5, "", 0.5]), "not a number", "ces.txt:4"),
        ("test_prevalences.txt", set_row(3, [1, 1, 0, 0]), "the id 1 stands twice", "ces.txt:4"),
        ("test_prevalences.txt", drop_row(3), "no row has the id 2", "ces.txt:4"),
        ("test_prevalences.txt", drop_row(1), "end after 11 samples", "ces.txt:12"),
        ("test_prevalences.txt", drop_row(12), "end after 11 samples", "ces.txt:12"),
        (
            "test_prevalences.txt",
            lambda r: [["id", 0, 1], [0, 1, 0]],
            "2 classes, not of 3",
            "s.txt:1",
        ),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(name, change, cause, place, job, public, out):
    if change:
        rewrite(public / name, change)
    else:
        (public / name).unlink()
    message = refusal("run", job, "-o", out, "--threads=2")
    assert cause in message
    assert place + "\n" in message
    assert not list(out.parent.glob("out.h5*"))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("samples.size=250", "has 40 items, not 250"),
        ("samples.test=13", "has only 12 samples"),
        ("samples.validation_prevalences=''", "needs `validation_prevalences`"),
        ("classifiers.svm.gamma=2", '`kernel = "rbf"`'),
        ("samples.test_prevalences=none.txt", "do without"),
        ("data.train=50", "`train` has no use"),
        ("classifiers.lr.ensemble=1", "from 2 to 100, or 0"),
    ],
)
def test_a_job_that_contradicts_its_files_is_refused(setting, cause, job, out):
    assert cause in refusal("run", job, "--set", setting, "-o", out)


def test_a_stop_while_reading_ends_the_run(job, out):
    assert "stopping early" in ordq("run", job, "-o", out, "--time-limit=0.001", status=75).stderr


def test_samples_are_drawn_as_a_file_of_prevalences_lists_them(job, public, out):
    job.write_text("\n".join(line for line in JOB.splitlines() if "_folder" not in line))
    settings = "samples={ size = 40, test = 12, repeat_items = true, protocols = ['app', 'given'] }"
    ordq("run", job, "--set", settings, "-o", out)
    listed = [float(v) for row in read_rows(public / "test_prevalences.txt")[1:] for v in row[1:]]
    rows = rows_of("export", out, "--method=cc", "--protocol=given")
    assert [float(row["true"]) for row in rows] == pytest.approx(listed)
    assert len(rows_of("export", out, "--method=cc", "--protocol=app")) == 12 * 3
    ordq("run", job, "--set", settings, "--set=samples.test=5", "-o", out)
    assert len(rows_of("export", out, "--method=cc", "--protocol=given")) == 5 * 3


def test_columns_are_never_matched_to_words_by_the_alphabet(job, public, tmp_path, out):
    def error(*settings):
        ordq("run", job, *settings, "-o", out, "--overwrite")
        return float(rows_of("table", out, "--format=csv")[3]["mean"])

    plain = error()
    (public / "label_map.txt").write_text("2 0\r1 1\r0 2\r")
    assert error("--set=data.label_map=public/label_map.txt") == plain
    words = {"label": "label", "0": "neg", "1": "pos", "2": "mid"}
    rewrite(public / "training_data.txt", lambda rows: [[words[r[0]], *r[1:]] for r in rows])
    assert "`classes = [...]`" in refusal("run", job, "-o", out)
    assert error("--set=data.classes=['neg', 'pos', 'mid']") == pytest.approx(plain)

    for stage in ["dev", "test"]:
        rewrite(public / f"{stage}_prevalences.txt", set_row(0, ["id", "neg", "pos", "mid"]))
    assert error() == pytest.approx(plain)
    exported = ordq("export", out, "--format=lequa", "--method=edx")
    assert "`mid`, `neg` and `pos`" in exported.stderr
    (tmp_path / "mine.csv").write_text(exported.stdout)
    score = ["score", public / "test_prevalences.txt", tmp_path / "mine.csv", "--measure=ae"]
    assert "same header" in refusal(*score)


def test_ids_from_one_mean_the_files_from_zero(job, public, tmp_path, out):
    truth = public / "test_prevalences.txt"
    rewrite(truth, lambda rows: [[n or "id", *row[1:]] for n, row in enumerate(rows)])
    assert "start at 1" in ordq("run", job, "-o", out).stderr
    (tmp_path / "mine.csv").write_text(ordq("export", out, "--format=lequa", "--method=em").stdout)
    assert float(ordq("score", truth, tmp_path / "mine.csv", "--measure=ae").stdout) < 0.05
    (public / "test_samples/0.txt").rename(public / "test_samples/12.txt")
    assert "0.txt is missing" in refusal("run", job, "-o", out)


def test_shares_that_do_not_fit_the_size_get_a_warning(job, public):
    for path in public.glob("*_samples/*"):
        rewrite(path, lambda rows: rows[:31])
    assert "warning: no sample of 30 items" in ordq("run", job, "--dry-run").stderr


def test_what_cannot_take_text_says_so(job, tmp_path):
    write_task(tmp_path, text=True)
    run = ["run", job, "--set=data.text=text", "--set=classifiers.woods.classifier=forest"]
    messages = ordq(*run, "--dry-run", status=2).stderr
    assert "classifier `woods` cannot take sparse" in messages
    assert "method `edx` cannot take sparse" in messages


def test_sample_files_may_differ_in_size(tmp_path, out):
    def write_sample(path, sizes):
        write_rows(path, [["x"], *([9 * y + i / 99] for y in [0, 1] for i in range(sizes[y]))])

    counts = [(3, 1), (10, 30), (1, 6), (50, 50)]
    for number, sizes in enumerate(counts):
        write_sample(tmp_path / "samples" / f"{number}.csv", sizes)
    shares = [[i, a / (a + b), b / (a + b)] for i, (a, b) in enumerate(counts)]
    write_rows(tmp_path / "true.csv", [["id", 0, 1], *shares])
    write_rows(
        tmp_path / "train.csv", [["x", "y"], *([9 * (i % 2) + i / 99, i % 2] for i in range(99))]
    )
    (tmp_path / "first.py").write_text(
        "class First:\n def fit(self, *_): pass\n"
        " def predict(self, rows): return [1 / len(rows), 1 - 1 / len(rows)]"
    )
    (tmp_path / "job.toml").write_text("""
data = { path = "train.csv", label = "y" }
methods = { cc = {}, first.python = "first.py:First" }
[samples]
validation_folder = "samples"
validation_prevalences = "true.csv"
test_folder = "samples"
test_prevalences = "true.csv"
""")
    assert "from 4 to 100 items" in ordq("run", tmp_path / "job.toml", "-o", out, ranks=2).stderr
    firsts = [float(row["estimate"]) for row in rows_of("export", out)[::2]]
    assert firsts == pytest.approx([row[1] for row in shares] + [1 / 4, 1 / 40, 1 / 7, 1 / 100])


@pytest.mark.parametrize("names", ["2 0\n1 1\n0 2\n", "low 0\nmid 1\nhigh 2\n"])
def test_a_submission_is_imported_as_it_was_exported_under_a_label_map(job, public, out, names):
    (public / "label_map.txt").write_text(names)
    mapped = ["--set=data.label_map=public/label_map.txt", "-o", out, "--overwrite"]
    ordq("run", job, *mapped)
    submission = ordq("export", out, "--format=lequa", "--method=cc").stdout
    (job.parent / "theirs.txt").write_text(submission)
    ordq("run", job, "--set=methods.theirs.estimates=theirs.txt", *mapped)
    ours, theirs = (
        [float(row["estimate"]) for row in rows_of("export", out, "--method", method)]
        for method in ["cc", "theirs"]
    )
    assert theirs == pytest.approx(ours)


def test_files_are_standardised_like_a_subset_of_the_training_rows(job, public, out):
    """The subset lacks the outlier, which would change the scale."""
    rows = [[n % 2, n % 2 + n / 1e4] for n in range(200)] + [[1, 1e6]]
    write_rows(public / "training_data.txt", [["label", "x"], *rows])
    for stage, count in [("dev", 6), ("test", 12)]:
        truth = [[number, 0.25, 0.75] for number in range(count)]
        write_rows(public / f"{stage}_prevalences.txt", [["id", 0, 1], *truth])
        for number in range(count):
            write_rows(public / f"{stage}_samples/{number}.txt", [["x"], [0], [1], [1], [1]])
    job.write_text(JOB.split("[classifiers")[0] + "[methods.cc]")
    ordq("run", job, "--set=data.train_subset=10", "-o", out)
    assert [float(row["estimate"]) for row in rows_of("export", out)] == [0.25, 0.75] * 12

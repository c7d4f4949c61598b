"""`duplicates = "group"`: identical rows stay in one pool and one fold."""

import collections

import h5py
import numpy as np
import pytest
from driver import differences, ordq, refusal, rows_of
from lequa import write_rows

JOB = """
data = { path = "items.csv", label = "y", features = ["x", "z"] }
samples = { size = 40, validation = 10, test = 30, replace = true }
select.measure = "ae"
methods = { pcc = {} }
"""
GROUPED = "--set=data.duplicates=group"
POOLS = ["train", "validation", "test"]
Item = collections.namedtuple("Item", "x z y part site held")


def items():
    """Half of the distinct rows have six copies, one of them with another label. The features say
    nothing of the class, and every copy has its own pool and site."""
    rng = np.random.default_rng(1)
    rows = []
    for distinct in range(400):
        x, z = rng.normal(size=2).round(9)
        y = rng.integers(2)
        for label in [y] * 5 + [1 - y] if distinct % 2 else [y]:
            rows.append(Item(x, z, label, rng.choice(POOLS), rng.integers(4), rng.integers(2)))
    return sorted(rows, key=lambda row: POOLS.index(row.part))


ITEMS = items()
COPIES = collections.Counter(item.x for item in ITEMS)


@pytest.fixture
def job(tmp_path):
    write_rows(tmp_path / "items.csv", [Item._fields, *ITEMS])
    (tmp_path / "job.toml").write_text(JOB)
    return tmp_path / "job.toml"


def split_of(result, repeat=0):
    return [row["pool"] for row in rows_of("export", result, "--split", f"--repeat={repeat}")]


def divided_rows(split):
    pools = collections.defaultdict(set)
    for item, pool in zip(ITEMS, split, strict=True):
        pools[item.x] |= {pool} - {"unused"}
    return sum(len(own) > 1 for own in pools.values())


def assert_samples_come_from_test_pool(result, split):
    """The export derives the split again, so it must give the true shares that the run saw."""
    labels = collections.defaultdict(list)
    for row in rows_of("export", result, "--samples", "--repeat=0"):
        assert split[int(row["row"])] == "test"
        labels[int(row["sample"])].append(ITEMS[int(row["row"])].y)
    with h5py.File(result) as file:
        assert [np.mean(own) for own in labels.values()] == list(file["test/true"][0, :, 1])


def test_the_default_warns_and_writes_a_file_of_the_earlier_version(job, out):
    done = ordq("run", job, "--set=data.duplicates=warn", "-o", out)
    assert '`duplicates = "group"` keeps them together' in done.stderr
    assert divided_rows(split_of(out)) > 150
    with h5py.File(out) as file:
        assert file.attrs["format_version"] == 2
        assert "duplicates" not in file["study/job"].asstr()[()]


def test_random_splits_keep_twins_together_whatever_their_labels(job, out):
    assert "identical" not in ordq("run", job, GROUPED, "--set=repeats=2", "-o", out).stderr
    first, second = split_of(out), split_of(out, 1)
    assert first != second
    assert divided_rows(first) == divided_rows(second) == 0
    assert [first.count(pool) for pool in POOLS] == pytest.approx([700, 350, 350], abs=6)
    assert_samples_come_from_test_pool(out, first)
    ordq("check", out)


def test_in_given_pools_twins_move_and_the_pools_stay_alike(job, out, tmp_path):
    done = ordq("run", job, GROUPED, "--set=data.pool=part", "-o", out)
    split = split_of(out)
    assert divided_rows(split) == 0
    moved = [item for item, pool in zip(ITEMS, split, strict=True) if item.part != pool]
    assert f"{len(moved)} rows of" in done.stderr
    assert all(COPIES[item.x] > 1 for item in moved)
    for pool in POOLS:  # No pool is left with the rare rows, although the file is sorted by pool.
        copied = [COPIES[item.x] > 1 for item, own in zip(ITEMS, split, strict=True) if own == pool]
        assert np.mean(copied) == pytest.approx(6 / 7, abs=0.06)
    assert_samples_come_from_test_pool(out, split)
    fitted = ordq("fit", "--from", out, "--method=pcc", "-o", tmp_path / "model.h5")
    assert f"Rows:     {split.count('train')}," in fitted.stdout


@pytest.mark.parametrize(
    "labelled_set",
    [
        ["--set=methods.pacc.folds=5"],
        ["--set=methods.pacc.holdout=0.5"],
        ["--set=methods.pacc.holdout=0.5", "--set=data.pool=part", "--set=data.holdout=held"],
    ],
)
def test_a_classifier_that_memorises_gains_nothing_in_the_labelled_set(job, tmp_path, labelled_set):
    def held_out_accuracy(*flags):
        result, model = tmp_path / "result.h5", tmp_path / "model.h5"
        forest = "--set=classifiers.forest.trees=30"
        ordq("run", job, forest, *labelled_set, *flags, "-o", result, "--overwrite")
        ordq("fit", "--from", result, "--method=pacc", "-o", model)
        with h5py.File(model) as file:
            predicted = file["scores/posteriors"][()].argmax(axis=1)
            return np.mean(predicted == file["labelled/class"][()])

    assert held_out_accuracy(GROUPED) < 0.58  # Guessing has 0.5.
    if "--set=data.pool=part" not in labelled_set:  # Given pools leave training too few twins.
        assert held_out_accuracy() > 0.58


def test_beside_groups_the_test_samples_stay_whole_and_earlier_twins_are_left_out(job, out):
    job.write_text(JOB.replace("size = 40, validation = 10, test = 30, replace = true", ""))
    flags = ["data.group=site", "data.split=leave-one-group-out", "samples.protocols=natural"]
    done = ordq("run", job, GROUPED, *(f"--set={flag}" for flag in flags), "-o", out)
    split = split_of(out)
    assert divided_rows(split) == 0
    assert [pool == "test" for pool in split] == [item.site == ITEMS[0].site for item in ITEMS]
    unused = [item for item, pool in zip(ITEMS, split, strict=True) if pool == "unused"]
    assert f"{len(unused)} rows left out of the first split" in done.stderr
    assert all(COPIES[item.x] > 1 for item in unused)
    assert_samples_come_from_test_pool(out, split)


def test_copies_widen_the_intervals_but_are_no_samples_to_learn_drift_from(job, out, tmp_path):
    def labelled_set(*flags):
        bayes = '--set=methods.bayes={shift = "auto", classifiers = ["lr"]}'
        ordq("run", job, "--set=classifiers.lr={}", bayes, *flags, "-o", out, "--overwrite")
        ordq("fit", "--from", out, "--method=bayes", "-o", tmp_path / "model.h5")
        with h5py.File(tmp_path / "model.h5") as file:
            return file["labelled/design_effect"][()], "drift/groups" in file

    write_rows(tmp_path / "items.csv", [Item._fields, *ITEMS[::7] * 20])
    design_effect, has_groups = labelled_set(GROUPED)
    assert design_effect > 15
    assert not has_groups
    assert labelled_set("--set=data.group=x", "--set=data.features=[z]")[1]


def test_without_twins_no_number_changes(job, out, tmp_path):
    write_rows(tmp_path / "items.csv", [Item._fields, *{item.x: item for item in ITEMS}.values()])
    ordq("run", job, "-o", out)
    ordq("run", job, GROUPED, "-o", tmp_path / "grouped.h5")
    changed = differences(out, tmp_path / "grouped.h5")
    assert [name for name in changed if not name.startswith("design/")] == ["study/job"]


def test_too_few_distinct_rows_are_refused(job):
    error = refusal("run", job, GROUPED, "--set=data.features=[held]", "--dry-run")
    assert "too few distinct rows" in error
    assert "remove `duplicates`" in error

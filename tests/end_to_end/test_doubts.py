"""What `fit` and `estimate` say of doubtful labelled data, and of answers that are no class."""

import json

import numpy as np
import pytest
from driver import FILES, ordq, refusal
from lequa import write_rows

GRADES = ["low", "mid", "high"]
IN_ORDER = "--classes=low,mid,high"


@pytest.fixture
def write(tmp_path):
    def write_file(name, header, rows):
        write_rows(tmp_path / name, [header.split(","), *rows])
        return tmp_path / name

    return write_file


def fit(path, out, *flags):
    return ordq("fit", path, "--label=y", "-o", out, *flags).stderr


def estimate(*arguments):
    return json.loads(ordq("estimate", *arguments, "--format=json").stdout)


def shares(*arguments):
    return estimate(*arguments)["samples"][0]["estimate"]


def answers(counts):
    return [[answer] for answer, count in counts.items() for _ in range(count)]


def rated(counts_by_class):
    return [[y, *row] for y, counts in counts_by_class.items() for row in answers(counts)]


def measurements(sizes, centres=None):
    rng = np.random.default_rng(0)
    centres = centres or [4 * y for y in range(len(sizes))]
    return [[y, rng.normal(centres[y])] for y, size in enumerate(sizes) for _ in range(size)]


def posteriors(sizes, gap, seed=0):
    """The true posteriors of normal classes whose means lie `gap` apart."""
    labels = np.repeat(range(len(sizes)), sizes)
    values = np.random.default_rng(seed).normal(gap * labels)
    odds = sizes * np.exp(-((values[:, None] - gap * np.arange(len(sizes))) ** 2) / 2)
    return labels, odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("method", ["cc", "acc", "o-acc", "ibu", "run", "custom"])
def test_unknown_answers_count_as_if_their_rows_were_dropped(method, write, out):
    rows = rated({y: dict.fromkeys(GRADES, 5) | {y: 40} for y in GRADES})
    flags = ["--param=embedding=labels"] if method == "custom" else []
    fit(
        write("a.csv", "y,llm", rows),
        out,
        IN_ORDER,
        "--predictions=llm",
        "--method",
        method,
        *flags,
    )
    clean = {"low": 85, "mid": 10, "high": 5}
    expected = shares(out, write("b.csv", "llm", answers(clean)))
    found = estimate(out, write("b.csv", "llm", answers(clean | {"unsure": 7, "": 5})))
    assert found["samples"][0]["estimate"] == pytest.approx(expected, abs=1e-6)
    assert "11% of its answers are blank or new" in found["samples"][0]["warnings"][0]
    assert "12 predictions are blank or not a class, 12 with" in found["notes"][0]
    many = estimate(out, write("b.csv", "llm", answers(clean | {"unsure": 100})))
    assert "50% of the information on its classes is missing" in many["samples"][0]["warnings"][0]


@pytest.mark.parametrize("method", ["acc", "o-acc", "ibu", "run"])
def test_other_answers_of_the_labelled_file_tell_of_the_classes(method, write, out):
    rows = rated({"low": {"low": 50}, "mid": {"Unsure": 40, "mid": 10}, "high": {"": 30, "NA": 20}})
    path = write("a.csv", "y,llm", rows)
    said = fit(path, out, IN_ORDER, "--predictions=llm", "--method", method)
    assert "90 predictions are blank or not a class" in said
    assert "warning" not in said
    new = write("b.csv", "llm", answers({"low": 60, " UNSURE": 24, "mid": 6, "n/a": 10}))
    assert shares(out, new) == pytest.approx([0.6, 0.3, 0.1], abs=0.01)
    assert estimate(out, new)["notes"] == ["34 predictions are blank or not a class"]


def test_answers_need_not_be_spelt_as_the_classes(write, out):
    rows = rated({0: {"impolite": 80, "polite": 20}, 1: {"impolite": 20, "polite": 80}})
    path = write("a.csv", "y,llm", rows)
    fit(path, out, "--predictions=llm", "--shift=prior")
    new = write("b.csv", "llm", answers({"impolite": 35, "polite": 65}))
    assert shares(out, new) == pytest.approx([0.25, 0.75], abs=0.01)
    counting = ["fit", path, "--label=y", "--predictions=llm", "--method=cc", "-o", out]
    assert "and none is" in refusal(*counting)


def test_cut_predictions_may_be_words(write, out):
    rows = rated({1: {1.5: 40, "refused": 10}, 5: {4: 50}})
    fit(write("a.csv", "y,llm", rows), out, "--cuts=3", "--predictions=llm", "--method=acc")
    new = write("b.csv", "llm", answers({2: 64, "refused": 16, 3: 20, "": 3}))
    assert shares(out, new) == pytest.approx([0.8, 0.2])


def test_rare_answers_are_pooled_and_scores_are_refused(write, out):
    rows = rated({"a": {"a": 100}, "b": {f"word {n}": 2 for n in range(60)}})
    said = fit(write("a.csv", "y,llm", rows), out, "--predictions=llm", "--method=acc")
    assert "pools 10 rarer answers" in said
    new = write("b.csv", "llm", [row[1:] for row in rows])
    assert shares(out, new) == pytest.approx([100 / 220, 120 / 220])
    scores = write("a.csv", "y,llm", measurements([50, 50]))
    assert "`--posteriors`" in refusal("fit", scores, "--label=y", "--predictions=llm", "-o", out)


def test_a_model_of_version_1_takes_other_answers(write):
    """It is ACC on predictions that are right for 80% of each class, and else split evenly."""
    new = write("b.csv", "llm", answers({"low": 52, "mid": 31, "high": 17, "unsure": 2}))
    assert shares(FILES / "model-v1-predictions.h5", new) == pytest.approx([0.6, 0.3, 0.1])


@pytest.mark.parametrize("method", ["cc", "pcc", "sld", "o-sld", "sld-bcts"])
def test_posteriors_in_another_order_are_refused_with_the_right_one(method, write, out):
    labels, chances = posteriors([60, 60, 60], gap=2)
    rows = [[GRADES[y], *row[[2, 0, 1]]] for y, row in zip(labels, chances, strict=True)]
    path = write("a.csv", "y,p0,p1,p2", rows)
    flags = [IN_ORDER, "--method", method]
    said = refusal("fit", path, "--label=y", "-o", out, "--posteriors=p0,p1,p2", *flags)
    assert "`--posteriors p1,p2,p0`" in said
    assert fit(path, out, "--posteriors=p1,p2,p0", *flags).count("warning") == 0


def test_a_single_column_of_the_other_class_is_refused_or_warned_of(write, out):
    labels, chances = posteriors([20, 180], gap=2)
    rows = [[["fraud", "ok"][y], row[0]] for y, row in zip(labels, chances, strict=True)]
    path = write("a.csv", "y,score", rows)
    cause = "`score` is the probability of `fraud`, not of `ok`"
    flags = ["--label=y", "-o", out, "--posteriors=score"]
    assert cause in refusal("fit", path, *flags, "--method=sld")
    ordq("fit", path, *flags, "--method=pacc")
    assert cause in estimate(out, path)["warnings"][0]
    assert "warning" not in fit(write("a.csv", "y,p_fraud", rows), out, "--posteriors=p_fraud")


@pytest.mark.parametrize("sizes", [[30, 30], [500, 12], [900, 90, 10], [20] * 12])
@pytest.mark.parametrize("gap", [0.01, 0.3])
def test_weak_posteriors_in_the_right_order_pass(sizes, gap, write, out):
    columns = ",".join(f"p{n}" for n in range(len(sizes)))
    for seed in range(5):
        labels, chances = posteriors(sizes, gap, seed)
        rows = [[y, *row] for y, row in zip(labels, chances, strict=True)]
        said = fit(
            write("a.csv", "y," + columns, rows), out, "--posteriors", columns, "--method=sld"
        )
        assert "labelled rows show" not in said


@pytest.mark.parametrize(
    ("sizes", "flags", "warns"),
    [
        ([180, 20], "--method=sld", True),
        ([180, 20], "--method=o-sld", True),
        ([180, 20], "--method=sld-ts", True),
        ([180, 20], "--method=pcc", True),
        ([100, 100], "--method=sld", False),
        ([180, 20], "--method=sld-bcts", False),
        ([180, 20], "--method=pacc", False),
        ([180, 20], "--method=sld --param=calibration=sigmoid", False),
    ],
)
def test_balanced_weights_warn_where_they_mislead(sizes, flags, warns, write, out):
    path = write("a.csv", "y,x", measurements(sizes))
    said = fit(path, out, "--param=class_weight=balanced", *flags.split())
    assert ("`class_weight=balanced`" in said) == warns


def test_rare_classes_are_named_in_every_estimate(write, out):
    path = write("a.csv", "y,x", measurements([50, 2, 9, 10]))
    said = fit(path, out, "--method=pacc")
    kept = "\n".join(estimate(out, path)["warnings"])
    for text in [said, kept]:
        assert "class `1` has only 2 labelled rows (lines 52, 53)" in text
        assert "class `2` has only 9 labelled rows, " in text
        assert "class `3` has" not in text


@pytest.mark.parametrize(
    ("method", "warns"),
    [("acc", True), ("pacc", True), ("edy", True), ("cc", False), ("pcc", False), ("bayes", False)],
)
def test_a_class_that_looks_like_a_mix_of_two_others_is_not_determined(method, warns, write, out):
    rows = measurements([100, 100], [0, 6])
    path = write("a.csv", "y,x", rows + [[2, x] for _, x in rows])
    assert ("do not determine" in fit(path, out, "--method", method)) == warns
    distinct = write("a.csv", "y,x", measurements([100, 100, 100], [0, 2, 4]))
    assert fit(distinct, out, "--method", method) == ""


def test_fewer_cells_than_classes_are_named(write, out):
    path = write("a.csv", "y,x", measurements([50, 50, 50]))
    fit(path, out, "--method=ibu", "--param=cells=2")
    assert any("only 2 cells for 3 classes" in text for text in estimate(out, path)["warnings"])


def test_json_has_the_warnings_and_notes_of_reading(write, out):
    rows = [[y, x, n % 2] for n, (y, x) in enumerate(measurements([80, 80]))]
    fit(write("a.csv", "y,x,side", rows), out, "--method=pacc")
    found = estimate(out, write("b.csv", "y,x,side", [[0, "", 0], *rows]), "--by=side")
    assert found["warnings"][0].startswith("`side` is one of the model's features")
    assert found["notes"][0].startswith("1 missing or unseen value")
    response = write("r.csv", "a,b,c", [[8, 5, 1], [2, 5, 9]])
    observed = write("q.csv", "count", [[60], [40]])
    done = ordq("unfold", "--response", response, "--observed", observed, "--format=json")
    (warning,) = json.loads(done.stdout)["warnings"]
    assert f"warning: {warning}\n" in done.stderr

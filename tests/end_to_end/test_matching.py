"""Values find the classes and categories that they mean, however they are written."""

import numpy as np
import pytest
from analyst import answers, write
from driver import ordq, refusal


def fitted(folder, columns, *flags):
    old, model = write(folder / "old.csv", columns), folder / "model.h5"
    return model, ordq("fit", old, "--label=y", "--method=cc", *flags, "-o", model).stderr


def found(model, *flags, **columns):
    return answers(model, write(model.with_name("new.csv"), columns), *flags)


YES = ["**Yes**", '"yes"', "Yes.", "**Yes.**", "`yes`", "“Yes”!", "_YES_", "['yes']"]


@pytest.mark.parametrize("columns", ["a", "a,b"])
@pytest.mark.parametrize("labelled", [["yes"] * 8, YES], ids=["plain", "marked"])
def test_marked_up_answers_are_the_plain_ones(tmp_path, columns, labelled):
    said = (["no"] * 8 + labelled) * 5
    old = {"y": (["no"] * 8 + ["yes"] * 8) * 5, "a": said, "b": said}
    model, _ = fitted(tmp_path, old, "--predictions", columns)
    new = ["No."] * 12 + YES[:-1] + ["*Yes*"]
    result = found(model, a=new, b=new)
    assert result["estimate"][0] == pytest.approx([0.6, 0.4])
    assert not result["notes"]
    new += ["Yes, I think so"]
    assert "`Yes, I think so`" in found(model, a=new, b=new)["notes"][0]


def test_marked_up_scores_are_cut_like_plain_ones(tmp_path):
    scores = list(range(10)) * 5
    model, _ = fitted(tmp_path, {"y": scores, "a": scores}, "--predictions=a", "--cuts=5")
    assert found(model, a=["**7**", "8.", '"9"', "2"])["estimate"][0] == pytest.approx([0.25, 0.75])


def test_labels_that_differ_in_punctuation_stay_apart(tmp_path):
    scale = ["NO!", "no", "yes", "YES!"]
    model, _ = fitted(tmp_path, {"y": scale * 10, "a": scale * 10}, "--predictions=a")
    result = found(model, a=["Yes!", "yes", "**yes**", "no."])
    shares = dict(zip(result["classes"], result["estimate"][0], strict=True))
    assert shares == pytest.approx({"NO!": 0, "no": 0.25, "yes": 0.5, "YES!": 0.25})


@pytest.mark.parametrize("role", [["--predictions=a"], ["--features=a", "--categorical=a"]])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["0", "1"], ["false", "TRUE"]),
        (["False", "True"], ["0", "1.0"]),
        (["4", "5"], ["4.0", "5.00"]),
        (["04", "0.50"], ["4", "0.5"]),
        (["3.1", "3.10"], ["3.1", "3.10"]),
    ],
)
def test_numbers_and_truth_values_match_as_scores_and_as_gold(tmp_path, role, old, new):
    model, _ = fitted(tmp_path, {"y": old * 20, "a": old * 20}, "--classes", ",".join(old), *role)
    cells = np.repeat(new, [30, 10])
    assert found(model, a=cells)["estimate"][0] == pytest.approx([0.75, 0.25])
    result = found(model, "--gold=g", "--combine", f"last={new[1]}", a=cells, g=cells)
    assert result["estimate"][0] == pytest.approx([0.75, 0.25, 0.25])


def test_truth_values_are_numbers_only_beside_0_and_1(tmp_path):
    model, _ = fitted(tmp_path, {"y": [0, 1] * 20, "a": [0, 1] * 20})
    assert found(model, a=["true"] + ["False"] * 3)["estimate"][0] == pytest.approx([0.75, 0.25])
    model, _ = fitted(tmp_path, {"y": [1, 2] * 20, "a": [1, 2] * 20})
    new = write(tmp_path / "new.csv", {"a": ["true"] * 2})
    assert "`true` in column `a` is not a number" in refusal("estimate", model, new)
    new = write(new, {"a": [1, 2], "g": ["true", ""]})
    assert "`true` is not one of the model's classes" in refusal("estimate", model, new, "--gold=g")


@pytest.mark.parametrize("versions", [["3.1", "3.10", "3.9"], ["3.20", "4", "3.2"]])
def test_versions_as_labels_stay_apart(tmp_path, versions):
    old = {"y": versions * 20, "a": [0, 5, 10] * 20}
    model, said = fitted(tmp_path, old)
    assert "are two classes" in said
    result = found(model, "--gold=g", a=[0, 0, 5, 10], g=[versions[0], *versions])
    shares = dict(zip(result["classes"], result["estimate"][0], strict=True))
    assert shares == pytest.approx(dict(zip(versions, [0.5, 0.25, 0.25], strict=True)))
    piped = (tmp_path / "old.csv").read_text()
    assert "one class or two" in refusal("fit", "/dev/stdin", "--label=y", "-o", model, input=piped)
    assert "two classes" not in fitted(tmp_path, old, "--cuts=3.5")[1]


def test_a_new_version_is_not_taken_for_an_old_one(tmp_path):
    model, _ = fitted(tmp_path, {"y": [0, 1] * 20, "a": ["3.1", "3.2"] * 20}, "--categorical=a")
    assert "column `a` has `3.10`" in found(model, a=["3.1", "3.2"] * 20 + ["3.10"])["notes"][0]


@pytest.mark.parametrize("top", ["3+", "3 or more"])
def test_a_top_coded_question_is_categorical(tmp_path, top):
    counts = ["0", "1", "2", top] * 10
    model, said = fitted(tmp_path, {"y": counts, "a": counts})
    assert "read as categories: `a`" in said
    result = found(model, "--mean", a=["0", "1.0", top, top])
    assert result["classes"] == ["0", "1", "2", top, "mean"]
    assert result["estimate"][0] == pytest.approx([0.25, 0.25, 0, 0.5, 1.75])


def test_a_word_among_measurements_is_still_refused(tmp_path):
    old = write(tmp_path / "old.csv", {"y": [0, 1] * 50, "a": [*range(99), "99+"]})
    assert "not a number" in refusal("fit", old, "--label=y", "-o", tmp_path / "model.h5")


def test_rows_outside_every_sample_are_named_when_none_is_usable(tmp_path):
    model, _ = fitted(tmp_path, {"y": ["a", "b"] * 20, "a": ["a", "b"] * 20}, "--predictions=a")
    new = write(tmp_path / "new.csv", {"a": ["a", "b", ""], "site": ["N", "N", ""], "n": [1, 1, 2]})
    assert "no row of sample `(empty)`" in refusal("estimate", model, new, "--by=site")

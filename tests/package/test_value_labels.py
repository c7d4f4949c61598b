"""Stata's and SPSS's values keep their codes beside their labels."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from driver import ordq, refusal, rows_of

ENDS = {0: "Not at all", 10: "Very"}
DOTS = {1: "Not at all", 2: "..", 3: "..", 4: "..", 5: "Very"}


@pytest.fixture(params=["a.sav", "a.dta"])
def write(request, tmp_path):
    def written(codes, labels, **more):
        """`x` tells the code exactly, and `y` whether it is high."""
        table = pd.DataFrame({"r": codes, "x": codes, "y": codes > np.median(codes), **more})
        path = tmp_path / request.param
        writer = pyreadstat.write_sav if path.suffix == ".sav" else pyreadstat.write_dta
        writer(table.astype(float), str(path), variable_value_labels={"r": labels})
        return path

    return written


def fitted(path, *flags):
    ordq("fit", path, "--method=cc", *flags, "-o", model := path.with_name("m.h5"))
    return model


def found(model, path, *flags):
    document = json.loads(ordq("estimate", model, path, "--format=json", *flags).stdout)
    return dict(zip(document["classes"], document["samples"][0]["estimate"], strict=True))


def test_a_scale_with_labelled_ends_counts_by_its_codes(write):
    codes = np.repeat(range(11), range(10, 21))
    path = write(codes, ENDS)
    model = fitted(path, "--label=r", "--features=x")
    assert found(model, path, "--gold=r", "--mean")["mean"] == pytest.approx(codes.mean())
    model = fitted(path, "--label=r", "--features=x", "--cuts=7,9")
    assert list(found(model, path)) == ["< 7", "[7, 9)", ">= 9"]


@pytest.mark.parametrize(("top", "labels"), [(10, ENDS), (89, {89: "89 or older"})])
def test_a_labelled_feature_matches_a_csv_of_its_codes_or_labels(write, top, labels, tmp_path):
    model = fitted(write(np.repeat(range(top + 1), 10), labels), "--label=y", "--features=r")
    (tmp_path / "new.csv").write_text("r\n" + "0.0\n" * 30 + f"{top}.0\n" * 70)
    assert found(model, tmp_path / "new.csv")["1"] == pytest.approx(0.7)
    (tmp_path / "new.csv").write_text("r\n" + "1\n" * 30 + f"{labels[top]}\n" * 70)
    assert found(model, tmp_path / "new.csv")["1"] == pytest.approx(0.7)


@pytest.mark.parametrize(
    "labels", [{8: "Don't know"}, {8: "8. Refused"}, {1: "Low", 7: "High", 8: "Refused"}]
)
def test_a_code_for_no_answer_is_no_number(write, labels, tmp_path):
    path = write(np.repeat(range(1, 9), 10), labels)
    assert "not a number" in refusal("fit", path, "--label=r", "--cuts=4", "-o", tmp_path / "m.h5")


def test_codes_with_one_label_stay_apart(write):
    path = write(np.repeat(range(1, 6), [10, 20, 30, 15, 25]), DOTS)
    shares = found(fitted(path, "--label=r", "--features=x"), path, "--gold=r")
    assert list(shares) == ["Not at all", ".. (2)", ".. (3)", ".. (4)", "Very"]
    assert list(shares.values()) == pytest.approx([0.1, 0.2, 0.3, 0.15, 0.25])


def test_listed_classes_are_labels_or_codes(write):
    path = write(np.repeat(range(1, 6), 20), DOTS)
    for classes in ["Not at all,..,Very", "5,4,3,2,1"]:
        model = fitted(path, "--label=r", "--features=x", "--classes", classes)
        assert list(found(model, path)) == classes.split(",")


@pytest.mark.parametrize(
    "labels",
    [
        {0: "Never", 1: "Rarely", 2: "Often", 3: "Always"},
        {0: "Never", 3: "Always"},
        {0: "Never", 1: "..", 2: "..", 3: "Always"},
        {0: "1", 1: "2", 2: "3", 3: "4+"},
    ],
    ids=["all", "ends", "repeated", "numbers"],
)
@pytest.mark.parametrize(
    "flags",
    [
        ["--label=r", "--features=x"],
        ["--label=r", "--predictions=x"],
        ["--label=x", "--predictions=r"],
        ["--label=x", "--features=r", "--categorical=r"],
    ],
    ids=" ".join,
)
def test_codes_and_labels_find_each_other(write, labels, flags, tmp_path):
    codes = np.repeat(range(4), [10, 20, 30, 40])
    paths = [write(codes, labels), tmp_path / "a.csv"]
    pd.DataFrame({"r": codes, "x": codes}).to_csv(paths[1], index=False)
    for old, new in [paths, paths[::-1]]:
        model = fitted(old, *flags)
        for gold in [[], ["--gold=r"]] if "--label=r" in flags else [[]]:
            shares = found(model, new, "--mean", *gold)
            assert list(shares.values()) == pytest.approx([0.1, 0.2, 0.3, 0.4, 2])


def test_a_labelled_code_is_a_number_only_near_the_known_ones(write, tmp_path):
    codes = np.repeat(range(1, 6), 20)
    pd.DataFrame({"r": codes, "y": codes > 3}).to_csv(tmp_path / "a.csv", index=False)
    model = fitted(tmp_path / "a.csv", "--label=y")
    labels = dict(enumerate("abcde", 1)) | {9: "Refused"}
    assert found(model, write(codes, labels))["True"] == pytest.approx(0.4)
    refused = write(np.append(codes, 9), labels)
    assert "`Refused` in column `r` is not a number" in refusal("estimate", model, refused)


def test_a_fully_labelled_scale_can_be_cut(write):
    path = write(np.repeat(range(1, 6), 20), dict(enumerate("abcde", 1)))
    model = fitted(path, "--label=r", "--features=x", "--cuts=4")
    assert list(found(model, path, "--gold=r", "--mean").values()) == pytest.approx([0.6, 0.4, 3])


def test_classes_in_another_order_than_their_codes_count_by_rank(write):
    path = write(np.repeat([1, 2, 5], [10, 10, 20]), {1: "good", 2: "fair", 5: "poor"})
    model = fitted(path, "--label=r", "--features=x", "--classes=poor,fair,good")
    assert found(model, path, "--mean")["mean"] == pytest.approx(1.75)


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (["Spring", "Summer", "Autumn"], ["Spring", "Summer", "Autumn"]),
        (["Dec", "Jan", "Feb"], ["Dec", "Jan", "Feb"]),
        (["Apr", "Feb", "Mar"], ["Feb", "Mar", "Apr"]),
        (["Wave", "Wave", "Last"], ["Wave (1)", "Wave (2)", "Last"]),
    ],
)
def test_samples_follow_the_declared_order(write, labels, order):
    path = write(np.tile([2, 3, 1], 40), dict(enumerate(labels, 1)), a=np.tile([0, 1], 60))
    model = fitted(path, "--label=a", "--features=x")
    rows = rows_of("estimate", model, path, "--by=r", "--against=previous", "--format=csv")
    changes = {row["sample"]: row["against"] for row in rows if row["against"]}
    assert changes == dict(zip(order[1:], order, strict=False))
    rows = rows_of("estimate", model, path, "--by=r", "--against=3", "--format=csv")
    assert {row["against"] for row in rows} == {labels[2]}


def test_spss_texts_have_codes_too(tmp_path):
    table = pd.DataFrame({"r": ["f", "m", "m", "m"] * 10, "y": [0, 1, 1, 1] * 10})
    labels = {"r": {"f": "Female", "m": "Male"}}
    pyreadstat.write_sav(table, str(tmp_path / "a.sav"), variable_value_labels=labels)
    table.to_csv(tmp_path / "a.csv", index=False)
    model = fitted(tmp_path / "a.sav", "--label=y")
    assert found(model, tmp_path / "a.csv") == pytest.approx({"0": 0.25, "1": 0.75})


def test_an_old_stata_file_takes_an_encoding(tmp_path):
    names, path = ["плохо", "хорошо"], tmp_path / "a.dta"
    pd.DataFrame({"r": [1, 2] * 20, "x": [1, 2] * 20}).to_stata(
        path, write_index=False, version=114, value_labels={"r": {1: "aaaaa", 2: "bbbbbb"}}
    )
    bad, good = (name.encode("cp1251") for name in names)
    path.write_bytes(path.read_bytes().replace(b"aaaaa", bad).replace(b"bbbbbb", good))
    model = fitted(path, "--label=r", "--encoding=windows-1251")
    assert list(found(model, path, "--encoding=windows-1251")) == names


def test_a_study_takes_pools_of_labels_and_of_codes(write, tmp_path):
    codes = np.repeat([1, 2, 3], 40)
    path = write(codes, {1: "Low", 2: "Mid", 3: "High"})
    pd.DataFrame({"r": codes, "x": codes, "y": 0}).to_csv(tmp_path / "b.csv", index=False)
    (job := tmp_path / "job.toml").write_text(f"""
        data = {{path = "{path.name}", test_path = "b.csv", label = "x", features = ["r"]}}
        samples = {{protocols = ["app"], size = 30, test = 5}}
        methods.cc = {{}}
    """)
    ordq("run", job, "-o", result := tmp_path / "out.h5")
    rows = rows_of("export", result)
    assert [row["estimate"] for row in rows] == [row["true"] for row in rows] != []


def test_a_job_picks_for_a_class_by_its_code(write, tmp_path):
    path = write(np.repeat([1, 2, 3], 40), {1: "Low", 2: "Mid", 3: "High"})
    (job := tmp_path / "job.toml").write_text(f"""
        data = {{path = "{path.name}", label = "r"}}
        samples = {{protocols = ["npp"], size = 20, test = 5, gold = 5}}
        methods.code = {{method = "pcc", estimate.pick_class = "3"}}
        methods.label = {{method = "pcc", estimate.pick_class = "High"}}
    """)
    ordq("run", job, "-o", result := tmp_path / "out.h5")
    by_code, by_label = (
        [row["estimate"] for row in rows_of("export", result, "--method", method)]
        for method in ("code", "label")
    )
    assert by_code == by_label != []


def test_parquet_without_a_dictionary_declares_no_order(tmp_path):
    grades = pd.Categorical(["good", "poor", "fair"] * 20, ["poor", "fair", "good"], ordered=True)
    table = pd.DataFrame({"r": grades, "x": grades.codes})
    table.to_parquet(path := tmp_path / "a.parquet", use_dictionary=False)
    said = ordq("fit", path, "--label=r", "--method=cc", "-o", tmp_path / "m.h5").stderr
    assert "if they have one, list them with `--classes`" in said

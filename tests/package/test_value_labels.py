"""Stata's and SPSS's values keep their codes beside their labels."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from driver import ordq, refusal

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
def test_a_labelled_feature_matches_a_csv_of_its_codes(write, top, labels, tmp_path):
    model = fitted(write(np.repeat(range(top + 1), 10), labels), "--label=y", "--features=r")
    (tmp_path / "new.csv").write_text("r\n" + "0.0\n" * 30 + f"{top}.0\n" * 70)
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

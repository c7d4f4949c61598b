"""Rows that the model cannot use widen the answer, and the output says what an answer is worth."""

import json
import re

import numpy as np
import pytest
from driver import ordq, refusal
from lequa import write_rows

METHODS = [[], ["--method=acc"], ["--method=sld"]]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def write(tmp_path):
    def write_file(name, **columns):
        write_rows(tmp_path / name, [list(columns), *zip(*columns.values(), strict=True)])
        return tmp_path / name

    return write_file


def fit(path, out, *flags):
    return ordq("fit", path, "--label=y", "-o", out, *flags).stderr


def estimate(*arguments):
    return json.loads(ordq("estimate", *arguments, "--interval", "--format=json").stdout)["samples"]


def width(sample):
    return sample["high"][1] - sample["low"][1]


def holds(sample, share):
    return sample["low"][1] <= share <= sample["high"][1]


def survey(rng, rows, share, words=("no", "yes")):
    y = (np.arange(rows) < share * rows).astype(int)
    answers = np.array(words, dtype=object)[np.where(rng.random(rows) < 0.9, y, 1 - y)]
    return {"answer": answers, "x": rng.normal(size=rows).round(2), "y": y}


def with_gaps(columns, rng, rate, value=""):
    answers = np.where(rng.random(len(columns["y"])) < rate, value, columns["answer"])
    return columns | {"answer": answers}


@pytest.mark.parametrize("flags", METHODS)
def test_a_column_that_is_blank_or_unseen_widens_the_intervals(flags, write, out, rng):
    fit(write("a.csv", **survey(rng, 600, 0.5)), out, "--classifier=lr", *flags)
    new = survey(rng, 600, 0.9)
    codes, blank, half = estimate(
        out,
        write("codes.csv", **survey(rng, 600, 0.9, words=("1", "2"))),
        write("blank.csv", **with_gaps(new, rng, 1)),
        write("half.csv", **with_gaps(new, rng, 0.5, "maybe")),
    )
    assert width(codes) > 0.95
    assert width(blank) > 0.95
    assert holds(half, 0.9)
    assert re.search("column `answer` .* `1`.* `no` and `yes`", " ".join(codes["warnings"]))
    assert "column `answer` is blank in 100%" in " ".join(blank["warnings"])


def test_usual_gaps_and_a_column_of_no_use_widen_nothing(write, out, rng):
    def rows(share, shops):
        columns = with_gaps(survey(rng, 600, share), rng, 0.3)
        return columns | {"shop": [f"shop {number}" for number in rng.choice(shops, 600)]}

    fit(write("a.csv", **rows(0.5, range(30))), out, "--classifier=lr", "--shift=prior")
    usual = rows(0.7, range(30))
    known, new = estimate(
        out, write("b.csv", **usual), write("c.csv", **usual | {"shop": ["new"] * 600})
    )
    assert "missing_information" not in known["uncertainty"]
    assert width(new) < 1.25 * width(known)
    assert not any("missing" in warning for warning in known["warnings"] + new["warnings"])


def test_gaps_that_come_with_a_class_are_no_loss(write, out, rng):
    def rows(share):
        columns = survey(rng, 600, share)
        return with_gaps(columns, rng, 0.6 * columns["y"])

    fit(write("a.csv", **rows(0.3)), out, "--method=acc")
    [sample] = estimate(out, write("b.csv", **rows(0.8)))
    assert holds(sample, 0.8)
    assert width(sample) < 0.2


def test_texts_without_a_known_word_widen_the_intervals(write, out, rng):
    columns = survey(rng, 400, 0.5, words=("a bad dress", "a good dress"))
    fit(write("a.csv", **columns), out, "--text=answer", "--method=acc")
    new = survey(rng, 400, 0.9, words=("a bad dress", "a good dress"))
    [sample] = estimate(out, write("b.csv", **with_gaps(new, rng, 0.7, "ein Kleid")))
    assert holds(sample, 0.9)
    assert "the text has no known word" in " ".join(sample["warnings"])
    unknown = write("b.csv", **with_gaps(new, rng, 1, "ein Kleid"))
    assert "can use no row" in refusal("estimate", out, unknown)


@pytest.mark.parametrize("flags", [["--shift=prior"], ["--method=acc"], ["--method=cc"]])
def test_new_answers_may_be_of_any_class(flags, write, out, rng):
    fit(write("a.csv", **survey(rng, 600, 0.5, ("0", "1"))), out, "--predictions=answer", *flags)
    new = survey(rng, 1000, 0.6, ("0", "1"))
    refused = with_gaps(new, rng, 0.8 * new["y"], "refused")
    [sample] = estimate(out, write("b.csv", **refused))
    assert holds(sample, 0.6)
    assert re.search("`refused`.* `0` and `1`", " ".join(sample["warnings"]))
    gold = np.where(np.arange(1000) % 10 == 0, new["y"].astype(str), "")
    [checked] = estimate(out, write("b.csv", **refused, gold=gold), "--gold=gold")
    assert holds(checked, 0.6)
    assert width(checked) < width(sample) / 2
    words = write("b.csv", **survey(rng, 50, 0.5))
    assert re.search("no row .*`yes`.* `0` and `1`", refusal("estimate", out, words))


def test_booleans_are_answers_of_0_and_1(write, out, rng):
    fit(write("a.csv", **survey(rng, 400, 0.5, ("0", "1"))), out, "--predictions=answer")
    numbers, booleans = estimate(
        out,
        write("b.csv", answer=["0"] * 70 + ["1"] * 30),
        write("c.csv", answer=["false"] * 70 + ["TRUE"] * 30),
    )
    assert booleans["estimate"] == numbers["estimate"]


@pytest.mark.parametrize("flags", [["--posteriors=p"], ["--features=p,kind", "--method=acc"]])
def test_tied_scores_are_no_copies(flags, write, out, rng):
    p = rng.beta(0.1, 2, 1000)
    y = (rng.random(1000) < p).astype(int)
    path = write("a.csv", p=p.round(2), kind=rng.choice(["a", "b"], 1000), y=y * (p > 0.2))
    assert "identical" not in fit(path, out, *flags)


def test_ratings_that_differ_beyond_chance_tell_classes_apart(write, out):
    def said(counts):
        y, answer = np.repeat(np.indices((2, 4)).reshape(2, -1), np.ravel(counts), axis=1)
        return fit(write("a.csv", y=y, answer=answer), out, "--predictions=answer", "--method=acc")

    assert "cannot tell apart" not in said([[1, 14, 15, 3], [0, 9, 26, 23]])
    assert "cannot tell apart" in said([[0, 10, 29, 17], [0, 9, 26, 23]])


def test_the_output_says_what_its_intervals_can_show(write, out, rng, tmp_path):
    fit(write("a.csv", **survey(rng, 400, 0.5)), out, "--predictions=answer")
    new = survey(rng, 2000, 0.5) | {"month": ["2026-01", "2026-02"] * 1000}
    path, page = write("b.csv", **new), tmp_path / "page.html"
    said = ordq("estimate", out, path, "--by=month", "--report", page).stdout
    assert "too wide to show a change" in said
    assert "--shift" not in said
    report = page.read_text()
    assert "cannot tell whether" in report
    assert "Gold labels on about" in report
    assert report.index("<svg") < report.index(">Warnings</h2>")

    # As many labels as it advises about halve the intervals.
    advised = int(re.search(r"about (\d+) random rows of each sample", said)[1])
    chosen = np.r_[tuple(rng.permutation(np.arange(month, 2000, 2))[:advised] for month in (0, 1))]
    gold = np.where(np.isin(np.arange(2000), chosen), new["y"].astype(str), "")
    path = write("b.csv", **new, gold=gold)
    before = estimate(out, path, "--by=month")
    after = estimate(out, path, "--by=month", "--gold=gold", "--pooling=none")
    assert 0.3 < sum(map(width, after)) / sum(map(width, before)) < 0.75


def test_drift_is_not_blamed_on_words_that_all_texts_use(write, out, rng):
    def reviews(rows, topics, articles):
        y = rng.integers(0, 2, rows)
        words = [f"word{number}" for number in range(40)]
        texts = [
            " ".join([*["the"] * articles, *rng.choice(words, 8), rng.choice(topics), f"mood{own}"])
            for own in y
        ]
        return {"text": texts, "y": y}

    labelled = write("a.csv", **reviews(600, ["dress"] * 9 + ["jeans"], 1))
    fit(labelled, out, "--text=text", "--method=pacc")
    [sample] = estimate(out, write("b.csv", **reviews(300, ["jeans"], 2)))
    moved = [move["feature"] for move in sample["moved"]]
    assert "jeans" in moved
    assert "the" not in moved


def test_a_column_of_samples_in_the_labelled_file_suggests_groups(write, out, rng):
    columns = survey(rng, 400, 0.5) | {"site": np.arange(400) // 50, "day": np.arange(400) % 2}
    path = write("a.csv", **{name: columns[name] for name in ("answer", "site", "y")})
    new = write("b.csv", **columns)
    fit(path, out, "--features=answer", "--classifier=lr")
    assert "--group site" in ordq("estimate", out, new, "--by=site").stderr
    assert "--group" not in ordq("estimate", out, new, "--by=day").stderr
    fit(path, out, "--features=answer", "--classifier=lr", "--group=site")
    assert "--group" not in ordq("estimate", out, new, "--by=site").stderr

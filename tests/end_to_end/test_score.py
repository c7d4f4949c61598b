import csv

import h5py
import numpy as np
import pytest
from driver import ROOT, ordq, refusal, rows_of

REFERENCE = ROOT / "tests" / "reference"
TRUTH, SUBMISSION = REFERENCE / "lequa_true.csv", REFERENCE / "lequa_submission.csv"


def test_scores_match_the_competitions():
    rows = list(csv.DictReader((REFERENCE / "lequa_expected.csv").read_text().splitlines()))
    assert len(rows) == 2
    for row in rows:
        for measure in ["rae", "ae", "nmd"]:
            size = ["--sample-size", row["sample_size"]]
            score = ordq("score", TRUTH, SUBMISSION, "--measure", measure, *size).stdout
            assert float(score) == pytest.approx(float(row["m" + measure]), abs=1e-9)


def test_epsilon_is_never_guessed_and_a_doubtful_size_is_flagged():
    score = ["score", TRUTH, SUBMISSION]
    for measure in ["rae", "kld", "ae,rae"]:
        assert "--sample-size" in refusal(*score, "--measure", measure)
    assert ordq(*score, "--measure=ae,nmd").stdout.split()[::2] == ["ae", "nmd"]
    assert ordq(*score, "--measure=rae", "--sample-size=200").stderr == ""
    assert "warning: no sample of 250" in ordq(*score, "--measure=rae", "--sample-size=250").stderr


@pytest.mark.parametrize(
    ("change", "cause", "line"),
    [
        (lambda lines: lines[:-1], "999 samples", 1000),
        (lambda lines: [lines[0], *lines[2:]], "ids start at 1", 2),
        (lambda lines: lines[1:], "header", 1),
        (lambda lines: [*lines[:5], "4,0.2,0.2,0.2,0.2,0.21", *lines[6:]], "sum to 1.01", 6),
        (lambda lines: [*lines[:5], "4,0.2,0.2,0.6", *lines[6:]], "4 fields", 6),
        (lambda lines: ["id,1,2,3,4,5", *lines[1:]], "are not the classes", 1),
    ],
)
def test_an_invalid_submission_is_refused(change, cause, line, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("\n".join(change(SUBMISSION.read_text().splitlines())))
    message = refusal("score", TRUTH, path, "--measure=ae")
    assert cause in message
    assert f"mine.csv:{line}\n" in message


def test_a_submission_is_one_winner_without_gaps(small):
    lequa = ["export", small, "--format=lequa"]
    assert "--method" in refusal(*lequa)
    assert "`sld`" in refusal(*lequa, "--method=slt")
    assert "no gaps" in refusal(*lequa, "--method=sld", "--protocol=app-oq")
    lines = ordq(*lequa, "--method=sld", "--measure=rnod").stdout.splitlines()
    assert lines[0] == "id,0,1,2,3,4"
    rows = rows_of("export", small, "--method=sld", "--measure=rnod", "--protocol=app")
    assert [v for line in lines[1:] for v in line.split(",")[1:]] == [r["estimate"] for r in rows]


def test_measures_stand_side_by_side(small):
    text = ordq("table", small, "--measure", "rae,ae").stdout
    assert text.count("method") == 1
    assert "demo APP RAE  " in text.splitlines()[2]
    assert "by 0.005 for samples of 100 items" in text
    means = {
        row["measure"]: f"{float(row['mean']):.4f}"
        for row in rows_of("table", small, "--measure=rae,ae", "--format=csv")
        if (row["method"], row["protocol"]) == ("cc", "app")
    }
    assert text.splitlines()[3].split()[1:5:3] == [means["rae"], means["ae"]]


def test_the_table_of_trials_has_every_setting_and_marks_the_winners(longer):
    rows = rows_of("table", longer, "--trials", "--measure=nmd", "--format=csv")
    rows = [row for row in rows if row["protocol"] == "app-oq"]
    with h5py.File(longer) as file:
        means, deviations = file["validation/mean"][:, :, 1, 0], file["validation/std"][:, :, 1, 0]
        count = file["validation/samples"][1]
        winners = file["winners/trial"][:].reshape(10, 2, 2, -1)[:, 0, 1]
    assert [float(row["mean"]) for row in rows] == pytest.approx(means.mean(axis=0))
    squares = ((count - 1) * deviations**2 + count * (means - means.mean(axis=0)) ** 2).sum(axis=0)
    assert [float(row["std"]) for row in rows] == pytest.approx(np.sqrt(squares / (10 * count - 1)))
    assert {n for n, row in enumerate(rows) if row["bold"] == "1"} == set(winners.ravel())

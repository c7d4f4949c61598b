import csv
import gzip
import io
import os
import subprocess
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pytest
from ordq_text.encoder import Encoder
from ordq_text.fine_tune import main
from reviews import make_rows, write_csv

ROOT = Path(__file__).resolve().parents[2]
ORDQ = Path(os.environ.get("ORDQ_BUILD", ROOT / "build")) / "ordq"
ROWS = make_rows()
FROZEN = "--no-fine-tuning"
BRIEF_TUNING = ["--epochs", 1, "--early-stopping-rows", 12]


@pytest.fixture
def source(tmp_path):
    return write_csv(tmp_path / "reviews.csv", ROWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.h5"


@pytest.fixture
def embed(tiny_model, out):
    """Runs the tool, and returns the datasets that it wrote."""

    def run(*arguments):
        assert main([str(word) for word in [*arguments, "--model", tiny_model, "-o", out]]) == 0
        with h5py.File(out) as file:
            return {
                name: (dataset.asstr() if dataset.dtype.kind == "O" else dataset)[:]
                for name, dataset in file.items()
            }

    return run


def class_sizes(labels):
    return [count for _, count in sorted(Counter(labels).items())]


def test_the_file_has_each_row_in_the_input_order(embed, source, out, tiny_model):
    data = embed(source, "--train", 120, FROZEN)
    assert set(data) == {"embedding", "label", "ordq_pool"}
    assert data["label"].tolist() == [label for label, _ in ROWS]
    assert data["embedding"].dtype == np.float32
    expected = Encoder(str(tiny_model), 3, 512, seed=1).embed([text for _, text in ROWS])
    np.testing.assert_allclose(data["embedding"], expected, atol=1e-5)
    assert set(out.parent.iterdir()) == {source, out}
    with h5py.File(out) as file:
        assert file.attrs["model"] == str(tiny_model)
        assert file.attrs["epochs_run"] == 0


def test_the_part_the_pools_and_the_holdout_are_stratified(embed, source):
    data = embed(source, "--rows", 240, "--train", 144, "--holdout", 0.334, FROZEN)
    assert {len(dataset) for dataset in data.values()} == {240}
    labels, pools, holdout = data["label"], data["ordq_pool"], data["ordq_holdout"]
    assert class_sizes(labels[pools == "train"]) == [24, 48, 72]
    assert class_sizes(labels[pools == "validation"]) == [8, 16, 24]
    assert class_sizes(labels[pools == "test"]) == [8, 16, 24]
    assert holdout.dtype == np.int8
    assert class_sizes(labels[holdout == 1]) == [8, 16, 24]
    assert set(pools[holdout == 1]) == {"train"}


def test_the_pools_follow_the_seed_but_not_the_fine_tuning(embed, source):
    common = [source, "--rows", 240, "--train", 120]
    frozen = embed(*common, FROZEN)
    tuned = embed(*common, *BRIEF_TUNING, "--holdout", 0.25)
    assert (tuned["ordq_pool"] == frozen["ordq_pool"]).all()
    assert (tuned["label"] == frozen["label"]).all()
    assert 1e-4 < np.abs(tuned["embedding"] - frozen["embedding"]).max() < 0.1
    again = embed(*common, *BRIEF_TUNING, "--holdout", 0.25)
    np.testing.assert_allclose(again["embedding"], tuned["embedding"], atol=1e-5)
    assert (embed(*common, FROZEN, "--seed", 2)["ordq_pool"] != frozen["ordq_pool"]).any()


@pytest.mark.parametrize("holdout", [[], ["--holdout", 0.334]])
def test_fine_tuning_sees_the_training_rows_outside_the_holdout_and_no_others(
    embed, source, monkeypatch, holdout
):
    seen = []
    fine_tune = Encoder.fine_tune

    def spy(self, fitting, stopping, *rest):
        seen.extend(
            list(zip(part.classes, part.texts, strict=True)) for part in (fitting, stopping)
        )
        return fine_tune(self, fitting, stopping, *rest)

    monkeypatch.setattr(Encoder, "fine_tune", spy)
    data = embed(source, "--train", 144, *BRIEF_TUNING, *holdout)
    allowed = (data["ordq_pool"] == "train") & (data.get("ordq_holdout", 0) == 0)
    assert allowed.sum() == (96 if holdout else 144)
    fitting, stopping = seen
    expected = [(ROWS[row][0] - 1, ROWS[row][1]) for row in np.flatnonzero(allowed)]
    assert sorted(fitting + stopping) == sorted(expected)
    assert class_sizes(index for index, _ in stopping) == [2, 4, 6]


def test_three_files_are_the_three_pools(embed, tmp_path):
    parts = [ROWS[:100], ROWS[100:220], ROWS[220:]]
    files = [write_csv(tmp_path / f"{index}.csv", part) for index, part in enumerate(parts)]
    data = embed(*files, *BRIEF_TUNING)
    assert data["ordq_pool"].tolist() == ["train"] * 100 + ["validation"] * 120 + ["test"] * 140
    assert data["label"].tolist() == [label for label, _ in ROWS]


@pytest.mark.parametrize(
    ("spelt", "stored"),
    [
        (("1.0", " 2", "3"), (1, 2, 3)),
        (("-0.5", "1", "1e1"), (-0.5, 1.0, 10.0)),
        (("mäßig", "2", "très bien"), ("mäßig", "2", "très bien")),
    ],
)
def test_labels_are_numbers_if_all_of_them_are(embed, source, spelt, stored):
    labels = embed(write_csv(source, make_rows(spelt)), "--train", 120, FROZEN)["label"].tolist()
    assert labels == [label for label, _ in make_rows(stored)]
    assert type(labels[0]) is type(stored[0])


def test_gzip_line_breaks_and_incomplete_rows(embed, source, tmp_path, capsys):
    clean = embed(source, "--train", 120, FROZEN)
    rows = [(text.replace(" ", "\r\n"), "", label) for label, text in ROWS]
    write_csv(source, [(" ", "", 1), *rows, ("fair", "", "NA")], ("Review", "Title", "Stars"))
    packed = tmp_path / "reviews.csv.gz"
    packed.write_bytes(gzip.compress("\ufeff".encode() + source.read_bytes()))
    data = embed(packed, "--label", "stars", "--text", "Review", "--train", 120, FROZEN)
    assert "lack of a label or a text: 2" in capsys.readouterr().err
    assert all((data[name] == clean[name]).all() for name in clean)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b"", 1, "is empty"),
        (b"label,text\n", 1, "no row has"),
        (b"stars,text\n1,a\n", 1, "no column is named `label`"),
        (b"label,text,Text\n1,a,b\n", 1, "several columns"),
        (b'label,text\n1,"a\nb"\n2,a,b\n', 4, "expected 2 fields, but found 3"),
        (b'label,text\n1,a\n2,"cut\nshort', 3, "not valid CSV"),
        (b"label,text\n1,a\n2,caf\xe9\n", 3, "not UTF-8"),
        (b"label,text\n1,a\n2,b\nthree,c\n", 4, "`three` is not a number"),
        (gzip.compress(b"label,text\n1,a\n2,b\n", mtime=0)[:-4], 4, "cut short"),
    ],
)
def test_a_bad_file_is_refused_at_its_line(refusal, source, out, content, line, cause):
    source.write_bytes(content)
    out.write_text("an earlier result")
    message = refusal(main, source, "-o", out)
    assert cause in message
    assert f"--> {source}:{line}\n" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "lower --train"),
        (["--rows", 361], "there are 360 rows"),
        (["--train", 358], "is in the validation pool"),
        (["--train", 120], "--early-stopping-rows to 60 or less"),
        (["--train", 120, "--holdout", 0.001], "raise --holdout"),
        (["--train", 120, "--holdout", 0.999], "lower --holdout"),
        (["--holdout", "nan"], "between 0 and 1"),
        (["--epochs", 0], "at least 1"),
        (["--train", 120, FROZEN, "--max-length", 513], "at most 512 tokens"),
    ],
)
def test_options_that_cannot_work_are_refused(refusal, source, out, tiny_model, options, cause):
    assert cause in refusal(main, source, "-o", out, "--model", tiny_model, *options)


def test_wrong_paths_are_refused(refusal, source, out, tmp_path):
    assert "cannot read" in refusal(main, tmp_path / "absent.csv", "-o", out)
    assert "or three" in refusal(main, source, source, "-o", out)
    assert "do not apply" in refusal(main, source, source, source, "-o", out, "--train", 9)
    no_model = ["--train", 120, FROZEN, "--model", tmp_path]
    assert "cannot load the model" in refusal(main, source, "-o", out, *no_model)
    # These come before the model is loaded.
    assert "cannot write" in refusal(main, source, "-o", tmp_path / "absent" / "x.h5", *no_model)
    assert "not a file" in refusal(main, source, "-o", tmp_path, *no_model)
    assert "replace the input" in refusal(main, source, "-o", source, *no_model)


JOB = """
name = "embeddings"
data = { path = "out.h5", label = "label", standardize = false }
samples = { size = 20, validation = 20, test = 50 }
methods = { cc = {}, pacc = { holdout = 0.334 } }
"""


@pytest.mark.parametrize("holdout", [[], ["--holdout", 0.334]])
def test_ordq_quantifies_from_the_file(embed, source, tmp_path, holdout):
    def ordq(*arguments):
        done = subprocess.run(
            [ORDQ, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    embed(source, "--train", 120, *BRIEF_TUNING, *holdout)
    (tmp_path / "job.toml").write_text(JOB)
    ordq("run", "job.toml", "-o", "result.h5", "--threads", "1")
    table = ordq("table", "result.h5", "--format", "csv", "--measure", "ae")
    errors = {row["method"]: float(row["mean"]) for row in csv.DictReader(io.StringIO(table))}
    assert set(errors) == {"cc", "pacc"}
    assert max(errors.values()) < 0.1  # A uniform guess has 0.2.

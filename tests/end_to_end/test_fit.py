import csv
import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from driver import FILES, ROOT, command, ordq, refusal, rows_of
from lequa import write_rows, write_task

REFERENCE = ROOT / "tests" / "reference"
HEADER = ["size", "weight", "kind", "grade"]


def items(counts, seed, spread=1.0):
    rng = np.random.default_rng(seed)
    grades = rng.permutation(np.repeat(range(len(counts)), counts))
    kinds = ["oak", "elm", "red fir"]
    return [
        [
            round(2 * g + spread * rng.normal(), 2),
            round(rng.normal(), 2),
            kinds[(g + (rng.random() < 0.3)) % 3],
            g + 1,
        ]
        for g in grades
    ]


@pytest.fixture
def labelled(tmp_path):
    write_rows(tmp_path / "labelled.csv", [HEADER, *items([200, 200, 200], 1)])
    return tmp_path / "labelled.csv"


@pytest.fixture
def new(tmp_path):
    write_rows(tmp_path / "new.csv", [HEADER[:3], *(row[:3] for row in items([280, 80, 40], 2))])
    return tmp_path / "new.csv"


@pytest.fixture
def model(labelled, tmp_path):
    ordq("fit", labelled, "--label=grade", "--method=pacc", "-o", tmp_path / "model.h5")
    return tmp_path / "model.h5"


def shares(*arguments, **options):
    done = ordq("estimate", *arguments, "--format=json", **options)
    return [sample["estimate"] for sample in json.loads(done.stdout)["samples"]]


@pytest.mark.quick
@pytest.mark.threaded
def test_without_a_method_fit_chooses_and_explains(labelled, new, tmp_path, out):
    report = ordq("fit", labelled, "--label=grade", "-o", out, "--threads=1").stdout
    for part in ["1 (200) < 2 (200)", "`size`, `weight` and `kind`", "best of", "training shares"]:
        assert part in report
    done = ordq("estimate", out, new)
    assert done.stderr == ""
    assert "█" * 40 in done.stdout
    assert shares(out, new)[0] == pytest.approx([0.7, 0.2, 0.1], abs=0.05)
    ordq("fit", labelled, "--label=grade", "-o", tmp_path / "again.h5", "--threads=3")
    assert (tmp_path / "again.h5").read_bytes() == out.read_bytes()


@pytest.mark.parametrize(("flags", "shown"), [([], True), (["--param=ensemble=2"], False)])
def test_fit_names_folds_only_where_they_count(flags, shown, labelled, out):
    done = ordq(
        "fit", labelled, "--label=grade", "--method=acc", "--param=folds=3", *flags, "-o", out
    )
    assert ("folds=3" in done.stdout) == shown


def test_a_model_does_not_hold_the_time(labelled, model, out):
    time.sleep(1.1)
    ordq("fit", labelled, "--label=grade", "--method=pacc", "-o", out)
    assert out.read_bytes() == model.read_bytes()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A study on sample files, with a row for every method and for every classifier."""
    folder = tmp_path_factory.mktemp("study")
    write_task(folder, classes=4, samples=(3, 3))
    listing = ordq("methods").stdout.split("Classifiers")
    methods, classifiers = (
        [line.split()[0] for line in part.splitlines() if line[:2] == "  " and line[2] != " "]
        for part in listing
    )
    assert (len(methods), len(classifiers)) >= (16, 11)
    job = """data = { path = "public/training_data.txt", label = "label" }
    samples.validation_folder = "public/dev_samples"
    samples.validation_prevalences = "public/dev_prevalences.txt"
    samples.test_folder = "public/test_samples"
    classifiers.rbf = { classifier = "svm", kernel = "rbf", one_vs_rest = true, ensemble = 2 }
    methods.cells = { method = "ibu", cells = 9, classifiers = "lr" }
    methods.each = { method = "acc", per_classifier = true }
    methods.joined = { method = "oqt", classifiers = "rbf" }
    """
    job += "".join(f"classifiers.{name} = {{}}\n" for name in classifiers)
    job += "".join(f"methods.{name}.classifiers = 'lr'\n" for name in methods)
    (folder / "job.toml").write_text(job)
    ordq("run", folder / "job.toml", "-o", folder / "study.h5")
    return folder


@pytest.mark.threaded
def test_every_method_and_classifier_gives_the_studys_estimates_from_its_file(study, out):
    expected = {}
    for row in rows_of("export", study / "study.h5"):
        expected.setdefault(row["method"], []).append(float(row["estimate"]))
    assert len(expected) >= 30
    for method, values in expected.items():
        ordq("fit", "--from", study / "study.h5", "--method", method, "-o", out)
        rows = rows_of("estimate", out, study / "public/test_samples", "--interval", "--format=csv")
        assert [float(row["estimate"]) for row in rows] == pytest.approx(values, abs=1e-9), method
        assert all(float(r["low"]) <= float(r["estimate"]) <= float(r["high"]) for r in rows)
        assert any(float(r["low"]) < float(r["high"]) for r in rows)


def test_a_winner_needs_the_studys_own_data(study, labelled, out):
    winner = ["--from", study / "study.h5", "--method=sld", "-o", out]
    other = labelled.with_name("other.csv")
    other.write_text(
        "".join((study / "public/training_data.txt").read_text().splitlines(True)[:-1])
    )
    assert "not those that the study ran on" in refusal("fit", other, *winner)
    ordq("fit", *winner)
    files = [study / f"public/test_samples/{n}.txt" for n in [2, 0, 1]]
    submission = ordq("estimate", out, *files, "--format=lequa").stdout.splitlines()
    assert [line.split(",")[0] for line in submission] == ["id", "0", "1", "2"]
    assert [float(v) for v in submission[3].split(",")[1:]] == shares(out, files[0])[0]


def test_given_posteriors_give_the_reference_values(out):
    rows = csv.DictReader((REFERENCE / "post5_expected.csv").read_text().splitlines())
    rows = [row for row in rows if row["sample"] == "1" and "cells" not in row["params"]]
    assert len({row["method"] for row in rows}) >= 12
    for row in rows:
        params = [f"--param={pair}" for pair in row["params"].split()]
        fit = ["fit", REFERENCE / "post5_labelled.csv", "--label=label", "-o", out, *params]
        ordq(*fit, "--posteriors=p0,p1,p2,p3,p4", "--method", row["method"])
        found = shares(out, REFERENCE / "post5_samples.csv", "--by=sample")[1]
        expected = [float(value) for value in row["estimate"].split()]
        assert found == pytest.approx(expected, abs=float(row["tolerance"])), row


def test_given_columns_are_matched_to_classes_by_name(tmp_path, out):
    path = tmp_path / "scores.csv"
    rows = [["neg", 0.1, 0.9, "Neg"], ["pos", 0.7, 0.3, "pos"], ["pos", 0.4, 0.6, "neg"]] * 20
    write_rows(path, [["y", "p_pos", "p_neg", "said"], *rows])
    fit = ["fit", path, "--label=y", "-o", out]
    for given in ["p_pos,p_neg", "p_neg,p_pos", "p_pos", "p_neg"]:
        ordq(*fit, "--posteriors", given, "--method=pcc")
        assert shares(out, path)[0] == pytest.approx([0.6, 0.4])
    ordq(*fit, "--predictions=said", "--method=acc")
    assert shares(out, path)[0] == pytest.approx([1 / 3, 2 / 3])
    text = path.read_text()
    write(path, text.replace("p_pos,p_neg", "P(pos),P(neg)"))
    ordq(*fit, "--posteriors=P(pos),P(neg)", "--method=pcc")
    assert shares(out, path)[0] == pytest.approx([0.6, 0.4])
    write(path, text.replace("p_pos,p_neg", "posChance,negChance"))
    assert "stands where" in refusal(*fit, "--posteriors=posChance,negChance")
    ordq(*fit, "--predictions=said")
    assert "only labels" in refusal(*fit, "--predictions=said", "--method=sld")
    assert "not a class" in ordq("estimate", out, write(path, "said\npos\nmaybe\n")).stderr
    write(path, "y,a,b\n0,0.5,0.5\n1,3,4\n")
    assert "scores.csv:3" in refusal(*fit, "--posteriors=a,b")


def write(path, text):
    path.write_bytes(text.encode())
    return path


def saved_forms(text):
    """A CSV file as spreadsheets and programs save it."""
    header, *lines = text.splitlines()
    yield text.replace(",", ";").replace(".", ",")
    yield "\ufeff" + text.replace(",", "\t").replace("\n", "\r\n")
    yield "Survey of trees\n\n" + text.replace("\n", "\n,,\n", 3) + "\n\n"
    yield "\n".join([header.upper().replace(",", " , "), *lines]).replace("oak", " OAK")
    yield "\n".join([f",{header}", *(f"{n},{line}" for n, line in enumerate(lines))])
    yield text.replace("red fir", '"red\nfir"').replace(",3\n", ",3.0\n")
    yield "\n".join(",".join(line.split(",")[::-1]) for line in [header, *lines])
    yield "\n".join([f"id,{header}", *(f"tree-{n},{line}" for n, line in enumerate(lines))])


def test_files_as_people_save_them_give_the_clean_result(labelled, new, model, tmp_path, out):
    expected = shares(model, new)[0]
    for text in saved_forms(new.read_text()):
        assert shares(model, "-", input=text)[0] == expected
    for text in saved_forms(labelled.read_text()):
        ordq("fit", "-", "--label=grade", "--method=pacc", "-o", out, input=text)
        assert shares(out, new)[0] == pytest.approx(expected, abs=1e-5)
    (tmp_path / "new.csv.gz").write_bytes(gzip.compress(new.read_bytes()))
    assert shares(model, tmp_path / "new.csv.gz", new) == [expected, expected]


def test_gaps_are_counted_and_slips_are_errors(model, new):
    gaps = write(new, "size,weight,kind\n" + "NA,1,oak\n1,,larch\n2,2,elm\n" * 20)
    assert "60 missing or unseen values" in ordq("estimate", model, gaps).stderr
    for text, message in [
        ("size,weight,kind\n1,1,oak\nbig,1,oak\n", "new.csv:3"),
        ("size,wieght,kind\n1,1,oak\n", "lacks the column `weight`"),
        ("size,weight,kind,Size\n1,1,oak,2\n", "several columns are named"),
        ("size;weight;kind\n1,250;1;oak\n", '`--decimal ","`'),
        ("size,weight,kind\n", "no rows"),
    ]:
        assert message in refusal("estimate", model, write(new, text))


def test_samples_follow_a_column_across_files(model, tmp_path):
    parts = {"2026-10": items([90, 5, 5], 3), "2026-9": items([5, 5, 90], 4), "": items([9] * 3, 5)}
    rows = [[*row, month] for month, own in parts.items() for row in own]
    write_rows(tmp_path / "a.csv", [[*HEADER, "Month"], *rows[::2]])
    write_rows(tmp_path / "b.csv", [[*HEADER, "month"], *rows[1::2]])
    files = tmp_path / "a.csv", tmp_path / "b.csv"
    found = json.loads(ordq("estimate", model, *files, "--by=month", "--format=json").stdout)
    assert [sample["sample"] for sample in found["samples"]] == ["", "2026-9", "2026-10"]
    for sample in found["samples"]:
        write_rows(tmp_path / "own.csv", [HEADER, *parts[sample["sample"]]])
        assert sample["estimate"] == pytest.approx(shares(model, tmp_path / "own.csv")[0])
    assert "only 27 items" in found["samples"][0]["warnings"][0]


def test_intervals_hold_the_truth_and_narrow_with_the_sample(model, tmp_path):
    rng = np.random.default_rng(6)
    counts = [rng.multinomial(200, rng.dirichlet([2] * 3)) for _ in range(60)] + [[4000] * 3]
    rows = [[*row, n] for n, own in enumerate(counts) for row in items(own, 100 + n)]
    write_rows(tmp_path / "many.csv", [[*HEADER, "n"], *rows])
    found = rows_of(
        "estimate", model, tmp_path / "many.csv", "--by=n", "--interval", "--format=csv"
    )
    low, high = (np.reshape([float(row[k]) for row in found], (-1, 3)) for k in ["low", "high"])
    truth = counts / np.sum(counts, axis=1, keepdims=True)
    assert ((low <= truth) & (truth <= high)).mean() > 0.92
    assert 0.01 < (high - low)[-1].mean() < 0.7 * (high - low)[:-1].mean() < 0.14


def test_doubtful_estimates_get_a_warning(labelled, model, new, out):
    assert ordq("estimate", model, new).stderr == ""
    write_rows(new, [HEADER, *([1 + 2 * (n % 2), 0, "larch", 1] for n in range(300))])
    assert "no mix of the training classes" in ordq("estimate", model, new).stderr
    twins = [[*row[:3], 4] for row in items([0, 0, 200], 7)]
    write_rows(labelled, [HEADER, *items([200, 200, 200], 1), *twins])
    ordq("fit", labelled, "--label=grade", "--method=sld", "-o", out)
    assert "cannot tell apart the classes `3` and `4`;" in ordq("estimate", out, new).stderr


@pytest.mark.parametrize("method", ["sld", "hdy"])
def test_a_long_file_streams(method, labelled, new, out):
    ordq("fit", labelled, "--label=grade", "--method", method, "-o", out)
    expected = shares(out, new)[0]
    header, body = new.read_text().split("\n", 1)

    def peak(copies):
        with new.open("w") as file:
            file.writelines([header + "\n", *[body] * copies])
        arguments = command(["estimate", out, new, "--format=json", "--interval"])
        done = subprocess.run(
            ["/usr/bin/time", "-f%M", *arguments], capture_output=True, check=True
        )
        assert json.loads(done.stdout)["samples"][0]["estimate"] == pytest.approx(expected)
        return int(done.stderr.splitlines()[-1])

    assert peak(5000) < 1.2 * peak(500)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--label=kind", "--method=o-pacc"], "`--classes`"),
        (["--label=size"], "`--cuts`"),
        (["--label=grad"], "`grade`"),
        (["--label=grade", "--method=pac"], "`pacc`"),
        (["--label=grade", "--method=o-pacc", "--param=tua=1"], "`tau`"),
        (["--label=grade", "--method=acc", "--param=C=-1"], "above 0"),
        (["--label=grade", "--param=C=1"], "`--classifier`"),
        (["--label=grade", "--cuts=3,2"], "do not ascend"),
        (["--label=grade", "--classes=1,2"], "labelled.csv:"),
        (["--label=grade", "--text=kind", "--classifier=forest"], "sparse"),
        (["--label=grade", "--classifier=lad", "--method=sld"], "only labels"),
    ],
)
def test_bad_flags_are_refused(flags, message, labelled, out):
    assert message in refusal("fit", labelled, *flags, "-o", out)
    assert not out.exists()


def test_an_empty_label_column_is_named(tmp_path, out):
    write_rows(tmp_path / "empty.csv", [HEADER, *([*row[:3], ""] for row in items([9, 9], 1))])
    assert "`grade` is empty" in refusal("fit", tmp_path / "empty.csv", "--label=grade", "-o", out)


def test_words_get_a_hint_and_tiny_classes_a_model(labelled, out):
    done = ordq("fit", labelled, "--label=kind", "-o", out)
    assert "`--classes`" in done.stderr
    assert "this mean AE" in done.stdout
    assert "this mean NMD" in ordq("fit", labelled, "--label=size", "--cuts=1,3", "-o", out).stdout
    write_rows(labelled, [HEADER, *items([5, 1, 2], 1)])
    ordq("fit", labelled, "--label=grade", "-o", out)
    assert sum(shares(out, labelled)[0]) == pytest.approx(1)


def test_fit_replaces_nothing_but_a_model(labelled, small):
    before = labelled.read_bytes()
    for other in [labelled, small]:
        assert "not a model" in refusal("fit", labelled, "--label=grade", "-o", other)
    assert labelled.read_bytes() == before


def test_a_damaged_or_newer_model_is_refused(model, new, small, out):
    def changed(change):
        shutil.copy(model, out)
        with h5py.File(out, "r+") as file:
            change(file)
        return refusal("estimate", out, new)

    assert "version 99" in changed(lambda file: file.attrs.modify("format_version", 99))
    assert "checksum" in changed(lambda file: file["scorer/fit/0"].pop("present"))
    assert "checksum" in changed(lambda file: file["encoding/width"].write_direct(np.array(99)))
    assert "`/classes` is missing" in changed(lambda file: file.pop("classes"))
    out.write_bytes(model.read_bytes()[:5000])
    assert "damaged" in refusal("estimate", out, new)
    assert "ordq-model" in refusal("estimate", small, new)
    assert "valid ordq-model" in ordq("check", model).stdout


@pytest.mark.quick
def test_models_of_version_1_give_their_estimates():
    expected = json.loads((FILES / "model-v1.estimates.json").read_text())
    assert len(expected) >= 4
    for name, values in expected.items():
        assert shares(FILES / name, FILES / "model-v1.csv")[0] == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize(("link", "count"), [("full", 1), ("crossed", 5), ("ordinal", 1)])
def test_a_model_keeps_its_links(link, count, out):
    options = ["--method=bayes", "--classifier=lr", f"--param=link={link}"]
    ordq("fit", FILES / "model-v1.csv", "--label=y", "--features=x", *options, "-o", out)
    with h5py.File(out) as file:
        assert len(file["representation/link"]) == count
    assert shares(out, FILES / "model-v1.csv")[0] == pytest.approx([1 / 3] * 3, abs=0.1)


def test_a_model_of_version_4_measures_drift_under_a_named_method():
    found = ordq("estimate", FILES / "model-v4-sld.h5", FILES / "model-v1.csv", "--format=json")
    assert json.loads(found.stdout)["samples"][0]["drift"] == 0


def test_a_model_of_version_3_keeps_its_packed_forest():
    found = shares(FILES / "model-v3-forest.h5", FILES / "model-v1.csv")[0]
    assert found == pytest.approx([0.3288889, 0.2977778, 0.3733333], abs=1e-6)


@pytest.mark.skipif("ORDQ_DATA" not in os.environ, reason="needs ORDQ_DATA")
def test_on_the_reviews_the_default_beats_counting(tmp_path, out):
    with gzip.open(os.environ["ORDQ_DATA"] + "/clothing_reviews.csv.gz", "rt") as file:
        rows = np.array([[r["Rating"], r["Review Text"]] for r in csv.DictReader(file)], object)
    rng = np.random.default_rng(0)
    first, second = np.array_split(rng.permutation(rows), 2)
    write_rows(tmp_path / "half.csv", [["Rating", "Review Text"], *first])
    counts = rng.multinomial(500, rng.dirichlet(np.ones(5), 100))
    by_class = [second[second[:, 0] == stars, 1] for stars in "12345"]
    samples = [
        [n, text]
        for n, own in enumerate(counts)
        for texts, count in zip(by_class, own, strict=True)
        for text in np.resize(rng.permutation(texts), count)
    ]
    write_rows(tmp_path / "new.csv", [["n", "Review Text"], *samples])

    def nmd(*flags):
        ordq(
            "fit", tmp_path / "half.csv", "--label=Rating", "--text=Review Text", *flags, "-o", out
        )
        gaps = np.cumsum(counts / 500 - shares(out, tmp_path / "new.csv", "--by=n"), axis=1)
        return np.abs(gaps[:, :-1]).mean()

    chosen, counted = nmd(), nmd("--method=cc")
    print(f"NMD {chosen:.4f} against {counted:.4f}")
    assert chosen < 0.6 * counted


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("2024-10-1 NA 2024-9-15 2024-9-2", "NA 2024-9-2 2024-9-15 2024-10-1"),
        ("2024.10 2024.9", "2024.9 2024.10"),
        ("2024-Jan 2024-Feb 2024-JAN", "2024-Jan 2024-Feb"),
        ("10 5 5.0 -1.5", "-1.5 5 10"),
    ],
)
def test_samples_come_in_a_natural_order(given, expected, model, new):
    write_rows(new, [[*HEADER[:3], "when"], *([1, 1, "oak", when] for when in given.split())])
    rows = rows_of("estimate", model, new, "--by=when", "--format=csv")
    assert [row["sample"] for row in rows[::3]] == expected.split()


@pytest.mark.parametrize("form", ["2026-01-{:02}", "{}.01.2026", "1/{}/26 10:30"])
def test_dates_are_no_features(form, labelled, new, out):
    rows = [[form.format(1 + n % 28), *row] for n, row in enumerate(items([50, 50], 1))]
    write_rows(labelled, [["day", *HEADER], *rows])
    assert "holds dates" in ordq("fit", labelled, "--label=grade", "--method=cc", "-o", out).stderr
    assert "one of the model's features" in ordq("estimate", out, new, "--by=kind").stderr


def test_rows_of_one_group_cannot_vouch_for_each_other(tmp_path, out):
    """Each author has one grade and one spot in the plane, so only the author predicts a row."""
    rng = np.random.default_rng(3)
    spots = rng.normal(size=(120, 2))
    rows = [[*rng.normal(spots[n], 1e-4), f"a{n}", n % 2] for n in list(range(120)) * 5]
    labelled = tmp_path / "authors.csv"
    write_rows(labelled, [["x", "y", "author", "grade"], *rows])

    def expected_error(option):
        report = ordq("fit", labelled, "--label=grade", option, "-o", out).stdout
        return float(re.search(r"strong shift +([\d.]+)", report)[1])

    assert expected_error("--drop=author") < 0.05
    assert expected_error("--group=author") > 0.15


def test_a_long_fit_shows_its_progress_and_ends_on_ctrl_c(tmp_path, out):
    write_rows(tmp_path / "many.csv", [HEADER, *items([10_000] * 3, 1)])
    flags = ["--label=grade", "--method=pacc", "--classifier=forest", "--param=trees=10000"]
    run = command(["fit", tmp_path / "many.csv", *flags, "-o", out])
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with subprocess.Popen(run, stderr=subprocess.PIPE, text=True) as fit:
        assert any(line.startswith("fitting: ") for line in fit.stderr)
        fit.send_signal(signal.SIGINT)
        assert fit.wait() == -signal.SIGINT
    assert not out.exists()

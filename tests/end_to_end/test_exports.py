"""Files as other programs export them, and data that would mislead."""

import gzip
import json

import numpy as np
import pytest
from analyst import answers, ratings, write
from driver import FILES, ordq, refusal

PLAIN = ["--label=y", "--method=pacc"]


@pytest.fixture
def fit(tmp_path, out):
    """Takes the file's text, its bytes or its columns, and returns all that `fit` prints."""

    def run(content, *flags, name="a.csv", refused=False):
        path = tmp_path / name
        if isinstance(content, dict):
            write(path, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        if refused:
            return refusal("fit", path, *PLAIN, *flags, "-o", out)
        done = ordq("fit", path, *PLAIN, *flags, "-o", out)
        return done.stderr + done.stdout

    return run


@pytest.fixture
def columns(rng):
    return ratings([40] * 3, rng)


def lines_of(columns, separator=","):
    return "".join(
        separator.join(map(str, row)) + "\n" for row in zip(*columns.values(), strict=True)
    )


@pytest.mark.parametrize(
    ("encoding", "words", "flags"),
    [
        ("cp1252", ["œuf", "€uro", "été"], ["--encoding=Windows-1252"]),
        ("latin-1", ["süß", "mäßig", "übel"], ["--encoding=latin-1"]),
        ("shift_jis", ["悪い", "普通", "良い"], ["--encoding=shift_jis"]),
        ("utf-16", ["😀", "悪い", "été"], ["--encoding=utf-16"]),
        ("utf-16", ["😀", "悪い", "été"], []),
        ("utf-8-sig", ["😀", "悪い", "été"], ["--encoding=latin1"]),
    ],
)
def test_character_sets_give_what_utf8_gives(encoding, words, flags, fit, columns, out, tmp_path):
    text = "y,a\n" + lines_of(columns | {"y": np.take(words, columns["y"] - 1)}) * 40
    assert fit(text.encode(encoding), *flags) == fit(text)
    clean = answers(out, tmp_path / "a.csv", "--by=y")
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    found = answers(out, tmp_path / "a.csv", "--by=y", *flags)
    assert (found["sample"], found["estimate"].tolist()) == (
        clean["sample"],
        clean["estimate"].tolist(),
    )


@pytest.mark.parametrize(
    ("content", "flags", "place"),
    [
        ("y,a\n1,1\nsüß,2\n".encode("latin-1"), [], "a.csv:3"),
        ("y,a\n1,1\n".encode("utf-16-le"), [], "a.csv:1"),
        (b"y,a\n1,1\n\x81,2\n", ["--encoding=shift_jis"], "a.csv:3"),
        (b"y,a\n1,1\n", ["--encoding=klingon"], "no character set"),
    ],
)
def test_bytes_that_do_not_decode_name_the_option(content, flags, place, fit):
    message = fit(content, *flags, refused=True)
    assert place in message
    assert "--encoding" in message


@pytest.mark.parametrize(
    "words",
    [["失望", "一般", "满意"], ["😡", "😐", "😍"], ["แย่", "พอใช้", "ดี"], ["काल", "कील", "कुल"]],
)
def test_any_script_tells_the_classes_apart(words, fit, out, new, rng):
    filler = ["这个", "快递", "商品"] if words[0] != "काल" else [" यह ", " और ", " सब "]

    def texts(counts):
        labels = np.repeat([1, 2, 3], counts)
        return {"y": labels, "t": ["".join([*rng.choice(filler, 4), words[y - 1]]) for y in labels]}

    fit(texts([50] * 3), "--text=t")
    found = answers(out, write(new, texts([60, 30, 10]), {"y": [1] * 2, "t": ["", " "]}))
    assert found["estimate"][0] == pytest.approx([0.6, 0.3, 0.1], abs=0.03)
    assert "blank in 2 rows" in found["notes"][0]


def test_old_models_and_jobs_keep_the_plain_rule(tmp_path):
    (tmp_path / "a.csv").write_text("y,t\n" + "1,😡\n2,😍\n" * 100)
    job = '[data]\npath = "a.csv"\nlabel = "y"\ntext = "t"\n[samples]\nsize = 10\n'
    (tmp_path / "job.toml").write_text(job + "[classifiers.lr]\n[methods.cc]\n")
    run = ["run", tmp_path / "job.toml", "--dry-run"]
    assert 'tokens = "unicode"' in refusal(*run)
    ordq(*run, "--set=data.tokens='unicode'")
    header, rows = (FILES / "model-v1.csv").read_text().split("\n", 1)
    found = []
    for ending in [
        "",
        "\u00ad",
    ]:  # The new rule ignores a soft hyphen, and the old one splits there.
        (tmp_path / "a.csv").write_text(header + "\n" + rows.replace("o", "o" + ending))
        found.append(answers(FILES / "model-v1-text.h5", tmp_path / "a.csv")["estimate"].tolist())
    assert found[0] != found[1]


@pytest.mark.parametrize(
    "rows",
    [
        'Your rating?,Your age?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n',
        "Your rating?,Your age?\n",
        "Response,Open-Ended Response\n",
    ],
)
def test_a_survey_tools_header_rows_are_skipped(rows, fit, columns, out, tmp_path):
    clean = fit(columns)
    said = fit("y,a\n" + rows + lines_of(columns))
    assert said.startswith(f"note: the header goes on to line {1 + rows.count(chr(10))}")
    assert said.endswith(clean)
    found = answers(out, tmp_path / "a.csv")
    assert (found["size"][0], len(found["notes"])) == (120, 1)


def test_one_word_in_the_first_row_is_no_header(fit, columns):
    assert "a.csv:2" in fit("y,a\n,oops\n1,oops\n" + lines_of(columns), refused=True)


@pytest.mark.parametrize("name", ['"row {}"', "{}"])
def test_row_names_of_r_are_left_out(name, fit, columns):
    named = {"": [name.format(i + 1) for i in range(120)]} | columns
    said = fit('"y"\t"a"\n' + lines_of(named, "\t"))
    assert said == "note: column 1 has no name and is left out\n" + fit(columns)


@pytest.mark.parametrize(
    "flags",
    [
        ['--classes="No, never",Yes,"Yes, surely"', '--features="Age, in years"'],
        [
            "--classes=No, never",
            "--classes=Yes",
            "--classes=Yes, surely",
            "--features=Age, in years",
        ],
        ["--classes=No, never,Yes,Yes, surely", "--drop=Why, then"],
    ],
)
def test_names_with_commas_can_be_listed(flags, fit, columns):
    labels = np.take(["No, never", "Yes", "Yes, surely"], columns["y"] - 1)
    said = fit({"y": labels, "Age, in years": columns["a"], "Why, then": columns["y"]}, *flags)
    assert "No, never (40) < Yes (40) < Yes, surely (40)\nColumns:  `Age, in years`\n" in said


def test_ticked_boxes_are_not_taken_for_decimals_in_silence(fit, columns):
    ticked = {"y": columns["y"], "pick": np.resize(["4", "1,3", "2", "2,4"], 120)}
    for content in [ticked, "y;pick\n" + lines_of(ticked, ";")]:
        assert "`--categorical pick`" in fit(content)
    assert "decimal" not in fit(ticked, "--categorical=pick")
    assert "decimal" not in fit("y;a\n" + lines_of(columns, ";").replace(".", ","))


def test_row_numbers_are_left_out_or_warned_of(fit, columns):
    numbers = np.arange(1, 121)
    assert "Columns:  `a`\n" in fit({"X": numbers} | columns)
    assert "warning: column `X` numbers" in fit({"X": numbers} | columns, "--features=X,a")
    said = fit(columns | {"ticket": 5000 + 2 * numbers})
    assert "column `ticket` numbers the rows and is left out" in said
    assert "Columns:  `a`\n" in said


@pytest.mark.parametrize("value", [999_999, -99, 4321.5])
def test_a_wild_value_is_named_with_its_line(value, fit, columns, out, new):
    assert "far from" not in fit(columns)
    wild = columns | {"a": np.where(np.arange(120) % 50 == 7, value, columns["a"])}
    place = f"`a` has {value} at {new}:9, and the like in 2 more rows"
    assert f"column `a` has `{value}`" in ordq("estimate", out, write(new, wild)).stderr
    assert place in fit(wild, name=new.name)
    assert "`a` has" not in ordq("estimate", out, new).stderr


@pytest.mark.parametrize("code", [-999, 99, 32767, 54.3])
def test_a_far_value_that_training_lacks_is_a_missing_value(code, fit, columns, out, new):
    def estimate_with(cell):
        cells = [cell if row % 3 == 0 else a for row, a in enumerate(columns["a"])]
        return answers(out, write(new, columns | {"a": cells}))["estimate"]

    fit(columns)
    assert estimate_with("") == pytest.approx(estimate_with(code))
    assert f"(the new rows have `{code}`)" in ordq("estimate", out, new).stderr
    fit(columns | {"a": np.where(np.arange(120) < 20, code, columns["a"])})
    assert estimate_with(code) != pytest.approx(estimate_with(""))


@pytest.mark.parametrize("word", ["unknown", "Total"])
def test_dates_with_a_word_among_them_are_left_out(word, fit, columns):
    days = [f"2024-01-{1 + row % 28:02}" for row in range(119)]
    assert "column `day` holds dates" in fit(columns | {"day": [*days, word]})


@pytest.mark.parametrize("form", ["{} Jan 2024", "Jan {}, 2024", "452{:02}", "202401{:02}"])
def test_dates_in_any_form_are_left_out(form, fit, columns):
    days = [form.format(1 + row % 28) for row in range(120)]
    assert "column `Start date` holds dates" in fit(columns | {"Start date": days})


def test_measurements_that_are_stored_as_text_are_numbers(fit, columns, out, new):
    fit(columns)
    expected = answers(out, write(new, columns))["estimate"]
    rows = zip(columns["y"].tolist(), columns["a"].tolist(), strict=True)
    lines = [json.dumps({"y": y, "a": str(a), "id": str(7**5 * hash(a))}) for y, a in rows]
    said = fit("\n".join(lines), name="a.jsonl")
    assert "Columns:  `a`\n" in said
    assert "column `id` has" in said
    for path in (new, new.with_name("a.jsonl")):
        assert answers(out, path)["estimate"] == pytest.approx(expected)


def test_a_closing_period_makes_no_new_category(fit, columns):
    said = fit(columns | {"town": ["Oslo."] + ["Oslo", "Bern"] * 59 + ["Bern"]})
    assert "values such as `Oslo` and `Oslo.` are one category" in said


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ("y,a\n1,1.5\n2,#DIV/0!\n1,2.5\n2,3\n", "a.csv", "correct the cell"),
        ("y,a\n1,b\0\n", "a.csv", "NUL byte"),
        ("", "a.jsonl", "the file is empty"),
    ],
)
def test_a_refusal_names_its_cause(content, name, words, fit):
    assert words in fit(content, name=name, refused=True)


def test_a_long_tail_is_not_wild(fit, columns, rng):
    assert "far from" not in fit(
        columns | {"b": rng.lognormal(0, 2, 120), "c": [0] * 118 + [1, 70]}
    )


@pytest.mark.parametrize(
    ("labels", "merge"),
    [(["no", "yes", "Yes."], True), (["1", "01", "2"], True), (["1", "1.0", "2"], False)],
)
def test_labels_that_merge_are_noted(labels, merge, fit, columns):
    assert ("are one class" in fit(columns | {"y": np.take(labels, columns["y"] - 1)})) == merge


def test_a_measurement_as_the_label_suggests_cuts(fit, rng):
    assert "make classes of it with `--cuts`" in fit(
        {"y": np.arange(600) % 60, "a": rng.normal(size=600)}
    )


def test_arff_is_read_as_weka_reads_it(fit, columns, out, tmp_path):
    labels = np.take(["'?'", "no", "?"], columns["y"] - 1)
    rows = lines_of(columns | {"y": labels, "day": np.resize([20250101, 20250102], 120)})
    names = "@attribute y {'?',no}\n@attribute a real\n@attribute day date yyyyMMdd\n"
    said = fit(f"@relation r\n{names}@data\n{rows}", name="a.arff")
    assert "? (40); no (40)" in said
    assert "`day` holds dates" in said
    found = json.loads(ordq("estimate", out, tmp_path / "a.arff", "--format=json").stdout)
    assert found["classes"] == ["?", "no"]


@pytest.mark.parametrize(
    ("name", "start", "row", "limit"),
    [
        ("a.csv.gz", b"y,a\n1,2\n", b"," * 200_000, "100,000 columns"),
        ("a.csv.gz", b"", b"," * 200_000, "100,000 columns"),
        ("a.csv.gz", b"y,a\n1,2\n1,", b"x" * (65 << 20), "64 MiB"),
        ("a.svm.gz", b"1 1:2\n1 #", b"x" * (65 << 20), "64 MiB"),
    ],
    ids=["wide row", "wide header", "long row", "long line"],
)
def test_the_limits_of_a_row_hold(name, start, row, limit, fit):
    assert limit in fit(gzip.compress(start + row + b"\n", 1), name=name, refused=True)


def test_svmlight_without_its_ending_is_named(fit):
    assert "`--input-format svmlight`" in fit(
        "+1 1:2.32 3:-1.64 \n-1 1:2\n", name="a", refused=True
    )

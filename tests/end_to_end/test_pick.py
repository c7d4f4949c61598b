"""`ordq pick`, and `estimate --gold-file` on what comes back from a spreadsheet."""

import csv
import re
import unicodedata

import numpy as np
import pytest
from analyst import answers, coverage, ratings, shares_of, width, write
from driver import ordq, refusal

COUNTS = [1500, 1000, 500]


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, **dialect):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def labelled(rows, count=None):
    return [row | {"gold": row["y"]} for row in rows[:count]] + rows[count or len(rows) :]


def promised(text):
    return [float(own) for own in re.findall(r"(?:width|give) (0\.\d+)", text)]


@pytest.fixture
def data(new, rng):
    columns = ratings(COUNTS, rng, drift=0.5, shop=["a"] * 9 + ["b"], probability=0.5)
    write(new, columns)
    return columns


@pytest.fixture
def pick(stars, new, data, tmp_path):
    def pick(*flags, name="picked.csv", model=(stars,)):
        (path := tmp_path / name).unlink(missing_ok=True)
        ordq("pick", *model, new, *flags, "-o", path)
        return path, read(path)

    return pick


def test_the_file_has_the_promised_form(pick, data):
    _, rows = pick("--rows=200")
    assert list(rows[0]) == ["row", "probability", "gold", "y", "a", "shop", "data_probability"]
    numbers = [int(row["row"]) for row in rows]
    assert len(set(numbers)) == 200
    assert abs(np.corrcoef(numbers, range(200))[0, 1]) < 0.25
    assert [float(row["a"]) for row in rows] == [data["a"][number - 1] for number in numbers]
    assert {row["gold"] for row in rows} == {""}
    assert sum(1 / float(row["probability"]) for row in rows) == pytest.approx(3000, rel=0.03)
    assert pick("--rows=200")[1] == rows != pick("--rows=200", "--seed=2")[1]


def test_each_sample_gets_as_many_rows(pick):
    assert 45 <= sum(row["shop"] == "b" for row in pick("--rows=100", "--by=shop")[1]) <= 55


def test_a_class_is_aimed_at_where_it_is_likely(pick):
    shares = [np.mean([row["y"] == "1" for row in pick("--rows=400", aim)[1]])
              for aim in ("--class=1", "--class=3")]  # fmt: skip
    assert shares[0] > shares[1] + 0.05


def test_the_intervals_hold_and_have_the_promised_width(stars, new, data, tmp_path):
    path, covered, widths = tmp_path / "picked.csv", [], []
    for seed in range(20):
        path.unlink(missing_ok=True)
        said = ordq("pick", stars, new, "--width=0.1", f"--seed={seed}", "-o", path).stdout
        found = answers(stars, new, "--gold-file", save(path, labelled(read(path))))
        covered.append(coverage(found, shares_of(data)))
        widths.append(width(found).max())
    assert promised(said)[0] == pytest.approx(0.1, rel=0.01)
    assert np.mean(widths) == pytest.approx(0.1, rel=0.15)
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("scores", [[], ["--predictions=shop"], ["--posteriors=probability"]])
def test_rounds_add_up_without_a_model(scores, pick, new, data):
    first, rows = pick("--rows=600", *scores, name="first.csv", model=())
    save(first, labelled(rows, 400))
    second, more = pick("--rows=2600", "--gold-file", first, *scores, model=())
    assert {row["row"] for row in more}.isdisjoint(row["row"] for row in rows[:400])
    files = ["--gold-file", first, "--gold-file", save(second, labelled(more))]
    found = answers(new, "--features=a", *files)
    assert found["gold"] == [3000]
    assert found["low"][0] == pytest.approx(shares_of(data)) == found["high"][0]


def test_a_second_round_narrows_the_intervals_and_keeps_them_true(pick, stars, new, data):
    errors, ratios = [], []
    for seed in range(12):
        first, rows = pick("--rows=700", "--class=3", f"--seed={seed}", name="first.csv")
        files = ["--gold-file", save(first, labelled(rows))]
        second, more = pick("--rows=700", f"--seed={seed}", *files)
        found = answers(stars, new, *files, "--gold-file", save(second, labelled(more)))
        errors.append(found["estimate"][0] - shares_of(data))
        ratios.append(width(found) / width(answers(stars, new, *files)))
    assert np.abs(np.mean(errors, axis=0)).max() < 0.007
    assert np.max(ratios) < 0.85


@pytest.mark.parametrize("count", [None, 120])
def test_a_spreadsheet_changes_nothing(count, pick, stars, new):
    path, rows = pick("--rows=200")
    rows = labelled(rows, count)
    expected = answers(stars, new, "--gold-file", save(path, rows))
    assert expected["gold"] == [count or 200]
    for key in ("a", "row", "gold", "probability"):
        saved = [
            {name.upper(): text for name, text in row.items()}
            | {
                name.upper(): f"{float(row[name]):.6g}".replace(".", ",")
                for name in ("a", "probability")
            }
            | {"Note": "checked" * bool(row["gold"])}
            for row in sorted(rows, key=lambda row: float(row[key] or 9))
        ]
        found = answers(stars, new, "--gold-file", save(path, saved, delimiter=";"))
        assert found["estimate"] == pytest.approx(expected["estimate"], abs=1e-5)


def test_a_first_part_may_be_cut_off(pick, stars, new):
    path, rows = pick("--rows=400")
    whole = answers(stars, new, "--gold-file", save(path, labelled(rows, 100)))
    cut = answers(stars, new, "--gold-file", save(path, labelled(rows[:100])))
    assert cut["estimate"] == pytest.approx(whole["estimate"], abs=1e-3)
    assert width(cut) == pytest.approx(width(whole), rel=0.01)


@pytest.mark.parametrize(
    ("key", "count", "shuffles"),
    [("a", 100, False), ("row", 195, False), ("shop", 30, False), ("a", 60, True)],
)
def test_a_part_of_a_sorted_file_is_refused(key, count, shuffles, pick, stars, new, rng):
    path, rows = pick("--rows=200")
    rows = labelled(
        sorted(rows, key=lambda row: row[key] if key == "shop" else float(row[key])), count
    )
    if shuffles:
        rng.shuffle(rows)
    said = refusal("estimate", stars, new, "--gold-file", save(path, rows))
    assert ("sorted" if shuffles else f"sorted by `{key}`") + " and then partly labelled" in said


def test_a_pick_from_other_data_is_refused(pick, stars, new, data, rng):
    path, rows = pick("--rows=200")
    flags = ["estimate", stars, new, "--gold-file", save(path, labelled(rows))]
    write(new, ratings(COUNTS, rng))
    assert re.search(r"other data: its column `a` differs.*picked.csv:\d+", refusal(*flags), re.S)
    write(new, {name: values[:2000] for name, values in data.items()})
    assert "has 2,000 rows" in refusal(*flags)
    write(new, data, data)
    assert "has 6,000 rows" in refusal(*flags)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"probability": "1.5"}, "not in (0, 1]"),
        ({"probability": ""}, "is missing"),
        ({"row": "x"}, "not the number of a row"),
        ({"gold": "7"}, "not one of the model's classes"),
    ],
)
def test_a_faulty_cell_is_named(change, words, pick, stars, new):
    path, rows = pick("--rows=20")
    rows = labelled(rows)
    rows[3] |= change
    said = refusal("estimate", stars, new, "--gold-file", save(path, rows))
    assert words in said
    assert "picked.csv:5" in said


def test_what_cannot_be_picked_is_refused(pick, stars, new):
    path, rows = pick("--rows=20")
    flags = ["pick", stars, new, "-o", path]
    assert "only 3,000 rows can be picked" in refusal(*flags, "--rows=3001")
    assert "`--rows` or `--width`" in refusal(*flags)
    assert "is not a class" in refusal(*flags, "--rows=5", "--class=4")
    assert "is no file of `ordq pick`" in refusal(*flags[:-1], new, "--rows=5")
    save(path, labelled(rows))
    assert "holds labels" in refusal(*flags, "--rows=5")
    assert read(path) == labelled(rows)
    assert "the same rows" in refusal("estimate", stars, new, *["--gold-file", path] * 2)


@pytest.mark.parametrize("keep", [lambda row: float(row["a"]) > 3, lambda row: row["y"] != "2"])
def test_a_file_whose_rows_were_filtered_is_refused(keep, pick, stars, new):
    path, rows = pick("--rows=200")
    save(path, labelled([*filter(keep, rows)]))
    assert "delete no rows" in refusal("estimate", stars, new, "--gold-file", path)


@pytest.mark.parametrize("count", [60, 199])
def test_columns_of_the_annotators_own_do_no_harm(count, pick, stars, new):
    path, rows = pick("--rows=200")
    rows = [row | {"n": i, "done": i < count} for i, row in enumerate(labelled(rows, count))]
    rows[0]["probability"] = rows[0]["probability"].replace("0", "\N{FULLWIDTH DIGIT ZERO}")
    assert answers(stars, new, "--gold-file", save(path, rows))["gold"] == [count]


def test_a_listed_class_may_be_named_like_a_missing_value(pick, new):
    path, rows = pick("--rows=200")
    save(path, [row | {"gold": row["y"].replace("2", "NA")} for row in rows])
    found = answers(new, "--features=a", "--classes=1,NA,3", "--gold-file", path)
    assert found["estimate"][0, 1] == pytest.approx(1 / 3, abs=0.1)


@pytest.mark.parametrize("method", ["pcc", "acc", "sld"])
def test_a_named_method_is_fitted_on_picked_rows(method, pick, new, data):
    path, rows = pick("--rows=300")
    found = answers(
        new, "--features=a", "--method", method, "--gold-file", save(path, labelled(rows))
    )
    assert found["estimate"][0] == pytest.approx(shares_of(data), abs=0.08)


def test_many_judges_are_answers_and_scores_are_not(tmp_path, new, rng):
    write(new, {f"j{i}": rng.integers(1, 6, 9000) for i in range(7)} | {"x": rng.random(9000)})
    flags = ["pick", new, "--rows=50", "-o", tmp_path / "picked.csv"]
    assert "Picked 50" in ordq(*flags, "--predictions=j0,j1,j2,j3,j4,j5,j6").stdout
    assert "`--posteriors`" in refusal(*flags, "--predictions=x")


def test_rows_of_one_kind_that_stay_blank_widen_the_intervals(pick, stars, new, data):
    path, rows = pick("--rows=600")
    save(path, [row | {"gold": row["y"] * (float(row["a"]) < 5)} for row in rows])
    found = answers(stars, new, "--gold-file", path)
    assert coverage(found, shares_of(data)).all()
    assert "no random draw" in found["warnings"][0][-1]


def test_accents_may_come_back_decomposed(tmp_path, new):
    write(new, {"y": ["été", "hiver"] * 50, "judge": ["été", "hiver"] * 50})
    ordq("pick", new, "--predictions=judge", "--rows=40", "-o", path := tmp_path / "picked.csv")
    save(path, labelled(read(path)))
    expected = answers(new, "--predictions=judge", "--gold-file", path)["estimate"]
    path.write_text(unicodedata.normalize("NFD", path.read_text()))
    found = answers(new, "--predictions=judge", "--gold-file", path)["estimate"]
    assert found == pytest.approx(expected)

"""Every format through `fit`, a model file and `estimate`, against the same table as CSV."""

import gzip
import json
import pickle
import subprocess
import sys
import warnings

import awkward as ak
import h5py
import numpy as np
import openpyxl
import ordq as package
import pandas as pd
import pyreadstat
import pytest
import uproot
from driver import FILES, command, ordq, refusal, rows_of

MOODS = ["low", "mid", "high"]


def survey(count, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice([1, 2, 3], count, p=rng.dirichlet([9] * 3))
    town = np.where(rng.random(count) < y / 4, "Köln", "Genève")
    table = pd.DataFrame(
        {"u": (y + rng.normal(size=count)).round(3), "n": rng.poisson(y), "town": town, "y": y}
    )
    table.loc[3, "u"] = np.nan
    return table


OLD, NEW = survey(150, 1), survey(80, 2)


def to_arff(table, path):
    rows = table.to_csv(header=False, index=False, na_rep="?")
    names = "".join(f"@attribute {n} {'string' if n == 'town' else 'numeric'}\n" for n in table)
    path.write_text(f"@relation r\n{names}@data\n{rows}")


def to_hdf5(table, path):
    with h5py.File(path, "w", track_order=True) as file:
        for name, values in table.items():
            file[name] = values.tolist()


def to_titled_workbook(table, path):
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    sheet = book.create_sheet("Data")
    for row in [
        ["Survey of 2025"],
        [],
        list(table),
        *table.astype(object).where(table.notna(), None).values,
    ]:
        sheet.append(list(row))
    book.save(path)


def to_root(table, path, as_ntuple=False):
    events = ak.Array(table.to_dict("list"))
    with uproot.recreate(path) as file:
        if as_ntuple:
            file.mkrntuple("events", events)
        else:
            file.mktree("events", {name: events[name] for name in table})


WRITERS = {
    "a.csv.gz": lambda table, path: table.to_csv(path, sep=";", decimal=","),
    "utf16.csv": lambda table, path: table.to_csv(path, sep="\t", encoding="utf-16"),
    "a.arff": to_arff,
    "a.h5": to_hdf5,
    "a.xlsx": lambda table, path: table.to_excel(path),
    "titled.xlsx": to_titled_workbook,
    "a.ods": lambda table, path: table.to_excel(path, index=False),
    "a.parquet": lambda table, path: table.set_axis(table.index**2).to_parquet(path),
    "b.parquet": lambda table, path: (
        table.convert_dtypes().astype({"town": "category"}).to_parquet(path)
    ),
    "a.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "a.jsonl.gz": lambda table, path: table.to_json(path, orient="records", lines=True),
    "a.root": to_root,
    "ntuple.root": lambda table, path: to_root(table, path, as_ntuple=True),
    "a.dta": lambda table, path: table.to_stata(path, write_index=False, version=118),
    "a.sav": lambda table, path: pyreadstat.write_sav(table, str(path)),
}


def fit(path, *flags):
    model = path.with_name("model.h5")
    return model, ordq("fit", path, "--label=y", "--method=pacc", *flags, "-o", model)


def shares(model, path, *flags):
    rows = rows_of("estimate", model, path, "--format=csv", *flags)
    return {row["class"]: float(row["estimate"]) for row in rows}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    OLD.to_csv(folder / "old.csv", index=False)
    NEW.to_csv(folder / "new.csv", index=False)
    return shares(fit(folder / "old.csv")[0], folder / "new.csv")


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_estimates_of_csv(name, plain, tmp_path):
    WRITERS[name](OLD, tmp_path / name)
    model, _ = fit(tmp_path / name)
    WRITERS[name](NEW.drop(columns="y"), tmp_path / name)
    assert shares(model, tmp_path / name) == plain


@pytest.mark.parametrize("name", ["r.dta", "r.sav", "r.jsonl", "r.txt", "libreoffice.xlsx"])
def test_files_of_r_and_libreoffice_give_the_estimates_of_csv(name, tmp_path):
    folder = FILES / "colleagues"

    def found(file):
        flags = ["--separator= "] * file.endswith(".txt")
        ordq("fit", folder / file, "--label=y", "--method=pacc", *flags, "-o", tmp_path / "m.h5")
        return shares(tmp_path / "m.h5", folder / file)

    assert found(name) == found("plain.csv")


@pytest.mark.parametrize("kind", ["npy", "svmlight", "labelled-text"])
def test_the_formats_without_names_go_through_a_model(kind, tmp_path):
    def write(table):
        rows = zip(table["y"], table["n"], strict=True)
        with (tmp_path / "a").open("wb") as file:
            if kind == "npy":
                np.save(file, table[["y", "n"]].to_numpy())
            else:
                line = "{} 1:{}\n" if kind == "svmlight" else "{}\tn{}\n"
                file.write("".join(line.format(*row) for row in rows).encode())
        return tmp_path / "a"

    flags = {"npy": ["--label=1"], "svmlight": [], "labelled-text": ["--text=text"]}[kind]
    exact = OLD.assign(n=OLD["y"])
    ordq(
        "fit", write(exact), "--input-format", kind, *flags, "--method=cc", "-o", tmp_path / "m.h5"
    )
    found = shares(tmp_path / "m.h5", write(NEW.assign(n=NEW["y"])))
    assert list(found.values()) == pytest.approx(np.bincount(NEW["y"])[1:] / len(NEW))


@pytest.mark.parametrize("name", ["a.parquet", "a.dta", "a.sav"])
def test_value_labels_keep_their_order(name, plain, tmp_path):
    def write(table):
        if name == "a.sav":
            labels = {"y": dict(enumerate(MOODS, 1))}
            pyreadstat.write_sav(table, str(tmp_path / name), variable_value_labels=labels)
        else:
            moods = pd.Categorical.from_codes(table["y"] - 1, [*MOODS, "unused"], ordered=True)
            WRITERS[name](table.assign(y=moods), tmp_path / name)
        return tmp_path / name

    model, done = fit(write(OLD))
    assert "low (" in done.stdout.split(" < ")[0]
    assert shares(model, write(NEW)) == dict(zip(MOODS, plain.values(), strict=True))
    assert shares(model, write(NEW), "--gold=y")["low"] == pytest.approx(np.mean(NEW["y"] == 1))


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.root", "a.dta", "a.sav", "a.arff"])
def test_declared_text_is_no_number(name, tmp_path):
    WRITERS[name](OLD.assign(town=np.resize(["1.1", "1.10", "007"], len(OLD))), tmp_path / name)
    model, done = fit(tmp_path / name)
    assert "read as categories: `town`" in done.stderr
    with h5py.File(model) as file:
        assert file["categories/name"].asstr()[:].tolist() == ["007", "1.1", "1.10"]


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.dta", "a.sav"])
def test_dates_can_be_grouped(name, tmp_path):
    days = pd.date_range("2025-01-20", periods=len(OLD), freq="5h")
    WRITERS[name](OLD.assign(day=days), tmp_path / name)
    model, done = fit(tmp_path / name)
    assert "`day` holds dates" in done.stderr
    rows = rows_of("estimate", model, tmp_path / name, "--by=day:month", "--format=csv")
    assert {row["sample"] for row in rows} == {"2025-01", "2025-02"}


def test_a_labelled_code_among_measurements_is_no_measurement(tmp_path):
    table = OLD.assign(u=OLD["u"].fillna(99))
    pyreadstat.write_sav(
        table, str(tmp_path / "a.sav"), variable_value_labels={"u": {99: "refused"}}
    )
    message = refusal("fit", tmp_path / "a.sav", "--label=y", "-o", tmp_path / "m.h5")
    assert "`refused` in column `u`" in message
    assert "row 3" in message


def test_a_sheet_is_chosen_where_several_fit(plain, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        NEW.to_excel(book, sheet_name="New")
        OLD.to_excel(book, sheet_name="Old")
    message = refusal("fit", path, "--label=y", "-o", tmp_path / "m.h5")
    assert "choose `New` or `Old` with `--sheet`" in message
    assert shares(fit(path, "--sheet=old")[0], path, "--sheet=New") == plain


def test_a_job_reads_them_under_mpirun(tmp_path):
    tables = []
    for name in ["a.csv.gz", "a.parquet"]:
        WRITERS[name](survey(900, 3), tmp_path / name)
        job = f'[data]\npath = "{name}"\nlabel = "y"\n'
        job += "[samples]\nsize = 20\nvalidation = 10\ntest = 10\n"
        (tmp_path / "job.toml").write_text(job + "[classifiers.lr]\n[methods.pacc]\n")
        ordq("run", tmp_path / "job.toml", "-o", tmp_path / f"{name}.h5", ranks=2)
        tables.append(ordq("export", tmp_path / f"{name}.h5").stdout)
    assert tables[0] == tables[1]


def test_a_late_key_and_a_bad_line_of_json(tmp_path):
    WRITERS["a.jsonl"](OLD, path := tmp_path / "a.jsonl")
    model, _ = fit(path)
    lines = path.read_text()
    path.write_text(lines + json.dumps({"u": 1, "n": 1, "town": "Köln", "more": {"gold": 2}}))
    found = json.loads(ordq("estimate", model, path, "--gold=more.gold", "--format=json").stdout)
    assert found["samples"][0]["gold"] == 1
    path.write_text(lines + '\n{"u": ')
    assert "a.jsonl:152" in refusal("estimate", model, path)


@pytest.mark.parametrize(
    ("write", "kind"),
    [
        (lambda path: path.write_bytes(pickle.dumps(OLD)), "not UTF-8 text"),
        (lambda path: path.write_bytes(gzip.compress(b"X\n\0\0\0\3")), "not UTF-8 text"),
        (lambda path: OLD.to_feather(path), "export any other table as CSV"),
        (lambda path: OLD.to_parquet(path), "`--input-format`"),
        (lambda path: OLD.to_csv(path, compression="xz"), "unpack an archive"),
        (lambda path: to_titled_workbook(OLD, path), "its format's ending"),
        (lambda path: OLD.to_json(path, orient="records"), "JSON"),
        (lambda path: OLD.to_json(path, orient="records", lines=True), "JSON"),
        (lambda path: to_arff(OLD, path), "ARFF"),
        (lambda path: path.write_text("1 1:2 2:3 3:1\n0 1:4 2:3 3:2\n" * 20), "svmlight"),
    ],
)
@pytest.mark.parametrize("flags", [["--label=y"], ["--no-header", "--label=1"]])
def test_another_format_is_never_read_as_csv(write, kind, flags, tmp_path):
    write(tmp_path / "data")
    assert kind in refusal("fit", tmp_path / "data", *flags, "-o", tmp_path / "m.h5")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.root", "a.dta", "a.sav"])
def test_a_file_cut_short_is_refused(name, tmp_path):
    WRITERS[name](OLD, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cannot read it" in refusal("fit", path, "--label=y", "-o", tmp_path / "m.h5")


def test_a_missing_package_is_named(tmp_path):
    WRITERS["a.sav"](OLD, tmp_path / "a.sav")
    (tmp_path / "pyreadstat.py").write_text("raise ImportError('No module named pyreadstat')")
    fitting = ["fit", tmp_path / "a.sav", "--label=y", "-o", tmp_path / "m.h5"]
    assert "`pip install pyreadstat`" in refusal(*fitting, env={"PYTHONPATH": str(tmp_path)})
    assert "ORDQ_PYTHON" in refusal(*fitting, env={"ORDQ_PYTHON": sys.executable + "-absent"})


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("MemoryError", "ran out of memory"),
        ("TypeError('new')", "--upgrade pyreadstat` for Python 3."),
    ],
)
def test_the_readers_own_trouble_is_not_the_files(error, words, tmp_path):
    WRITERS["a.sav"](OLD, tmp_path / "a.sav")
    (tmp_path / "pyreadstat.py").write_text(f"raise {error}")
    fitting = ["fit", tmp_path / "a.sav", "--label=y", "-o", tmp_path / "m.h5"]
    assert words in refusal(*fitting, env={"PYTHONPATH": str(tmp_path)})


def test_parquet_streams(tmp_path):
    table = OLD[["u", "y"]]
    table.to_parquet(path := tmp_path / "a.parquet")
    model, _ = fit(path)

    def kilobytes(rows):
        pd.DataFrame({"u": np.random.default_rng(4).normal(2, 1, rows)}).to_parquet(path)
        timed = ["/usr/bin/time", "-f%M", *command(["estimate", model, path, path, "--threads=1"])]
        return int(subprocess.run(timed, capture_output=True, check=True).stderr.split()[-1])

    assert kilobytes(3_000_000) < 1.2 * kilobytes(500_000)


def test_python_warns_of_what_would_mislead():
    wild = OLD.assign(u=OLD["u"].fillna(999_999), id=range(len(OLD)))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = package.Quantifier(method="pacc").fit(wild.drop(columns="y"), wild["y"])
    said = " ".join(str(warning.message) for warning in caught)
    assert "`u` has 999999 at the data, row 3" in said
    assert "`id` numbers the rows" in said
    with pytest.warns(package.QuantifierWarning, match="the new rows have `-4321`"):
        model.predict(NEW.assign(n=-4321, id=0))

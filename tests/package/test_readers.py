"""What only some formats have: folders, nested fields, trees, merged cells and formulas."""

import ast
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import awkward as ak
import numpy as np
import openpyxl
import ordq as package
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import uproot
from driver import ordq, refusal, rows_of
from pyarrow import parquet

pytestmark = pytest.mark.filterwarnings("ignore::ordq.QuantifierWarning")

ANSWERS = ["yes"] * 2 + ["no"] * 8 + ["yes"] * 7 + ["no"] * 3
SITES = pd.DataFrame({"site": ["N/E"] * 10 + ["S"] * 10, "llm": ANSWERS})
BY_SITE = {"N/E": 0.2, "S": 0.7}


def fit(path, *flags):
    model = path.with_name("model.h5")
    ordq("fit", path, "--label=y", "--method=cc", *flags, "-o", model)
    return model


def shares_of_yes(model, path, *flags):
    rows = rows_of("estimate", model, path, "--format=csv", *flags)
    return {row["sample"]: float(row["estimate"]) for row in rows if row["class"] == "yes"}


@pytest.fixture
def model(tmp_path):
    SITES.assign(y=ANSWERS).to_csv(tmp_path / "old.csv", index=False)
    return fit(tmp_path / "old.csv", "--predictions=llm")


FOLDER_WRITERS = {
    "pyarrow": lambda table, path: table.to_parquet(path, partition_cols=["site"]),
    "polars": lambda table, path: pl.from_pandas(table).write_parquet(path, partition_by="site"),
    "keys": lambda table, path: table.assign(x=1).to_parquet(path, partition_cols=["site", "llm"]),
}


@pytest.mark.parametrize("name", ["new.parquet", "new"])
@pytest.mark.parametrize("write", FOLDER_WRITERS.values(), ids=FOLDER_WRITERS)
def test_a_parquet_folder_is_one_table(write, name, model, tmp_path):
    write(SITES.assign(y=ANSWERS), folder := tmp_path / name)
    (folder / "_SUCCESS").touch()
    assert shares_of_yes(model, f"{folder}/", "--by=site") == BY_SITE
    assert shares_of_yes(fit(folder, "--predictions=llm"), folder, "--by=site") == BY_SITE
    (folder / "_delta_log").mkdir()
    assert "deleted rows" in refusal("estimate", model, folder)


def test_parts_may_differ_and_numbered_files_stay_samples(model, tmp_path):
    (folder := tmp_path / "new").mkdir()
    SITES[:10][["llm"]].to_parquet(folder / "part-2.parquet")
    SITES[10:].to_parquet(folder / "part-10.parquet")
    assert shares_of_yes(model, folder, "--by=site") == {"": 0.2, "S": 0.7}
    ordq("pick", model, folder, "--rows=20", "-o", tmp_path / "picked.csv")
    assert pd.read_csv(tmp_path / "picked.csv").sort_values("row")["llm"].tolist() == ANSWERS
    for number, part in enumerate(["part-2", "part-10"]):
        (folder / f"{part}.parquet").rename(folder / f"{number}.parquet")
    assert list(shares_of_yes(model, folder).values()) == [0.2, 0.7]


CHATS = [
    {
        "y": answer,
        "user": {"site": site, "age": 20 + row % 3},
        "choices": [{"text": "no"}, {"text": answer}] + [{"text": "more"}] * (row % 2),
        "embedding": [0.5, 9.0 * (answer == "yes") + row / 100],
    }
    for row, (site, answer) in enumerate(SITES.values)
]
NESTED_WRITERS = {
    "a.jsonl": lambda rows, path: path.write_text("\n".join(map(json.dumps, rows))),
    "a.parquet": lambda rows, path: parquet.write_table(pa.Table.from_pylist(rows), path),
}


@pytest.mark.parametrize("name", NESTED_WRITERS)
def test_names_reach_into_objects_and_lists(name, tmp_path):
    NESTED_WRITERS[name](CHATS, path := tmp_path / name)
    for flag in ["--predictions=choices[1].text", "--features=embedding"]:
        model = fit(path, flag)
        assert shares_of_yes(model, path, "--by=user.site") == BY_SITE
        assert len(shares_of_yes(model, path, "--by=choices[2].text")) == 2
        for frame in [pd.DataFrame(CHATS), pl.DataFrame(CHATS)]:
            found = package.Quantifier.load(model).estimate(frame, by="user.site")
            assert found[found["class"] == "yes"]["estimate"].tolist() == [0.2, 0.7]
    fitting = ["fit", path, "--label=y", "-o", tmp_path / "m.h5"]
    assert "write `choices[0].text`" in refusal(*fitting, "--predictions=choices[].text")
    assert "`user.site`" not in ordq(*fitting, "--method=cc", "--drop=user,embedding").stderr


def test_a_tree_is_chosen_by_its_name(model, tmp_path):
    branches = {name: ak.Array(own.tolist()) for name, own in SITES.assign(y=ANSWERS).items()}
    with uproot.recreate(path := tmp_path / "a.root") as file:
        file.mktree("data/events", branches | {"jets": ak.Array([[1.5], []] * 10)})
        file.mkrntuple("few", {"llm": ak.Array(["yes", "no"])})
        file["spectrum"] = np.histogram([1, 2])
    events = f"{path}:data/events"
    assert (
        shares_of_yes(fit(path.with_name("old.csv"), "--predictions=llm"), events, "--by=site")
        == BY_SITE
    )
    assert list(shares_of_yes(model, events, f"{path}:few").values()) == [0.45, 0.5]
    assert "`data/events` or `few`" in refusal("estimate", model, path)
    assert "no `other`" in refusal("estimate", model, f"{path}:other")
    assert "TH1D, and no table" in refusal("estimate", model, f"{path}:spectrum")
    ordq("pick", model, events, "--rows=10", "-o", tmp_path / "picked.csv")
    fitting = ["fit", events, "--label=y", "--method=cc", "-o", tmp_path / "m.h5"]
    assert "`jets` is jagged" in refusal(*fitting)
    ordq(*fitting, "--drop=jets")


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
def test_a_merged_cell_holds_for_all_its_rows(name, model, tmp_path):
    SITES.assign(n=range(20)).set_index(["site", "n"]).to_excel(tmp_path / name)
    assert shares_of_yes(model, tmp_path / name, "--by=site") == BY_SITE


def workbook(path, cells, merges=()):
    """With a title, so that the header is in row 2."""
    book = openpyxl.Workbook()
    for row in [["Answers"], list(SITES), *SITES.values.tolist()]:
        book.active.append(row)
    for cell, value in cells.items():
        book.active[cell] = value
    for merge in merges:
        book.active.merge_cells(merge)
    book.save(path)
    return path


def test_titles_escapes_and_stray_spaces_change_nothing(model, tmp_path):
    cells = {
        "B1": "=TODAY()",
        "A3": "N/E_x000D_\n",
        "XFD1": " ",
        "A900": " ",
        "C2": "sum",
        "C3": "=1",
    }
    assert shares_of_yes(model, workbook(tmp_path / "a.xlsx", cells), "--by=site") == BY_SITE
    titled = workbook(tmp_path / "a.xlsx", {}, ["A1:B1"])
    assert shares_of_yes(model, titled, "--by=site") == BY_SITE


def test_far_cells_are_named(model, tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"A1048576": " ", "XFD1": " "})
    assert "as far as A1048576 and XFD1" in refusal("estimate", model, path)
    path = workbook(tmp_path / "a.xlsx", {"B1048576": "x"})
    assert "as far as B1048576\n" in refusal("estimate", model, path)


@pytest.mark.parametrize("saved", ["<v/>", "<v>0</v>", "<v>1</v>"])
def test_formulas_need_saved_values(saved, model, tmp_path):
    source = workbook(tmp_path / "a.xlsx", {"A5": "=1+0"})
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path := tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub("</f><v.*?</c>", f"</f>{saved}</c>", old.read(name).decode()))
    if saved == "<v>1</v>":
        assert shares_of_yes(model, path, "--by=site")["1"] == 0
    else:
        message = refusal("estimate", model, path, "--by=site")
        assert "formulas in column `site` have no saved values, as in cell A5" in message


def test_the_children_of_a_fork_have_workers_of_their_own(tmp_path):
    rng = np.random.default_rng(1)
    y = rng.integers(2, size=300)
    pd.DataFrame({"x": y + rng.normal(size=300), "y": y}).to_parquet(tmp_path / "a.parquet")
    program = """
import multiprocessing, ordq
def study(number):
    job = {"data": {"path": "a.parquet", "label": "y"},
           "samples": {"size": 20, "validation": 2, "test": 4},
           "classifiers": {"lr": {}}, "methods": {"cc": {}}}
    return float(ordq.run(job, f"{number}.h5", n_jobs=1).table["mean"].iloc[0])
first = study(0)
with multiprocessing.get_context("fork").Pool(3) as pool:
    print(set(pool.map_async(study, range(1, 13), 1).get(60)) == {first} == {study(13)})
"""
    environment = os.environ | {"PYTHONPATH": str(Path(package.__file__).parents[1])}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout == "True\n", done.stderr


def test_the_worker_avoids_what_python_3_9_lacks():
    for path in (Path(__file__).parents[2] / "python" / "ordq_worker").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            if isinstance(node, ast.Call):
                call = ast.unparse(node)
                assert not re.match(r"zip\(.*strict=|isinstance\(.* \| ", call), path.name

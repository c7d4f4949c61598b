"""One labelled survey gives the same answers in every form, whichever was fitted on."""

import json

import numpy as np
import ordq as package
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from driver import ordq

pytestmark = pytest.mark.filterwarnings("ignore::ordq.QuantifierWarning")
LABELS = {
    "rating": {0: "Poor", 1: "..", 2: "..", 3: "Good", 4: "Excellent"},
    "trust": {0: "None", 10: "Complete"},
    "age": {89: "89 or older"},
    "region": {1: "North", 2: "South", 3: "Other", 4: "Other"},
}
FILES = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "pq": lambda table, path: table.to_parquet(path),
    "parquet": lambda table, path: pl.from_pandas(table).write_parquet(path, partition_by="region"),
    "dta": lambda table, path: pyreadstat.write_dta(table, path, variable_value_labels=LABELS),
    "sav": lambda table, path: pyreadstat.write_sav(table, path, variable_value_labels=LABELS),
}
FRAMES = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "arrow": pa.table}


def survey(counts, seed):
    """Sorted by region, as the rows of a partitioned folder are."""
    rng = np.random.default_rng(seed)
    rating = rng.permutation(np.repeat(range(5), counts))
    noise = rng.normal(size=(3, len(rating)))
    table = pd.DataFrame(
        {
            "rating": rating,
            "trust": np.clip(2.5 * rating + noise[0], 0, 10),
            "age": np.clip(45 + 10 * rating + 8 * noise[1], 18, 89),
            "region": np.clip(1 + 0.7 * rating + noise[2], 1, 4),
        }
    )
    return table.round().astype(int).sort_values("region", kind="stable", ignore_index=True)


OLD, NEW = survey([80] * 5, 1), survey([20, 40, 60, 120, 160], 2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    for form, write in FILES.items():
        write(OLD, str(folder / f"old.{form}"))
        write(NEW, str(folder / f"new.{form}"))
    return folder


def model_of(folder, form):
    model = folder / f"{form}.h5"
    if form in FILES:
        flags = ["--label=rating", "--categorical=region", "--method=bayes", "--classifier=lr"]
        ordq("fit", folder / f"old.{form}", *flags, "-o", model)
    else:
        features = OLD.drop(columns="rating").astype({"region": str}).astype({"region": "category"})
        labels = FRAMES[form](OLD)["rating"]
        package.Quantifier("bayes", "lr").fit(FRAMES[form](features), labels).save(model)
    return model


def answers(model, files):
    """The shares and the mean, and their intervals."""
    found = json.loads(ordq("estimate", model, *files, "--mean", "--format=json").stdout)
    return [np.c_[own["estimate"], own["low"], own["high"]] for own in found["samples"]]


@pytest.fixture(scope="module")
def expected(folder):
    (found,) = answers(model_of(folder, "csv"), [folder / "new.csv"])
    assert found[-1, 0] == pytest.approx(NEW["rating"].mean(), abs=0.15)
    return found


@pytest.mark.parametrize("form", [*FILES, *FRAMES])
def test_every_form_gives_the_same_shares_and_mean(folder, expected, form):
    model = model_of(folder, form)
    found = answers(model, [folder / f"new.{own}" for own in FILES])
    loaded = package.Quantifier.load(model)
    for convert in FRAMES.values():
        found.append(loaded.estimate(convert(NEW), mean=True)[["estimate", "low", "high"]])
    np.testing.assert_allclose(found, [expected] * (len(FILES) + len(FRAMES)), atol=1e-4)

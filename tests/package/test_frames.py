"""Every library's frames go by their column names."""

import subprocess
import sys

import numpy as np
import ordq
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression

MOODS = ["low", "mid", "high"]
pytestmark = pytest.mark.filterwarnings("ignore::ordq.QuantifierWarning")


def table(counts, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(range(3), counts))
    return pd.DataFrame(
        {
            "a": 3 * y + rng.normal(size=len(y)),
            "b": -3 * y + rng.normal(size=len(y)),
            "n": pd.array([None, *y[1:]], dtype="Int64"),
            "town": pd.Categorical(rng.choice(["Köln", "Genève"], len(y))),
            "day": pd.to_datetime(rng.choice(["2024-01-05", "2024-02-05"], len(y))).date,
            "y": pd.Categorical.from_codes(y, MOODS, ordered=True),
        }
    )


OLD, NEW = table([60, 60, 60], 1), table([70, 20, 10], 2).iloc[:, ::-1]
LIBRARIES = {
    "polars": lambda frame: pl.from_pandas(frame).cast(
        {name: pl.Enum(MOODS) for name in frame if name == "y"}
    ),
    "table": lambda frame: pa.table(frame.set_axis(frame.index**2)),
    "batch": pa.record_batch,
}


@pytest.mark.parametrize("convert", LIBRARIES.values(), ids=LIBRARIES)
@pytest.mark.parametrize("classifier", ["lr", LogisticRegression()], ids=["own", "foreign"])
def test_a_frame_of_any_library_gives_what_pandas_does(convert, classifier):
    features = ["a", "b", "n", "town"] if classifier == "lr" else ["a", "b"]
    expected = ordq.Quantifier("pacc", classifier).fit(OLD[features], OLD["y"])
    fitted = ordq.Quantifier("pacc", classifier).fit(convert(OLD[features]), convert(OLD)["y"])
    assert list(fitted.classes_) == MOODS
    assert list(fitted.feature_names_in_) == features
    assert fitted.predict(convert(NEW)) == pytest.approx([0.7, 0.2, 0.1], abs=0.05)
    assert list(fitted.predict(convert(NEW))) == list(expected.predict(NEW))
    pd.testing.assert_frame_equal(
        fitted.estimate(convert(NEW), by=["day:month", convert(NEW)["town"]], gold="y").iloc[:, 3:],
        expected.estimate(NEW, by=["day:month", "town"], gold="y").iloc[:, 3:],
    )
    with pytest.raises(ValueError, match="lack the column `b`"):
        fitted.predict(convert(NEW.rename(columns={"b": "c"})))


@pytest.mark.parametrize("convert", [pd.DataFrame, *LIBRARIES.values()])
def test_samples_follow_the_order_of_their_categories(convert):
    fitted = ordq.Quantifier("pacc").fit(OLD[["a"]], OLD["a"] > 3)
    found = fitted.estimate(convert(NEW.sort_values("b")), by="y")
    assert list(found["sample"].unique()) == MOODS


def test_only_other_libraries_than_pandas_need_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import ordq, pandas, polars
columns = {"x": [0.0, 1.0] * 20}
fitted = ordq.Quantifier("cc").fit(pandas.DataFrame(columns), [0, 1] * 20)
print(fitted.estimate(pandas.DataFrame(columns))["estimate"].tolist())
fitted.predict(polars.DataFrame(columns))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[0.5, 0.5]\n"
    assert "run `pip install pyarrow`" in done.stderr


def test_a_long_frame_is_read_in_parts_as_a_whole():
    answers = pd.DataFrame({"llm": ["yes", "no"] * 20})
    fitted = ordq.Quantifier("cc", predictions="llm").fit(answers, answers["llm"])
    # Only the last date shows that the day comes first.
    long = pd.DataFrame(
        {"llm": ["no"] * 20_000 + ["yes"], "day": ["01/02/2024"] * 20_000 + ["13/03/2024"]}
    )
    found = fitted.estimate(long, by="day:month")
    assert found[found["estimate"] == 1][["sample", "class"]].values.tolist() == [
        ["2024-02", "no"],
        ["2024-03", "yes"],
    ]
    with pytest.raises(ValueError, match="row 20000"):
        fitted.estimate(long.assign(day=["2024-02-01"] * 20_000 + ["soon"]), by="day:month")

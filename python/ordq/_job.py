"""A job that is a dictionary, as the TOML and the data files that a study reads."""

import inspect
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from ordq._data import categorical_columns, is_texts, word

LABEL, TEXT = "label", "text"


def target_of(kind: type) -> str:
    """A class as the key `python` names it."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    if kind.__module__ == "__main__" or file is None or "<locals>" in kind.__qualname__:
        raise ValueError(
            f"other processes cannot import `{kind.__name__}`; define it in a file of its own"
        )
    is_loose = "." not in kind.__module__ and Path(file).name != "__init__.py"
    return f"{file if is_loose else kind.__module__}:{kind.__qualname__}"


def toml_of(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(line_of(key, entry) for key, entry in value.items()) + "}"
    if isinstance(value, np.ndarray | np.generic):
        return toml_of(value.tolist())
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(map(toml_of, value))}]"
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if inspect.isclass(value):
        return toml_of(target_of(value))
    if not isinstance(value, str | os.PathLike | None):
        raise ValueError(f"a job cannot hold a {type(value).__name__}; give its class as `python`")
    return json.dumps("None" if value is None else os.fspath(value), ensure_ascii=False)


def line_of(key: Any, value: Any) -> str:
    return f"{toml_of(str(key))} = {toml_of(value)}"


def is_labelled_collection(items: Any) -> bool:
    return hasattr(items, "instances") and hasattr(items, "labels")


def features_and_labels(items: Any) -> tuple[Any, Any]:
    """QuaPy's `Dataset` gives its training and its test items together."""
    if is_labelled_collection(getattr(items, "training", None)):
        items = items.training + items.test
    if is_labelled_collection(items):
        return items.instances, items.labels
    if not isinstance(items, tuple) or len(items) != 2 or np.shape(items[0])[0] != len(items[1]):
        raise ValueError("give a data frame, a pair (X, y) of equal length, or a QuaPy collection")
    return items


def keys_of_frame(frame: pd.DataFrame, table: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Writes the frame, and returns the keys that carry what CSV does not."""
    frame.to_csv(path, index=False)
    keys: dict[str, Any] = {"path": path, "separator": ",", "decimal": "."}
    label = frame.dtypes.get(table.get("label"))
    has_own_classes = bool({"classes", "cuts", "bins", "label_map"} & set(table))
    if isinstance(label, pd.CategoricalDtype) and label.ordered and not has_own_classes:
        keys["classes"] = [word(category) for category in label.categories]
    elif label is not None and label.kind == "O" and not has_own_classes:
        labels = frame[table["label"]].dropna().unique()
        if all(isinstance(name, str) for name in labels):  # Listed, `NA` is a class like any other.
            keys |= {"classes": sorted(labels), "ordered": False}
    other_uses = [table.get(key) for key in ["label", "group", "pool", "holdout", "text"]]
    named = frame.rename(columns=str).drop(
        columns=[*other_uses, *table.get("drop", [])], errors="ignore"
    )
    if categories := [
        name for name in categorical_columns(named) if name in table.get("features", named)
    ]:
        keys["categorical"] = categories
    return keys


def keys_of_items(items: Any, table: Mapping[str, Any], stem: Path) -> dict[str, Any]:
    if isinstance(items, pd.DataFrame):
        return keys_of_frame(items, table, stem.with_suffix(".csv"))
    x, y = features_and_labels(items)
    keys = {"label": LABEL}
    if sparse.issparse(x):
        if np.asarray(y).dtype.kind not in "biuf":
            raise ValueError("the labels of a sparse matrix must be numbers")
        dump_svmlight_file(sparse.csr_matrix(x), np.asarray(y), str(stem), zero_based=False)
        return {"path": stem, "format": "svmlight", **keys}
    if is_texts(x):
        x, keys[TEXT] = pd.DataFrame({TEXT: list(x)}), TEXT
    frame = x if isinstance(x, pd.DataFrame) else pd.DataFrame(x).add_prefix("x")
    while keys["label"] in {str(name).casefold() for name in frame.columns}:
        keys["label"] += "_"
    frame = frame.assign(**{keys["label"]: pd.Series(y).array})
    return keys_of_frame(frame, {**table, **keys}, stem.with_suffix(".csv")) | keys


def with_files(table: Any, shared: Mapping[str, Any], stem: Path) -> dict[str, Any]:
    """A table of data whose `items` are in memory, with a file in their place."""
    own = dict(table) if isinstance(table, Mapping) else {"items": table}
    if "items" not in own:
        return own
    items = own.pop("items")
    return keys_of_items(items, {**shared, **own}, stem) | own


def job_text(job: Mapping[str, Any], folder: Path) -> str:
    """The data files go into `folder`."""
    tables = dict(job)
    if "data" in job:
        tables["data"] = with_files(job["data"], {}, folder / "data")
    if "datasets" in job:
        tables["datasets"] = {
            name: with_files(table, tables.get("data", {}), folder / f"data-{number}")
            for number, (name, table) in enumerate(job["datasets"].items())
        }
    return "".join(f"{line_of(key, value)}\n" for key, value in tables.items()) + "\n"

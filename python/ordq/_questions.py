"""The questions of `Quantifier.estimate`, and their answers as data frames."""

import os
import tempfile
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ordq._arguments import Arguments, arguments_of
from ordq._core import Answers, Data, Option, positions_of, question_options
from ordq._data import (
    Array,
    Columns,
    add_column,
    add_words,
    as_pandas,
    frame_of,
    with_nested_fields,
    word,
)

OWN_COLUMNS = {
    "sample",
    "against",
    "class",
    "estimate",
    "low",
    "high",
    "significant",
    "rank",
    "rank_low",
    "rank_high",
    "draw",
    "share",
    "target",
}


class TemporaryCsv(str):
    """The path of a file that holds a frame for as long as this text lives."""

    @classmethod
    def of(cls, frame: pd.DataFrame) -> str:
        descriptor, name = tempfile.mkstemp(".csv", "gold_file-")
        path = cls(name)
        weakref.finalize(path, os.unlink, name)
        with open(descriptor, "w", encoding="utf-8", newline="") as file:
            frame.to_csv(file, index=False)
        return path


def questions_of(
    x: Any, questions: Mapping[str, Any], table: list[Option] | None = None
) -> tuple[Data, Arguments]:
    """The columns that the questions name or give, and the questions with the names of those."""
    options = {option.name: option for option in table or question_options()}
    columns = NamedColumns(x)
    asked: dict[str, Any] = {}
    for name, given in questions.items():
        if name not in options:
            raise TypeError(f"there is no question `{name}`; there are {', '.join(options)}")
        if given is None:
            continue
        if name == "gold_file":
            files = map(as_pandas, given if isinstance(given, list | tuple) else [given])
            asked[name] = [
                TemporaryCsv.of(own) if isinstance(own, pd.DataFrame) else own for own in files
            ]
        elif name in ("posteriors", "predictions"):
            asked[name] = given
        elif options[name].is_column:
            entries = columns.listed(given) if options[name].is_list else [given]
            asked[name] = [columns.add(entry, name) for entry in entries]
        elif name == "combine":
            asked[name] = [f"{key}={','.join(map(word, own))}" for key, own in given.items()]
        else:
            asked[name] = word(given) if name in ("against", "class_name") else given
    return columns.data(), arguments_of(asked)


class NamedColumns:
    """Collects columns of `x` by their names, and further ones that come as values."""

    def __init__(self, x: Any) -> None:
        self._frame = x if isinstance(x, pd.DataFrame) else pd.DataFrame()
        self._known = {str(name): values for name, values in self._frame.items()}
        self._rows = x.shape[0] if hasattr(x, "shape") else len(x)
        self._used: dict[str, pd.Series] = {}

    def listed(self, given: Any) -> list[Any]:
        """A list is one column's values, unless it starts with a column or the name of one."""
        if not isinstance(given, list | tuple):
            return [given]
        is_values = len(given) == self._rows and np.ndim(given[0]) == 0
        return [given] if is_values and str(given[0]) not in self._known else list(given)

    def add(self, given: Any, role: str) -> str:
        """Returns the name by which a question can refer to the column."""
        given = as_pandas(given)
        if np.ndim(given) > 0:
            name = role if getattr(given, "name", None) is None else str(given.name)
            # A series keeps the name of the column from which it was computed.
            while name in self._used or (
                name in self._known and not self._known[name].equals(given)
            ):
                name += "_"
            self._used[name] = pd.Series(given)
            return name
        name, known = str(given), list(self._known)
        if not known:
            raise ValueError(f"X has no column `{name}`; give `{role}` a value for each item")
        wanted = name if name in known else name.rpartition(":")[0] or name
        frame = with_nested_fields(self._frame, [wanted])
        known = list(map(str, frame))
        (position,) = positions_of([wanted], known)
        self._used[known[position]] = frame.iloc[:, position]
        return name

    def values(self, given: Any, role: str) -> pd.Series:
        """Those of a column that is named or given."""
        name, used = self.add(given, role), list(self._used)
        return self._used[used[positions_of([name], used)[0]]]

    def data(self) -> Data:
        data = Data()
        for name, values in self._used.items():
            if values.dtype.kind == "f":
                add_column(data, name, values)
            else:
                add_words(data, name, values, word)
        return data


def answer_frame(answers: Answers, columns: Columns, classes: Array) -> pd.DataFrame:
    """The command's table with `classes` as `fit` got them, and with each of several `by`."""
    frame = frame_of(columns)
    quantities = pd.Series([*classes.tolist(), *answers.quantities()[len(classes) :]])
    frame["class"] = np.tile(quantities, len(frame) // len(quantities))
    if len(by := answers.by()) > 1:
        keys = np.array(answers.keys(), dtype=object)
        for j, name in enumerate(by):
            values = keys[:, j].repeat(len(frame) // len(keys))
            frame.insert(1 + j, f"{name}_" if name in OWN_COLUMNS else name, values)
    return frame

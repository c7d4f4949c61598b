"""The questions of `Quantifier.estimate`, and their answers as data frames."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ordq._core import Answers, Data, Questions
from ordq._data import Array, Columns, add_column, as_pandas, frame_of, word

OWN_COLUMNS = {
    "sample",
    "against",
    "class",
    "estimate",
    "low",
    "high",
    "significant",
    "draw",
    "share",
    "target",
}


@dataclass(frozen=True, kw_only=True)
class Asked:
    """The keyword arguments that `estimate` and `draws` share."""

    by: Any = None
    date_order: str | None = None
    weight: Any = None
    gold: Any = None
    pooling: str | None = None
    mean: bool = False
    combine: Mapping[str, Iterable[Any]] | None = None
    against: Any = None
    level: float | None = None

    def for_library(self, x: Any) -> tuple[Data, Questions]:
        """The columns that are named or given, and the questions on them."""
        columns = NamedColumns(x)
        questions = Questions()
        questions.by = [columns.add(by, "by") for by in columns.listed(self.by)]
        questions.weight = "" if self.weight is None else columns.add(self.weight, "weight")
        questions.gold = "" if self.gold is None else columns.add(self.gold, "gold")
        questions.date_order = self.date_order or ""
        questions.pooling = self.pooling or ""
        questions.mean = self.mean
        questions.combine = [
            f"{name}={','.join(map(word, members))}"
            for name, members in (self.combine or {}).items()
        ]
        questions.against = "" if self.against is None else word(self.against)
        questions.level = self.level
        questions.intervals = True
        return columns.data(), questions


class NamedColumns:
    """Collects columns of `x` by their names, and further ones that come as values."""

    def __init__(self, x: Any) -> None:
        self._known = dict(x.rename(columns=str).items()) if isinstance(x, pd.DataFrame) else {}
        self._rows = x.shape[0] if hasattr(x, "shape") else len(x)
        self._used: dict[str, pd.Series] = {}

    def listed(self, given: Any) -> list[Any]:
        """A list is one column's values, unless it starts with a column or the name of one."""
        if not isinstance(given, list | tuple):
            return [] if given is None else [given]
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
        name = str(given)
        column = name if name in self._known else name.rpartition(":")[0]
        if column not in self._known:
            raise ValueError(f"X has no column `{name}`; name one, or give `{role}` the values")
        self._used[column] = self._known[column]
        return name

    def data(self) -> Data:
        data = Data()
        for name, values in self._used.items():
            if values.dtype.kind == "f":
                add_column(data, name, values)
            else:
                data.add_words(name, ["" if pd.isna(v) else word(v) for v in values.tolist()])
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

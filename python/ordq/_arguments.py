"""Keyword arguments as the values of the library's options, which checks them."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ordq._core import positions_of
from ordq._data import with_nested_fields

Arguments = dict[str, list[Any]]


def arguments_of(given: Mapping[str, Any]) -> Arguments:
    """A list of plain values for each that is not None."""

    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    def entries(value: Any) -> Iterable[Any]:
        return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]

    return {name: [*map(plain, entries(own))] for name, own in given.items() if own is not None}


def select_columns(x: Any, names: list[Any]) -> pd.DataFrame:
    if not isinstance(x, pd.DataFrame):
        raise ValueError(f"X has no column `{names[0]}`, as it is no data frame")
    if list(map(str, x)) == (wanted := list(map(str, names))):
        return x
    x = with_nested_fields(x, wanted)
    return x.iloc[:, positions_of(wanted, list(map(str, x)))].set_axis(names, axis=1)

"""Keyword arguments as the values of the library's options, which checks them."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ordq._core import positions_of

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
    known = [str(name) for name in x.columns]
    if known == (wanted := [str(name) for name in names]):
        return x
    return x.iloc[:, positions_of(wanted, known)].set_axis(names, axis=1)

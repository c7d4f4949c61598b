"""Arrays, data frames and sparse matrices into the library, and its tables out as data frames."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ordq._core import Data

Array = NDArray[Any]
Columns = dict[str, tuple[str, bytearray, list[str]]]


def frame_of(columns: Columns) -> pd.DataFrame:
    """A table of the library, in the form that src/python/frames.hpp gives it."""
    return pd.DataFrame(
        {
            name: np.array(spellings, dtype=object)[np.frombuffer(cells, np.int32)]
            if dtype == "str"
            else np.frombuffer(cells).astype(dtype)
            for name, (dtype, cells, spellings) in columns.items()
        }
    )


def as_pandas(x: Any) -> Any:
    """A frame or a column of any library with Arrow's PyCapsule interface, such as polars, with its
    names and the order of its categories. Anything else stays as it is."""
    is_arrow = hasattr(x, "__arrow_c_stream__") or hasattr(x, "__arrow_c_array__")
    if not is_arrow or isinstance(x, pd.DataFrame | pd.Series):
        return x
    try:
        import pyarrow as pa
    except ImportError:
        kind = f"{type(x).__module__.partition('.')[0]}.{type(x).__name__}"
        raise ImportError(f"reading a {kind} needs pyarrow; run `pip install pyarrow`") from None
    values = pa.chunked_array(x if hasattr(x, "__arrow_c_stream__") else [pa.array(x)])
    # As floats, long identifiers would lose digits.
    if not pa.types.is_struct(values.type):
        return values.to_pandas(integer_object_nulls=True).rename(getattr(x, "name", None) or None)
    table = pa.Table.from_struct_array(values)
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    frame = table.to_pandas(integer_object_nulls=True)
    return frame.drop(columns=frame.filter(regex=r"^__index_level_\d+__$").columns)


def with_nested_fields(x: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Adds a column for each name such as `choices[0].text` that reaches into lists or dicts."""

    def part(value: Any, step: str | int) -> Any:
        if isinstance(step, str):
            return value.get(step) if isinstance(value, dict) else None
        return value[step] if isinstance(value, list | np.ndarray) and step < len(value) else None

    for name in names:
        holders = (
            [] if name in x else [n for n in map(str, x) if name.startswith((n + ".", n + "["))]
        )
        if not holders or (holder := max(holders, key=len)) not in x:
            continue
        values = x[holder].tolist()
        for key, index in re.findall(r"\.([^.[]+)|\[(\d+)\]", name[len(holder) :]):
            values = [part(value, key or int(index)) for value in values]
        if any(value is not None for value in values):
            x = pd.concat([x, pd.Series(values, x.index, name=name)], axis="columns")
    return x


def word(value: Any) -> str:
    """A label or a category as a CSV file would spell it."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def cell(value: Any) -> str:
    """A truth value is a number, whatever the type of its column."""
    return (
        "" if pd.isna(value) else word(int(value) if isinstance(value, bool | np.bool_) else value)
    )


def as_json(value: Any) -> Any:
    """A list or a dict as the readers of files spell it."""
    if not isinstance(value, list | dict | np.ndarray):
        return value
    return json.dumps(
        value, default=lambda own: own.tolist() if hasattr(own, "tolist") else str(own)
    )


def add_words(data: Data, name: str, values: Any, spell: Callable[[Any], str] = cell) -> None:
    """Each distinct value is spelt once."""
    column = values if isinstance(values, pd.Series) else pd.Series(values, dtype=object)
    try:
        positions, distinct = pd.factorize(column)
    except TypeError:  # Lists cannot be hashed.
        positions, distinct = pd.factorize(column.map(as_json, na_action="ignore"))
    spellings = ["", *map(spell, distinct.tolist())] if len(positions) else []
    order = column.cat.categories.tolist() if getattr(column.dtype, "ordered", False) else []
    data.add_words(name, spellings, (positions + 1).astype(np.int32), list(map(spell, order)))


def add_column(data: Data, name: str, values: Any) -> None:
    if values.dtype.kind not in "biuf":
        add_words(data, name, values)
    elif isinstance(values, pd.Series):
        data.add_numbers(name, np.ascontiguousarray(values.to_numpy(float, na_value=np.nan)))
    else:
        data.add_numbers(name, np.ascontiguousarray(values, dtype=float))


def as_items(x: Any) -> Any:
    """`x` in a form that can be read twice, and by rows. Any data frame becomes pandas'."""
    x = as_pandas(x)
    if sparse.issparse(x):
        return x.tocsr()
    if isinstance(x, str):
        raise ValueError("X is one text; give a list of texts")
    return list(x) if isinstance(x, Iterator) else x


def is_numbered(frame: pd.DataFrame) -> bool:
    return bool(frame.columns.equals(pd.RangeIndex(frame.shape[1])))


def is_texts(x: Any) -> bool:
    """Whether `x` is a sequence of texts, and not a table."""
    return getattr(x, "ndim", 1) == 1 and any(isinstance(v, str) for v in x)


def width_of(x: Any) -> int:
    return 1 if is_texts(x) else int(np.shape(x)[-1])


def data_of(x: Any) -> Data:
    data = Data()
    if sparse.issparse(x):
        rows = sparse.csr_matrix(x, dtype=float, copy=True)
        rows.sum_duplicates()
        data.set_sparse(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data)
    elif isinstance(x, pd.DataFrame):
        named = not is_numbered(x)
        for name, values in x.items():
            add_column(data, str(name) if named else "", values)
    elif is_texts(x):
        add_column(data, "", np.array(list(x), dtype=object))
    else:
        matrix = np.asarray(x)
        if matrix.ndim != 2:
            raise ValueError("X must have a row for each item and a column for each feature")
        for values in matrix.T:
            add_column(data, "", values)
    return data


def add_further_column(data: Data, x: Any, values: list[str], name: str, earlier: int) -> str:
    """Adds a column after those of `x` and some `earlier` ones. Returns its name or its number."""
    named = isinstance(x, pd.DataFrame) and not is_numbered(x)
    if not named and not sparse.issparse(x):
        add_words(data, "", values)
        return str(width_of(x) + earlier + 1)
    while named and name.casefold() in {str(other).casefold() for other in x.columns}:
        name += "_"
    add_words(data, name, values)
    return name


def take_column(x: Any, name: str | None, values: Any, option: str) -> tuple[Any, list[str]]:
    """`x` without the column of this name, and that column or else the values, as texts."""
    if name is not None:
        if values is not None:
            raise ValueError(f"`{option}` and `{option}s` exclude each other; give one of them")
        if not isinstance(x, pd.DataFrame) or name not in x.columns:
            raise ValueError(f"X has no column `{name}`; pass `{option}s` to `fit` instead")
        x, values = x.drop(columns=name), x[name]
    return x, [] if values is None else [cell(value) for value in as_pandas(values)]


def categorical_columns(x: Any) -> list[str]:
    if not isinstance(x, pd.DataFrame):
        return []
    names = x.columns + 1 if is_numbered(x) else x.columns
    kinds = zip(names, x.dtypes, strict=True)
    return [str(name) for name, kind in kinds if isinstance(kind, pd.CategoricalDtype)]


def classes_of(y: Any, listed: Any) -> tuple[Array, bool, bool]:
    """The classes in their order, whether that means something, and whether nobody listed them."""
    if listed is not None:
        return np.asarray(listed), True, False
    y = as_pandas(y)
    kind = getattr(y, "dtype", None)
    if isinstance(kind, pd.CategoricalDtype) and kind.ordered:
        return np.asarray(kind.categories), True, False
    classes = np.unique(np.array(np.asarray(y).tolist()))  # Numbers may come as objects.
    return classes, classes.dtype.kind in "biuf", True

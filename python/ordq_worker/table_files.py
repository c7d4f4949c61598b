"""Workbooks, Parquet and JSON Lines as data frames. Nothing here unpickles."""

from __future__ import annotations

import datetime
import gzip
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

MOST_LINE_LETTERS = 64 << 20


@dataclass
class FileError(Exception):
    cause: str
    fix: str
    option: str = ""  # The option whose name ends the fix.
    line: int = 0


@dataclass(frozen=True)
class Request:
    path: str
    sheet: str
    encoding: str
    column: str  # One that the table must have.


@dataclass
class TableFile:
    """`parts(positions, rows)` gives frames of so many rows, or of all for 0. Their columns are
    named by those positions, and their index is the rows' numbers or lines."""

    names: list[str]
    kinds: list[str]  # "category", "text", "scale" (numbers, some with labels) or "other"
    parts: Callable[[list[int], int], Iterator[pd.DataFrame]]
    has_lines: bool = False


def packages_for(kind: str, path: str) -> str:
    if kind == "excel":
        return {".xls": "xlrd", ".ods": "odfpy"}.get(Path(path).suffix.lower(), "openpyxl")
    others = {"parquet": "'pyarrow>=14.0.1'", "spss": "pyreadstat", "stata": "pyreadstat"}
    return others.get(kind, "pandas")


def spelling(value: Any) -> str:
    """A cell as a CSV file would have it."""
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray | list | dict):
        return json.dumps(value.tolist() if isinstance(value, np.ndarray) else value, default=str)
    if pd.isna(value):
        return ""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def read_sheet(request: Request) -> pd.DataFrame:
    def folded(text: str) -> str:
        return " ".join(text.split()).casefold()

    with pd.ExcelFile(request.path) as book:

        def cells(name: str, rows: int | None = None) -> pd.DataFrame:
            return book.parse(name, header=None, dtype=object, na_filter=False, nrows=rows)

        names = book.sheet_names
        if request.sheet:
            chosen = [name for name in names if folded(name) == folded(request.sheet)]
        else:
            starts = {name: cells(name, 60).to_numpy().ravel() for name in names}
            filled = [name for name in names if len(starts[name])] or names[:1]
            wanted = folded(request.column)
            chosen = [
                n for n in filled if wanted and wanted in map(folded, map(spelling, starts[n]))
            ] or filled
        if len(chosen) == 1:
            return cells(chosen[0])
    raise FileError(
        "several sheets could hold the table" if chosen else f"there is no sheet `{request.sheet}`",
        f"choose {' or '.join(f'`{name}`' for name in (chosen or names)[:20])} with ",
        option="sheet",
    )


def parquet_file(request: Request) -> TableFile:
    import pyarrow as pa
    from pyarrow import parquet

    if tuple(map(int, pa.__version__.split(".")[:3])) < (14, 0, 1):
        raise ImportError("this pyarrow may unpickle what a file holds")
    # Without the buffer, a whole group of rows would be read at once.
    file = parquet.ParquetFile(request.path, buffer_size=1 << 16, pre_buffer=False)
    schema = file.schema_arrow
    if len(set(schema.names)) < len(schema.names):
        raise FileError("several columns have one name", "give each column a name of its own")

    def kind_of(field: Any) -> str:
        if pa.types.is_dictionary(field.type):
            return "category"
        return "text" if "string" in str(field.type).partition("<")[0] else "other"

    def parts(positions: list[int], rows: int) -> Iterator[pd.DataFrame]:
        names = [schema.names[position] for position in positions]
        batches = (
            file.iter_batches(rows, columns=names, use_threads=False)
            if rows
            else [file.read(names, use_threads=False)]
        )
        first = 0
        for batch in batches:
            columns = {
                position: batch.column(name).to_pandas(integer_object_nulls=True)
                for position, name in zip(positions, names, strict=True)
            }
            yield pd.DataFrame(columns).set_axis(range(first, first + batch.num_rows))
            first += batch.num_rows

    names = ["" if name.startswith("__index_level_") else name for name in schema.names]
    return TableFile(names, [kind_of(field) for field in schema], parts)


def flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def json_records(request: Request) -> Iterator[tuple[int, dict[str, Any]]]:
    """With their lines."""
    opener: Any = gzip.open if request.path.lower().endswith(".gz") else open
    encoding = request.encoding or "utf-8"
    with opener(request.path, "rt", encoding=encoding) as file:
        try:
            for line, text in enumerate(iter(lambda: file.readline(MOST_LINE_LETTERS), ""), 1):
                if not text.lstrip("\ufeff").strip():
                    continue
                try:
                    record = json.loads(text.lstrip("\ufeff"))
                except json.JSONDecodeError:
                    record = None
                if not isinstance(record, dict):
                    fix = "give each item one object of at most 64 MiB, on a line of its own"
                    raise FileError("the line is not a JSON object", fix, line=line)
                yield line, dict(flattened(record))
        except UnicodeError:
            fix = "save it as UTF-8, or name its character set with "
            raise FileError(f"the file is not text in `{encoding}`", fix, "encoding") from None


def json_lines_file(request: Request) -> TableFile:
    # A key may first stand in the last line, so a first pass finds them all.
    types: dict[str, set[type]] = {}
    for _, record in json_records(request):
        for key, value in record.items():
            types.setdefault(key, set()).add(type(value))
    names = list(types)

    def parts(positions: list[int], rows: int) -> Iterator[pd.DataFrame]:
        kept = (
            (line, [record.get(names[p]) for p in positions])
            for line, record in json_records(request)
        )
        while part := dict(itertools.islice(kept, rows or None)):
            yield pd.DataFrame(list(part.values()), list(part), positions, dtype=object)

    kinds = ["text" if own - {type(None)} == {str} else "other" for own in types.values()]
    return TableFile(names, kinds, parts, has_lines=True)

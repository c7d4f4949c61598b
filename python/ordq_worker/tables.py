"""What src/table/formats/by_python.cpp asks of a file: its header, and then its rows in parts."""

from __future__ import annotations

import functools
import os
import platform
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ordq_worker import labelled_files, parquet_files, root_files, workbooks
from ordq_worker.labelled_files import Coded
from ordq_worker.table_files import FileError, Request, TableFile, spelling

Tree = dict[str, Any]

READERS: dict[str, Callable[[Request], TableFile]] = {
    "parquet": parquet_files.parquet_file,
    "root": root_files.root_file,
    "stata": labelled_files.stata_file,
    "spss": labelled_files.spss_file,
}
PACKAGES = {
    "excel": "'python-calamine>=0.12'",
    "parquet": "'pyarrow>=14.0.1'",
    "root": "'uproot>=5.6'",
    "stata": "pyreadstat",
    "spss": "pyreadstat",
}


class Table:
    """It opens its file at the first question, whose answer can then be a fault."""

    def __init__(self, kind: str, request: Request) -> None:
        self.kind = kind
        self.request = request
        self.parts: Iterator[pd.DataFrame] | None = None

    @functools.cached_property
    def file(self) -> TableFile:
        return READERS[self.kind](self.request)

    def close(self) -> None:
        self.parts = iter(())
        del self.file


def open_table(
    path: bytes, kind: bytes, wanted: list[bytes], is_first: int, **texts: bytes
) -> Table:
    request = Request(
        path=os.fsdecode(path),
        wanted=[name.decode(errors="replace") for name in wanted],
        is_first=bool(is_first),
        **{name: text.decode(errors="replace") for name, text in texts.items()},
    )
    return Table(kind.decode(), request)


def fault_of(error: BaseException, kind: str) -> FileError:
    """The libraries have dozens of types of error, and few tell whether the file is to blame."""
    if isinstance(error, FileError):
        return error
    reason = (str(error).strip() or type(error).__name__).splitlines()[0]
    python, package = f"Python {platform.python_version()}", PACKAGES[kind]
    if isinstance(error, MemoryError):
        fix = "give it more memory, or save the table as CSV, which is read in parts"
        return FileError(f"the reader of the format `{kind}` ran out of memory", fix)
    if isinstance(error, PermissionError):
        return FileError(f"cannot open the file: {reason}", "check the path and its permissions")
    if isinstance(error, ImportError):
        cause = f"the format `{kind}` needs a package that {python} lacks: {reason.split('. ')[0]}"
        return FileError(cause, f"run `pip install {package}`")
    return FileError(
        f"cannot read it in the format `{kind}`: {reason}",
        f"if other programs can, the trouble is the reader's, so run `pip install --upgrade "
        f"{package}` for {python}; if not, copy the file again, or set ",
        option="format",
    )


def with_faults_as_answers(question: Callable[..., Tree]) -> Callable[..., Tree]:
    def ask(table: Table, **arguments: Any) -> Tree:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They are about styles and future releases.
                return question(table, **arguments)
        except BaseException as error:  # A panic of a library in Rust is no Exception.
            return vars(fault_of(error, table.kind))

    return ask


@with_faults_as_answers
def header(table: Table) -> Tree:
    kinds = np.array(table.file.kinds, dtype=str)
    return {
        "names": [name.strip() for name in table.file.names],
        "categorical": np.flatnonzero(kinds == "category"),
        "textual": np.flatnonzero(kinds == "text"),
        "within_lists": table.file.within_lists,
    }


def cells_of(values: pd.Series, kind: str) -> Tree:
    """Numbers, or else positions in `spellings` and their `codes`, with -1 for a missing value."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "if":
        return {"numbers": values.to_numpy()}
    declared = isinstance(values.dtype, pd.CategoricalDtype)
    if declared:
        positions, distinct = values.cat.codes.to_numpy(), values.cat.categories
    else:
        if values.dtype == object:  # Lists cannot be hashed, and True would equal 1.
            values = np.array(list(map(spelling, values)), dtype=object)
        positions, distinct = pd.factorize(values)
    return {
        "positions": positions,
        "spellings": [spelling(value) for value in distinct],
        "codes": [spelling(v.code) if isinstance(v, Coded) else "" for v in distinct],
        "declared": declared and kind != "other",
        "ordered": declared and bool(values.cat.ordered),
        "is_scale": kind == "scale",
    }


@with_faults_as_answers
def next_part(table: Table, wanted: Any, rows: int) -> Tree:
    """With 0 `rows`, all of them. After the last part, `places` is empty."""
    if table.parts is None:
        table.parts = table.file.parts(wanted.tolist(), rows)
    frame = next((part for part in table.parts if len(part)), pd.DataFrame())
    answer = {"places": frame.index.to_numpy(np.int64)}
    answer |= {str(j): cells_of(values, table.file.kinds[j]) for j, values in frame.items()}
    if rows == 0 or len(frame) == 0:
        table.close()
    return answer


@with_faults_as_answers
def sheet_as_csv(table: Table) -> Tree:
    return workbooks.sheet_as_csv(table.request)

"""What src/table/formats/by_python.cpp asks of a file: its header, and then its rows in parts."""

from __future__ import annotations

import csv
import functools
import io
import os
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ordq_worker import labelled_files, table_files
from ordq_worker.labelled_files import Coded
from ordq_worker.table_files import FileError, Request, TableFile, spelling

Tree = dict[str, Any]

READERS: dict[str, Callable[[Request], TableFile]] = {
    "parquet": table_files.parquet_file,
    "jsonl": table_files.json_lines_file,
    "stata": labelled_files.stata_file,
    "spss": labelled_files.spss_file,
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


def open_table(path: bytes, kind: bytes, sheet: bytes, encoding: bytes, column: bytes) -> Table:
    texts = (text.decode(errors="replace") for text in (sheet, encoding, column))
    return Table(kind.decode(), Request(os.fsdecode(path), *texts))


def with_faults_as_answers(question: Callable[..., Tree]) -> Callable[..., Tree]:
    def ask(table: Table, **arguments: Any) -> Tree:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They are about styles and future releases.
                return question(table, **arguments)
        except FileError as error:
            fault = error
        except ImportError as error:
            packages = table_files.packages_for(table.kind, table.request.path)
            lack = str(error).split(". ")[0]
            fault = FileError(
                f"the format `{table.kind}` needs a package that Python lacks: {lack}",
                f"run `pip install {packages}`",
            )
        except Exception as error:  # The libraries have dozens of types for a damaged file.
            reason = (str(error).strip() or type(error).__name__).splitlines()[0]
            fault = FileError(
                f"cannot read it in the format `{table.kind}`: {reason}",
                "check that the file is whole, and that its name has the right ending, or set ",
                option="format",
            )
        return {"cause": fault.cause, "fix": fault.fix, "option": fault.option, "line": fault.line}

    return ask


@with_faults_as_answers
def header(table: Table) -> Tree:
    kinds = np.array(table.file.kinds, dtype=str)
    return {
        "names": [name.strip() for name in table.file.names],
        "categorical": np.flatnonzero(kinds == "category"),
        "textual": np.flatnonzero(kinds == "text"),
    }


def cells_of(values: pd.Series, kind: str) -> Tree:
    """Numbers, or else positions in `spellings` and their `codes`, with -1 for a missing value."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "if":
        return {"numbers": values.to_numpy()}
    declared = isinstance(values.dtype, pd.CategoricalDtype)
    if declared:
        positions, distinct = values.cat.codes.to_numpy(), values.cat.categories
    else:
        positions, distinct = pd.factorize(np.array(list(map(spelling, values)), dtype=object))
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
    answer = {"places": frame.index.to_numpy(np.int64), "are_lines": table.file.has_lines}
    answer |= {str(j): cells_of(values, table.file.kinds[j]) for j, values in frame.items()}
    if rows == 0 or len(frame) == 0:
        table.close()
    return answer


@with_faults_as_answers
def sheet_as_csv(table: Table) -> Tree:
    """Each row takes one line, so that a line's number is that of its row."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [" ".join(spelling(cell).splitlines()) for cell in row]
        for row in table_files.read_sheet(table.request).itertuples(index=False)
    )
    return {"text": text.getvalue()}

"""What the readers of table files share. None of them unpickles."""

from __future__ import annotations

import datetime
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass
class FileError(Exception):
    cause: str
    fix: str
    option: str = ""  # The option whose name ends the fix.


@dataclass(frozen=True)
class Request:
    path: str
    tree: str
    sheet: str
    encoding: str
    column: str  # One that the table must have.
    wanted: list[str]  # All that the user names.
    is_first: bool  # False for a file that must be like an earlier one.


@dataclass
class TableFile:
    """`parts(positions, rows)` gives frames of so many rows, or of all for 0. Their columns are
    named by those positions, and their index is the rows' numbers."""

    names: list[str]
    kinds: list[str]  # "category", "text", "scale" (numbers, some with labels) or "other"
    parts: Callable[[list[int], int], Iterator[pd.DataFrame]]
    within_lists: list[str] = field(default_factory=list)  # Columns if they were `wanted`.


def folded(name: str) -> str:
    """The form in which names are compared."""
    return " ".join(name.split()).casefold()


def spelling(value: Any) -> str:
    """A cell as a CSV file would have it."""
    if isinstance(value, str):
        return value
    if isinstance(value, (np.ndarray, list, dict)):
        return json.dumps(
            value, default=lambda own: own.tolist() if hasattr(own, "tolist") else str(own)
        )
    if pd.isna(value):
        return ""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, (float, np.floating)) else str(value)

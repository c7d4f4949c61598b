"""Labelled texts from CSV files."""

import csv
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ordq_text.command_line import InputError, note
from ordq_text.files import read_lines

# The spellings that ordq takes for a missing value.
MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    label: str
    text: str
    path: Path
    line: int


@dataclass(frozen=True)
class Labels:
    """Row `i` has the label `values[classes[i]]`."""

    values: list[int] | list[float] | list[str]
    classes: list[int]


def read_documents(path: Path, label_column: str, text_column: str) -> list[Document]:
    """Returns the rows that have both a label and a text, in the file's order."""
    records = _records(path)
    header_line, header = next(records, (1, []))
    if not header:
        raise InputError("the file is empty", path, header_line)
    label_index = _column(header, label_column, "--label", path, header_line)
    text_index = _column(header, text_column, "--text", path, header_line)
    if label_index == text_index:
        raise InputError("--label and --text name the same column", path, header_line)

    documents = []
    incomplete = 0
    for line, fields in records:
        if len(fields) != len(header):
            raise InputError(f"expected {len(header)} fields, but found {len(fields)}", path, line)
        label, text = fields[label_index].strip(), fields[text_index]
        if label.casefold() in MISSING or not text.strip():
            incomplete += 1
        else:
            documents.append(Document(label, text, path, line))
    if not documents:
        raise InputError("no row has both a label and a text", path, header_line)
    if incomplete:
        note(f"note: {path}: rows dropped for lack of a label or a text: {incomplete:,}")
    return documents


def parse_labels(documents: Sequence[Document]) -> Labels:
    """As in ordq, `5` and `5.0` are one class, and so are `Good` and `good`."""
    worded = [document for document in documents if not NUMBER.fullmatch(document.label)]
    if not worded:
        numbers = [float(document.label) for document in documents]
        values = sorted(set(numbers))
        class_of_number = {value: index for index, value in enumerate(values)}
        whole = all(value.is_integer() and abs(value) < 2**53 for value in values)
        return Labels(
            [int(value) for value in values] if whole else values,
            [class_of_number[number] for number in numbers],
        )
    if 2 * len(worded) < len(documents):
        first = worded[0]
        raise InputError(
            f"the label `{first.label}` is not a number, but most are", first.path, first.line
        )
    spellings: dict[str, str] = {}
    for document in documents:
        spellings.setdefault(document.label.casefold(), document.label)
    class_of_word = {word: index for index, word in enumerate(spellings)}
    return Labels(
        list(spellings.values()),
        [class_of_word[document.label.casefold()] for document in documents],
    )


def _records(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yields each record with the line on which it starts."""
    csv.field_size_limit(sys.maxsize)
    reader = csv.reader(read_lines(path), strict=True)
    line = 1
    try:
        for fields in reader:
            if fields:
                yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"the row is not valid CSV: {error}",
            path,
            line,
            fix="look for a stray quote, or a file that was cut short",
        ) from error


def _column(header: Sequence[str], name: str, option: str, path: Path, line: int) -> int:
    wanted = name.strip().casefold()
    matches = [index for index, field in enumerate(header) if field.strip().casefold() == wanted]
    if len(matches) > 1:
        raise InputError(f"several columns are named `{name}`", path, line)
    if not matches:
        names = ", ".join(f"`{field}`" for field in header)
        raise InputError(f"no column is named `{name}`", path, line, fix=f"{option} takes {names}")
    return matches[0]

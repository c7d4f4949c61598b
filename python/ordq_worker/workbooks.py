"""One sheet of a workbook as CSV text, through calamine.

calamine gives the values. The sheet's XML is searched for what it does not tell: formulas without
values, far cells, and the merged cells of OpenDocument.
"""

from __future__ import annotations

import csv
import functools
import io
import platform
import re
import sys
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from ordq_worker.table_files import FileError, Request, folded, spelling

Rows = list[list[str]]
Range = tuple[tuple[int, int], tuple[int, int]]  # Its first and last (row, column), from 0.

MOST_TITLE_ROWS = 60
MOST_EMPTY_CELLS = 20_000_000  # calamine takes 32 bytes for each.
MOST_EMPTY_ROWS = 100_000
OPEN_DOCUMENT = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# A cell with content gives its column's letters, its row and its further attributes. One with a
# formula also gives the saved value.
CELL = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>]*)(?<!/)>'
FORMULA = CELL + rb"\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"


def column_number(letters: bytes) -> int:
    """From 0."""
    return functools.reduce(lambda number, letter: 26 * number + letter - 64, letters, 0) - 1


class Markup:
    """The XML of a workbook. It is empty for a binary one."""

    def __init__(self, path: str) -> None:
        self.archive = zipfile.ZipFile(path) if zipfile.is_zipfile(path) else None
        self.is_open_document = b"opendocument" in self.part("mimetype")

    def part(self, name: str) -> bytes:
        return self.archive.read(name) if self.archive and name in self.archive.namelist() else b""

    def sheet(self, name: str) -> bytes:
        """Of Office Open XML."""
        book, relations = self.part("xl/workbook.xml"), self.part("xl/_rels/workbook.xml.rels")
        if not book or not relations:
            return b""
        targets = {own.get("Id"): own.attrib["Target"] for own in ElementTree.fromstring(relations)}
        sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
        keys = next(own.attrib for own in sheets if own.get("name") == name)
        target = next(targets[value] for key, value in keys.items() if key.endswith("}id"))
        return self.part(target[1:] if target.startswith("/") else f"xl/{target}")

    def unsaved_cells(self, name: str) -> list[str]:
        """For each column, its last cell whose formula was never calculated, or else ""."""
        sheet = self.sheet(name)
        formulas = re.findall(FORMULA, sheet) if re.search(rb"[<:]f[ >]", sheet) else []
        # XlsxWriter saves 0 for each formula, and has Excel calculate them when it opens the file.
        has_zeros = b'fullCalcOnLoad="1"' in self.part("xl/workbook.xml")
        calculated = {letters for letters, _, _, value in formulas if value not in (b"", b"0")}
        cells = {
            column_number(letters): (letters + row).decode()
            for letters, row, attributes, value in formulas
            if (not value and b't="str"' not in attributes)
            or (has_zeros and letters not in calculated and value == b"0")
        }
        return [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]

    def refuse_far_cells(self, name: str) -> None:
        cells = re.findall(CELL, self.sheet(name))
        if not cells:
            return
        lowest, rightmost = cells[-1], max(cells, key=lambda cell: (len(cell[0]), cell[0]))
        rows = int(lowest[1])
        is_vast = rows * column_number(rightmost[0]) > MOST_EMPTY_CELLS + 10 * len(cells)
        if is_vast or rows > MOST_EMPTY_ROWS + len(cells):
            ends = (lowest, rightmost) if is_vast else (lowest,)
            far = dict.fromkeys((letters + row).decode() for letters, row, _ in ends)
            raise FileError(
                f"sheet `{name}` is nearly empty, but has cells as far as {' and '.join(far)}",
                "delete the rows and columns beyond the table, or choose another sheet with ",
                option="sheet",
            )

    def open_document_merges(self, name: str) -> Iterator[Range]:
        def count(element: ElementTree.Element, what: str) -> int:
            return int(element.get(f"{OPEN_DOCUMENT}number-{what}", 1))

        tables = ElementTree.fromstring(self.part("content.xml")).iter(f"{OPEN_DOCUMENT}table")
        table = next(own for own in tables if own.get(f"{OPEN_DOCUMENT}name") == name)
        top = 0
        for row in table.iter(f"{OPEN_DOCUMENT}table-row"):
            left = 0
            for cell in row:
                height, width = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if height * width > 1:
                    yield (top, left), (top + height - 1, left + width - 1)
                left += count(cell, "columns-repeated")
            top += count(row, "rows-repeated")


def texts_of(sheet: Any, count: int | None = None) -> Rows:
    """The first rows, each on one line and without the blank cells at its end."""
    rows = []
    for values in sheet.to_python(skip_empty_area=False, nrows=count):
        is_empty = values.count("") == len(values)
        row = [] if is_empty else [" ".join(spelling(value).splitlines()) for value in values]
        while row and not row[-1].strip():
            row.pop()
        rows.append(row)
    # In a sheet of one column, an empty row would be an empty cell.
    while rows and not rows[-1]:
        rows.pop()
    return rows


def header_row(rows: Rows, column: str) -> int | None:
    names = (list(map(folded, row)) for row in rows[:MOST_TITLE_ROWS])
    return next((i for i, own in enumerate(names) if column and folded(column) in own), None)


def chosen_sheet(book: Any, markup: Markup, request: Request) -> tuple[str, Any]:
    """The one that is named, or else the one with the column, or else the one with any cells."""
    from python_calamine import SheetTypeEnum

    names = [own.name for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
    chosen = [name for name in names if not request.sheet or folded(name) == folded(request.sheet)]
    sheets = {}
    for name in chosen:
        markup.refuse_far_cells(name)
        sheets[name] = book.get_sheet_by_name(name, load_merged_cells=not markup.is_open_document)
    if len(chosen) > 1:
        starts = {name: texts_of(sheet, MOST_TITLE_ROWS) for name, sheet in sheets.items()}
        filled = [name for name in chosen if any(starts[name])] or chosen[:1]
        chosen = [n for n in filled if header_row(starts[n], request.column) is not None] or filled
    if len(chosen) == 1:
        return chosen[0], sheets[chosen[0]]
    raise FileError(
        "several sheets could hold the table" if chosen else f"there is no sheet `{request.sheet}`",
        f"choose {' or '.join(f'`{name}`' for name in (chosen or names)[:20])} with ",
        option="sheet",
    )


def fill_merged_cells(rows: Rows, merges: list[Range], header: int) -> None:
    """A merged cell's value holds for all its rows, and below the header for all its columns too.
    A title or a note, which is alone in its row, stays in one cell."""
    for (top, left), (bottom, right) in sorted(merges):
        if top >= len(rows) or left >= len(rows[top]):
            continue
        is_alone = sum(map(bool, rows[top])) == 1
        if is_alone and right > left:
            continue
        end = right + 1 if top > header else left + 1
        for row in rows[top : bottom + 1]:
            row += [""] * (end - len(row))
            row[left:end] = [rows[top][left]] * (end - left)


def sheet_as_csv(request: Request) -> dict[str, Any]:
    """Each row takes one line, so that a line's number is that of its row."""
    if sys.version_info < (3, 11):  # noqa: UP036
        raise FileError(
            f"the reader of workbooks needs Python 3.11, and this is {platform.python_version()}",
            "name a newer interpreter in ORDQ_PYTHON, or save the sheet as CSV",
        )
    import python_calamine as calamine

    if not hasattr(calamine, "MergedCellsNotLoaded"):
        raise ImportError("this python-calamine is too old")
    try:
        with open(request.path, "rb") as file, calamine.load_workbook(file) as book:
            markup = Markup(request.path)
            name, sheet = chosen_sheet(book, markup, request)
    except calamine.PasswordError:
        raise FileError("the workbook has a password", "save a copy without one") from None
    rows = texts_of(sheet)
    merges = (
        markup.open_document_merges(name) if markup.is_open_document else sheet.merged_cell_ranges
    )
    fill_merged_cells(rows, list(merges), header_row(rows, request.column) or 0)
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    return {"text": text.getvalue(), "unsaved_cells": markup.unsaved_cells(name)}

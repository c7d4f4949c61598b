"""Stata's and SPSS's files, whose values have a code and perhaps a label."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ordq_worker.table_files import Request, TableFile, spelling

MOST_UNLABELLED_CODES = 12


@dataclass(frozen=True)
class Coded:
    """What a Stata or SPSS file stores, and the name that it goes by."""

    code: float | str
    name: str

    def __str__(self) -> str:
        return self.name


def with_names(codes: list[Any], labels: dict[Any, str]) -> list[Coded]:
    """A code goes by its label, or by `label (code)` if that alone would not tell it apart."""
    names = {code: spelling(code) for code in codes} | labels
    counts = Counter(name.casefold() for name in names.values())
    shared = {code for code, label in labels.items() if counts[label.casefold()] > 1}
    return [Coded(c, f"{names[c]} ({spelling(c)})" if c in shared else names[c]) for c in codes]


def is_scale(unlabelled: set[float], used: dict[float, str], declared: Collection[float]) -> bool:
    """Whether the `used` value labels only describe numbers, and stand for no other answer such as
    `refused`. They anchor a scale at both ends, or mark an open end, as `89 or older` does."""
    if not unlabelled:
        return False
    has_both_ends = min(unlabelled) - 1 in declared and max(unlabelled) + 1 in declared
    return all(
        (has_both_ends and not unlabelled.isdisjoint({code - 1, code + 1}))
        or re.match(re.escape(spelling(code)) + r" ?(\+|or |and )", label)
        for code, label in used.items()
    )


def with_value_labels(
    values: pd.Series, labels: dict[Any, str], ordered: bool
) -> tuple[pd.Series, str]:
    """The column, as categories if any of its values has a label, and its kind."""
    labels = {code: label.strip() for code, label in labels.items() if label.strip()}
    codes = sorted(values.dropna().unique().tolist()) if labels else []
    used = {code: labels[code] for code in codes if code in labels}
    if not used:
        return values, "text" if pd.api.types.infer_dtype(values) == "string" else "other"
    categories = pd.Categorical(values, codes, ordered)
    coded = pd.Series(categories.rename_categories(with_names(codes, labels)))
    if isinstance(codes[0], str):  # SPSS also labels texts.
        return coded, "category"
    unlabelled = set(codes) - set(used)
    if is_scale(unlabelled, used, labels):
        return coded, "scale"
    # A measurement with a label for `refused` has a word among its numbers.
    return coded, "other" if len(unlabelled) > MOST_UNLABELLED_CODES else "category"


def labelled_file(
    frame: pd.DataFrame, labels: dict[str, dict[Any, str]], nominal: Collection[str] = ()
) -> TableFile:
    columns = [
        with_value_labels(values, labels.get(name, {}), ordered=name not in nominal)
        for name, values in frame.items()
    ]

    def parts(positions: list[int], rows: int) -> Iterator[pd.DataFrame]:
        chosen = pd.DataFrame({j: columns[j][0] for j in positions}, frame.index)
        step = rows or len(frame) + 1
        return (chosen[first : first + step] for first in range(0, len(frame), step))

    return TableFile(list(frame.columns), [kind for _, kind in columns], parts)


def stata_file(request: Request) -> TableFile:
    if request.encoding:  # pandas takes Latin-1 for any file from before Stata 14.
        import pyreadstat

        frame, about = pyreadstat.read_dta(request.path, encoding=request.encoding)
        return labelled_file(frame, about.variable_value_labels)
    with pd.read_stata(request.path, convert_categoricals=False, iterator=True) as reader:
        frame, label_sets = reader.read(), reader.value_labels()
        # pandas has no public name for each variable's set of labels.
        names = vars(reader)["lbllist" if pd.__version__.startswith("1.") else "_lbllist"]
    labels = {column: label_sets.get(names[j], {}) for j, column in enumerate(frame)}
    return labelled_file(frame, labels)


def spss_file(request: Request) -> TableFile:
    import pyreadstat

    frame, about = pyreadstat.read_sav(request.path, encoding=request.encoding or None)
    nominal = {name for name, measure in about.variable_measure.items() if measure == "nominal"}
    return labelled_file(frame, about.variable_value_labels, nominal)

"""The keywords of `unfold` as the options of the command, and the objects that those then name."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ordq._data import Array, as_pandas, cell
from ordq._histograms import is_histogram, raw_histogram

TABLES = ("events", "data", "background_events")
HISTOGRAMS = ("response", "truth", "fakes", "efficiencies", "prior", "background")


def is_awkward(given: Any) -> bool:
    return type(given).__module__.startswith("awkward")


class Events:
    """A frame, a dict of arrays, an array of records or a tree of uproot, read column by column."""

    def __init__(self, given: Any, name: str) -> None:
        self.table = as_pandas(given)
        self.name = name
        kind = getattr(given, "dtype", None)
        fields = given.fields if is_awkward(given) else getattr(kind, "names", None)
        if fields is None and not hasattr(self.table, "keys"):
            raise ValueError(f"`{name}` must be a path, a data frame, a dict of arrays or a tree")
        self.keys = list(fields or self.table.keys())
        self.names = [str(key) for key in self.keys]

    def column(self, position: int) -> Array | list[str]:
        values = self.table[self.keys[position]]
        if callable(getattr(values, "array", None)):  # A branch of a tree.
            values = values.array(library="np")
        if is_awkward(values) and values.ndim == 1:
            values = values.to_numpy()
        if np.ndim(values) != 1 or any(np.ndim(value) > 0 for value in np.asarray(values)[:1]):
            raise ValueError(
                f"column `{self.names[position]}` of `{self.name}` must have one value per event"
            )
        series = pd.Series(as_pandas(values))
        if series.dtype.kind in "biuf":
            return np.ascontiguousarray(series.to_numpy(float, na_value=np.nan))
        return [cell(value) for value in series.tolist()]


def is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def dimensions_of(given: Any) -> int:
    return len(given.axes) if is_histogram(given) else np.ndim(given)


def edge_texts(given: Any) -> list[str]:
    """For each axis, its edges as the command takes them."""
    has_axes = not isinstance(given, str) and any(
        isinstance(entry, str) or np.ndim(entry) > 0 for entry in given
    )
    return [
        own if isinstance(own, str) else ",".join(repr(float(edge)) for edge in own)
        for own in (given if has_axes else [given])
    ]


class Inputs:
    """`options` has a path or a name in place of each object, which the other two hold by name."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.histograms: dict[str, dict[str, Any]] = {}
        self.tables: dict[str, Events] = {}
        self.options = {key: own for key, own in given.items() if own is not None}
        for key, own in self.options.items():
            self.options[key] = self.option(key, own)

    def option(self, key: str, given: Any) -> Any:
        if key in TABLES:
            return self.table(given, key)
        if key in HISTOGRAMS:
            return self.histogram(given, key)
        if key in ("edges", "measured_edges"):
            return edge_texts(given)
        if key in ("true", "measured", "missing"):
            return [str(entry) for entry in np.atleast_1d(np.array(given, dtype=object))]
        if key == "observed":
            names = [key] if len(given) == 1 else [f"{key} {i}" for i in range(len(given))]
            return list(map(self.histogram, given, names))
        if key == "variations":
            return [f"{name}={self.variation(own, str(name))}" for name, own in given.items()]
        if key == "theory":
            return self.theories(given)
        return given

    def unused(self, name: str) -> str:
        """A name without the marks that divide an option's value."""
        name = re.sub("[=,+]", " ", name).strip()
        while name in self.histograms or name in self.tables:
            name += "'"
        return name

    def table(self, given: Any, name: str) -> str:
        if is_path(given):
            return os.fsdecode(given)
        name = self.unused(name)
        self.tables[name] = Events(given, name)
        return name

    def histogram(self, given: Any, name: str) -> str:
        if is_path(given):
            return os.fsdecode(given)
        is_plain_tuple = isinstance(given, tuple) and not is_histogram(given)
        if is_plain_tuple and len({np.shape(part) for part in given}) > 1:
            raise ValueError(f"`{name}` holds counts and edges; give just the counts, and `edges`")
        name = self.unused(name)
        self.histograms[name] = raw_histogram(given)
        return name

    def variation(self, given: Any, name: str) -> str:
        """A tuple is up and down, unless it is a response and its truth, which has fewer axes."""
        if isinstance(given, list) and not any(isinstance(own, list | np.ndarray) for own in given):
            given = tuple(given)
        if not isinstance(given, tuple):
            hold = self.table if "events" in self.options else self.histogram
            return hold(given, f"variation {name}")
        if len(given) != 2:
            raise ValueError(f"variation `{name}` must be one simulation, or a pair of up and down")
        are_plain = not any(is_path(own) or isinstance(own, tuple) for own in given)
        first, second = given
        if (
            "events" not in self.options
            and are_plain
            and dimensions_of(first) > dimensions_of(second)
        ):
            return f"{self.variation(first, name)}+{self.histogram(second, f'truth of {name}')}"
        return f"{self.variation(first, f'{name} up')},{self.variation(second, f'{name} down')}"

    def theories(self, given: Any) -> list[str]:
        def is_whole(own: Any) -> bool:
            return is_path(own) or is_histogram(own) or isinstance(own, np.ndarray)

        if isinstance(given, list) and all(map(is_whole, given)):
            given = {f"theory {number}": own for number, own in enumerate(given, 1)}
        named = given if isinstance(given, Mapping) else {"theory": given}
        return [f"{name}={self.histogram(own, str(name))}" for name, own in named.items()]

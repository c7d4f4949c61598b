"""The numbers of an array or of any histogram, as src/unfold/raw_histogram.hpp takes them.

The command's worker has this module too, so it imports nothing of the package.
"""

from __future__ import annotations

import os
from typing import Any

import numpy as np


def is_histogram(given: Any) -> bool:
    """Whether it follows the Unified Histogram Interface, as those of hist and uproot do."""
    return hasattr(given, "axes") and hasattr(given, "variances")


def edges_of(axis: Any) -> Any:
    """Empty for an axis of categories."""
    if axis.traits.discrete:
        return np.empty(0)
    bounds = np.array(list(axis), dtype=float)
    return np.append(bounds[:, 0], bounds[-1, 1])


def titles_of(axis: Any) -> list[str]:
    """The axis's label and its name, as far as it has them."""
    if hasattr(axis, "member"):  # An axis of uproot.
        return [str(axis.member("fTitle"))]
    return [str(title) for key in ("label", "name") if (title := getattr(axis, key, ""))] or [""]


def raw_histogram(given: Any) -> dict[str, Any]:
    """A histogram gets an underflow and an overflow bin on each axis, empty where it lacks them."""
    if not is_histogram(given):
        sums, squares, gaps, axes = np.asarray(given, dtype=float), None, [], []
    else:
        axes = list(given.axes)
        try:
            sums, squares = given.values(flow=True), given.variances(flow=True)
            sides = ("underflow", "overflow")
            gaps = [[int(not getattr(axis.traits, side, True)) for side in sides] for axis in axes]
        except TypeError:  # The interface does not promise flow bins.
            sums, squares, gaps = given.values(), given.variances(), [[1, 1]] * len(axes)

    def padded(entries: Any) -> Any:
        return np.array(np.pad(entries, gaps) if axes else entries, dtype=float).ravel()

    shape = [len(axis) for axis in axes] or sums.shape
    edges = [edges_of(axis) for axis in axes] or [np.empty(0)] * len(shape)
    return {
        "sums": padded(sums),
        "squares": np.empty(0) if squares is None else padded(squares),
        "shape": np.array(shape, dtype=np.int64),
        "titles": [titles_of(axis)[0] for axis in axes] or [""] * len(shape),
        "row_title": " ".join(dict.fromkeys(titles_of(axes[0]))) if axes else "",
        "is_histogram": np.array(bool(axes), dtype=np.int64),
        "keeps_flow": np.array(bool(axes) and not np.any(gaps), dtype=np.int64),
        "is_profile": np.array(bool(axes) and given.kind == "MEAN", dtype=np.int64),
    } | {f"edges/{axis}": own for axis, own in enumerate(edges)}


def read_from_root(path: bytes, name: bytes) -> dict[str, Any]:
    """The histogram of this name or, without a name, the file's only one; or else what is wrong."""
    import uproot

    wanted = os.fsdecode(name)
    try:
        with open(path, "rb") as stream, uproot.open(stream) as file:
            found = file.keys(cycle=False, filter_classname="TH[123]*")
            if not wanted and len(found) == 1:
                wanted = found[0]
            if wanted and wanted in file and is_histogram(file[wanted]):
                return raw_histogram(file[wanted])
    except Exception as error:  # uproot raises many kinds for a damaged file.
        reason = str(error).partition("\n")[0]
        return {"cause": f"uproot cannot read the file: {reason}", "fix": "check that it is whole"}
    listed = ", ".join(f"`{key}`" for key in found[:20]) or "none"
    return {
        "cause": f"the file has no histogram `{wanted}`" if wanted else "no histogram is named",
        "fix": f"write `FILE.root:NAME`; its histograms are {listed}",
    }

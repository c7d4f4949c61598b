"""Arrays and the histograms of uproot and hist, in the form that an unfolding takes."""

import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordq._data import Array
from ordq.quantifier import QuantifierWarning


@dataclass(frozen=True)
class Weights:
    """Sums of weights, and of their squares."""

    sums: Array
    squares: Array

    def __post_init__(self) -> None:
        for name in ("sums", "squares"):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), dtype=float))

    @staticmethod
    def zeros(*shape: int) -> "Weights":
        return Weights(np.zeros(shape), np.zeros(shape))

    def __getitem__(self, index: Any) -> "Weights":
        return Weights(self.sums[index], self.squares[index])

    def column_sums(self) -> "Weights":
        return Weights(self.sums.sum(axis=0), self.squares.sum(axis=0))


def is_histogram(given: Any) -> bool:
    return hasattr(given, "axes") and hasattr(given, "variances")


def edges_of(given: Any, axis: int = 0) -> Array | None:
    """Nothing for an array, or for an axis of categories."""
    if not is_histogram(given) or given.axes[axis].traits.discrete:
        return None
    bounds = np.array(list(given.axes[axis]), dtype=float)
    return np.append(bounds[:, 0], bounds[-1, 1])


def same_edges(first: Array | None, second: Array | None) -> bool:
    """Unknown edges match any. ROOT may keep them in single precision."""
    if first is None or second is None:
        return True
    if first.shape != second.shape:
        return False
    widths = np.diff(first)
    return bool((abs(first - second) <= 1e-3 * np.append(widths, widths[-1])).all())


def numbers_of(given: Any, name: str, dimensions: int) -> Array:
    if isinstance(given, tuple) and len({np.shape(part) for part in given}) > 1:
        raise ValueError(f"`{name}` holds counts and edges; give just the counts, and `edges`")
    values = np.ascontiguousarray(given.values() if is_histogram(given) else given, dtype=float)
    if values.ndim != dimensions:
        raise ValueError(f"`{name}` has {values.ndim} dimensions, and needs {dimensions}")
    if not (abs(values) < 1e100).all():
        raise ValueError(f"`{name}` holds NaN, an infinity or a number beyond 1e100")
    return values


def counts_of(given: Any, name: str, size: int, edges: Array | None) -> Array:
    """A number of at least 0 for each of `size` bins with these edges."""
    values = numbers_of(given, name, 1)
    if len(values) != size or not same_edges(edges_of(given), edges):
        raise ValueError(f"`{name}` is on other bins than the response, which has {size} there")
    if (values < 0).any():
        raise ValueError(
            f"`{name}` is negative in bin {values.argmin()}; set it to 0, or merge bins"
        )
    return values


def weights_of(given: Any, flow: bool = False) -> Weights:
    """Without squares of their own, whole numbers count events and others are exact."""
    sums = np.asarray(given.values(flow=flow) if is_histogram(given) else given, dtype=float)
    squares = given.variances(flow=flow) if is_histogram(given) else None
    if squares is None or np.array_equal(squares, sums):
        squares = abs(sums) * np.array_equal(sums, sums.round())
    return Weights(sums, squares)


def with_flow(histogram: Any) -> Weights:
    """With an underflow and an overflow bin on each axis, empty where the axis lacks them."""
    stored = weights_of(histogram, flow=True)
    gaps = [
        [int(not getattr(axis.traits, side, True)) for side in ("underflow", "overflow")]
        for axis in histogram.axes
    ]
    return Weights(np.pad(stored.sums, gaps), np.pad(stored.squares, gaps))


def refuse_transposed(response: Any, observed: Any) -> None:
    if not is_histogram(response):
        return
    axis = response.axes[0]
    is_root = hasattr(axis, "member")
    title = (
        axis.member("fTitle")
        if is_root
        else f"{getattr(axis, 'name', '')} {getattr(axis, 'label', '')}"
    )
    fits = [same_edges(edges_of(observed), edges_of(response, number)) for number in (0, 1)]
    if fits == [False, True] or {"true", "truth", "gen"} & set(re.findall("[a-z]+", title.lower())):
        raise ValueError(
            "the response looks transposed; its first axis must be the measured one, "
            "and its second the true one"
        )


@dataclass(frozen=True)
class Response:
    """What a simulation says of a detector. Only `observed` counts unless it `is_simulated`."""

    observed: Weights
    lost: Weights
    fakes: Weights
    is_simulated: bool
    margin: int = 0  # The bins at each end that stand for the true axis's flow.


def lost_with_margin(histogram: Any, observed: Weights, lost: Weights) -> Weights:
    """A flow bin stands for the next bin of the axis, so its size carries on the simulated
    spectrum. `observed` has the flow bins, and `lost` does not."""
    edges = edges_of(histogram, 1)
    seen = observed.sums.sum(axis=0)
    widths = np.ones(len(lost.sums)) if edges is None else np.diff(edges)
    generated = seen[1:-1] + lost.sums
    ends, inner = [0, -1], [1, -2]
    slopes = generated[ends] * widths[inner] / (generated[inner] * widths[ends]).clip(1e-100)
    first, last = (generated[ends] * slopes.clip(0.1, 10) - seen[ends]).clip(0)
    return Weights(np.r_[first, lost.sums, last], np.pad(lost.squares, 1))


def response_of(given: Any, truth: Any, fakes: Any, name: str) -> Response:
    cells, bins = numbers_of(given, name, 2).shape
    if bins < 2:
        raise ValueError(f"`{name}` needs at least two true bins")
    is_simulated = is_histogram(given) or truth is not None or fakes is not None
    if is_histogram(given):
        whole = with_flow(given)
        observed, lost = whole[1:-1, 1:-1], whole[[0, -1], 1:-1].column_sums()
    else:
        observed, lost = weights_of(given), Weights.zeros(bins)
    if not is_simulated and (observed.sums < 0).any():
        raise ValueError(f"`{name}` has a negative cell; set it to 0, or merge bins")
    if truth is not None:
        seen, all_events = observed.column_sums(), weights_of(truth)
        missing = counts_of(truth, "truth", bins, edges_of(given, 1)) - seen.sums
        if (missing < -1e-4 * abs(seen.sums)).any():
            raise ValueError(
                f"`truth` has fewer events than `{name}` in some bin; it must hold all that were "
                "simulated, and the response needs a column for each true bin"
            )
        lost = Weights(missing.clip(0), (all_events.squares - seen.squares).clip(0))
    if fakes is not None:
        counts_of(fakes, "fakes", cells, edges_of(given))
    if is_simulated and not observed.squares.any() and observed.sums.any():
        warnings.warn(
            f"`{name}` has no squared weights, so it is taken as exact",
            QuantifierWarning,
            stacklevel=3,
        )
    faked = Weights.zeros(cells) if fakes is None else weights_of(fakes)
    if not is_histogram(given):
        return Response(observed, lost, faked, is_simulated)
    return Response(whole[1:-1], lost_with_margin(given, whole[1:-1], lost), faked, True, margin=1)

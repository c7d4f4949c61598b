"""Arrays and the histograms of uproot and hist, in the form that an unfolding takes."""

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
    if values.size == 0:
        raise ValueError(f"`{name}` is empty")
    if not (abs(values) < 1e100).all():
        raise ValueError(f"`{name}` holds NaN, an infinity or a number beyond 1e100")
    return values


def counts_of(given: Any, name: str, edges: Array | None, size: int | None = None) -> Array:
    """The values of a list, or of a histogram that must have these edges."""
    values = numbers_of(given, name, 1)
    if not same_edges(edges_of(given), edges) or size not in (None, len(values)):
        raise ValueError(
            f"`{name}` is on other bins than the response; check that this is not transposed, "
            "as its first axis must be the measured one"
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


def row_title_of(response: Any) -> str:
    if not is_histogram(response):
        return ""
    axis = response.axes[0]
    if hasattr(axis, "member"):  # An axis of uproot.
        return str(axis.member("fTitle"))
    return f"{getattr(axis, 'name', '')} {getattr(axis, 'label', '')}".strip()


@dataclass(frozen=True)
class Response:
    """What a simulation says of a detector. Only `observed` counts unless it `is_simulated`."""

    observed: Weights
    lost: Weights
    fakes: Weights
    is_simulated: bool
    flow_bins: int = 0  # At each end of the true axis.


def lost_with_flow(histogram: Any, observed: Weights, lost: Weights) -> Weights:
    """A flow bin stands for one more bin of the axis, so its simulated events are extrapolated
    from its neighbours. `observed` has the flow bins, and `lost` does not."""
    edges = edges_of(histogram, 1)
    seen = observed.sums.sum(axis=0)
    widths = np.ones(len(lost.sums)) if edges is None else np.diff(edges)
    generated = seen[1:-1] + lost.sums
    ends, inner = np.array([0, -1]), np.array([1, -2]) % len(generated)
    slopes = generated[ends] * widths[inner] / (generated[inner] * widths[ends]).clip(1e-100)
    first, last = (generated[ends] * slopes.clip(0.1, 10) - seen[ends]).clip(0)
    return Weights(np.r_[first, lost.sums, last], np.pad(lost.squares, 1))


def response_of(given: Any, truth: Any, fakes: Any, name: str) -> Response:
    cells, bins = numbers_of(given, name, 2).shape
    is_simulated = is_histogram(given) or truth is not None or fakes is not None
    if is_histogram(given):
        whole = with_flow(given)
        observed, lost = whole[1:-1, 1:-1], whole[[0, -1], 1:-1].column_sums()
    else:
        observed, lost = weights_of(given), Weights.zeros(bins)
    if truth is not None:
        seen, all_events = observed.column_sums(), weights_of(truth)
        missing = counts_of(truth, "truth", edges_of(given, 1), bins) - seen.sums
        if (missing < -1e-4 * abs(seen.sums)).any():
            raise ValueError(
                f"`truth` has fewer events than `{name}` in some bin; it must hold all that were "
                "simulated, and the response needs a column for each true bin"
            )
        lost = Weights(missing.clip(0), (all_events.squares - seen.squares).clip(0))
    if fakes is not None:
        counts_of(fakes, "fakes", edges_of(given), cells)
    if is_simulated and not observed.squares.any() and observed.sums.any():
        warnings.warn(
            f"`{name}` has no squared weights, so it is taken as exact",
            QuantifierWarning,
            stacklevel=3,
        )
    faked = Weights.zeros(cells) if fakes is None else weights_of(fakes)
    if not is_histogram(given):
        return Response(observed, lost, faked, is_simulated)
    return Response(whole[1:-1], lost_with_flow(given, whole[1:-1], lost), faked, True, flow_bins=1)

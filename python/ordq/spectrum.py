"""The result of an unfolding."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from ordq._data import Array


@dataclass(frozen=True, eq=False)
class Axis:
    """A PlottableAxis of the Unified Histogram Interface, which holds each bin's two edges."""

    edges: Array
    label: str

    @property
    def traits(self) -> SimpleNamespace:
        return SimpleNamespace(circular=False, discrete=False)

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __getitem__(self, index: int) -> tuple[float, float]:
        return float(self.edges[:-1][index]), float(self.edges[1:][index])

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return (self[index] for index in range(len(self)))


@dataclass(frozen=True, eq=False)
class TheoryTest:
    """A theory's expected counts in the cells, and their goodness of fit to the observed ones."""

    folded: Array
    chi_square: float
    freedom: int
    p_value: float


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The result of `unfold`. Its arrays have an entry for each bin; the last axis varies fastest.

    It is also a histogram of the Unified Histogram Interface, which uproot writes and mplhep draws.

    Attributes
    ----------
    counts, low, high
        The events of each true bin, and their interval.
    shares, share_low, share_high
        The counts and their interval as shares of all bins.
    level
        The level of the intervals.
    statistical_only
        Whether the intervals and errors are only statistical, and leave out the bias of smoothing.
    axes
        The true axes, each with its `edges`, which are 0, 1, 2 and so on if none were given.
    parts
        The covariance of the counts by its source, which is `data`, `response`, `background`,
        `smoothing` or the name of a variation.
    shifts
        By variation, the change of the counts under it, or under each of a pair.
    theories
        By name, the `folded` counts of a theory, and its `chi_square`, `freedom` and `p_value`.
    refolded, chi_square
        The counts that the estimate predicts for the cells, and their misfit.
    chosen
        An automatic strength, such as `max_iter=7`, or else empty.
    bias, coverage
        The relative bias of the counts and the coverage of their intervals in the toy experiments;
        empty without toys.
    messages
        The notes and warnings of the unfolding.
    """

    counts: Array
    low: Array
    high: Array
    shares: Array
    share_low: Array
    share_high: Array
    refolded: Array
    bias: Array
    coverage: Array
    level: float
    statistical_only: bool
    axes: tuple[Axis, ...]
    parts: dict[str, Array]
    shifts: dict[str, tuple[Array, ...]]
    theories: dict[str, TheoryTest]
    chi_square: float
    chosen: str
    messages: list[str]
    _hepdata: list[str] = field(repr=False)

    kind = "COUNT"

    @property
    def edges(self) -> Any:
        """The edges of the true bins, or for several axes a tuple with those of each."""
        edges = tuple(axis.edges for axis in self.axes)
        return edges[0] if len(edges) == 1 else edges

    @property
    def covariance(self) -> Array:
        """The covariance matrix of the counts, which is the sum of `parts`."""
        return np.asarray(sum(self.parts.values()))

    @property
    def errors(self) -> Array:
        """The standard deviations of the counts."""
        return np.asarray(np.sqrt(self.variances().ravel()))

    @property
    def densities(self) -> Array:
        """Events per unit of the true value, or of the product of several."""
        volumes = functools.reduce(np.multiply.outer, [np.diff(axis.edges) for axis in self.axes])
        return np.asarray(self.counts / volumes.ravel())

    def values(self) -> Array:
        """The counts, with a dimension for each axis."""
        return self.counts.reshape([len(axis) for axis in self.axes])

    def variances(self) -> Array:
        """The variances of the counts, with a dimension for each axis."""
        return np.asarray(self.covariance.diagonal().clip(0).reshape(self.values().shape))

    def to_numpy(self) -> tuple[Array, ...]:
        """The counts and each axis's edges, as `numpy.histogram` and `histogram2d` give them."""
        arrays = HistogramTuple((self.values(), *(axis.edges for axis in self.axes)))
        arrays.spectrum = self
        return arrays

    def to_hepdata(self, density: bool = False) -> str:
        """The YAML of a HEPData table of the counts or the densities, with the errors by source."""
        return self._hepdata[density]


class HistogramTuple(tuple[Array, ...]):
    """Counts and edges that are a histogram too, so that uproot writes them with their errors."""

    spectrum: Spectrum

    def __getattr__(self, name: str) -> Any:
        if name not in ("axes", "kind", "values", "variances", "counts"):
            raise AttributeError(name)
        return getattr(self.spectrum, name)


def spectrum_of(fields: dict[str, Any]) -> Spectrum:
    """From what src/python/unfolding.cpp returns for one sample."""
    vectors = {name: np.frombuffer(own) for name, own in fields["vectors"].items()}
    bins = len(vectors["counts"])
    arrays: dict[str, Any] = vectors | {
        "axes": tuple(map(Axis, map(np.frombuffer, fields["edges"]), fields["titles"])),
        "parts": {
            name: np.frombuffer(own).reshape(bins, bins) for name, own in fields["parts"].items()
        },
        "shifts": {
            name: tuple(np.frombuffer(side) for side in sides if side)
            for name, sides in fields["shifts"].items()
        },
        "theories": {
            name: TheoryTest(np.frombuffer(folded), *test)
            for name, (folded, *test) in fields["theories"].items()
        },
    }
    plain = ["level", "statistical_only", "chi_square", "chosen", "messages"]
    return Spectrum(**arrays, **{key: fields[key] for key in plain}, _hepdata=fields["hepdata"])

"""A broad family of random spectra and detectors, with edges, lines and bends.

Each axis runs from 0 to 1 over the bins, and its values are those or their exponentials.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr

Array = NDArray[np.float64]
Shape = Callable[[Array], Array]
Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def continuum(rng: Rng) -> Shape:
    fall, bow, ripple = rng.uniform(0, 8), rng.normal(0, 1.5), rng.exponential(0.05)
    index, start, period = rng.uniform(1.5, 4), rng.uniform(0.3, 1), rng.uniform(0.3, 1)
    centres, widths = rng.uniform(0.15, 0.85, 2), rng.uniform(0.07, 0.25, 2)
    second, floor = rng.uniform(0.2, 1) * (rng.random() < 0.5), log_uniform(rng, 0.003, 0.3)

    def humps(u: Array) -> Array:
        normals = np.exp(-(((u[:, None] - centres) / widths) ** 2) / 2)
        return np.asarray(normals @ [1, second] + floor)

    shapes: list[Shape] = [
        lambda u: np.exp(-fall * u),
        lambda u: np.exp(
            -fall * u + bow * (u - 0.5) ** 2 + ripple * np.sin(2 * np.pi * u / period)
        ),
        lambda u: (u + start).clip(start / 2) ** (-2 * index),
        lambda u: np.exp(-fall / 2 * u - np.exp((u - start) / period * 2).clip(max=50)),
        humps,
    ]
    return shapes[rng.integers(len(shapes))]


def with_line(rng: Rng, shape: Shape, bin_width: float) -> Shape:
    centre, width = rng.uniform(0.1, 0.9), bin_width * log_uniform(rng, 0.2, 1.5)
    height, kind = log_uniform(rng, 0.15, 5), rng.choice(["normal", "normal", "resonance", "dip"])

    def lined(u: Array) -> Array:
        squares = ((u - centre) / width) ** 2
        profile = 1 / (1 + squares) if kind == "resonance" else np.exp(-squares / 2)
        if kind == "dip":
            return shape(u) * (1 - height / (1 + height) * profile)
        return shape(u) + height * shape(np.array([centre])) * profile

    return lined


def with_edge(rng: Rng, shape: Shape, bin_width: float) -> Shape:
    is_end = rng.random() < 0.3
    place = rng.uniform(0.6, 0.95) if is_end else rng.uniform(0.05, 0.45)
    if rng.random() < 0.3:
        place = round(place / bin_width) * bin_width
    width, power, step = (
        bin_width * log_uniform(rng, 0.2, 1.5),
        rng.uniform(0.5, 2),
        rng.uniform(0.2, 0.7),
    )
    rises: list[Callable[[Array], Any]] = [
        lambda d: 1.0 * (d > 0),
        lambda d: ndtr(d / width),
        lambda d: (-np.expm1(-d.clip(0) / (2 * width))) ** power,
        lambda d: np.where(d > 0, 1, step),
    ]
    rise = rises[rng.integers(len(rises))]
    return lambda u: shape(u) * rise(place - u if is_end else u - place)


def with_bend(rng: Rng, shape: Shape, bin_width: float) -> Shape:
    place, width = rng.uniform(0.2, 0.8), bin_width * log_uniform(rng, 0.02, 1)
    change = log_uniform(rng, 1, 8) * rng.choice([-1, -1, 0.6])
    return lambda u: shape(u) * np.exp(change * width * np.logaddexp(0, (u - place) / width))


@dataclass
class Axis:
    """The true spectrum, a simulation of another shape, and the detector, along one axis."""

    edges: Array
    cell_edges: Array
    decades: float  # 0 for a linear axis.
    fine_edges: Array
    density: Shape
    simulated_density: Shape
    resolution: Shape
    efficiency: Shape
    shift: float
    tails: float
    features: str

    @staticmethod
    def drawn(rng: Rng, bins: int, points_per_bin: int, feature_chance: float) -> "Axis":
        growth = rng.uniform(1, 2.5) if rng.random() < 0.2 else 1
        edges = np.r_[0, np.cumsum(np.geomspace(1, growth, bins))]
        edges /= edges[-1]
        cells = bins * (2 if rng.random() < 0.65 else 1)
        base = density = continuum(rng)
        features = ""
        for letter, add in zip("LLEB", [with_line, with_line, with_edge, with_bend], strict=True):
            if rng.random() < feature_chance * (0.6 if letter == "L" else 1):
                density, features = add(rng, density, 1 / bins), features + letter
        tilt, bow = rng.uniform(0.5, 3) * rng.choice([-1, 1, 1]), rng.normal(0, 0.7)
        fall = rng.uniform(0, 4)
        # A generator's own spectrum, a model without the features, or one that has them.
        model: Shape = [
            lambda u: np.exp(-(fall + tilt) * u),
            base,
            lambda u: density(u) + 0.03 * base(u),
        ][rng.choice(3, p=[0.45, 0.35, 0.2])]
        width, widening = log_uniform(rng, 0.25, 1.2) / bins, rng.uniform(-0.3, 0.7)
        plateau, onset = rng.uniform(0.5, 1), rng.uniform(-0.1, 0.2) if rng.random() < 0.4 else -9
        # Some spectra end at an edge, as a transverse momentum does at 0.
        reach = np.where(rng.random(2) < 0.3, 0, min(6 * width, 0.4))
        outside = [np.linspace(0, own, int(own * bins * points_per_bin) + 1)[1:] for own in reach]
        inside = np.interp(np.linspace(0, bins, bins * points_per_bin + 1), range(bins + 1), edges)
        return Axis(
            edges=edges,
            cell_edges=np.interp(np.linspace(0, bins, cells + 1), range(bins + 1), edges),
            decades=rng.uniform(1, 3) if rng.random() < 0.35 else 0,
            fine_edges=np.r_[-outside[0][::-1], inside, 1 + outside[1]],
            density=density,
            simulated_density=lambda u: model(u) * np.exp(tilt * u + bow * (u - 0.5) ** 2),
            resolution=lambda u: width * np.exp(widening * (u - 0.5)),
            efficiency=lambda u: plateau * expit((u - onset) / 0.1),
            shift=rng.normal(0, 0.3) * width,
            tails=rng.uniform(0.02, 0.1) * (rng.random() < 0.3),
            features=features,
        )

    def values(self, u: Array) -> Array:
        return np.asarray(10 ** (self.decades * u) if self.decades else u)

    @property
    def points(self) -> Array:
        return (self.fine_edges[1:] + self.fine_edges[:-1]) / 2

    def response(self) -> Array:
        """Cells x points. A share `tails` of the events is smeared three times as far."""
        gaps = self.cell_edges[:, None] - self.points - self.shift
        widths = self.resolution(self.points)
        spread = np.diff(self.fine_edges) / 12**0.5
        below = (1 - self.tails) * ndtr(gaps / np.hypot(widths, spread)) + self.tails * ndtr(
            gaps / (3 * widths)
        )
        return np.asarray(np.diff(below, axis=0) * self.efficiency(self.points))

    def measure(self, rng: Rng, u: Array) -> Array:
        widths = self.resolution(u) * np.where(rng.random(len(u)) < self.tails, 3, 1)
        measured = u + self.shift + widths * rng.standard_normal(len(u))
        return np.where(rng.random(len(u)) < self.efficiency(u), measured, np.nan)

    def bin_sums(self) -> Array:
        """Bins x points."""
        bins = np.digitize(self.points, self.edges)
        return np.asarray(bins == np.arange(1, len(self.edges))[:, None], float)


def transformed(values: Array, matrices: list[Array]) -> Array:
    """Applies one matrix along each axis."""
    for matrix in matrices:
        values = np.tensordot(values, matrix, (0, 1))
    return values.ravel()


class Experiment:
    """One spectrum with its detector. Without `bins` it has one axis of 6 to 30."""

    def __init__(self, seed: int, bins: tuple[int, ...] = ()) -> None:
        self.seed = seed
        rng = np.random.default_rng([seed, *bins])
        bins = bins or (round(log_uniform(rng, 6, 30)),)
        is_flat = len(bins) == 1
        self.axes = [Axis.drawn(rng, own, 40 if is_flat else 12, 0.35 / len(bins)) for own in bins]
        events = (
            log_uniform(rng, 1e3, 2e5) if is_flat else log_uniform(rng, 100, 1000) * np.prod(bins)
        )
        self.features = "".join(axis.features for axis in self.axes)
        coordinates = np.meshgrid(*(axis.points for axis in self.axes), indexing="ij", sparse=True)

        def counts(shapes: list[Shape]) -> Array:
            along = [
                shape(axis.points) * np.diff(axis.fine_edges)
                for shape, axis in zip(shapes, self.axes, strict=True)
            ]
            product = reduce(np.multiply.outer, along)
            if is_flat:
                return product
            x, y = coordinates[0] - 0.5, coordinates[1] - 0.5
            twist = rng.normal(0, 3) * x * y + rng.normal(0, 0.1) * np.sin(
                rng.normal(0, 4) * x + rng.normal(0, 4) * y
            )
            return np.asarray(product * np.exp(twist))

        self.true = counts([axis.density for axis in self.axes])
        self.simulated = counts([axis.simulated_density for axis in self.axes])
        if not is_flat and rng.random() < 0.3:
            distances = sum(
                ((u - rng.uniform(0.2, 0.8)) * own / rng.uniform(0.5, 2)) ** 2
                for u, own in zip(coordinates, bins, strict=True)
            )
            self.true *= 1 + log_uniform(rng, 0.3, 3) * np.exp(-distances / 2)
            self.features += "P"
        self.true *= events / self.in_bins(self.true).sum()
        # Ten times the data, within limits that keep the benchmark quick.
        self.simulated *= min(
            np.clip(10 * events, 1e5, 1e6) / self.in_bins(self.simulated).sum(),
            2e6 / self.simulated.sum(),
        )

    def in_bins(self, fine: Array) -> Array:
        return transformed(fine, [axis.bin_sums() for axis in self.axes])

    @cached_property
    def truth(self) -> Array:
        return self.in_bins(self.true)

    @cached_property
    def expected(self) -> Array:
        return transformed(self.true, [axis.response() for axis in self.axes])

    def edges(self) -> list[Array]:
        return [axis.values(axis.edges) for axis in self.axes]

    def cell_edges(self) -> list[Array]:
        return [axis.values(axis.cell_edges) for axis in self.axes]

    def toys(self, count: int) -> Array:
        rng = np.random.default_rng([self.seed, 1])
        return rng.poisson(self.expected, (count, len(self.expected))).astype(float)

    def simulate(self, rng: Rng) -> tuple[list[Array], list[Array]]:
        """The true and the measured values on each axis. Those of a lost event are NaN."""
        counts = rng.poisson(self.simulated)
        places = np.unravel_index(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape)
        true, measured = [], []
        for axis, own in zip(self.axes, places, strict=True):
            u = axis.fine_edges[own] + np.diff(axis.fine_edges)[own] * rng.random(len(own))
            true.append(axis.values(u))
            measured.append(axis.values(axis.measure(rng, u)))
        return true, measured

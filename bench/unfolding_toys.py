"""Toy experiments on the spectra of spectra.py, unfolded by ordq and by IBU."""

import warnings
from functools import cached_property
from typing import Any

import hist
import numpy as np
import ordq
from ordq.unfolding import _spectra
from spectra import Array, Experiment

ROUTES = ["events", "histograms"]
FEWEST_EVENTS = 5  # A bin that expects fewer has no useful relative error.


class Analysis:
    """An experiment with one simulation, as a list of events and as histograms."""

    def __init__(self, experiment: Experiment, simulation: int = 0) -> None:
        self.experiment = experiment
        self.true, self.measured = experiment.simulate(
            np.random.default_rng([experiment.seed, 2, simulation])
        )

    @cached_property
    def histograms(self) -> tuple[Any, Any]:
        """The response, with flow bins, and all simulated events."""
        cells = [hist.axis.Variable(edges) for edges in self.experiment.cell_edges()]
        bins = [hist.axis.Variable(edges) for edges in self.experiment.edges()]
        seen = np.isfinite(self.measured).all(axis=0)
        columns = [column[seen] for column in self.measured + self.true]
        return hist.Hist(*cells, *bins).fill(*columns), hist.Hist(*bins).fill(*self.true)

    def as_histograms(self) -> "Analysis":
        """Forgets the events, which take much memory."""
        _ = self.histograms
        self.true, self.measured = [], []
        return self

    def keywords(self, route: str) -> dict[str, Any]:
        if route == "histograms":
            return dict(zip(["response", "truth"], self.histograms, strict=True))
        true = {f"t{axis}": column for axis, column in enumerate(self.true)}
        measured = {f"m{axis}": column for axis, column in enumerate(self.measured)}
        return {
            "events": true | measured,
            "true": list(true),
            "measured": list(measured),
            "edges": self.experiment.edges(),
            "measured_edges": self.experiment.cell_edges(),
        }

    def unfold(self, route: str, toys: list[Any], **options: Any) -> list[ordq.Spectrum]:
        with warnings.catch_warnings(action="ignore"):
            return list(_spectra(observed=toys, **self.keywords(route), **options))

    def error_of(self, estimates: Array) -> float:
        """The root mean square of the relative errors."""
        truth = self.experiment.truth
        filled = truth >= FEWEST_EVENTS
        return float(np.sqrt(np.mean((estimates[:, filled] / truth[filled] - 1) ** 2)))

    def best_ibu(self, toys: Array, is_flat: bool = False) -> float:
        """From the simulation's spectrum or a flat one, with the steps that suit all toys best."""
        response, truth = self.histograms
        inside = (slice(1, -1),) * truth.ndim
        generated = truth.values(flow=True).ravel()
        reported = np.arange(generated.size).reshape(truth.axes.extent)[inside].ravel()
        chances = response.values(flow=True)[inside].reshape(-1, generated.size) / generated.clip(1)
        efficiencies = chances.sum(axis=0).clip(1e-100)
        estimates = np.tile(1.0 * (generated > 0) if is_flat else generated, (len(toys), 1))
        errors: list[float] = []
        while len(errors) < 1000 and (len(errors) < 20 or len(errors) < 3 * np.argmin(errors)):
            estimates *= (toys / (estimates @ chances.T).clip(1e-100)) @ chances / efficiencies
            errors.append(self.error_of(estimates[:, reported]))
        return min(errors)

    def covered(self, spectra: list[ordq.Spectrum]) -> Array:
        """Each bin's coverage."""
        truth = self.experiment.truth
        held = [(own.low.ravel() <= truth) & (truth <= own.high.ravel()) for own in spectra]
        return np.asarray(np.mean(held, axis=0))


def counts_of(spectra: list[ordq.Spectrum]) -> Array:
    return np.array([own.counts.ravel() for own in spectra])

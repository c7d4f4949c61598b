"""Unfolding of arrays, and of the histograms of uproot and hist."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from ordq import _core
from ordq._arguments import arguments_of
from ordq._data import Array
from ordq._histograms import (
    Response,
    counts_of,
    edges_of,
    is_histogram,
    numbers_of,
    response_of,
    row_title_of,
    same_edges,
    weights_of,
)
from ordq.quantifier import QuantifierWarning


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The result of `unfold`. Its intervals have a level of 95%.

    Attributes
    ----------
    counts, low, high
        The events of each true bin, and their interval.
    shares, share_low, share_high
        The counts and their interval as shares of all bins.
    edges
        The edges of the true bins; 0, 1, 2 and so on if none were given.
    parts
        The covariance of the counts by its source, which is `data`, `response`, `background`,
        `smoothing` or the name of a variation.
    refolded, chi_square
        The counts that the estimate predicts for the cells, and their misfit.
    chosen
        An automatic strength, such as `max_iter=7`, or else empty.
    bias, coverage
        The relative bias of the counts and the coverage of their intervals in the toy experiments;
        empty without toys.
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
    edges: Array
    parts: dict[str, Array]
    chi_square: float
    chosen: str

    @property
    def covariance(self) -> Array:
        """The covariance matrix of the counts, which is the sum of `parts`."""
        return np.asarray(sum(self.parts.values()))

    @property
    def errors(self) -> Array:
        """The standard deviations of the counts."""
        return np.asarray(np.sqrt(self.covariance.diagonal().clip(0)))

    @property
    def densities(self) -> Array:
        """Events per unit of the true value."""
        return np.asarray(self.counts / np.diff(self.edges))

    def to_numpy(self) -> tuple[Array, Array]:
        """Counts and edges, as `numpy.histogram` gives them and uproot writes them."""
        return self.counts, self.edges


def varied_response(name: str, given: Any, nominal: Any, truth: Any, fakes: Any) -> Response:
    if isinstance(given, tuple):
        given, truth = given
    if not all(same_edges(edges_of(given, axis), edges_of(nominal, axis)) for axis in (0, 1)):
        raise ValueError(f"variation `{name}` is on other bins than the response")
    if is_histogram(given) != is_histogram(nominal):
        raise ValueError(
            f"variation `{name}` and the response must both be histograms, or both arrays"
        )
    return response_of(given, truth, fakes, f"variation {name}")


def unfold(
    response: Any,
    observed: Any,
    *,
    truth: Any = None,
    fakes: Any = None,
    efficiencies: Any = None,
    edges: Any = None,
    background: Any = None,
    background_error: float = 0,
    variations: Mapping[str, Any] | None = None,
    method: str = "smooth",
    prior: Any = None,
    toys: int = 0,
    plot: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    **params: Any,
) -> Spectrum:
    """Estimates the spectrum behind the observed counts. Each input is an array or a histogram.

    Parameters
    ----------
    response
        Simulated events by measured cell (rows, or the first axis) and by true bin. A histogram's
        flow bins hold the events that are measured or generated outside its range.
    observed
        The counts to unfold, by cell.
    truth
        All simulated events by true bin, the lost ones too.
    fakes
        Simulated events without a true one, by cell.
    efficiencies
        For an array, each bin's exact probability of being observed, in place of `truth` and
        `fakes`.
    edges
        The edges of the true bins, if the response is an array.
    background
        The counts to expect in each cell from other causes.
    background_error
        The relative error of the background's size.
    variations
        Systematic variations by name. Each is another response, or a pair of a response and its
        truth.
    method
        One of "smooth", "ibu", "run", "o-acc" and "acc".
    prior
        The shares from which "ibu" starts.
    **params
        Hyperparameters of the method, such as `max_iter=4`.
    toys
        The number of toy experiments in a closure test.
    n_jobs
        The number of threads, counted as scikit-learn does.
    plot
        The path of an SVG or PDF file to write.
    """
    nominal = response_of(response, truth, fakes, "response")
    known = (
        edges_of(response, 1),
        edges_of(truth),
        None if edges is None else numbers_of(edges, "edges", 1),
    )
    if not same_edges(known[0], known[2]):
        raise ValueError("`edges` are not those of the response's second axis")
    true_edges = next((given for given in reversed(known) if given is not None), None)
    cell_edges = edges_of(response if is_histogram(response) else observed)

    def optional(given: Any, name: str, its_edges: Array | None) -> Array | None:
        return None if given is None else counts_of(given, name, its_edges)

    arrays = SimpleNamespace(
        response=nominal,
        row_title=row_title_of(response),
        variations={
            str(name): varied_response(name, given, response, truth, fakes)
            for name, given in (variations or {}).items()
        },
        observed=counts_of(observed, "observed", cell_edges),
        cell_edges=cell_edges,
        edges=true_edges,
        efficiencies=optional(efficiencies, "efficiencies", true_edges),
        prior=optional(prior, "prior", true_edges),
        background=optional(background, "background", cell_edges),
    )
    options = {"background_error": background_error, "method": method, "toys": toys, "plot": plot}
    pairs = [f"{key}={value}" for key, value in params.items()]
    vectors, parts, chi_square, chosen, notices = _core.unfold(
        arrays, arguments_of(options | {"param": pairs}), effective_n_jobs(n_jobs)
    )
    bins = len(vectors["counts"])
    texts = [notice.text for notice in notices]
    if is_histogram(observed) and not np.allclose(weights_of(observed).squares, arrays.observed):
        texts.append("`observed` is weighted, but its errors are taken as Poisson's")
    for text in texts:
        warnings.warn(text, QuantifierWarning, stacklevel=2)
    return Spectrum(
        **{name: np.array(values) for name, values in vectors.items()},
        edges=np.arange(bins + 1.0) if true_edges is None else true_edges,
        parts={name: np.reshape(entries, (bins, bins)) for name, entries in parts.items()},
        chi_square=chi_square,
        chosen=chosen,
    )

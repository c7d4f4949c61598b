"""Unfolding of events, of arrays, and of the histograms of uproot and hist."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from joblib import effective_n_jobs

from ordq import _core
from ordq._arguments import arguments_of
from ordq._unfolding_inputs import Inputs
from ordq.quantifier import QuantifierWarning
from ordq.spectrum import Spectrum, spectrum_of


def _spectra(
    response: Any = None,
    observed: Sequence[Any] | None = None,
    *,
    n_jobs: int | None = None,
    **keywords: Any,
) -> list[Spectrum]:
    """As `unfold`, for a list of `observed` samples that share the detector. It does not warn."""
    known = {option.name for option in _core.unfold_options()}
    options = {key: own for key, own in keywords.items() if key in known}
    pairs = [f"{key}={value}" for key, value in keywords.items() if key not in known]
    inputs = Inputs({"response": response, "observed": observed, "param": pairs} | options)
    found = _core.unfold(
        arguments_of(inputs.options), inputs.histograms, inputs.tables, effective_n_jobs(n_jobs)
    )
    return [spectrum_of(fields) for fields in found]


def unfold(
    response: Any = None,
    observed: Any = None,
    *,
    events: Any = None,
    true: str | Sequence[str] | None = None,
    measured: str | Sequence[str] | None = None,
    weight: str | None = None,
    events_where: str | None = None,
    missing: float | str | Sequence[float] | None = None,
    data: Any = None,
    data_weight: str | None = None,
    data_where: str | None = None,
    truth: Any = None,
    fakes: Any = None,
    fakes_error: float = 0.5,
    efficiencies: Any = None,
    edges: Any = None,
    measured_edges: Any = None,
    background: Any = None,
    background_events: Any = None,
    background_scale: float = 1,
    background_error: float = 0,
    variations: Mapping[str, Any] | None = None,
    theory: Any = None,
    method: str | None = None,
    prior: Any = None,
    constants: Sequence[str] | None = None,
    level: float = 0.95,
    toys: int = 0,
    plot: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    **params: Any,
) -> Spectrum:
    """Estimates the true spectrum behind a measured one, as `ordq unfold` does.

    Events are a path, a data frame, a dict of arrays or a tree of uproot. Counts are an array, a
    histogram or a path, such as "FILE.root:NAME".

    Parameters
    ----------
    response
        Simulated counts, whose measured axes come before the true ones. A histogram's flow bins
        hold the events that are measured or generated outside its range.
    observed
        The counts to unfold, by cell.
    events, true, measured, weight
        In place of `response`, simulated events; their true and their measured column, or a list
        with one for each axis; and the column of their weights.
    data, data_weight
        In place of `observed`, the events to unfold, and the column of their weights or "none".
    events_where, data_where
        "COLUMN=VALUE" keeps just those events.
    missing
        The numbers that stand for NaN among true and measured values, or "none". By default, they
        are the whole numbers outside the edges that many events share.
    truth
        All simulated counts by true bin, the lost events too.
    fakes, fakes_error
        The simulated counts without a true value by cell, and the relative error of their share.
    efficiencies
        Each bin's exact probability of being observed, which multiplies that of a simulation.
    edges, measured_edges
        The edges of the true bins and of the cells, as numbers or as "LOW:HIGH:BINS"; or a list
        with those of each axis. Histograms bring their own.
    background
        The counts to expect in each cell from other causes. A histogram brings their variances.
    background_events, background_scale
        Events of the background, and the factor on them.
    background_error
        The relative error of the background's size.
    variations
        Systematic variations by name. Each is other events, another response, or a tuple of a
        response and its truth; or else a tuple of two such, for up and down.
    theory
        Expected counts in the true bins to test against the data, or a dict of several.
    method
        One of "smooth", "ibu", "run", "o-acc" and "acc". The default is "smooth", but "ibu" if
        `prior` or a hyperparameter is given.
    prior
        The shares from which "ibu" starts.
    constants
        "NAME=VALUE" for constants of "smooth", to fit or to ablate them.
    **params
        Hyperparameters of the method, such as `max_iter=4`.
    level
        The level of the intervals.
    toys
        The number of toy experiments in a closure test.
    n_jobs
        The number of threads, counted as scikit-learn does.
    plot
        The path of an SVG or PDF file to write.
    """
    keywords = {key: own for key, own in locals().items() if key not in ("observed", "params")}
    spectrum, *others = _spectra(
        observed=None if observed is None else [observed], **keywords, **params
    )
    if others:
        raise ValueError("`observed` holds several samples; unfold one at a time")
    for text in spectrum.messages:
        warnings.warn(text, QuantifierWarning, stacklevel=2)
    return spectrum

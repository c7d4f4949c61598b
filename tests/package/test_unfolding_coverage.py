"""The default method's intervals hold where the data are not like the simulation."""

import hist
import numpy as np
import ordq
import pytest
from scipy.stats import kstest

pytestmark = pytest.mark.filterwarnings("ignore::ordq.QuantifierWarning")
BOTH = pytest.mark.parametrize("route", ["events", "histograms"])


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def detector(route, true, measured, edges, cells):
    """The keywords for one simulation. Each argument has an entry for each axis."""
    if route == "events":
        columns = {f"t{i}": own for i, own in enumerate(true)}
        names = {"true": list(columns), "measured": [f"m{i}" for i in range(len(true))]}
        columns |= dict(zip(names["measured"], measured, strict=True))
        return {"events": columns, **names, "edges": edges, "measured_edges": cells}
    seen = np.isfinite(measured).all(axis=0)
    axes = [hist.axis.Variable(own) for own in [*cells, *edges]]
    response = hist.Hist(*axes).fill(*(own[seen] for own in [*measured, *true]))
    return {"response": response, "truth": hist.Hist(*axes[len(cells) :]).fill(*true)}


def counted(cells, *columns, weight=1):
    axes = [hist.axis.Variable(own) for own in cells]
    return hist.Hist(*axes, storage=hist.storage.Weight()).fill(*columns, weight=weight)


def covers(spectrum, truth):
    return (spectrum.low <= truth) & (truth <= spectrum.high)


@BOTH
def test_a_bin_below_a_threshold_may_be_empty(route, rng):
    edges, true = [np.arange(11.0)], rng.uniform(0, 10, 100_000)
    simulation = detector(route, [true], [rng.normal(true, 0.3)], edges, edges)
    truth, covered = np.repeat([0, 10_000 / 6], [4, 6]), []
    for _ in range(20):
        data = counted(edges, rng.normal(rng.uniform(4, 10, rng.poisson(10_000)), 0.3))
        spectrum = ordq.unfold(observed=data, **simulation)
        assert spectrum.counts[3] < 120
        covered.append(covers(spectrum, truth))
    assert np.mean(covered, axis=0).min() >= 0.85


@BOTH
def test_a_few_simulated_events_beyond_the_edge_change_nothing(route, rng):
    def events(count, slope):
        true = rng.exponential(1 / slope, count)
        return true[true < 2.4], rng.normal(true[true < 2.4], 0.15)

    edges, cells = [np.linspace(0, 2.4, 13)], [np.linspace(0, 2.4, 25)]
    (true, measured), data = events(400_000, 1.5), counted(cells, events(30_000, 2)[1])
    clean, stray = (
        ordq.unfold(observed=data, **detector(route, [own[0]], [own[1]], edges, cells))
        for own in [(true, measured), (np.r_[true, [2.4] * 3], np.r_[measured, 2.15, 2.35, 2.55])]
    )
    assert stray.counts == pytest.approx(clean.counts, rel=0.01)
    assert stray.errors == pytest.approx(clean.errors, rel=0.1)


@BOTH
def test_wide_bins_hold_under_another_slope_and_a_rising_efficiency(route, rng):
    def events(count, index):
        true = 10 * rng.random(count) ** (-1 / (index - 1))
        seen = rng.random(count) < 0.8 / (1 + (30 / true) ** 3)
        return true, np.where(seen, true * rng.lognormal(0, 0.2, count), np.nan)

    edges, cells = [np.geomspace(20, 2000, 7)], [np.geomspace(20, 2000, 13)]
    (true, measured), (_, data) = events(500_000, 2), events(1_000_000, 2.7)
    spectrum = ordq.unfold(
        observed=counted(cells, data[np.isfinite(data)]),
        **detector(route, [true], [measured], edges, cells),
    )
    truth = -1e6 * np.diff((edges[0] / 10) ** -1.7)
    assert spectrum.counts[:3] == pytest.approx(truth[:3], rel=0.025)
    assert covers(spectrum, truth).all()


@BOTH
@pytest.mark.parametrize(("start", "message"), [(10, "and the data do not"), (20, None)])
def test_data_may_go_on_where_the_simulation_stops(route, start, message, rng):
    def events(count, lowest):
        true = lowest * rng.random(count) ** (-1 / 1.7)
        return true, true * rng.lognormal(0, 0.25, count)

    edges, (true, measured) = [np.geomspace(20, 320, 5)], events(100_000, 20)
    data = counted(edges, events(20_000, start)[1])
    spectrum = ordq.unfold(observed=data, **detector(route, [true], [measured], edges, edges))
    assert covers(spectrum, -2e4 * np.diff((edges[0] / start) ** -1.7)).all()
    stops = [own for own in spectrum.messages if "stops at or near the lower edge, 20" in own]
    assert [message in own for own in stops] == [True] * bool(message)


def test_bare_counts_cannot_tell_whether_the_data_stop(rng):
    edges, true = [np.arange(7.0)], rng.uniform(0, 9, 50_000)
    simulation = detector("events", [true], [rng.normal(true, 0.4)], edges, edges)
    messages = ordq.unfold(observed=[900] * 6, **simulation).messages
    assert sum("lower edge, 0, and the data are taken to stop" in own for own in messages) == 1
    assert not any("upper edge" in own for own in messages)


def test_fakes_need_not_grow_with_the_signal(rng):
    def events(count):
        true = rng.uniform(0, 4, count)
        return np.r_[true, [np.nan] * 1500], np.r_[rng.normal(true, 0.1), rng.exponential(1, 1500)]

    edges, (true, measured) = [np.arange(5.0)], events(6000)
    given = detector("events", [true], [measured], edges, edges) | {
        "observed": counted(edges, events(3000)[1])
    }
    spectrum = ordq.unfold(**given)
    assert covers(spectrum, 750).all()
    assert not covers(ordq.unfold(**given, fakes_error=0), 750)[0]
    assert any("are taken as fakes, 20% as in the simulation" in own for own in spectrum.messages)


def test_multiplicities_have_no_shape_within_their_bins(rng):
    def events(count, chance):
        true = rng.geometric(chance, count) - 1.0
        return true, rng.normal(true + 0.5, 0.5)

    edges, cells = [np.arange(7.0)], [np.arange(13) / 2]
    true, measured = events(1_000_000, 0.3)
    simulation = detector("events", [true], [measured], edges, cells)
    spectrum = ordq.unfold(observed=counted(cells, events(300_000, 0.5)[1]), **simulation)
    assert spectrum.counts[:5] == pytest.approx(3e5 * 0.5 ** np.arange(1, 6), rel=0.025)
    assert spectrum.chi_square < 25


@BOTH
def test_the_measured_value_may_have_another_unit(route, rng):
    def events(count, index):
        true = rng.random(count) ** (-1 / index)
        return true, 400 * true**0.8 * rng.lognormal(0, 0.2, count)

    edges, cells = [np.geomspace(2, 64, 6)], [np.geomspace(700, 11_000, 11)]
    true, measured = events(1_000_000, 0.7)
    simulation = detector(route, [true], [measured], edges, cells)
    spectrum = ordq.unfold(observed=counted(cells, events(500_000, 1.7)[1]), **simulation)
    assert spectrum.counts[:4] == pytest.approx(-5e5 * np.diff(edges[0][:5] ** -1.7), rel=0.04)


@BOTH
def test_two_axes_have_no_seams_and_a_thin_simulation_no_holes(route, rng):
    def events(count, slopes):
        true = [rng.exponential(1 / slope, count) for slope in slopes]
        return true, [rng.normal(own, 0.06) for own in true]

    edges = [np.linspace(0, 1, 9), np.linspace(0, 1, 6)]
    simulation = detector(route, *events(30_000, [7, 5]), edges, edges)
    spectrum = ordq.unfold(observed=counted(edges, *events(50_000, [4, 2])[1]), **simulation)
    truth = 5e4 * np.outer(np.diff(np.exp(-4 * edges[0])), np.diff(np.exp(-2 * edges[1]))).ravel()
    assert spectrum.counts == pytest.approx(truth, rel=0.25)
    assert covers(spectrum, truth).mean() > 0.9


class Slope:
    """An exponential on ten bins, which goes on beyond both edges."""

    edges = (np.linspace(0, 2, 11),)
    cells = (np.linspace(0, 2, 21),)

    def __init__(self, rng, route="histograms", simulated=300_000):
        true = rng.exponential(1, simulated) - 0.6
        self.rng = rng
        self.simulation = detector(route, [true], [rng.normal(true, 0.12)], self.edges, self.cells)

    def truth(self, count, slope=1.5):
        return -count * np.diff(np.exp(-slope * (self.edges[0] + 0.6)))

    def data(self, count):
        return self.rng.normal(self.rng.exponential(1 / 1.5, self.rng.poisson(count)) - 0.6, 0.12)

    def unfold(self, observed, **options):
        return ordq.unfold(observed=observed, **self.simulation, **options)


def prescaled(slope):
    data = slope.data(100_000)
    prescales = np.select([data < 0.5, data < 1.1], [100, 10], 1)
    kept = slope.rng.random(len(data)) < 1 / prescales
    return slope.unfold(counted(slope.cells, data[kept], weight=prescales[kept]))


def on_and_off(slope):
    on, off = (slope.rng.uniform(0, 2, slope.rng.poisson(count)) for count in [2e5, 4e4])
    return slope.unfold(
        counted(slope.cells, np.r_[slope.data(100_000), on]),
        background=counted(slope.cells, off, weight=5),
    )


def subtracted(slope):
    """A sideband's events have negative weights."""
    on, off = (slope.rng.uniform(0, 2, slope.rng.poisson(count)) for count in [2e5, 4e4])
    on = np.r_[slope.data(100_000), on]
    return slope.unfold(
        counted(slope.cells, np.r_[on, off], weight=np.repeat([1, -5], [len(on), len(off)]))
    )


@pytest.mark.parametrize("experiment", [prescaled, on_and_off, subtracted])
def test_weights_and_backgrounds_bring_their_errors(experiment, rng):
    slope = Slope(rng)
    spectra, truth = [experiment(slope) for _ in range(30)], slope.truth(100_000)
    assert np.mean([covers(own, truth) for own in spectra]) > 0.92
    assert 0.4 < np.std([(own.counts - truth) / own.errors for own in spectra]) < 1.1


@BOTH
def test_a_true_theory_has_uniform_p_values_and_a_wrong_one_is_rejected(route, rng):
    p_values = []
    for _ in range(60):
        slope = Slope(rng, route, simulated=20_000)
        theories = {"true": slope.truth(20_000), "steeper": slope.truth(20_000, 1.7)}
        tests = slope.unfold(counted(slope.cells, slope.data(20_000)), theory=theories).theories
        p_values.append([tests[name].p_value for name in theories])
    true, steeper = np.transpose(p_values)
    assert kstest(true, "uniform").pvalue > 0.01
    assert np.median(steeper) < 1e-3


def test_a_variation_excuses_what_it_could_cause(rng):
    slope, true = Slope(rng, "events"), rng.exponential(1, 300_000) - 0.6
    shifted = {"t0": true, "m0": rng.normal(true + 0.05, 0.12)}
    given = {
        "observed": counted(slope.cells, slope.data(100_000) + 0.05),
        "theory": slope.truth(1e5),
    }
    assert slope.unfold(**given).theories["theory"].p_value < 1e-4
    assert slope.unfold(**given, variations={"scale": shifted}).theories["theory"].p_value > 0.01


def test_a_theory_may_hide_a_threshold_in_its_first_bin(rng):
    slope = Slope(rng, simulated=1_000_000)
    true = rng.exponential(1 / 1.5, 100_000) + 0.03
    truth = -1e5 * np.diff(np.exp(-1.5 * (slope.edges[0] - 0.03).clip(0)))
    observed = counted(slope.cells, rng.normal(true, 0.12))
    assert slope.unfold(observed, theory=truth).theories["theory"].p_value > 1e-3


def test_a_background_may_hide_a_weak_signal(rng):
    slope, covered = Slope(rng), []
    for _ in range(30):
        on, off = (rng.uniform(0, 2, rng.poisson(count)) for count in [3000, 9000])
        spectrum = slope.unfold(
            counted(slope.cells, np.r_[slope.data(250), on]),
            background=counted(slope.cells, off, weight=1 / 3),
        )
        covered.append(covers(spectrum, slope.truth(250)))
        assert spectrum.errors.min() > 1
    assert np.mean(covered) > 0.92


def test_the_unit_of_the_weights_changes_nothing(rng):
    slope = Slope(rng)
    data = slope.data(20_000)
    plain, tiny = (
        slope.unfold(counted(slope.cells, data, weight=unit), theory=unit * slope.truth(20_000))
        for unit in [1, 1e-9]
    )
    assert tiny.high == pytest.approx(1e-9 * plain.high, rel=0.01)
    assert tiny.theories["theory"].p_value == pytest.approx(
        plain.theories["theory"].p_value, rel=0.05
    )
    assert tiny.messages == plain.messages


@BOTH
@pytest.mark.parametrize(
    ("edges", "cells"),
    [
        (np.linspace(2, 3, 6), np.linspace(0, 8, 41)),
        (np.array([0, 0.3, 0.6, 1, 1.5, 2, 3, 100]),) * 2,
        (np.array([0, 0.3, 0.6, 1, 1.5, 2, 1e4]),) * 2,
    ],
    ids=["cells far beyond the bins", "a very wide bin", "a huge bin"],
)
def test_any_layout_of_bins_and_cells_holds(route, edges, cells, rng):
    true, truth = rng.exponential(1.5, 500_000), -5e4 * np.diff(np.exp(-edges))
    simulation = detector(route, [true], [rng.normal(true, 0.2)], [edges], [cells])
    spectra = [
        ordq.unfold(
            observed=counted([cells], rng.normal(rng.exponential(1, rng.poisson(50_000)), 0.2)),
            theory=truth,
            **simulation,
        )
        for _ in range(8)
    ]
    assert np.mean([own.counts for own in spectra], axis=0) == pytest.approx(truth, rel=0.04)
    assert np.median([own.theories["theory"].p_value for own in spectra]) > 0.1


@BOTH
def test_data_below_the_simulations_start_stay_out_of_the_other_bins(route, rng):
    edges, true = [np.linspace(0, 4, 11)], 0.6 + rng.exponential(1.3, 200_000)
    simulation = detector(route, [true], [rng.normal(true, 0.2)], edges, edges)
    spectrum = ordq.unfold(
        observed=counted(edges, rng.normal(rng.exponential(1, 20_000), 0.2)), **simulation
    )
    truth = -2e4 * np.diff(np.exp(-edges[0]))
    assert spectrum.counts[0] == 0
    assert spectrum.counts[1:] == pytest.approx(truth[1:], rel=0.15)
    assert covers(spectrum, truth).all()


@BOTH
def test_a_spectrum_may_fill_only_a_triangle(route, rng):
    def events(count, scale):
        true = np.sort(rng.exponential(scale, (2, count)), axis=0)[::-1]
        return list(true), list(rng.normal(true, 0.15))

    edges = [np.linspace(0, 3, 7)] * 2
    shares = -np.diff(np.exp(-edges[0]))
    truth = 5e4 * (2 * np.tril(np.outer(shares, shares), -1) + np.diag(shares**2)).ravel()
    simulation = detector(route, *events(300_000, 1.3), edges, edges)
    spectrum = ordq.unfold(observed=counted(edges, *events(50_000, 1)[1]), **simulation)
    assert spectrum.counts == pytest.approx(truth, rel=0.15)
    assert covers(spectrum, truth).mean() > 0.9


def test_an_infinite_edge_is_refused():
    axis = hist.axis.Variable([0, 1, 2, np.inf])
    with pytest.raises(ValueError, match="infinite edge"):
        ordq.unfold(hist.Hist(axis, axis).fill([0, 1, 2], [0, 1, 2]), [5, 5, 5])


def test_the_lost_events_may_have_a_negative_sum():
    axis = hist.axis.Regular(2, 0, 2)
    true, weights = np.repeat([0.5, 1.5, 1.5], [9000, 9000, 3]), np.repeat([1, -1], [18_000, 3])
    response = hist.Hist(axis, axis, storage=hist.storage.Weight()).fill(true[:-3], true[:-3])
    spectrum = ordq.unfold(response, [400, 900], truth=counted([axis.edges], true, weight=weights))
    assert spectrum.counts == pytest.approx([400, 900], rel=0.02)

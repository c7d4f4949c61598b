import inspect

import hist
import numpy as np
import ordq
import pytest
import uproot
from driver import example, rows_of

RNG = np.random.default_rng(1)
TRUE = RNG.uniform(0, 2, 20_000)
MEASURED = RNG.normal(TRUE, 0.15)
WEIGHTS = np.exp(-TRUE)
DATA = RNG.normal(2 * RNG.beta(1, 2, 5000), 0.15)
CELLS, BINS = np.linspace(0, 2, 13), np.array([0, 0.2, 0.4, 0.7, 1, 1.5, 2])
COUNTS = np.histogram2d(MEASURED, TRUE, [CELLS, BINS])[0]
OBSERVED = np.histogram(DATA, CELLS)[0]


def response(cells=CELLS, bins=BINS, **axis):
    axes = [hist.axis.Variable(edges, **axis) for edges in (cells, bins)]
    return hist.Hist(*axes, storage=hist.storage.Weight()).fill(MEASURED, TRUE, weight=WEIGHTS)


def observed(cells=CELLS):
    return hist.Hist(hist.axis.Variable(cells)).fill(DATA)


def test_histograms_of_hist_and_root_give_what_the_command_gives(tmp_path):
    for name, columns in {"sim": [TRUE, MEASURED, WEIGHTS], "data": [DATA] * 3}.items():
        np.savetxt(
            tmp_path / name, np.transpose(columns), "%.17g", ",", header="t,m,w", comments=""
        )
    rows = rows_of(
        *["unfold", "--events", tmp_path / "sim", "--data", tmp_path / "data", "--counts"],
        *[
            "--true=t",
            "--measured=m",
            "--weight=w",
            "--data-weight=none",
            "--method=ibu",
            "--param=max_iter=3",
            "--measured-edges=0:2:12",
            "--format=csv",
        ],
        *["--edges", ",".join(map(str, BINS))],
    )
    steps = {"method": "ibu", "max_iter": 3}
    with uproot.recreate(tmp_path / "a.root") as file:
        file["response"], file["observed"] = response(), observed()
    with uproot.open(tmp_path / "a.root") as file:
        from_root = ordq.unfold(file["response"], file["observed"], **steps)
    truth = hist.Hist(hist.axis.Variable(BINS), storage=hist.storage.Weight())
    without_flow = ordq.unfold(
        response(flow=False), OBSERVED, truth=truth.fill(TRUE, weight=WEIGHTS), **steps
    )
    for found in [ordq.unfold(response(), observed(), **steps), from_root, without_flow]:
        assert found.counts == pytest.approx([float(row["estimate"]) for row in rows])
        assert found.high == pytest.approx([float(row["high"]) for row in rows])
        assert found.densities == pytest.approx(found.counts / np.diff(BINS))
    with uproot.recreate(tmp_path / "b.root") as file:
        file["unfolded"] = from_root.to_numpy()
        assert file["unfolded"].values() == pytest.approx(from_root.counts)


def test_arrays_take_every_option(tmp_path):
    shifted = np.histogram2d(MEASURED + 0.03, TRUE, [CELLS, BINS])[0]
    found = ordq.unfold(
        COUNTS,
        OBSERVED,
        truth=np.histogram(TRUE, BINS)[0],
        edges=BINS,
        background=[3] * 12,
        variations={"scale": shifted},
        method="run",
        tau="auto",
        toys=20,
        plot=tmp_path / "spectrum.pdf",
    )
    assert list(found.parts) == ["data", "response", "background", "scale"]
    assert found.counts - found.low == pytest.approx(1.96 * found.errors, rel=1e-3)
    assert found.chosen.startswith("tau=")
    assert found.coverage.shape == (6,)
    assert (tmp_path / "spectrum.pdf").read_bytes().startswith(b"%PDF")


def test_the_signature_has_the_options_of_the_table():
    parameters = inspect.signature(ordq.unfold).parameters
    for option in ordq._core.unfold_options():
        assert parameters[option.name].default == (*option.defaults, None)[0]


def test_underflow_follows_the_data_and_not_the_simulation():
    rng = np.random.default_rng(2)
    true = rng.uniform(0, 4, 500_000)
    cells, bins = hist.axis.Regular(16, 1, 3), hist.axis.Regular(8, 1, 3)
    simulated = hist.Hist(cells, bins).fill(rng.normal(true, 0.15), true)
    data = hist.Hist(cells).fill(rng.normal(rng.exponential(1, 300_000), 0.15))
    found = ordq.unfold(simulated, data)
    assert found.counts == pytest.approx(-3e5 * np.diff(np.exp(-found.edges)), rel=0.05)


@pytest.mark.parametrize("method", ["acc", "o-acc", "run", "ibu", "smooth"])
def test_an_empty_column_does_not_get_the_interval_of_another_bin(method):
    diagonal, params = np.diag([1e6, 0, 1e6, 1e6]), {"tau": 0} if method == "run" else {}
    with pytest.warns(ordq.QuantifierWarning, match="cannot measure that bin"):
        found = ordq.unfold(diagonal, [1000, 0, 3000, 6000], method=method, **params)
    assert found.shares == pytest.approx([0.1, 0, 0.3, 0.6], abs=0.01)
    assert found.share_low == pytest.approx([0.094, 0, 0.291, 0.59], abs=0.005)
    assert found.share_high == pytest.approx([0.106, 1, 0.309, 0.61], abs=0.005)


def test_a_misfit_and_data_of_unknown_variances_are_warnings():
    with pytest.warns(ordq.QuantifierWarning, match="refolded estimate misses"):
        ordq.unfold(COUNTS, OBSERVED[::-1] * np.resize([1, 3], 12))
    with pytest.warns(ordq.QuantifierWarning, match="taken as Poisson's"):
        ordq.unfold(response(), observed() * 0.5)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"response": response(BINS, CELLS)}, "transposed"),
        ({"observed": observed(CELLS + 0.1)}, "other bins"),
        ({"response": response(label="True energy")}, "transposed"),
        ({"observed": OBSERVED[1:]}, "11 numbers, but the response has 12 cells"),
        ({"background": [1] * 3}, "3 numbers, but the response has 12 cells"),
        ({"prior": [], "method": "ibu"}, "is empty"),
        ({"response": COUNTS, "fakes": [1] * 3}, "other bins"),
        ({"response": COUNTS, "variations": {"a": COUNTS[1:]}}, "other bins"),
        ({"response": response(bins=[0, 2])}, "from 2 to 1000 true bins"),
        ({"toys": -1}, "`toys` cannot be -1"),
        ({"background_error": np.nan}, "`background_error` cannot be"),
        ({"plot": "spectrum.png"}, "does not end in"),
        ({"observed": -OBSERVED}, "negative"),
        ({"observed": OBSERVED * np.nan}, "NaN"),
        ({"observed": OBSERVED * 0}, "no counts"),
        ({"response": COUNTS * 0}, "only 0 true bins"),
        ({"response": COUNTS - 1}, "negative cell"),
        ({"response": COUNTS, "edges": BINS[::-1]}, "out of order"),
        ({"response": COUNTS, "truth": [1] * 6}, "fewer events"),
        ({"variations": {"a": response(CELLS, BINS + 0.1)}}, "other bins"),
        ({"efficiencies": [2] * 6}, "at most 1"),
        ({"method": "ibu", "tau": 1}, "no parameter `tau`"),
        ({"method": "smooth", "tau": "auto"}, "`method=.run.` for `tau`"),
        ({"edges": BINS + 1}, "not those of the response"),
    ],
)
def test_bad_input_raises_value_error(given, cause):
    with pytest.raises(ValueError, match=cause):
        ordq.unfold(**{"response": response(), "observed": observed()} | given)


def test_the_manuals_example_finds_the_spectrum():
    names = {}
    exec(example("docs/unfolding.md", "python"), names)
    spectrum = names["spectrum"]
    assert spectrum.counts == pytest.approx(-1e5 * np.diff(np.exp(-2 * spectrum.edges)), rel=0.1)

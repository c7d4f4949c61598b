"""Frames, ROOT's files and HEPData's tables, in Python and in the command."""

import json
import pickle

import hist
import numpy as np
import ordq
import pandas as pd
import polars as pl
import pytest
import uproot
import yaml
from driver import ordq as run
from driver import refusal
from hepdata_validator.data_file_validator import DataFileValidator

pytestmark = pytest.mark.filterwarnings("ignore::ordq.QuantifierWarning")

STEPS = {"method": "ibu", "max_iter": 3}
STEP_FLAGS = ["--method=ibu", "--param=max_iter=3"]
AXES = {"t": [0, 0.4, 1, 2], "u": [1, 2, 4], "m": [0, 0.2, 0.4, 0.7, 1, 1.5, 2], "n": [1, 2, 3, 4]}
COLUMNS = {"true": "t", "measured": "m", "edges": AXES["t"], "measured_edges": AXES["m"]}


def events(seed, count, shift=0.0):
    rng = np.random.default_rng(seed)
    t, u = 2 * rng.beta(1, 1.5, count), rng.uniform(1, 4, count)
    weights = rng.uniform(0.5, 1.5, count)
    return {"t": t, "u": u, "m": rng.normal(t + shift, 0.15), "n": rng.normal(u, 0.2), "w": weights}


SIMULATION, DATA, OFF = events(1, 8000), events(2, 3000), events(3, 200)
UP, DOWN = events(1, 8000, 0.05), events(1, 8000, -0.05)


def filled(columns, names):
    axes = [hist.axis.Variable(AXES[name], name=name) for name in names]
    empty = hist.Hist(*axes, storage=hist.storage.Weight())
    return empty.fill(*(columns[name] for name in names), weight=columns["w"])


def sample(*arguments, **options):
    return json.loads(run("unfold", *arguments, "--counts", "--format=json", **options).stdout)[
        "samples"
    ][0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("root")
    with uproot.recreate(path / "a.root") as file:
        for name, columns in {"sim": SIMULATION, "data": DATA}.items():
            file.mktree(name, columns)
        for name, columns in {"response": SIMULATION, "up": UP, "down": DOWN}.items():
            file[name] = filled(columns, "mt")
        for name, columns in {"observed": DATA, "off": OFF}.items():
            file[f"cells/{name}"] = filled(columns, "m")
        file["truth"], file["theory"] = filled(SIMULATION, "t") * 2, filled(DATA, "t") * 2
    return path


def test_every_kind_of_table_gives_what_the_command_gives(folder):
    flags = ["--true=t", "--measured=m", "--weight=w", "--data-weight=w", "--edges=0,0.4,1,2"]
    wanted = sample("--events=a.root:sim", "--data=a.root:data", *flags, cwd=folder)
    with uproot.open(folder / "a.root") as file:
        frames = [pd.DataFrame(columns) for columns in (SIMULATION, DATA)]
        for simulation, data in [
            (SIMULATION, DATA),
            frames,
            (pl.DataFrame(SIMULATION), frames[1].to_records()),
            (file["sim"], f"{folder}/a.root:data"),
            (file["sim"].arrays(), file["data"].arrays(library="np")),
        ]:
            found = ordq.unfold(
                events=simulation,
                data=data,
                **{"true": "t", "measured": "m", "weight": "w", "data_weight": "w"},
                edges=AXES["t"],
            )
            assert found.counts == pytest.approx(wanted["estimate"])
            assert found.high == pytest.approx(wanted["high"])


def test_one_frame_serves_as_both():
    both = pd.concat([pd.DataFrame(SIMULATION).assign(p="mc"), pd.DataFrame(DATA).assign(p="run")])
    found = ordq.unfold(events=both, data=both, events_where="p=mc", data_where="p=run", **COLUMNS)
    assert list(found.counts) == list(ordq.unfold(events=SIMULATION, data=DATA, **COLUMNS).counts)


def test_the_command_takes_histograms_as_python_does(folder):
    files = {"response": "response", "observed": "cells/observed", "background": "cells/off"}
    files |= {"truth": "truth", "fakes": "cells/off", "theory": "theory"}
    flags = [f"--{key}=a.root:{name}" for key, name in files.items()]
    wanted = sample(*flags, "--variation=s=a.root:up,a.root:down+a.root:truth", cwd=folder)
    with uproot.open(folder / "a.root") as file:
        given = {key: file[name].to_hist() for key, name in files.items()}
        found = ordq.unfold(**given, variations={"s": (file["up"], (file["down"], file["truth"]))})
    assert found.counts == pytest.approx(wanted["estimate"])
    assert found.high == pytest.approx(wanted["high"])
    assert found.theories["theory"].p_value == pytest.approx(wanted["theories"][0]["p_value"])
    assert wanted["edges"] == [AXES["t"]]
    up, down = found.shifts["s"]
    assert up[0] > 0 > down[0]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ("a.root:absent", "no histogram `absent`"),
        ("a.root:sim", "no histogram `sim`"),
        ("a.root", "its histograms are `response`, `up`"),
        ("a.root:truth", "has 1 dimension"),
        ("b.root:response", "does not exist"),
        ("cut.root:response", "uproot cannot read the file"),
    ],
)
def test_a_wrong_histogram_is_named(response, message, folder):
    (folder / "cut.root").write_bytes((folder / "a.root").read_bytes()[:200])
    flags = [f"--response={response}", "--observed=a.root:cells/observed"]
    assert message in refusal("unfold", *flags, cwd=folder)


def test_histograms_of_two_axes_give_what_their_events_give(tmp_path):
    given = {"true": ["t", "u"], "measured": ["m", "n"], "weight": "w", "data_weight": "w"}
    given |= {"edges": [AXES["t"], AXES["u"]], "measured_edges": [AXES["m"], "1:4:3"]}
    wanted = ordq.unfold(events=SIMULATION, data=DATA, background_events=OFF, **given, **STEPS)
    histograms = [filled(SIMULATION, "mntu"), filled(DATA, "mn")]
    found = ordq.unfold(*histograms, background=filled(OFF, "mn"), **STEPS)
    assert found.counts == pytest.approx(wanted.counts)
    assert found.covariance == pytest.approx(wanted.covariance)
    assert found.densities == pytest.approx(found.counts / [0.4, 0.8, 0.6, 1.2, 1, 2])
    with uproot.recreate(tmp_path / "b.root") as file:
        file["unfolded"] = found.to_numpy()
        assert file["unfolded"].errors() == pytest.approx(found.errors.reshape(3, 2))
    with pytest.raises(ValueError, match="3 x 6 numbers, but the response has 6 x 3 cells"):
        ordq.unfold(histograms[0], filled(DATA, "nm"))


def test_a_written_histogram_has_the_errors_of_the_unfolding(tmp_path):
    found = ordq.unfold(events=SIMULATION, data=DATA, efficiencies=[0.1] * 3, **COLUMNS)
    counts, edges = found.to_numpy()
    with uproot.recreate(tmp_path / "b.root") as file:
        file["arrays"], file["spectrum"] = found.to_numpy(), pickle.loads(pickle.dumps(found))
        for name in ["arrays", "spectrum"]:
            assert file[name].values() == pytest.approx(counts)
            assert file[name].errors() == pytest.approx(found.errors)
            assert list(file[name].axis().edges()) == list(edges) == AXES["t"]


def test_a_backgrounds_variances_count():
    def part(factor):
        off = filled(OFF, "m")
        off.view().variance *= factor
        found = ordq.unfold(filled(SIMULATION, "mt"), filled(DATA, "m"), background=off, **STEPS)
        return found.parts["background"].diagonal()

    assert (part(1) > 1.5 * part(0)).all()
    assert part(25) - part(0) == pytest.approx(25 * (part(1) - part(0)))


@pytest.mark.parametrize("factor", [1000, 1000.5])
def test_unknown_variances_are_not_counts(factor):
    axes = [hist.axis.Variable(AXES[name]) for name in "mt"]
    response = hist.Hist(*axes).fill(SIMULATION["m"], SIMULATION["t"]) * factor
    with pytest.warns(ordq.QuantifierWarning, match="taken as exact and its error is left out"):
        found = ordq.unfold(response, filled(DATA, "m"), **STEPS)
    assert not found.parts["response"].any()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"true": "energy"}, "no column `energy`"),
        ({"events": SIMULATION | {"t": [1.0]}}, "differ in length"),
        ({"events": SIMULATION | {"t": np.ones((8000, 2))}}, "one value per event"),
        ({"events": np.ones((5, 2))}, "must be a path, a data frame"),
        ({"observed": [1] * 6}, "`observed` and `data` exclude each other"),
        ({"data": None}, "nothing to unfold"),
        ({"edges": None}, "an input is missing"),
        ({"theory": filled(DATA, "m")}, "theory `theory` is on other bins"),
        ({"constants": ["none=1"]}, "none"),
    ],
)
def test_bad_events_raise_value_error(given, cause):
    with pytest.raises(ValueError, match=cause):
        ordq.unfold(**{"events": SIMULATION, "data": DATA} | COLUMNS | given)


def valid_table(text):
    table, validator = yaml.safe_load(text), DataFileValidator()
    assert validator.validate(file_path="table.yaml", data=table), [
        message.message for message in validator.get_messages("table.yaml")
    ]
    return table


@pytest.mark.parametrize("name", ["no", "1e3", 'a: "b" #c, {d} \\ µ=1', "~"])
def test_a_hepdata_table_has_each_source_and_keeps_text_as_text(name):
    simulation, up, down = ({**own, name: own["t"]} for own in (SIMULATION, UP, DOWN))
    given = COLUMNS | {"true": name, "variations": {name: (up, down), "one": up}}
    found = ordq.unfold(events=simulation, data=DATA, **given)
    table = valid_table(found.to_hepdata())
    (axis,), (counts,) = table["independent_variables"], table["dependent_variables"]
    assert axis["header"]["name"] == name
    assert axis["values"][1] == {"low": 0.4, "high": 1}
    assert [own["value"] for own in counts["values"]] == list(found.counts)
    errors = {error.pop("label"): error for error in counts["values"][0]["errors"]}
    plus, minus = (shift[0] for shift in found.shifts[name])
    assert errors.pop(name) == {"asymerror": {"plus": plus, "minus": minus}}
    assert {"data", "response", "one"} <= set(errors)
    for label, error in errors.items():
        assert error["symerror"] ** 2 == pytest.approx(found.parts[label][0, 0])
    (densities,) = valid_table(found.to_hepdata(density=True))["dependent_variables"]
    assert [own["value"] for own in densities["values"]] == pytest.approx(found.densities)


@pytest.mark.parametrize("edges", [[], ["--edges=0,1e-5,1", "--edges=0,1,1e20"]])
def test_the_command_writes_hepdata_for_named_empty_and_flattened_bins(edges, tmp_path):
    (tmp_path / "R.csv").write_text(",10-20,yes,null,x\na,90,10,0,0\nb,10,80,0,10\nc,0,10,0,90\n")
    (tmp_path / "Q.csv").write_text("500,300,200\n400,300,300\n")
    flags = ["--response=R.csv", "--observed=Q.csv", "--format=hepdata", *STEP_FLAGS, *edges]
    table = valid_table(run("unfold", *flags, cwd=tmp_path).stdout)
    first, *_ = table["independent_variables"]
    assert first["values"][1] == ({"low": 0, "high": 1e-5} if edges else {"value": "yes"})
    for shares in table["dependent_variables"]:
        assert sum(own["value"] for own in shares["values"]) == pytest.approx(1)

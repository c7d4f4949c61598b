"""Data in HDF5 as h5py, PyTables and pandas save them."""

import h5py
import numpy as np
import pytest
from driver import FILES, differences, ordq, refusal

Y = np.arange(90) % 3
X = (Y + np.random.default_rng(0).normal(size=90)).round()


@pytest.fixture
def data(tmp_path):
    """A file that still lacks the feature `x`."""
    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["y"] = Y
    return tmp_path / "data.h5"


@pytest.fixture
def fit(out):
    return lambda data: ["fit", data, "--label=y", "--method=pacc", "--classifier=lr", "-o", out]


def write_source(path, name="x", values=X):
    with h5py.File(path, "w") as file:
        file[name] = values


def add_virtual(path, source, name="x", part=...):
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    layout[:] = h5py.VirtualSource(source, name, X.shape)[part]
    with h5py.File(path, "a") as file:
        file.create_virtual_dataset("x", layout)


@pytest.mark.parametrize("name", ["source.h5", "/moved/since/source.h5", ".", "./data.h5"])
def test_a_virtual_dataset_reads_as_its_source(data, fit, out, name):
    plain = data.with_name("plain.h5")
    with h5py.File(plain, "w") as file:
        file["x"], file["y"] = X, Y
    ordq(*fit(plain))
    expected = out.rename(out.with_name("expected.h5"))
    write_source(data.with_name("source.h5"), "raw/x")
    with h5py.File(data, "r+") as file:
        file["raw/x"] = X
    add_virtual(data, name, "raw/x")
    ordq(*fit(data))
    assert differences(out, expected) == []


@pytest.mark.parametrize("part", [..., slice(0, 90)])
@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "`source.h5`, which is missing"),
        (lambda path: path.write_text("x"), "cannot be opened"),
        (lambda path: write_source(path, name="z"), "`x` of `source.h5`, which cannot be opened"),
        (lambda path: write_source(path, values=X[:50]), "too short"),
        (lambda path: add_virtual(path, "further.h5"), "`further.h5`, which is missing"),
        (lambda path: add_virtual(path, "data.h5"), "circle"),
    ],
)
def test_a_virtual_dataset_needs_its_source(data, fit, write, cause, part):
    add_virtual(data, "source.h5", part=part)
    write(data.with_name("source.h5"))
    assert cause in refusal(*fit(data))


def test_external_storage_must_be_whole(data, fit):
    raw = data.with_name("x.raw")
    with h5py.File(data, "r+") as file:
        file.create_dataset("x", data=X, external=[(raw, 0, h5py.h5f.UNLIMITED)])
    ordq(*fit(data))
    raw.write_bytes(raw.read_bytes()[:-8])
    assert "too short" in refusal(*fit(data))
    raw.unlink()
    assert "is missing" in refusal(*fit(data))


def test_zeroed_text_is_refused(data, fit):
    with h5py.File(data, "r+") as file:
        file["x"] = ["low" if x < 1 else "high" for x in X]
    ordq(*fit(data))
    whole = bytearray(data.read_bytes())
    at = whole.index(b"GCOL") + 200
    whole[at : at + 512] = bytes(512)
    data.write_bytes(whole)
    assert "text is corrupt" in refusal(*fit(data))


def test_a_missing_filter_is_named(data, fit):
    with h5py.File(data, "r+") as file:
        file.create_dataset("x", data=X, compression="lzf")
    message = refusal(*fit(data), env={"HDF5_PLUGIN_PATH": str(data.parent)})
    assert "`x`: it is compressed with `lzf`" in message
    assert "gzip" in message


def test_records_are_named_as_such(data, fit):
    with h5py.File(data, "r+") as file:
        file["x"] = np.rec.fromarrays([X, X], names="a,b")
    assert "each field as a dataset" in refusal(*fit(data))


@pytest.mark.parametrize("name", ["pd_fixed.h5", "pd_table.h5"])
@pytest.mark.parametrize("flags", [[], ["--table=df"], ["--table=df/table"]])
def test_pandas_own_layout_is_refused(fit, name, flags):
    message = refusal(*fit(FILES / "from-python" / name), *flags)
    assert "pandas wrote this file" in message
    assert "to_parquet" in message


def test_truth_values_of_pytables_are_0_and_1(data, fit, out):
    given = FILES / "from-python" / "pt_bool.h5"
    ordq(*fit(given))
    expected = out.rename(out.with_name("expected.h5"))
    with h5py.File(given) as old, h5py.File(data, "w") as file:
        file.update({"X": old["X"][:], "flag": old["flag"][:].astype(int), "y": old["y"][:]})
    ordq(*fit(data))
    assert differences(out, expected) == []


def test_a_file_that_is_being_written_is_read_or_said_to_be(data, fit):
    with h5py.File(data, "r+") as file:
        file["x"] = X
        file.flush()
        ordq(*fit(data))
    # Only the newest format marks a file as open for writing, which HDF5 then refuses to read.
    with h5py.File(data, "w", libver="latest") as file:
        file["x"], file["y"] = X, Y
        file.flush()
        assert "another program is writing" in refusal(*fit(data))
        file.swmr_mode = True
        ordq(*fit(data))

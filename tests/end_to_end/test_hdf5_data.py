"""Data in HDF5 as h5py, PyTables and pandas save them."""

import re
import subprocess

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


def add_virtual(file, folder):
    with h5py.File(folder / "source.h5", "w") as source:
        source["x"] = X
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    layout[:] = h5py.VirtualSource(folder / "source.h5", "x", X.shape)
    file.create_virtual_dataset("x", layout)


def add_external(file, folder):
    file.create_dataset("x", data=X, external=[(folder / "x.raw", 0, h5py.h5f.UNLIMITED)])


@pytest.mark.parametrize("add", [add_virtual, add_external])
def test_values_in_another_file_are_refused_with_a_fix_that_works(data, fit, out, add):
    plain, packed = data.with_name("plain.h5"), data.with_name("packed.h5")
    with h5py.File(plain, "w") as file:
        file["x"], file["y"] = X, Y
    ordq(*fit(plain))
    expected = out.rename(out.with_name("expected.h5"))
    with h5py.File(data, "r+") as file:
        add(file, data.parent)
    fix = re.search("`(h5repack .*) FILE NEW`", refusal(*fit(data)))[1]
    subprocess.run([*fix.split(), data, packed], check=True)
    ordq(*fit(packed))
    assert differences(out, expected) == []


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
        assert "already open for write" in refusal(*fit(data))


def test_a_newer_format_is_read_or_named_and_not_called_damaged(fit):
    """h5py 3.16 wrote the file on HDF5 2, with `libver="latest"` and gzip."""
    done = ordq(*fit(FILES / "colleagues" / "hdf5-2-latest.h5"), status=None)
    if done.returncode != 0:
        assert re.search(r"in a newer format than this ordq's HDF5 1\.", done.stderr)
        assert 'without `libver="latest"`' in done.stderr
        assert not re.search("whole|damaged", done.stderr)

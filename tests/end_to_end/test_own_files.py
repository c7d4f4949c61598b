"""Results and models that were damaged, edited, or made to reach into other files."""

import itertools
import random
import shutil
import subprocess

import analyst
import h5py
import numpy as np
import pytest
from driver import FILES, cap_resources, ordq, refusal


def damaged(whole, seed):
    """Flips a bit, overwrites a few bytes or a block, or cuts the file short."""
    rng = random.Random(seed)
    at = rng.randrange(len(whole))
    size = rng.choice([1, 8, 64, 512, 4096])
    kind = rng.choice(["bit", "bit", "zeros", "zeros", "ones", "noise", "cut"])
    if kind == "cut":
        return whole[:at]
    patch = {
        "bit": bytes([whole[at] ^ 1 << rng.randrange(8)]),
        "zeros": bytes(size),
        "ones": b"\xff" * size,
        "noise": rng.randbytes(size),
    }[kind]
    return patched(whole, at, patch)


def patched(whole, at, patch):
    return (whole[:at] + patch + whole[at + len(patch) :])[: len(whole)]


def add_attribute(path):
    with h5py.File(path, "r+") as file:
        file.attrs["note"] = "for the paper"


def only_open(path):
    h5py.File(path, "r+").close()


def repack(path, *options):
    subprocess.run(["h5repack", *options, path, path.with_name("packed.h5")], check=True)
    path.with_name("packed.h5").replace(path)


def repack_with_gzip(path):
    repack(path, "--filter=GZIP=9", "--minimum=1")


@pytest.fixture(params=["model", "result"])
def answer(request, stars, small, out, new, rng):
    """Copies a new file to `out`, and gives the command whose output depends on it."""
    shutil.copy(stars if request.param == "model" else small, out)
    if request.param == "result":
        return ["export", out]
    analyst.write(new, analyst.ratings([20, 50, 30], rng))
    return ["estimate", out, new, "--format=json", "--threads=1"]


@pytest.mark.parametrize("edit", [None, add_attribute])
def test_damage_gives_the_same_answer_or_is_reported(request, answer, out, edit):
    expected = ordq(*answer).stdout
    if edit:
        edit(out)
    whole = out.read_bytes()
    refused = 0
    for seed in range(request.config.getoption("damages")):
        out.write_bytes(damaged(whole, seed))
        done = ordq(*answer, status=None, preexec_fn=cap_resources)
        if done.returncode == 0:
            assert done.stdout == expected or (edit and "or is damaged" in done.stderr), seed
            continue
        assert (done.returncode, done.stdout) == (2, ""), (seed, done.stderr)
        assert str(out) in done.stderr, seed
        assert "\nhelp: " in done.stderr, seed
        refused += 1
    assert refused > 0


def test_a_damaged_superblock_is_not_read_again_for_ever(answer, out):
    add_attribute(out)
    whole = out.read_bytes()
    out.write_bytes(patched(whole, whole.index(b"\x89HDF") + 44, bytes(4)))  # Its checksum.
    assert str(out) in refusal(*answer)


@pytest.mark.parametrize("edit", [only_open, add_attribute, repack, repack_with_gzip])
def test_a_file_that_hdf5_has_rewritten_keeps_its_answer(answer, out, edit):
    before = ordq(*answer)
    edit(out)
    after = ordq(*answer)
    assert (after.stdout, after.stderr) == (before.stdout, before.stderr)


@pytest.mark.parametrize("name", sorted(path.name for path in FILES.glob("*.h5")))
def test_old_files_open_also_when_repacked(name, out):
    shutil.copy(FILES / name, out)
    ordq("check", out)
    repack(out)
    assert ordq("check", out).stderr == ""


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_file_that_h5py_holds_open_is_read(answer, out, mode):
    expected = ordq(*answer).stdout
    with h5py.File(out, mode):
        assert ordq(*answer).stdout == expected


def test_a_changed_letter_is_refused_and_after_an_edit_reported(small, out):
    def misspell():
        out.write_bytes(out.read_bytes().replace(b"demo\0", b"memo\0"))

    shutil.copy(small, out)
    misspell()
    assert "damaged: its checksum is wrong" in refusal("table", out)
    shutil.copy(small, out)
    repack(out)
    misspell()
    for command in ["check", "table", "export"]:
        assert "other values in `study/name`" in ordq(command, out).stderr


@pytest.mark.parametrize("name", ["model-v2-drift.h5", "result-v2.h5"])
def test_zeros_and_wrong_sizes_in_an_old_file_are_refused(name, out):
    whole = (FILES / name).read_bytes()
    with h5py.File(FILES / name) as file:
        references = file["classes"].id.get_offset()
    heap, index = whole.index(b"GCOL"), whole.index(b"TREE")
    for at, patch, cause in [
        (heap + 200, bytes(512), "text is corrupt"),  # HDF5 would loop.
        (references, b"\xff" * 4, "text is corrupt"),  # A text of 4 GB.
        (references + 12, b"\xff\x7f", "text is corrupt"),  # No such text.
        (references, bytes(16), "text is missing"),
        (index + 6, bytes(2), "more values than the file holds"),  # No chunks.
        (index + 28, b"\xff", "index of its values"),  # No filters.
    ]:
        out.write_bytes(patched(whole, at, patch))
        assert cause in refusal("check", out, preexec_fn=cap_resources)


@pytest.mark.parametrize("storage", [{}, {"chunks": (1000,), "compression": "gzip"}])
def test_a_declared_shape_costs_no_memory(stars, out, storage):
    shutil.copy(stars, out)
    with h5py.File(out, "r+") as file:
        huge = file.create_dataset("scorer/huge", (900_000_000,), "f8", **storage)
        if storage:
            huge[:1000] = 1
    assert "more values than the file holds" in refusal("check", out, preexec_fn=cap_resources)


def test_a_result_cannot_show_another_file(small, out, tmp_path):
    private, other = tmp_path / "private.txt", tmp_path / "other.h5"
    private.write_text("confidential")
    with h5py.File(other, "w") as file:
        file["study/name"] = np.bytes_("confidential")

    def store_outside(file):
        file.create_dataset("study/name", (1,), "S12", external=[(private, 0, 12)])

    def make_virtual(file):
        layout = h5py.VirtualLayout((1,), "S12")
        layout[0] = h5py.VirtualSource(other, "study/name", ())
        file.create_virtual_dataset("study/name", layout)

    def link(file):
        file["study/name"] = h5py.ExternalLink(other, "study/name")

    def link_by_a_detour(file):
        file["detour"] = h5py.ExternalLink(other, "study")
        file["study/name"] = h5py.SoftLink("/detour/name")

    for change, cause in [
        (store_outside, "external storage"),
        (make_virtual, "a virtual dataset"),
        (link, "an external link"),
        (link_by_a_detour, "an external link"),
    ]:
        shutil.copy(small, out)
        with h5py.File(out, "r+") as file:
            del file["study/name"]
            change(file)
        assert cause in refusal("report", out, "-o", tmp_path / "page.html")


def test_groups_that_link_to_each_other_end_the_reading(stars, out):
    shutil.copy(stars, out)
    with h5py.File(out, "r+") as file:
        groups = [file.create_group(f"level{depth}") for depth in range(30)]
        file["scorer/more"] = groups[0]
        for upper, lower in itertools.pairwise(groups):
            upper["a"] = upper["b"] = lower
    assert "nest too deeply" in refusal("check", out, preexec_fn=cap_resources)

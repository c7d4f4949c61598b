"""One small data set, in each format, as NumPy, h5py and SciPy write it."""

import gzip
import io
import re

import h5py
import numpy as np
import pytest
from driver import differences, ordq, refusal, rows_of

RNG = np.random.default_rng(4)
Y = np.arange(150) % 3
X = np.round((RNG.normal(size=(150, 4)) + Y[:, None]) * 8) / 8  # Exact in half precision.
X[::7, 2] = 0
POOLS = np.repeat(["train", "validation", "test"], [90, 30, 30])
JOB = """name = "formats"
samples = { size = 10, validation = 5, test = 5 }
methods.pacc = {}
[data]
"""


def csv_text(rows=slice(None)):
    lines = (",".join(map(str, [*x, y])) for x, y in zip(X[rows], Y[rows], strict=True))
    return "a,b,c,d,y\n" + "\n".join(lines) + "\n"


def arff_text(sparse=False):
    def line(values):
        if sparse:
            return "{" + ", ".join(f"{i} {v}" for i, v in enumerate(values) if v) + "}"
        return ", ".join(map(str, values)) + " % a remark"

    header = "% Made up\n@RELATION 'a test'\n\n@attribute 'it\\'s a' REAL\n"
    header += "".join(f"@Attribute\t{name} numeric\n" for name in "bcd")
    rows = "\n".join(line([*x, y]) for x, y in zip(X, Y, strict=True))
    return f"{header}@attribute y {{0,'1', 2}}\n@DATA\n{rows}\n"


def svmlight_text(first=1, step=1, rows=slice(None)):
    def line(x, y):
        return f"{y} " + " ".join(f"{first + step * i}:{v}" for i, v in enumerate(x) if v)

    return "# Made up\n" + "\n".join(map(line, X[rows], Y[rows])) + " # last\n"


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def hdf5_bytes(datasets):
    file = io.BytesIO()
    with h5py.File(file, "w") as out:
        for name, values in datasets.items():
            out[name] = values
    return file.getvalue()


WHOLE = np.column_stack([X, Y])
COLUMNS = dict(zip("abcd", X.T, strict=True)) | {"y": Y}


@pytest.fixture
def job(tmp_path):
    def write(files, keys):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        (tmp_path / "job.toml").write_text(f"{JOB}path = '{next(iter(files))}'\n{keys}")
        return tmp_path / "job.toml"

    return write


def results_differ(job, tmp_path, first, second):
    for name, (files, keys) in {"a.h5": first, "b.h5": second}.items():
        ordq("run", job(files, keys), "-o", tmp_path / name)
    return set(differences(tmp_path / "a.h5", tmp_path / "b.h5")) - {"study/job"}


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        ({"d.ARFF": arff_text()}, "label = 'y'"),
        ({"d.arff.gz": gzip.compress(arff_text(sparse=True).encode())}, "label = 'y'"),
        ({"d.txt": arff_text().replace("\n", "\r\n")}, "label = 'y'\nformat = 'arff'"),
        ({"d.svm": svmlight_text()}, ""),
        ({"d.libsvm": svmlight_text(first=0).replace(" ", "\t")}, ""),
        ({"d.npy": npy_bytes(WHOLE)}, "label = 5"),
        ({"d.npy": npy_bytes(np.asfortranarray(WHOLE.astype(">f4")), (2, 0))}, "label = 5"),
        (
            {"x.npy": npy_bytes(X.astype("f2")), "y.npy": npy_bytes(Y.astype("i1"))},
            "label_path = 'y.npy'",
        ),
        (
            {"x.npy": npy_bytes(X), "y.npy": npy_bytes(Y.astype(str)[:, None])},
            "label_path = 'y.npy'",
        ),
        ({"d.h5": hdf5_bytes(COLUMNS)}, "label = 'y'"),
        ({"d.hdf5": hdf5_bytes({"events/" + k: v for k, v in COLUMNS.items()})}, "label = 'y'"),
        (
            {"d.h5": hdf5_bytes({"X": X.astype("f4"), "y": Y.astype("S1"), "seed": 3})},
            "label = 'y'",
        ),
        ({"d.h5": hdf5_bytes({"X": X, "y": Y, "names": [1, 2]})}, "label = 'y'\nfeatures = ['x']"),
        ({"d.h5": hdf5_bytes({"a/m": WHOLE, "b/m": X})}, "label = 5\ntable = 'a/m'"),
        (
            {"d.txt": csv_text()[10:].replace(",", "  ").replace("\n", " \n")},
            "label = 5\nheader = false\nseparator = ' '",
        ),
    ],
)
def test_each_format_gives_the_result_of_the_csv_file(files, keys, job, tmp_path):
    assert not results_differ(job, tmp_path, ({"d.csv": csv_text()}, "label = 'y'"), (files, keys))


def test_wide_svmlight_stays_sparse_and_estimates_the_same(job, tmp_path):
    estimates = []
    for step in [1, 700_000_000]:
        path = job({"d.svm": svmlight_text(step=step)}, "standardize = false")
        done = ordq("run", path, "-o", tmp_path / f"{step}.h5", ranks=2)
        estimates.append([float(r["estimate"]) for r in rows_of("export", tmp_path / f"{step}.h5")])
    assert "sparse features" in done.stderr
    assert estimates[1] == pytest.approx(estimates[0], abs=1e-4)
    assert "cannot take sparse" in refusal("run", path, "--set=classifiers.tree={}", "--dry-run")


def test_three_files_and_a_column_give_the_same_pools(job, tmp_path):
    column = {"d.h5": hdf5_bytes(COLUMNS | {"ordq_pool": POOLS.astype("S")})}, "label = 'y'"
    files = {f"{pool}.svm": svmlight_text(rows=pool == POOLS) for pool in dict.fromkeys(POOLS)}
    keys = "validation_path = 'validation.svm'\ntest_path = 'test.svm'"
    assert not results_differ(job, tmp_path, column, (files, keys))
    assert "pools of 90, 30 and 30" in ordq("run", job(*column), "--dry-run").stdout
    assert "their own pools" in refusal("run", job(*column), "--set=data.train=50", "--dry-run")


def test_a_given_holdout_is_the_one_that_measures(job, out):
    """Its features say the opposite of the others', so PACC must mirror what PCC counts."""
    held = (POOLS == "train") & (np.arange(150) % 2 == 0)
    data = {"x": np.where(held, 2 - Y, Y) * 50.0, "y": Y, "part": POOLS.astype("S"), "apart": held}
    keys = "label = 'y'\npool = 'part'\nholdout = 'apart'\nstandardize = false"
    ordq("run", job({"d.h5": hdf5_bytes(data)}, keys), "-o", out)
    rows = rows_of("export", out)
    truth, estimates = (
        np.reshape([float(r[k]) for r in rows], (5, 3)) for k in ["true", "estimate"]
    )
    assert estimates == pytest.approx(truth[:, ::-1], abs=0.01)


def with_value(value):
    array = WHOLE.copy()
    array[17, 1] = value
    return array


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.arff", arff_text()[:-30], "d.arff:159"),
        ("d.arff", arff_text()[:60], "d.arff:5"),
        ("d.arff", arff_text(sparse=True)[:-3], "d.arff:159"),
        ("d.arff", arff_text() + "1,2,3,4,3\n", "`3` is no value of the attribute `y`"),
        ("d.arff", arff_text() + "1,x,3,4,1\n", "`x` is no value of the attribute `b`"),
        ("d.arff", arff_text() + "1,2,3,4,1,{5}\n", "more values"),
        ("d.arff", arff_text() + "1,,3,4,1\n", "d.arff:160"),
        ("d.arff", arff_text() + "{5 1}\n", "no attribute's number"),
        ("d.arff", csv_text(), "d.arff:1"),
        ("d.svm", svmlight_text()[:-10], "d.svm:151"),
        ("d.svm", svmlight_text() + "1 2:3 2:4\n", "the index 2 stands twice"),
        ("d.svm", svmlight_text() + "1 2:3 4\n", "`4` is not an index and a number"),
        ("d.svm", svmlight_text() + "1 99999999999:3\n", "d.svm:152"),
        ("d.svm", svmlight_text() + "2:3 4:1\n", "the label `2:3`"),
        ("d.svm", npy_bytes(WHOLE), "d.svm:1"),
        ("d.npy", npy_bytes(WHOLE)[:-3], "cut short after 6,125 bytes"),
        ("d.npy", npy_bytes(WHOLE) * 2, "goes on after its array"),
        ("d.npy", npy_bytes(WHOLE.astype(object)), "'|O'"),
        ("d.npy", npy_bytes(WHOLE.astype(complex)), "'<c16'"),
        (
            "d.npy",
            npy_bytes(WHOLE).replace(b"(150, 5), }      ", b"(150000000, 5), }"),
            "cut short",
        ),
        ("d.npy", npy_bytes(with_value(np.inf)), "d.npy, row 17"),
        ("d.npy", npy_bytes(Y), "1 dimension"),
        ("d.npy", csv_text(), "not a .npy file"),
        ("d.h5", hdf5_bytes(COLUMNS)[:-100], "truncated"),
        ("d.h5", hdf5_bytes(COLUMNS | {"b": X[:99, 1]}), "`b` has 99 rows, but `a` has 150"),
        ("d.h5", hdf5_bytes(COLUMNS | {"e": np.zeros((150, 2, 2))}), "3 dimensions"),
        ("d.h5", hdf5_bytes(COLUMNS | {"e": np.zeros(150, complex)}), "`e`: it holds neither"),
        ("d.h5", hdf5_bytes(COLUMNS | {"ordq_pool": Y}), "d.h5, row 0"),
        ("d.h5", hdf5_bytes({"a/m": X, "b/m": X}), "`table` may be `a` or `b`"),
        ("d.h5", csv_text(), "cannot read it as HDF5"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_truncated_or_mistyped_file_is_refused_at_its_place(name, content, message, job):
    keys = {"svm": "", "npy": "label = 5"}.get(name[2:], "label = 'y'")
    assert message in refusal("run", job({name: content}, keys), "--dry-run")


def test_what_may_be_lost_is_said(job):
    missing = job({"d.npy": npy_bytes(with_value(np.nan))}, "label = 5")
    assert "1 missing value" in ordq("run", missing, "--dry-run").stderr
    unended = job({"d.arff": arff_text().rstrip()}, "label = 'y'")
    assert "d.arff:159 has no line break" in ordq("run", unended, "--dry-run").stderr


def test_svmlight_files_must_count_their_indices_alike(job):
    keys = "validation_path = 'b.svm'\ntest_path = 'b.svm'"
    for first in [0, 1]:
        files = {"a.svm": svmlight_text(first), "b.svm": svmlight_text(1 - first)}
        assert "may be shifted" in refusal("run", job(files, keys), "--dry-run")
    files = {"a.csv": csv_text(), "b.svm": svmlight_text()}
    assert "a.csv is not" in refusal("run", job(files, keys + "\nlabel = 'y'"), "--dry-run")
    queries = job({"a.svm": svmlight_text().replace(" 1:", " qid:7 1:")}, "")
    assert "4 features" in ordq("run", queries, "--dry-run").stdout


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("step", [1, 5000], ids=["dense", "sparse"])
@pytest.mark.parametrize("name", ["d.svm", "d.txt"])
def test_a_model_fitted_on_svmlight_reads_svmlight(first, step, name, tmp_path, out):
    def estimates(path, *flags):
        rows = rows_of("estimate", out, path, "--format=csv", *flags)
        return [float(row["estimate"]) for row in rows]

    def with_queries(text):
        return re.sub(r"^(\d) ", r"\1 qid:\1 ", text, flags=re.MULTILINE)

    fit = ["--method=pcc", "--no-standardize", "-o", out]
    path = tmp_path / name
    (tmp_path / "d.csv").write_text(csv_text())
    ordq("fit", tmp_path / "d.csv", "--label=y", *fit)
    expected = estimates(tmp_path / "d.csv", "--by=y")
    text = svmlight_text(first, step)
    flags = [] if name == "d.svm" else ["--input-format=svmlight"]
    for labelled in [text, with_queries(text)]:
        path.write_text(labelled)
        ordq("fit", path, "--label=label", *flags, *fit)
        path.write_text(with_queries(text))
        assert estimates(path, "--by=qid") == pytest.approx(expected, abs=2e-3)
        path.write_text(svmlight_text(first, step, Y == 0))
        assert estimates(path) == pytest.approx(expected[:3], abs=2e-3)
        assert "lacks the column `day`" in refusal("estimate", out, path, "--by=day")
    path.write_text(svmlight_text(1 - first, step))
    assert "may be shifted" in ordq("estimate", out, path, status=2).stderr


@pytest.mark.parametrize(
    ("files", "keys", "classes"),
    [
        (
            {"d.h5": hdf5_bytes({"X": X, "y": np.float32([0.5, 0.7, 0.9])[Y, None]})},
            "cuts = [0.7, 0.9]",
            ["< 0.7", "[0.7, 0.9)", ">= 0.9"],
        ),
        (
            {
                "d.h5": hdf5_bytes(
                    {"X": X, "y": Y.astype(h5py.enum_dtype({"c": 0, "b": 1, "a": 2}))}
                )
            },
            "",
            ["a", "b", "c"],
        ),
        (
            {
                "d.arff": "@attribute x real\n@attribute y {NA a A}\n@data\n"
                + "1,NA\n2,a\n3,A\n" * 50
            },
            "",
            ["A", "NA", "a"],
        ),
    ],
)
def test_labels_keep_what_their_format_says_of_them(files, keys, classes, job, out):
    ordq("run", job(files, "label = 'y'\n" + keys), "-o", out)
    assert [row["class"] for row in rows_of("export", out)[:3]] == classes

import os
import re
import subprocess

import h5py
import numpy as np
import pytest
from driver import ORDQ, ROOT, SMALL, ordq, refusal, rows_of
from lequa import WORDS, write_rows

JOBS = ROOT / "jobs" / "ordinal"
needs_data = pytest.mark.skipif("ORDQ_DATA" not in os.environ, reason="needs ORDQ_DATA")
FEW_SAMPLES = "--set=samples={ size = 100, validation = 10, test = 10 }"


def write_amazon(folder):
    """The published layout, in which a sample's lines start with their labels too."""
    rng = np.random.default_rng(5)

    def vector(label):
        return f"{label} " + " ".join(f"{v:.4f}" for v in rng.normal(size=6) + 3 * np.eye(6)[label])

    def text(label):
        return f'{label}\t"So, ' + " ".join(rng.choice(WORDS[10 * label :][:14], 12))

    for name, line in [("roberta", vector), ("tfidf", text)]:
        root = folder / "amazon-oq-bk" / name
        files = {"training_data.txt": np.arange(300) % 5}
        for stage in ["dev", "test"]:
            counts = rng.multinomial(50, rng.dirichlet(np.ones(5), 10))
            rows = [[n, *(f"{c / 50:.3f}" for c in own)] for n, own in enumerate(counts)]
            write_rows(root / f"app/{stage}_prevalences.txt", [["id", *range(5)], *rows])
            (root / f"app/{stage}_samples").mkdir()
            for n, own in enumerate(counts):
                files[f"app/{stage}_samples/{n}.txt"] = np.repeat(range(5), own)
        for path, labels in files.items():
            (root / path).write_text("".join(line(label) + "\n" for label in labels))


@pytest.fixture(scope="module")
def amazon(tmp_path_factory):
    """The three results on the published layout."""
    folder = tmp_path_factory.mktemp("amazon")
    write_amazon(folder)
    results = {name: folder / f"{name}.h5" for name in ["roberta", "tfidf", "classifiers"]}
    for name, result in results.items():
        ordq("run", JOBS / f"amazon-{name}.toml", "-o", result, env={"ORDQ_DATA": str(folder)})
    return results


def test_results_make_one_table_with_a_pair_of_columns_each(amazon):
    files = amazon["roberta"], amazon["tfidf"]
    header = ordq("table", *files, "--measure=nmd").stdout.splitlines()[2]
    assert re.split(r"  +", header)[1:] == [
        f"amazon-{name} {protocol}"
        for name in ["roberta", "tfidf"]
        for protocol in ["APP", "APP-OQ"]
    ]
    rows = rows_of("table", *files, "--measure=nmd", "--protocol=APP", "--format=csv")
    assert len(rows) == 24
    assert all(float(row["mean"]) < 0.04 for row in rows if row["method"] == "sld")
    assert "`app-oq`" in refusal("table", *files, "--protocol=app-qo")


def test_classifiers_stand_against_methods(amazon, small):
    table = ["table", amazon["classifiers"], "--by-classifier"]
    cells = [re.split(r"  +", line) for line in ordq(*table).stdout.splitlines()[2:8]]
    assert cells[0] == ["classifier", "CC", "PCC", "ACC", "PACC", "SLD"]
    assert [row[0] for row in cells[1:]] == ["LR", "OLR-AT", "OLR-IT", "ORidge", "LAD"]
    assert [cell == "-" for cell in cells[5][1:]] == [False, True, False, True, True]
    rows = {row["method"]: row for row in rows_of(*table, "--format=csv")}
    change = float(rows["acc/LAD"]["mean"]) / float(rows["acc/LR"]["mean"]) - 1
    assert float(rows["acc/LAD"]["change"]) == pytest.approx(change)
    assert f"({change:+.1%})" in cells[5][3]
    assert all("*" in "".join(column) for column in list(zip(*cells[1:], strict=True))[1:])
    assert "\\%)" in ordq(*table, "--format=latex").stdout
    assert "per_classifier" in refusal("table", small, "--by-classifier")


def test_settings_are_listed_best_first(amazon):
    table = ["table", amazon["roberta"], "--settings", "--measure=nmd", "--protocol=app"]
    rows = rows_of(*table, "--format=csv")
    assert [float(row["mean"]) for row in rows] == sorted(float(row["mean"]) for row in rows)
    for row, line in zip(rows, ordq(*table).stdout.splitlines()[3:15], strict=True):
        label, setting, _ = re.split(r"  +", line)
        assert label.lower() == row["method"]
        assert "C=" in setting
        assert set(setting.split()) < set(row["chosen"].split())


def test_the_levels_divide_app_and_choose_their_own_winners(out):
    levels = [f"level-{k}" for k in range(1, 6)]
    protocols = f"samples={{ test = 133, app_oq_share = 0.5, protocols = {[*levels, 'app-oq']} }}"
    ordq("run", *SMALL, "--set", protocols, "-o", out)
    with h5py.File(out) as file:
        members, counts = file["test/in_protocol"][0], np.rint(file["test/true"][0] * 100)
        means, winners = file["validation/mean"][0, :, :, 0], file["winners/trial"][:72]
        methods = file["trials/method"][:]
    order = np.argsort((np.diff(counts, 2) ** 2).sum(axis=1), kind="stable")
    bounds = [(k * 133 // 5, (k + 1) * 133 // 5) for k in range(5)] + [(0, 66)]
    for own, (first, end) in zip(members, bounds, strict=True):
        assert set(np.flatnonzero(own)) == set(order[first:end])
    for protocol, row in enumerate(winners.reshape(6, 12)):
        for winner in row:
            assert means[winner, protocol] == means[methods == methods[winner], protocol].min()


def test_natural_samples_leave_the_others_as_they_are(small, out):
    ordq("run", *SMALL, "--set=samples.protocols=['npp', 'app']", "-o", out)

    def means(result, protocol):
        rows = rows_of("table", result, "--protocol", protocol, "--measure=nmd", "--format=csv")
        return {row["method"]: float(row["mean"]) for row in rows}

    assert means(out, "app") == means(small, "app")
    assert means(out, "npp")["pcc"] < means(out, "app")["pcc"] / 3


def test_ordinal_classifiers_need_an_order_and_a_method_that_they_can_serve(tmp_path):
    job = tmp_path / "job.toml"
    job.write_text(
        "data = { generator = 'friedman', label = 'Y', cuts = [12, 16] }\n"
        "classifiers.lad = {}\nmethods.sld = {}\n"
    )
    assert "no classifier gives them" in refusal("run", job, "--dry-run")
    unordered = ["--set=methods.cc={}", "--set=data.ordered=false"]
    assert "classifier `lad` needs ordered" in refusal("run", job, *unordered, "--dry-run")


@needs_data
def test_the_telescope_file_gives_the_papers_features_and_classes(tmp_path, out):
    source = os.environ["ORDQ_DATA"] + "/fact_gamma_1000.hdf5"
    job = tmp_path / "fact.toml"
    text = (JOBS / "fact.toml").read_text().replace("train = 20000", "train = 500")
    job.write_text(text.replace("gamma_simulations_facttools_dl2.hdf5", source))
    subprocess.run([ORDQ.with_name("bench_dump_study"), job, out], check=True)
    with h5py.File(out) as file:
        pools = [file[name] for name in ["train", "validation", "test"]]
        features, labels = (np.concatenate([p[k] for p in pools]) for k in ["features", "labels"])
    assert list(np.bincount(labels)) == [33, 107, 206, 207, 144, 119, 63, 44, 29, 22, 12, 14]
    with h5py.File(source) as file:
        e = file["events"]
        size, area = e["size"][:], np.pi * e["width"][:] * e["length"][:]
        first = [np.log(size), area, size / area, np.hypot(e["cog_x"], e["cog_y"]), size]
        expected = np.float32([*first, e["num_islands"], e["photoncharge_shower_max"]]).T
    assert features.shape == (1000, 20)
    assert sorted(map(tuple, features[:, [0, 1, 2, 3, 4, 15, 19]])) == sorted(map(tuple, expected))
    ordq("run", job, FEW_SAMPLES, "-o", tmp_path / "fact.h5")


@needs_data
def test_on_tfidf_the_best_method_halves_the_error_of_counting(out):
    ordq("run", JOBS / "reviews-tfidf.toml", "--set=select.measure=nmd", "-o", out, ranks=2)
    rows = rows_of("table", out, "--protocol=app", "--format=csv")
    means = {row["method"]: float(row["mean"]) for row in rows}
    assert min(means.values()) < means["cc"] / 2

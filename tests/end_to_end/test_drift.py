"""The default of `fit`: drift, the three kinds of shift, groups, copies and rare classes."""

import json
import re

import h5py
import numpy as np
import pytest
from driver import FILES, ordq, refusal, rows_of
from lequa import write_rows

WIDTH = 8
COLUMNS = [f"x{j}" for j in range(WIDTH)]


def items(counts, rng, drift=0.0):
    """Rows that end in their class. Only the first column tells the classes apart."""
    labels = rng.permutation(np.repeat(range(len(counts)), counts))
    values = rng.normal(size=(len(labels), WIDTH)) + drift
    values[:, 0] += 1.2 * labels
    return [[*row.round(3), label] for row, label in zip(values, labels, strict=True)]


class Analyst:
    """Fits a model in a folder, and estimates lists of samples with it."""

    def __init__(self, folder):
        self.labelled, self.new, self.model = (folder / n for n in ["old.csv", "new.csv", "m.h5"])

    def fit(self, header, rows, *flags):
        self.header = header
        write_rows(self.labelled, [header, *rows])
        return ordq("fit", self.labelled, "--label=y", *flags, "-o", self.model)

    def estimate(self, *samples):
        rows = [[n, *row] for n, sample in enumerate(samples) for row in sample]
        write_rows(self.new, [["n", *self.header], *rows])
        return self.samples_found("--by=n")

    def estimate_whole(self, rows):
        write_rows(self.new, [self.header, *rows])
        return self.samples_found()[0]

    def samples_found(self, *flags):
        done = ordq("estimate", self.model, self.new, *flags, "--interval", "--format=json")
        return json.loads(done.stdout)["samples"]


@pytest.fixture
def analyst(tmp_path):
    return Analyst(tmp_path)


def holds(found, truth):
    return (np.array(found["low"]) <= truth) & (truth <= np.array(found["high"]))


def width(found):
    return np.mean(np.array(found["high"]) - found["low"])


@pytest.mark.parametrize("method", ["cc", "sld", "edx", "oqt", "ms"])
def test_every_method_measures_drift_and_names_what_moved(method, analyst, rng):
    analyst.fit([*COLUMNS, "y"], items([400] * 3, rng), "--method", method)
    moved = items([100, 200, 300], rng, drift=np.eye(WIDTH)[5])
    shifted, drifted = analyst.estimate(items([400, 100, 100], rng), moved)
    assert shifted["drift"] < 0.1
    assert not any("drifted" in warning for warning in shifted["warnings"])
    assert drifted["drift"] > 0.25
    assert drifted["moved"][0]["feature"] == "x5"


def expectations(report):
    rows = re.findall(r"^ +(\w+ (?:shift|groups))((?: +[\d.]+)+)%?$", report, re.MULTILINE)
    return {name: [float(number) for number in numbers.split()] for name, numbers in rows}


@pytest.mark.threaded
def test_the_default_follows_a_change_of_shares_and_doubts_drift(analyst, rng):
    labelled = items([600, 600], rng)
    drift = np.array([0.5, 0, 0, 1.0, 0, -0.7, 0.1, 0])
    samples = items([900, 100], rng), items([500, 500], rng, drift)
    assert "shift=auto" in analyst.fit([*COLUMNS, "y"], labelled).stdout
    shifted, drifted = analyst.estimate(*samples)
    assert shifted["estimate"] == pytest.approx([0.9, 0.1], abs=0.08)
    assert (shifted["warnings"], shifted["moved"]) == ([], [])
    assert shifted["drift"] < 0.07
    assert holds(drifted, 0.5).all()
    assert drifted["drift"] > 0.3
    assert [move["feature"] for move in drifted["moved"]][:2] == ["x3", "x5"]
    assert re.search("drifted .* more of `x3`.* less of `x5`", drifted["warnings"][0])
    assert drifted["uncertainty"]["drift"] > 0.8
    assert sum(drifted["uncertainty"].values()) == pytest.approx(1)
    assert "Drift: 0." in ordq("estimate", analyst.model, analyst.new).stdout

    analyst.fit([*COLUMNS, "y"], labelled, "--shift=prior")
    [trusting] = analyst.estimate(samples[1])
    assert not holds(trusting, 0.5).any()
    assert abs(trusting["estimate"][0] - 0.5) > 1.5 * abs(drifted["estimate"][0] - 0.5)
    assert "assumes that only the shares change" in trusting["warnings"][0]


def test_drift_is_named_in_words_and_categories(analyst, rng):
    def reviews(count, topic, shop):
        common = [f"word{i}" for i in range(40)]
        return [
            [
                " ".join([*rng.choice(common, 8), rng.choice(topic), ["bad", "good"][mood]]),
                rng.choice(shop),
                mood if rng.random() < 0.85 else 1 - mood,
            ]
            for mood in rng.integers(0, 2, count)
        ]

    usual = ["dress"] * 9 + ["jeans"], ["north"] * 4 + ["south"]
    analyst.fit(["text", "shop", "y"], reviews(800, *usual), "--text=text", "--features=shop")
    same, other = analyst.estimate(reviews(300, *usual), reviews(300, ["jeans"], ["south"]))
    moved = {move["feature"]: move["by"] for move in other["moved"]}
    assert moved["jeans"] > 0 > moved["dress"]
    assert moved["shop=south"] > 0
    assert same["warnings"] == []


def test_the_uncertainty_names_what_is_scarce(analyst, rng):
    analyst.fit([*COLUMNS, "y"], items([100, 100], rng), "--shift=prior")
    small, large = analyst.estimate(items([20, 20], rng), items([2000, 2000], rng))
    assert small["uncertainty"]["sample_size"] > 0.7
    assert large["uncertainty"]["labelled_set"] > 0.9


def answers(positives, negatives):
    """A test with a sensitivity of 0.78 and a specificity of 0.99."""
    hits, alarms = round(0.78 * positives), round(0.01 * negatives)
    counts = {(1, 1): hits, (0, 1): positives - hits, (1, 0): alarms, (0, 0): negatives - alarms}
    return [list(pair) for pair, count in counts.items() for _ in range(count)]


@pytest.mark.parametrize("shift", ["auto", "prior"])
def test_labels_are_never_just_counted(shift, analyst):
    for seed in range(1, 6):
        flags = ["--predictions=h", f"--seed={seed}", f"--shift={shift}"]
        assert "Method:   bayes" in analyst.fit(["h", "y"], answers(100, 200), *flags).stdout
        [found] = analyst.estimate(answers(500, 500))
        assert holds(found, 0.5).all()
        if shift == "prior":
            assert found["estimate"][1] == pytest.approx(0.5, abs=0.01)
        else:  # Calibration takes it part of the way from the training share.
            assert 0.42 < found["estimate"][1] < 0.5
        assert found["drift"] is None


def test_the_default_learns_other_answers_and_leaves_out_new_ones(analyst):
    def in_words(rows):
        return [[["no", "yes"][answer], label] for answer, label in rows]

    analyst.fit(["h", "y"], in_words(answers(200, 200)), "--predictions=h", "--shift=prior")
    sample = in_words(answers(800, 200))
    clean, with_blanks = analyst.estimate(sample, [*sample, *[["", 1], ["maybe", 0]] * 20])
    assert clean["estimate"] == pytest.approx([0.2, 0.8], abs=0.02)
    assert with_blanks["estimate"] == pytest.approx(clean["estimate"], abs=1e-9)


def test_without_a_shift_the_estimate_is_post_stratified(analyst):
    labelled = [[1, 1]] * 70 + [[1, 0]] * 30 + [[0, 1]] * 10 + [[0, 0]] * 90
    analyst.fit(["h", "y"], labelled, "--predictions=h", "--shift=none")
    # Whole files, as the subgroups of `--by` may drift.
    usual = analyst.estimate_whole([[1, 0]] * 2750 + [[0, 0]] * 2250)
    strange = analyst.estimate_whole([[1, 0]] * 5000)
    assert usual["estimate"][1] == pytest.approx(0.55 * 0.7 + 0.45 * 0.1, abs=0.002)
    residual_variance = (0.7 * 0.3 + 0.1 * 0.9) / 2
    expected = 2 * 1.96 * np.sqrt(residual_variance * (1 / 200 + 1 / 5000))
    assert width(usual) == pytest.approx(expected, rel=0.02)
    assert usual["warnings"] == []
    assert "assumes that nothing changes" in strange["warnings"][0]


def test_the_seed_does_not_change_the_choice(analyst, rng):
    rows = items([60, 60, 60], rng)
    reports = {analyst.fit([*COLUMNS, "y"], rows, f"--seed={seed}").stdout for seed in range(4)}
    assert len(reports) == 1


def test_the_promised_error_is_about_that_on_new_samples(analyst, rng):
    expected = expectations(analyst.fit([*COLUMNS, "y"], items([1000, 1000], rng)).stdout)
    assert list(expected) == ["no shift", "strong shift"]
    ours, pcc, training, coverage = expected["strong shift"]
    assert ours < 0.5 * pcc < 0.5 * training
    assert coverage > 85
    counts = rng.integers(0, 501, 60)
    found = analyst.estimate(*(items([500 - count, count], rng) for count in counts))
    error = np.mean([abs(f["estimate"][1] - n / 500) for f, n in zip(found, counts, strict=True)])
    assert 0.5 < error / ours < 1.5


def groups(count, spread, rng):
    """Their shares lie about one half, and their features drift."""
    for group in range(count):
        positives = rng.binomial(100, np.clip(0.5 + spread * rng.normal(), 0.02, 0.98))
        drift = 0.15 * rng.normal(size=WIDTH)
        yield [[group, *row] for row in items([100 - positives, positives], rng, drift)]


@pytest.mark.threaded
def test_groups_teach_how_far_to_correct_and_how_wide_to_be(analyst, rng):
    widths, estimates = {}, {}
    drifts = 0.15 * rng.normal(size=(20, WIDTH))
    samples = [[[0, *row] for row in items([80, 20], rng, drift)] for drift in drifts]
    for spread in [0, 0.3]:
        rows = [row for group in groups(60, spread, rng) for row in group]
        report = analyst.fit(["g", *COLUMNS, "y"], rows, "--group=g", "--classifier=lr").stdout
        assert expectations(report)["real groups"][-1] > 88
        found = analyst.estimate(*samples)
        widths[spread] = np.mean([width(own) for own in found])
        estimates[spread] = np.mean([own["estimate"][0] for own in found])
    assert estimates[0] + 0.08 < estimates[0.3]
    assert widths[0] < 0.85 * widths[0.3]


def test_groups_teach_what_a_samples_mean_features_say_of_its_errors(analyst, rng):
    """Only the mean of `x7` over a group tells its shares, and each row's value hardly does."""

    def group(name, level):
        positives = round(50 + 25 * level)
        rows = items([100 - positives, positives], rng, 0.3 * level * np.eye(WIDTH)[7])
        return [[name, *row] for row in rows]

    rows = [row for name in range(80) for row in group(name, rng.uniform(-1.7, 1.7))]
    samples = [group(0, 1.5) for _ in range(20)]
    errors = []
    for flag in ["--drop=g", "--group=g"]:
        analyst.fit(["g", *COLUMNS, "y"], rows, flag, "--classifier=lr")
        errors.append(np.mean([abs(f["estimate"][1] - 0.88) for f in analyst.estimate(*samples)]))
    assert errors[1] < 0.6 * errors[0]


def test_a_scale_of_the_earlier_model_is_refused_with_what_to_do(tmp_path, out):
    (tmp_path / "job.toml").write_text("""
    data = { generator = "friedman", rows = 3000, label = "Y", cuts = [12, 17] }
    methods.bayes = { shift = "auto", width_scale = [1, 2] }
    """)
    fit = ["fit", FILES / "model-v1.csv", "--label=y", "--method=bayes", "--param=width_scale=2"]
    for command in [["run", tmp_path / "job.toml"], fit]:
        message = refusal(*command, "-o", out)
        assert "`width_scale` no longer exists" in message
        assert "group" in message


def test_a_result_that_names_such_a_scale_still_opens():
    assert len(rows_of("export", FILES / "result-v2-scales.h5")) == 3 * 4
    assert ordq("check", FILES / "result-v2-scales.h5").returncode == 0


@pytest.mark.parametrize("flags", [["--shift=none"], ["--shift=prior"], ["--method=pacc"]])
def test_copies_of_a_row_add_no_certainty(flags, analyst, rng):
    rows, sample = items([80, 80], rng), items([1500, 1500], rng)
    assert "identical" not in analyst.fit([*COLUMNS, "y"], rows, *flags).stderr
    once = width(analyst.estimate(sample)[0])
    assert "640 rows are identical" in analyst.fit([*COLUMNS, "y"], rows * 5, *flags).stderr
    assert width(analyst.estimate(sample)[0]) > 0.75 * once


def test_copied_noise_promises_nothing(analyst, rng):
    rows = [[*rng.normal(size=3).round(3), i % 3] for i in range(60)] * 5
    ours, _, training, _ = expectations(analyst.fit(["a", "b", "c", "y"], rows).stdout)[
        "strong shift"
    ]
    assert ours > 0.7 * training


def test_rows_that_are_equal_by_chance_are_no_copies(analyst, rng):
    rows = [[*row, int(row.sum() > 6)] for row in rng.integers(0, 5, (600, 3))]
    assert "identical" not in analyst.fit(["a", "b", "c", "y"], rows).stderr


@pytest.mark.parametrize("shift", ["auto", "prior"])
@pytest.mark.parametrize("rare", [1, 2, 3, 5])
def test_a_class_of_a_few_rows_gets_a_wide_interval(shift, rare, analyst, rng):
    done = analyst.fit([*COLUMNS, "y"], items([100, 100, rare], rng), f"--shift={shift}")
    assert f"has only {rare} labelled row" in done.stderr
    assert ("strong shift cannot be measured" in done.stdout) == (rare < 5)
    [found] = analyst.estimate(items([100, 300, 600], rng))
    assert found["low"][2] < 0.6 < found["high"][2] < 1


@pytest.mark.parametrize("shift", ["auto", "prior", "none"])
def test_no_interval_is_empty_and_none_reaches_one_by_a_rule(shift, analyst):
    perfect = [[label, label] for label in range(3)] * 30
    analyst.fit(["h", "y"], perfect, "--predictions=h", f"--shift={shift}")
    pure, mostly = analyst.estimate([[0, 0]] * 100, [[0, 0]] * 98 + [[1, 1], [2, 2]])
    assert all(high > low for low, high in zip(pure["low"], pure["high"], strict=True))
    assert pure["low"][1:] == [0, 0]
    assert pure["high"][0] >= mostly["high"][0] > 0.97


def test_past_its_classes_bayes_is_replaced_and_fit_says_so(analyst, rng):
    rows = [
        [*(rng.normal(size=2) + 4 * np.array(divmod(i % 101, 10))), i % 101] for i in range(1010)
    ]
    done = analyst.fit(["a", "b", "y"], rows, "--unordered")
    assert "at most 100 classes, and there are 101, so `sld` stands in" in done.stderr
    assert "Method:   sld" in done.stdout
    assert "stands in" in ordq("estimate", analyst.model, analyst.labelled).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shift=some"], "`auto`, `prior` or `none`"),
        (["--shift=auto", "--method=sld"], "assumes that only the shares change"),
        (["--shift=auto", "--method=bayes", "--param=shift=none"], "given twice"),
        (["--shift=auto", "--method=bayes", "--param=smoothness=1"], "has no effect"),
    ],
)
def test_a_shift_that_does_not_apply_is_refused(flags, cause, out):
    assert cause in refusal("fit", FILES / "model-v1.csv", "--label=y", *flags, "-o", out)


def test_a_named_method_keeps_prior_shift(analyst, rng):
    rows = items([50, 50], rng)
    assert "shift=" not in analyst.fit([*COLUMNS, "y"], rows, "--method=bayes").stdout
    assert "sld on lr" in analyst.fit([*COLUMNS, "y"], rows, "--method=sld", "--shift=prior").stdout


def test_a_model_holds_no_features_of_a_labelled_row(analyst, rng):
    analyst.fit([*COLUMNS, "y"], items([111, 111], rng), "--classifier=lr")
    by_row = []
    with h5py.File(analyst.model) as file:
        file.visititems(
            lambda n, item: by_row.append(n) if 222 in getattr(item, "shape", ()) else None
        )
    fingerprints = ["fitted/hash", "fitted/row"]
    assert by_row == [*fingerprints, "labelled/class", "scores/labels", "scores/posteriors"]


def test_a_study_takes_each_shift_to_the_same_bits_on_any_ranks(tmp_path):
    (tmp_path / "job.toml").write_text("""
    data = { generator = "friedman", rows = 3000, label = "Y", cuts = [12, 17] }
    samples = { size = 200, validation = 20, test = 60 }
    classifiers.lr = {}
    methods.prior = { method = "bayes", classifiers = "lr" }
    methods.auto = { method = "bayes", classifiers = "lr", shift = "auto" }
    methods.none = { method = "bayes", classifiers = "lr", shift = "none" }
    """)
    ordq("run", tmp_path / "job.toml", "-o", tmp_path / "alone.h5")
    ordq("run", tmp_path / "job.toml", "-o", tmp_path / "ranks.h5", ranks=3)
    assert rows_of("export", tmp_path / "alone.h5") == rows_of("export", tmp_path / "ranks.h5")
    table = rows_of("table", tmp_path / "alone.h5", "--format=csv", "--measure=nmd")
    error = {row["method"]: float(row["mean"]) for row in table if row["protocol"] == "app"}
    assert error["auto"] < 1.3 * error["prior"] < 0.7 * error["none"]
    ordq("fit", "--from", tmp_path / "alone.h5", "--method=auto", "-o", tmp_path / "model.h5")
    ordq("check", tmp_path / "model.h5")


def test_models_of_each_version_give_their_estimates_and_intervals():
    expected = json.loads((FILES / "bayes-models.estimates.json").read_text())
    assert len(expected) >= 3
    for name, sample in expected.items():
        done = ordq("estimate", FILES / name, FILES / "model-v1.csv", "--format=json")
        [found] = json.loads(done.stdout)["samples"]
        for key, values in sample.items():
            assert found[key] == pytest.approx(values, abs=1e-5), (name, key)


@pytest.mark.parametrize("offset", [5, 15, 1000])
def test_a_column_in_another_unit_gets_intervals_that_hold(offset, analyst, rng):
    analyst.fit([*COLUMNS, "y"], items([200, 200], rng), "--classifier=lr")
    found = analyst.estimate_whole([[x + offset, *rest] for x, *rest in items([400, 100], rng)])
    assert found["low"][0] < 0.8 < found["high"][0]

"""Gold labels and pooling."""

import numpy as np
import pytest
from analyst import answers, coverage, error, fit, ratings, shares_of, width, with_gold, write
from driver import refusal

GOLD = ["--by=n", "--gold=gold"]


def truth_of(parts):
    return np.array([shares_of(part) for part in parts])


@pytest.mark.parametrize("recipe", [["--shift=prior", "--classifier=lr"], ["--method=cc"]])
def test_the_estimate_moves_from_the_models_to_the_labels(recipe, tmp_path, new, rng):
    model = fit(tmp_path, ratings([500] * 3, rng), *recipe)
    parts = [ratings([300, 200, 100], rng, drift=0.8, n=n) for n in range(60)]
    found = {
        count: answers(
            model, write(new, *(with_gold(part, count) for part in parts)), *GOLD, "--pooling=none"
        )
        for count in [0, 1, 30, 200, 600]
    }
    errors = [error(own, truth_of(parts)) for own in found.values()]
    # Files of other lengths are summed in other blocks, so the last bit may differ.
    without = answers(model, new, "--by=n")["estimate"]
    assert found[0]["estimate"] == pytest.approx(without, abs=1e-14)
    assert errors == sorted(errors, reverse=True)
    assert errors[1] > 0.9 * errors[0] > 0.1
    assert coverage(found[200], truth_of(parts)).mean() > 0.9
    assert errors[-1] == pytest.approx(0, abs=1e-12)
    assert width(found[600]) == pytest.approx(0, abs=1e-12)


def test_a_class_without_gold_rows_may_still_be_present(stars, new, rng):
    found = answers(stars, write(new, with_gold(ratings([0, 2000, 2000], rng, n=0), 200)), *GOLD)
    assert found["low"][0, 0] == 0
    assert 0.004 < found["high"][0, 0] < 0.02


def test_gold_labels_are_read_as_the_models_labels_were(tmp_path, new, rng):
    model = fit(tmp_path, ratings([100] * 3, rng), "--cuts=3", "--method=pacc")
    write(new, {"a": [1, 2, 3, 4], "y": ["1", "2.0", ">= 3", "2"]})
    assert answers(model, new, "--gold=y")["estimate"][0] == pytest.approx([0.75, 0.25])


def test_a_gold_label_outside_the_classes_is_refused(stars, new):
    message = refusal(
        "estimate", stars, write(new, {"a": [1, 2, 3], "gold": ["NA", 1, 4]}), "--gold=gold"
    )
    assert "the gold label `4` is not one of the model's classes" in message
    assert "new.csv:4" in message


@pytest.mark.parametrize(
    ("concentration", "size", "most"), [(200, 20, 0.8), (1, 20, 1.1), (1, 1000, 1.05)]
)
def test_groups_shrink_as_far_as_they_are_alike(concentration, size, most, stars, new, rng):
    shares = rng.dirichlet(concentration * np.array([0.4, 0.8, 1.8]), 150)
    parts = [ratings(own, rng, n=n) for n, own in enumerate(rng.multinomial(size, shares))]
    alone = answers(stars, write(new, *parts), "--by=n")
    pooled = answers(stars, new, "--by=n", "--pooling=groups")
    assert error(pooled, truth_of(parts)) < most * error(alone, truth_of(parts))
    assert coverage(pooled, truth_of(parts)).mean() > 0.9


@pytest.mark.parametrize("recipe", [["--classifier=lr"], ["--method=acc"]])
def test_gold_labels_inform_other_weeks_despite_gaps_and_uneven_sizes(recipe, tmp_path, new, rng):
    model = fit(tmp_path, ratings([500] * 3, rng), *recipe)
    weeks = np.sort(rng.choice(150, 100, replace=False))
    parts = [
        ratings(
            rng.multinomial(rng.integers(30, 600), [0.3, 0.4, 0.3]), rng, np.sin(week / 25), n=week
        )
        for week in weeks
    ]
    write(new, *(with_gold(part, 20 * (i % 2)) for i, part in enumerate(parts)))
    alone, pooled = (answers(model, new, *GOLD, f"--pooling={kind}") for kind in ["none", "time"])
    errors = [abs(own["estimate"] - truth_of(parts))[::2].mean() for own in [alone, pooled]]
    assert errors[1] < 0.4 * errors[0]
    assert coverage(pooled, truth_of(parts)).mean() > 0.9


def test_a_gap_in_time_loosens_the_tie(stars, new, rng):
    shares = [[0.5 - 0.015 * n, 0.3, 0.2 + 0.015 * n] for n in range(20)]
    series = [ratings(rng.multinomial(2000, own), rng, n=n) for n, own in enumerate(shares)]
    last = ratings([8, 6, 6], rng)
    near, far = (
        answers(stars, write(new, *series, last | {"n": [n] * 20}), "--by=n", "--pooling=time")
        for n in [20, 2000]
    )
    assert far["estimate"][-1, 0] > near["estimate"][-1, 0] + 0.015


def test_one_sample_is_not_pooled(stars, new, rng):
    pooled = answers(stars, write(new, ratings([9] * 3, rng)), "--pooling=groups")
    assert (pooled["estimate"] == answers(stars, new)["estimate"]).all()
    assert pooled["notes"] == ["there is only one sample, so nothing is pooled"]


def test_a_sudden_jump_stays_sudden(stars, new, rng):
    parts = [ratings([60, 100, 140] if n < 20 else [120, 100, 80], rng, n=n) for n in range(40)]
    changes = answers(stars, write(new, *parts), "--by=n", "--pooling=time", "--against=previous")
    assert changes["estimate"][19, 0] == pytest.approx(0.2, abs=0.04)


def test_gold_labels_are_pooled_by_default_and_over_time_if_it_is_known(stars, new, rng):
    write(new, *(with_gold(ratings([40] * 3, rng, drift=n / 10, n=n), 5) for n in range(12)))
    for flags, kind in [([], "groups"), (["--time=n"], "time")]:
        found = answers(stars, new, *GOLD, *flags)["estimate"]
        for other in ["none", "groups", "time"]:
            same = found == answers(stars, new, *GOLD, *flags, f"--pooling={other}")["estimate"]
            assert same.all() == (other == kind)


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    labelled = ratings([1000] * 3, np.random.default_rng(0))
    return fit(tmp_path_factory.mktemp("default"), labelled, "--classifier=lr")


def test_gold_labels_add_little_noise_where_the_model_is_right(default, new, rng):
    parts = [ratings(rng.multinomial(1000, [1 / 3] * 3), rng, n=n) for n in range(40)]
    write(new, *(with_gold(part, 10) for part in parts))
    without = error(answers(default, new, "--by=n"), truth_of(parts))
    of_labels_alone = np.sqrt(2 / np.pi * 2 / 9 / 10)
    assert error(answers(default, new, *GOLD), truth_of(parts)) < without + 0.1 * of_labels_alone


@pytest.mark.parametrize("is_high", [lambda day: day >= 35, lambda day: day % 7 == 6])
@pytest.mark.parametrize("shows", [True, False])
def test_a_jump_and_a_weekly_peak_stay_inside_the_intervals(is_high, shows, default, new, rng):
    """Where it does not show, the features stay as they were, and only the labels tell of it."""
    parts = []
    for day in range(70):
        high = is_high(day)
        part = ratings([40, 60, 200] if high and shows else [100] * 3, rng, n=day)
        if high and not shows:
            part["y"] = np.where(rng.random(300) < 0.4, 3, part["y"])
        parts.append(with_gold(part, 20))
    found = answers(default, write(new, *parts), *GOLD, "--time=n")
    held = (found["low"] <= truth_of(parts)) & (truth_of(parts) <= found["high"])
    assert held[[is_high(day) for day in range(70)]].mean() > 0.8
    assert held.mean() > 0.9


def test_under_drift_nothing_is_pooled_without_gold_labels(default, new, rng):
    write(new, *(ratings([9] * 3, rng, n=n) for n in range(5)))
    pooled = answers(default, new, "--by=n", "--pooling=groups")
    assert (pooled["estimate"] == answers(default, new, "--by=n")["estimate"]).all()
    assert "only gold labels can inform other samples" in pooled["notes"][0]

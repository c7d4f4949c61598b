"""Bootstrap intervals where a cell of the sample or of the labelled set has few items."""

import json

import pytest
from driver import ordq
from lequa import write_rows


@pytest.fixture
def estimate(tmp_path):
    """Fits on (label, prediction) pairs, and estimates a sample of so many 0s and 1s."""

    def run(method, labelled, zeros, ones, *flags):
        write_rows(tmp_path / "labelled.csv", [["y", "h"], *labelled])
        write_rows(tmp_path / "new.csv", [["h"], *[[0]] * zeros, *[[1]] * ones])
        model = tmp_path / "model.h5"
        fit = ["fit", tmp_path / "labelled.csv", "--label=y", "--predictions=h", "-o", model]
        ordq(*fit, "--method", method)
        done = ordq("estimate", model, tmp_path / "new.csv", "--format=json", *flags)
        (found,) = json.loads(done.stdout)["samples"]
        return found, done.stderr

    return run


def pairs(true_negatives, false_positives, false_negatives, true_positives):
    negatives = [[0, 0]] * true_negatives + [[0, 1]] * false_positives
    return negatives + [[1, 0]] * false_negatives + [[1, 1]] * true_positives


@pytest.mark.parametrize("method", ["cc", "acc", "run"])
def test_no_positive_among_100_allows_a_few(method, estimate):
    found, _ = estimate(method, pairs(30, 0, 0, 30), 100, 0, "--interval")
    assert found["estimate"][1] == pytest.approx(0, abs=1e-6)
    assert 0.036 < found["high"][1] < 0.05


def test_a_low_sensitivity_allows_more(estimate):
    found, _ = estimate("acc", pairs(300, 0, 240, 60), 100, 0, "--interval")
    assert 0.18 < found["high"][1] < 0.25


def test_fewer_positives_than_false_ones_still_give_a_width(estimate):
    found, _ = estimate("acc", pairs(200, 100, 0, 300), 100, 0, "--interval")
    assert 0.036 < found["high"][1] < 0.05


@pytest.mark.parametrize(("ones", "exact"), [(1, 0.0545), (3, 0.0852), (10, 0.1762), (50, 0.6017)])
def test_the_upper_end_of_a_count_is_close_to_clopper_and_pearsons(ones, exact, estimate):
    found, _ = estimate("cc", pairs(30, 0, 0, 30), 100 - ones, ones, "--interval")
    assert found["high"][1] == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(("labelled", "low"), [(30, 0), (3000, 0.0155)])
def test_two_percent_may_be_false_positives_unless_many_negatives_show_none(
    labelled, low, estimate
):
    found, _ = estimate("acc", pairs(labelled, 0, 0, labelled), 4900, 100, "--interval")
    assert found["estimate"][1] == pytest.approx(0.02)
    assert found["low"][1] == pytest.approx(low, rel=0.1)


@pytest.mark.parametrize(
    ("method", "flags", "warns"),
    [("cc", ["--interval"], True), ("cc", [], False), ("acc", ["--interval"], False)],
)
def test_intervals_of_an_uncorrected_method_come_with_a_warning(method, flags, warns, estimate):
    _, warnings = estimate(method, pairs(27, 3, 3, 27), 60, 40, *flags)
    assert ("does not correct the classifier's errors" in warnings) == warns

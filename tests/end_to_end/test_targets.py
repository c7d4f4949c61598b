"""Whether intervals are for a sample's rows or for the population behind them."""

import pytest
from analyst import answers, coverage, fit, ratings, width, with_gold, write
from driver import ordq

ROWS, POPULATION = "for these very rows", "for the population"


@pytest.mark.quick
def test_the_output_says_what_its_intervals_are_for(stars, tmp_path, new, rng):
    write(new, *(ratings([50] * 3, rng, n=n, w=2) for n in range(2)))
    bootstrapped = fit(tmp_path, ratings([100] * 3, rng), "--method=pacc")
    for model, flags, said, unsaid in [
        (stars, [], ROWS, POPULATION),
        (stars, ["--weight=w"], POPULATION, ROWS),
        (stars, ["--weight=w", "--target=rows"], ROWS, POPULATION),
        (stars, ["--target=population"], POPULATION, ROWS),
        (bootstrapped, [], POPULATION, ROWS),
    ]:
        for question in ["--interval", "--against=previous"]:
            page = tmp_path / "page.html"
            text = ordq("estimate", model, new, "--by=n", question, *flags, "--report", page).stdout
            for output in [text, page.read_text()]:
                assert said in output
                assert unsaid not in output


def test_with_weights_the_intervals_hold_the_populations_shares(tmp_path, new, rng):
    labelled = ratings([1000] * 3, rng)
    model = fit(tmp_path, labelled | {"a": labelled["a"] + 3 * labelled["y"]}, "--shift=prior")
    shares = [0.2, 0.5, 0.3]
    parts = [
        ratings(rng.multinomial(300, shares), rng, n=n, w=rng.lognormal(0, 0.7, 300))
        for n in range(200)
    ]
    write(new, *(part | {"a": part["a"] + 3 * part["y"]} for part in parts))
    flags = ["--by=n", "--weight=w"]
    assert 0.93 < coverage(answers(model, new, *flags), shares).mean() < 0.98
    assert coverage(answers(model, new, *flags, "--target=rows"), shares).mean() < 0.6


def test_with_gold_labels_a_bootstrap_leaves_sampling_error_to_the_test(tmp_path, new, rng):
    """The classifier is perfect, so these rows' shares are all but known."""

    def separated(counts, **more):
        rows = ratings(counts, rng, **more)
        return rows | {"a": 10 * rows["y"] + rng.normal(size=sum(counts))}

    model = fit(tmp_path, separated([2000] * 3), "--method=acc")
    write(new, with_gold(separated([1000, 500, 500]), 1))
    of_rows = width(answers(model, new, "--gold=gold"))
    assert (of_rows < 0.6 * width(answers(model, new, "--interval"))).all()

"""Means, combined classes, differences, draws and levels."""

import numpy as np
import pytest
from analyst import STARS, answers, coverage, fit, ratings, shares_of, width, write
from driver import FILES, ordq, refusal, rows_of

DERIVED = ["--by=n", "--combine=low=1,2", "--mean"]


def quantities(parts):
    shares = np.array([shares_of(part) for part in parts])
    return np.c_[shares, shares[:, :2].sum(axis=1), shares @ STARS]


def uniform_samples(rng, count):
    counts = rng.multinomial(300, rng.dirichlet(np.ones(3), count))
    return [ratings(own, rng, n=n) for n, own in enumerate(counts)]


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals_of_derived_quantities_and_differences_hold(level, tmp_path, new, rng):
    held = []
    for _ in range(12):
        model = fit(tmp_path, ratings([400] * 3, rng), "--shift=prior", "--classifier=lr")
        parts = uniform_samples(rng, 60)
        truth, flags = quantities(parts), [write(new, *parts), *DERIVED, f"--level={level}"]
        changes = answers(model, *flags, "--against=previous")
        held.append(
            [coverage(answers(model, *flags), truth), coverage(changes, np.diff(truth, axis=0))]
        )
    assert np.mean(held, axis=0) == pytest.approx(level, abs=0.3 * (1 - level) + 0.02)


def test_derived_rows_follow_the_classes_and_change_none_of_them(stars, new, rng):
    write(new, *uniform_samples(rng, 3))
    plain, found = answers(stars, new, "--by=n"), answers(stars, new, *DERIVED)
    assert found["classes"] == ["1", "2", "3", "low", "mean"]
    for key in ["estimate", "low", "high"]:
        assert (found[key][:, :3] == plain[key]).all()
    assert found["estimate"][:, 4] == pytest.approx(plain["estimate"] @ STARS)
    against = answers(stars, new, *DERIVED, "--against=2")
    assert (against["sample"], against["against"]) == (["0", "1"], ["2", "2"])
    assert against["estimate"] == pytest.approx(found["estimate"][:2] - found["estimate"][2])


def test_csv_tells_differences_from_estimates(stars, new, rng):
    write(new, *(ratings([100, 200, 100 + 300 * (n == 2)], rng, n=n) for n in range(3)))
    first = ["sample", "class", "estimate", "low", "high"]
    assert list(rows_of("estimate", stars, new, *DERIVED, "--format=csv")[0]) == [*first, "target"]
    flags = [*DERIVED, "--against=previous"]
    rows, found = (
        rows_of("estimate", stars, new, *flags, "--format=csv"),
        answers(stars, new, *flags),
    )
    assert list(rows[0]) == [*first, "against", "significant", "target"]
    assert [row["significant"] for row in rows] == [
        str(mark).lower() for mark in found["significant"].ravel()
    ]
    assert [row["significant"] for row in rows if row["class"] == "3"] == ["false", "true"]
    for key in first[2:]:
        assert [float(row[key]) for row in rows] == list(found[key].ravel())
    for printed in [rows, rows_of("estimate", stars, new, *flags, "--draws=2")]:
        assert {(row["sample"], row["against"]) for row in printed} == {("1", "0"), ("2", "1")}


@pytest.mark.parametrize("target", ["rows", "population"])
def test_each_format_names_the_target(target, stars, new, rng):
    flags = [stars, write(new, *uniform_samples(rng, 1)), f"--target={target}"]
    assert answers(*flags)["target"] == target
    for more in ["--format=csv", "--draws=2"]:
        assert {row["target"] for row in rows_of("estimate", *flags, more)} == {target}


def test_a_sample_does_not_depend_on_the_others(stars, new, rng):
    parts = uniform_samples(rng, 3)
    together = answers(stars, write(new, *parts), *DERIVED)
    alone = answers(stars, write(new, parts[2]), *DERIVED)
    assert alone["low"][0] == pytest.approx(together["low"][2], abs=1e-9)


@pytest.mark.parametrize("recipe", [["--shift=prior", "--classifier=lr"], ["--method=pacc"]])
def test_the_error_of_the_labelled_set_cancels_in_a_difference(recipe, tmp_path, new, rng):
    model = fit(tmp_path, ratings([70] * 3, rng), *recipe)
    write(new, *(ratings([6000] * 3, rng, n=n) for n in range(2)))
    changes = answers(model, new, *DERIVED, "--against=previous")
    assert (width(changes) < 0.4 * width(answers(model, new, *DERIVED))).all()


def test_chance_alone_is_not_significant_and_a_real_change_is(stars, new, rng):
    counts = [*rng.multinomial(400, [0.2, 0.3, 0.5], 300), [200, 100, 100]]
    write(new, *(ratings(own, rng, n=n) for n, own in enumerate(counts)))
    significant = answers(stars, new, *DERIVED, "--against=previous")["significant"]
    assert not significant[:-1].any()
    assert significant[-1, [0, 4]].all()


@pytest.mark.parametrize("flags", [[], ["--against=previous"], ["--pooling=time", "--against=1"]])
def test_draws_give_the_intervals(flags, stars, new, rng):
    write(new, *(ratings([100, 200, 100 + 50 * n], rng, n=n) for n in range(4)))
    found = answers(stars, new, *DERIVED, *flags)
    rows = rows_of("estimate", stars, new, *DERIVED, *flags, "--draws=3000")
    assert list(rows[0]) == [
        "sample",
        "draw",
        "class",
        "share",
        *["against"] * bool(flags),
        "target",
    ]
    draws = np.reshape([float(row["share"]) for row in rows], (-1, 3000, 5))
    assert draws[..., :3].sum(axis=2) == pytest.approx(0 if flags else 1, abs=1e-12)
    assert draws[..., :3] @ STARS == pytest.approx(draws[..., 4])
    ends = np.quantile(draws, [0.025, 0.975], axis=1)
    assert (abs(ends - [found["low"], found["high"]]) < 0.07 * width(found)).all()


@pytest.mark.parametrize("against", ["previous", "0"])
def test_samples_share_the_labelled_error_as_far_as_they_are_alike(against, tmp_path, new, rng):
    model = fit(tmp_path, ratings([150] * 3, rng), "--shift=prior", "--classifier=lr")
    counts = [[1500, 300, 300], [1500, 300, 300], [300, 300, 1500], [600, 900, 600]]
    flags = [write(new, *(ratings(own, rng, n=n) for n, own in enumerate(counts))), *DERIVED]
    changes = answers(model, *flags, f"--against={against}")
    found = np.subtract(changes["high"], changes["low"])
    rows = rows_of("estimate", model, *flags, f"--against={against}", "--draws=4000")
    draws = np.reshape([float(row["share"]) for row in rows], (-1, 4000, 5))
    low, high = np.quantile(draws, [0.025, 0.975], axis=1)
    assert found == pytest.approx(high - low, rel=0.09)
    assert found[0, -1] < 0.7 * found[1, -1]


@pytest.mark.parametrize(
    "recipe", ["--shift=auto", "--shift=prior", "--shift=none", "--method=sld"]
)
def test_a_level_scales_the_intervals(recipe, tmp_path, new, rng):
    model = fit(tmp_path, ratings([300] * 3, rng), recipe, "--classifier=lr")
    write(new, ratings([300] * 3, rng))
    narrow, usual, wide = (width(answers(model, new, f"--level={x}")) for x in [0.5, 0.95, 0.99])
    assert (usual == width(answers(model, new, "--interval"))).all()
    assert (narrow < 0.55 * usual).all()
    assert (wide > 1.15 * usual).all()
    assert "are 50% intervals" in ordq("estimate", model, new, "--level=0.5").stdout


def test_names_with_commas_can_be_combined_and_ranges_count_by_their_means(tmp_path, new, rng):
    model = fit(tmp_path, ratings([100] * 3, rng), "--cuts=1.5,2.5", "--method=pacc")
    found = answers(
        model, write(new, ratings([50] * 3, rng)), "--combine=>=2=[1.5, 2.5),>= 2.5", "--mean"
    )
    *shares, up, mean = found["estimate"][0]
    assert (up, mean) == pytest.approx((1 - shares[0], shares @ STARS))
    assert found["notes"] == []


@pytest.mark.parametrize("name", ["model-v1-bayes", "model-v1-tree", "model-v2-drift"])
def test_old_models_answer_the_new_questions(name):
    model, file = FILES / f"{name}.h5", FILES / "model-v1.csv"
    first = answers(model, file)["classes"][0]
    found = answers(
        model, file, file, f"--combine=x={first}", "--pooling=groups", "--against=previous"
    )
    assert found["estimate"] == pytest.approx(0, abs=1e-9)
    assert (found["low"] < 0).all()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--combine=1,2"], "`1,2` is not NAME=A,B"),
        (["--combine=x=1,4"], "`4`, which is not a class"),
        (["--combine=2=1,3"], "two rows would be named `2`"),
        (["--combine=mean=1", "--mean"], "two rows would be named `mean`"),
        (["--against=previous"], "no sample has another"),
        (["--by=n", "--against=7"], "there is no sample `7`"),
        (["--level=95"], "`--level` cannot be 95"),
        (["--level=nan"], "`--level` cannot be nan"),
        (["--draws=5", "--format=json"], "draws are printed as CSV"),
        (["--draws=1000000"], "give a whole number from 1 to 100000"),
        (["--mean", "--format=lequa"], "only the shares"),
        (["--report=page.csv"], "does not end in `.html`"),
    ],
)
def test_faulty_questions_are_refused(flags, cause, stars, new, rng):
    assert cause in refusal("estimate", stars, write(new, *uniform_samples(rng, 2)), *flags)


def test_classes_without_an_order_have_no_mean(tmp_path, rng):
    model = fit(tmp_path, ratings([50] * 3, rng), "--unordered", "--method=pacc")
    assert "have no order" in refusal("estimate", model, tmp_path / "old.csv", "--mean")


def test_the_report_ranks_groups_and_keeps_names_as_text(stars, new, rng, tmp_path):
    counts = {"<b>kettle": [300, 50, 50], "lamp": [50, 50, 300], "mug": [3, 3, 3]}
    write(new, *(ratings(own, rng, product=name) for name, own in counts.items()))
    flags = ["estimate", stars, new, "--by=product"]
    assert ordq(*flags, "--report", tmp_path / "page.html").stdout == ordq(*flags).stdout
    page = (tmp_path / "page.html").read_text()
    assert "The mean is lowest in &#60;b&#62;kettle, at 1." in page
    assert "Sample mug: it has only 9 items" in page
    assert "<b>kettle" not in page
    assert ">Ranking<" in page
    assert "Trend" not in page

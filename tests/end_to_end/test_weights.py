"""Survey weights, and several models' labels."""

import numpy as np
import pytest
from analyst import answers, coverage, fit, ratings, shares_of, width, write
from driver import FILES, ordq, refusal

METHODS = ["--method=pcc", "--method=pacc", "--method=sld", "--method=kdey-ml"]


@pytest.mark.parametrize("size", [100, 7500])
@pytest.mark.parametrize("recipe", METHODS)
def test_whole_weights_count_as_repeated_rows(recipe, size, tmp_path, new, rng):
    model = fit(tmp_path, ratings([100] * 3, rng), recipe)
    part = ratings([size] * 3, rng)
    part["w"] = np.where(part["a"] > 3, 3, rng.integers(0, 20, 3 * size) > 0)
    weighted = answers(model, write(new, part), "--weight=w")
    repeated = answers(model, write(new, {"a": np.repeat(part["a"], part["w"])}))
    assert weighted["estimate"] == pytest.approx(repeated["estimate"], abs=1e-4)
    assert weighted["effective_size"] == pytest.approx(
        part["w"].sum() ** 2 / (part["w"] ** 2).sum()
    )


@pytest.mark.parametrize("recipe", ["--shift=auto", *METHODS])
def test_equal_weights_change_nothing(recipe, tmp_path, new, rng):
    labelled = ratings([100] * 3, rng, w=7)
    write(new, ratings([50, 100, 150], rng, w=0.01))
    plain = answers(fit(tmp_path, labelled, recipe), new, "--interval")
    weighted = answers(
        fit(tmp_path, labelled, recipe, "--weight=w"),
        new,
        "--interval",
        "--weight=w",
        "--target=rows",
    )
    for key in ["estimate", "low", "high"]:
        assert weighted[key] == pytest.approx(plain[key], abs=1e-5)


@pytest.mark.parametrize("recipe", [["--shift=prior", "--classifier=lr"], ["--method=pacc"]])
def test_intervals_follow_the_effective_size(recipe, tmp_path, new, rng):
    model = fit(tmp_path, ratings([5000] * 3, rng), *recipe)
    parts = [ratings([100, 200, 100], rng, n=n, w=rng.lognormal(0, 1, 400)) for n in range(100)]
    weighted = answers(
        model, write(new, *parts), "--by=n", "--weight=w", "--interval", "--target=rows"
    )
    assert coverage(weighted, [shares_of(part, part["w"]) for part in parts]).mean() > 0.92
    ratio = width(weighted) / width(answers(model, new, "--by=n", "--interval"))
    assert ratio == pytest.approx(np.sqrt(400 / weighted["effective_size"].mean()), rel=0.15)


@pytest.mark.parametrize("recipe", [["--shift=none", "--classifier=lr"], *([m] for m in METHODS)])
def test_weights_undo_a_biased_choice_of_the_labelled_rows(recipe, tmp_path, new, rng):
    corpus = ratings([18_000, 9000, 3000], rng)
    chance = np.where(corpus["a"] > 2.5, 0.4, 0.15) * np.where(corpus["y"] == 2, 2.4, 1)
    chosen = rng.random(30_000) < chance
    labelled = {key: values[chosen] for key, values in (corpus | {"w": 1 / chance}).items()}
    write(new, corpus)
    errors = [
        abs(
            answers(fit(tmp_path, labelled, *recipe, *flags), new)["estimate"] - [0.6, 0.3, 0.1]
        ).max()
        for flags in [[], ["--weight=w"]]
    ]
    assert errors[0] > 0.07
    assert errors[1] < 0.03


def test_a_few_heavy_rows_widen_the_intervals_and_draw_a_warning(tmp_path, new, rng):
    labelled = ratings([300] * 3, rng) | {"w": [1e4] * 9 + [1] * 891}
    write(new, ratings([500] * 3, rng))
    flags = ["--shift=prior", "--classifier=lr"]
    plain = answers(fit(tmp_path, labelled, *flags), new)
    weighted = answers(fit(tmp_path, labelled, *flags, "--weight=w"), new)
    assert (width(weighted) > 2 * width(plain)).all()
    assert (
        "a few rows carry most of the weight" in ordq("estimate", tmp_path / "model.h5", new).stderr
    )


def test_the_weight_is_no_feature(tmp_path, rng):
    old = write(tmp_path / "old.csv", ratings([50] * 3, rng, w=[0, 1, 2]))
    done = ordq("fit", old, "--label=y", "--weight=w", "--method=pacc", "-o", tmp_path / "m.h5")
    assert "Columns:  `a`\n" in done.stdout
    assert "50 rows of weight 0 left out" in done.stderr


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -2], "is negative: -2\n  --> "),
        ([1, ""], "is missing"),
        ([1, "heavy"], "`heavy`, which is not a number"),
        ([1, 1e200], "not between"),
        ([0], "all weights"),
    ],
)
def test_faulty_weights_are_refused(weights, cause, stars, new, rng, out):
    write(new, ratings([20] * 3, rng) | {"w": weights * (60 // len(weights))})
    assert cause in refusal("estimate", stars, new, "--weight=w")
    assert cause in refusal("fit", new, "--label=y", "--weight=w", "-o", out)


def test_a_model_of_version_3_keeps_its_weights():
    found = answers(FILES / "model-v3-weights.h5", FILES / "model-v1.csv")
    assert found["estimate"][0] == pytest.approx([0.3043284, 0.0000000, 0.6956716], abs=1e-6)


def judged(counts, rng):
    """Each judge is right about 70% of the rows, and has words of its own."""
    columns = {"y": ratings(counts, rng)["y"]}
    for judge, words in {
        "p": [1, 2, 3],
        "q": ["bad", "fair", "good"],
        "r,s": ["C", "B", "A"],
    }.items():
        guesses = np.where(
            rng.random(sum(counts)) < 0.55, columns["y"], rng.integers(1, 4, sum(counts))
        )
        columns[judge] = [words[guess - 1] for guess in guesses]
    return columns


def test_several_models_labels_narrow_the_intervals(tmp_path, new, rng):
    old, model = write(tmp_path / "old.csv", judged([200] * 3, rng)), tmp_path / "m.h5"
    corpus = judged([3000] * 3, rng)
    corpus["p"][0] = "I cannot say"
    write(new, corpus)
    widths = []
    for columns in [["r,s"], ["p,q", "r,s"]]:
        flags = [f"--predictions={names}" for names in columns]
        ordq("fit", old, "--label=y", *flags, "--shift=none", "-o", model)
        found = answers(model, new)
        assert coverage(found, 1 / 3).all()
        widths.append(width(found).mean())
    assert widths[1] < 0.85 * widths[0]
    assert "label is among" in refusal("fit", old, "--label=y", "--predictions=p,y", "-o", model)

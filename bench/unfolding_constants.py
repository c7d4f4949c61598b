"""Fits the constants of `smooth` on spectra that are drawn from the family of spectra.py.

    bench/run unfolding_constants

Each constant in turn moves by steps for as long as the loss falls clearly.
Last, the smoothing error's factor is set for the coverage. The result belongs in
src/quantify/spectrum/smooth_constants.hpp. `bench/run unfolding` scores it on other spectra.
"""

from collections.abc import Iterator

import numpy as np
import ordq
from spectra import Array, Experiment
from unfolding_toys import FEWEST_EVENTS, Analysis, counts_of

Setting = dict[str, float]

# Where the search starts, and its step. A positive constant moves by that step in its logarithm.
STARTS = {
    "log_amplitude_mean": (-1.0, 0.7),
    "log_amplitude_sd": (1.5, 0.4),
    "decay": (2.5, 0.2),
    "line_rate": (1.0, 0.9),
    "break_rate": (1.0, 0.9),
    "line_sd": (1.0, 0.6),
    "edge_sd": (5.0, 0.6),
    "bend_sd": (10.0, 0.6),
    "simulation_power_sd": (0.2, 0.8),
    "pseudo_events": (10.0, 0.8),
    "split_error": (0.2, 0.8),
}
LEAST_GAIN = 0.002  # About the noise of the loss.
# A hundredth more misses costs as much as a tenth more width, which asks for about 97% coverage.
COST_OF_MISSES = 10
MOST_COVERAGE, MOST_FAILING_BINS = 0.978, 0.015


class Training:
    """Histograms serve for events too, whose results are nearly the same."""

    def __init__(self) -> None:
        experiments = [Experiment(seed) for seed in range(240)]
        experiments += [Experiment(seed, (8, 4)) for seed in range(20)]
        experiments += [Experiment(seed, (12, 12)) for seed in range(4)]
        self.analyses = [Analysis(experiment).as_histograms() for experiment in experiments]

    def unfolded(
        self, setting: Setting, toys: int
    ) -> Iterator[tuple[Analysis, list[ordq.Spectrum]]]:
        constants = [f"{name}={value}" for name, value in setting.items()]
        for own in self.analyses:
            yield (
                own,
                own.unfold("histograms", list(own.experiment.toys(toys)), constants=constants),
            )

    def loss(self, setting: Setting) -> float:
        losses = []
        for own, spectra in self.unfolded(setting, 3):
            truth = own.experiment.truth
            filled = truth >= FEWEST_EVENTS
            widths = np.array([(found.high - found.low).ravel() for found in spectra])
            losses.append(
                np.log(own.error_of(counts_of(spectra)))
                + np.log(widths[:, filled] / truth[filled]).mean()
                + COST_OF_MISSES * (1 - own.covered(spectra).mean())
            )
        return float(np.mean(losses))

    def coverages(self, setting: Setting) -> Array:
        """Of each bin of the spectra with one axis."""
        return np.concatenate(
            [
                own.covered(spectra)
                for own, spectra in self.unfolded(setting, 25)
                if len(own.experiment.axes) == 1
            ]
        )


def setting_at(steps: Array) -> Setting:
    return {
        name: float(f"{start + own * step if start < 0 else start * np.exp(own * step):.2g}")
        for own, (name, (start, step)) in zip(steps, STARTS.items(), strict=True)
    } | {"smoothing_factor": 2}


def fitted_prior(training: Training) -> Setting:
    steps = np.zeros(len(STARTS))
    least = training.loss(setting_at(steps))
    for direction in np.eye(len(STARTS)):
        for step in [direction, -direction]:
            has_moved = False
            while (loss := training.loss(setting_at(steps + step))) < least - LEAST_GAIN:
                steps, least, has_moved = steps + step, loss, True
            if has_moved:
                break
        print(f"{least:.4f}", *setting_at(steps).values(), flush=True)
    return setting_at(steps)


def smoothing_factor(training: Training, setting: Setting) -> float:
    """The least that leaves few bins under 80% coverage, unless the intervals get slack first."""
    factors = np.array([1.5, 2.2, 3.3])
    found = [training.coverages(setting | {"smoothing_factor": factor}) for factor in factors]
    means, failing = [own.mean() for own in found], [np.mean(own < 0.8) for own in found]
    print("factors", factors, "coverage", np.round(means, 4), "failing bins", np.round(failing, 4))
    enough = np.interp(-MOST_FAILING_BINS, np.negative(failing), factors)
    return round(float(min(enough, np.interp(MOST_COVERAGE, means, factors))), 1)


def main() -> None:
    training = Training()
    setting = fitted_prior(training)
    setting["smoothing_factor"] = smoothing_factor(training, setting)
    for name, value in setting.items():
        print(f"{name} = {value:g}")


if __name__ == "__main__":
    main()

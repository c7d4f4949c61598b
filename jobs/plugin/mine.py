import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class SmoothedEM:
    """SLD's expectation maximisation, with `prior` pseudo-items of each class."""

    def __init__(self, prior: float = 0, steps: int = 1000) -> None:
        self.prior, self.steps = prior, steps

    def fit(self, posteriors: Floats, labels: NDArray[np.int64]) -> None:
        self.training = np.bincount(labels) / len(labels)

    def predict(self, posteriors: Floats) -> Floats:
        ratios, shares = posteriors / self.training, self.training
        for _ in range(self.steps):
            counts = shares * (ratios.T @ (1 / (ratios @ shares))) + self.prior
            shares, before = counts / counts.sum(), shares
            if np.abs(shares - before).mean() < 1e-4:
                break
        return shares

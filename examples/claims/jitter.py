"""A sampler of your own: a class with fit_resample, and no base class."""

import numpy as np


class JitterSampler:
    """Balances the classes with noisy copies of the smaller ones' rows."""

    def __init__(self, spread: float = 0.2, random_state: int | None = None) -> None:
        self.spread, self.random_state = spread, random_state

    def fit_resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rng, counts = np.random.default_rng(self.random_state), np.bincount(y)
        copied = np.concatenate(
            [rng.choice(np.flatnonzero(y == c), counts.max() - n) for c, n in enumerate(counts)]
        )
        noise = rng.normal(0, self.spread * X.std(axis=0), X[copied].shape)
        return np.vstack([X, X[copied] + noise]), np.append(y, y[copied])

"""A new sampler, made up for this example. Nothing is claimed for it: the study judges it."""

import numpy as np
from sklearn.neighbors import NearestNeighbors


class ElbowRoom:
    """Balances the classes with copies that move further where other classes are further away.

    A row's room is its distance to the nearest row of another class. A copy moves in a random
    direction, by a random part of `reach` times that room. Up to a reach of 0.5 it stays nearer to
    its original than to any row of another class. At 0, this is random oversampling.
    """

    def __init__(self, reach: float = 0.5, random_state: int | None = None) -> None:
        self.reach, self.random_state = reach, random_state

    def fit_resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(self.random_state)
        labels, counts = np.unique(y, return_counts=True)
        rows, classes = [X], [y]
        for label, missing in zip(labels, counts.max() - counts, strict=True):
            if missing:
                own = X[y == label]
                room = NearestNeighbors(n_neighbors=1).fit(X[y != label]).kneighbors(own)[0]
                copied = rng.integers(len(own), size=missing)
                directions = rng.normal(size=(missing, X.shape[1]))
                directions /= np.linalg.norm(directions, axis=1, keepdims=True)
                steps = self.reach * room[copied] * rng.random((missing, 1))
                rows.append(own[copied] + steps * directions)
                classes.append(np.full(missing, label))
        return np.vstack(rows), np.concatenate(classes)

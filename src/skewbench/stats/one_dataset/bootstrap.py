"""A Bayesian bootstrap of the test rows, with imagined rows for what a small set has not met."""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.special import gammaincinv, ndtri

from skewbench.arrays import Array
from skewbench.metrics.weights import Weights

DRAWS = 1000
# Past this many units, those of a class are put at random into buckets that share a weight. That
# leaves the variance as it was on average, and moves an interval's width by about 3%.
_BUCKETS = 600
_MOST_LINES = 12_000
_MOST_COLUMNS_READ = 40


class RowBootstrap:
    """The weights depend on the rows alone, so every method, seed and repeat meets the same ones.

    Draw 0 is the rows as they are. `tested` holds the rows that are tested in some repeat;
    `counted`, with repetitions, those that the class shares of the test rows were taken from.
    """

    def __init__(
        self,
        y: Array,
        units: Array,
        classes: int,
        tested: Array,
        counted: Array,
        imagined_size: Array,
    ) -> None:
        self.y, self.classes = y, classes
        rng = np.random.default_rng(20260)
        self.buckets = min(_BUCKETS, max(_MOST_LINES // classes, 100))
        self.bucket = np.zeros(len(y), dtype=np.intp)
        self.bucket[tested] = _unit_order(y[tested], units[tested], rng) % self.buckets
        self.of_bucket = _shuffled(_gamma_quantiles(1), (int(self.bucket.max()) + 1,), rng)
        self.imagined = _shuffled(_gamma_quantiles(0.25), (classes, 4), rng)
        self.imagined *= imagined_size[:, None, None]
        self.class_sizes = _class_sizes(y[counted], units[counted], classes, rng)

    def weights(self, rows: Array) -> Weights:
        y, classes = self.y[rows].astype(np.intp), self.classes
        cell = y * self.buckets + self.bucket[rows]
        sizes = np.bincount(cell)
        used = np.flatnonzero(sizes)
        label, bucket = np.divmod(used, self.buckets)
        values = np.ones((len(used), DRAWS + 1))
        values[:, 1:] = self.of_bucket[bucket]
        members = sizes[used].astype(float), (label, np.arange(len(used)))
        totals = sparse.csr_array(members, shape=(classes, len(used))) @ values
        # A class with no rows gets no imagined ones.
        imagined = np.insert(self.imagined, 0, 0, axis=2) * (totals > 0)[:, None]
        wanted = totals[:, :1] * np.insert(self.class_sizes, 0, 1, axis=1)
        scale = wanted / np.maximum(totals + imagined.sum(axis=1), 1e-300)
        values *= scale[label]
        line = (np.cumsum(sizes > 0) - 1)[cell]
        return Weights(line, values, totals * scale, imagined * scale[:, None])


def effective_units(units: Array) -> float:
    """Kish's number of equal units that these rows are worth, if the rows of a unit are alike."""
    sizes = np.bincount(units).astype(float)
    return float(sizes.sum() ** 2 / max(sizes @ sizes, 1))


def rows_that_move_together(X: Array, y: Array, units: Array, tested: Array, classes: int) -> Array:
    """For each class, the design effect: 1 if groups mean nothing, their size if they are copies.

    A model sees only the columns, so its errors cluster within a class only as far as they do.
    """
    found = np.ones(classes)
    if np.bincount(units).max() == 1:
        return found
    step = -(-X.shape[1] // _MOST_COLUMNS_READ)
    for label in np.unique(y[tested]):
        rows = tested[y[tested] == label]
        size, effects = len(rows) / effective_units(units[rows]), []
        for column in X.T[::step]:
            values = np.nan_to_num(column[rows])
            high = values > values.mean()
            if high.any() and not high.all():
                centred = high - high.mean()
                effects.append((np.bincount(units[rows], centred) ** 2).sum() / (centred @ centred))
        found[label] = np.clip(np.mean(effects), 1, size) if effects else size
    return found


def _unit_order(y: Array, units: Array, rng: np.random.Generator) -> Array:
    """For each row, its unit's place in a random order that has the rarest classes first."""
    units = (np.cumsum(np.bincount(units) > 0) - 1)[units]
    rarity = np.full(units.max() + 1, len(y))
    np.minimum.at(rarity, units, np.bincount(y)[y])
    shuffled = rng.permutation(len(rarity))
    place = np.empty(len(rarity), dtype=np.intp)
    place[shuffled[np.argsort(rarity[shuffled], kind="stable")]] = np.arange(len(rarity))
    return place[units]


def _class_sizes(y: Array, units: Array, classes: int, rng: np.random.Generator) -> Array:
    """Classes x draws: factors by which the classes' sizes vary, together where groups mix them."""
    shares = sparse.csr_array((1 / np.bincount(y)[y], (y, units)), shape=(classes, units.max() + 1))
    covariance = (shares @ shares.T).toarray()
    # The small addition is for classes that have no rows, or the same share of every group.
    root = np.linalg.cholesky(covariance + np.diag(1e-6 * covariance.diagonal() + 1e-18))
    return np.exp(root @ _shuffled(ndtri(_even_shares()), (classes,), rng))


def _even_shares() -> Array:
    return (np.arange(DRAWS) + 0.5) / DRAWS


@cache
def _gamma_quantiles(shape: float) -> Array:
    return gammaincinv(shape, _even_shares())


def _shuffled(quantiles: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """A Latin hypercube: each weight runs through its whole distribution, which steadies tails."""
    return rng.permuted(np.broadcast_to(quantiles, (*shape, DRAWS)), axis=-1)

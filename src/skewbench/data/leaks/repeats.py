"""How alike the rows are that share a value of one column."""

from functools import cached_property

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import chdtrc, pdtrc
from scipy.stats import rankdata

from skewbench.arrays import Array
from skewbench.data.columns import Column

_PAIRS = 500


class Repeats:
    """Some rows of a column, gathered by value. Blank rows are in no level."""

    def __init__(self, column: Column, y: Array, rows: Array) -> None:
        self.column = column
        self.rows = rows[~np.isnan(column.values[rows])]
        _, self.codes, self.sizes = np.unique(
            column.values[self.rows], return_inverse=True, return_counts=True
        )
        self.levels = len(self.sizes)
        self.y = y[self.rows]

    @property
    def even_levels(self) -> float:
        """The number of equal levels that it amounts to: near 1 where one value fills it."""
        return float(self.sizes.sum() ** 2 / max(self.sizes @ self.sizes, 1))

    @cached_property
    def _counts(self) -> Array:
        """Rows by class and level."""
        classes = np.flatnonzero(np.bincount(self.y))
        return np.array([np.bincount(self.codes[self.y == c], None, self.levels) for c in classes])

    @cached_property
    def _excess(self) -> Array:
        """Rows beyond those expected, scaled as for Pearson's chi-squared."""
        shares = self._counts.sum(axis=1, keepdims=True) / len(self.y)
        return np.asarray((self._counts - shares * self.sizes) / np.sqrt(shares))

    @cached_property
    def _chi_squared(self) -> float:
        return float((self._excess**2 / self.sizes).sum())

    @cached_property
    def agreement(self) -> float:
        """The labels' intraclass correlation: 0 by chance, 1 if each value has one label."""
        if len(self._counts) < 2 or len(self.y) == self.levels:
            return 0.0
        beyond_chance = self._chi_squared / (len(self._counts) - 1) - (self.levels - 1)
        return min(beyond_chance / (len(self.y) - self.levels), 1.0)

    @cached_property
    def p_value(self) -> float:
        if self.agreement <= 0:
            return 1.0
        p_value = chdtrc((self.levels - 1) * (len(self._counts) - 1), self._chi_squared)
        rare = self._counts.sum(axis=0) - self._counts[self._counts.sum(axis=1).argmax()]
        if rare.sum() < self.levels:
            # Too sparse for chi-squared: count the rare rows that share a level with another.
            share = rare.sum() / len(self.y)
            expected = rare.sum() - (1 - (1 - share) ** self.sizes).sum()
            sharing = rare.sum() - np.count_nonzero(rare)
            p_value = max(p_value, pdtrc(sharing - 1, expected) if sharing else 1.0)
        return float(p_value)

    @property
    def follows_the_value(self) -> bool:
        """Whether adjacent values have like labels too, as with an age and not with a person."""
        weighted = self._excess / np.sqrt(self.sizes)
        across = (weighted[:, 1:] * weighted[:, :-1]).sum() / (len(self._counts) - 1)
        across /= self.agreement * np.sqrt(self.sizes[1:] * self.sizes[:-1]).sum()
        rates = self._excess[self._counts.sum(axis=1).argmax()] / self.sizes
        rising, falling = (
            isotonic_regression(rates, weights=self.sizes, increasing=way).x
            for way in (True, False)
        )
        steady = max(self.sizes @ rising**2, self.sizes @ falling**2) / (self.sizes @ rates**2)
        if self.levels > 20:
            # Chance makes a part of the differences between values, which no trend can explain.
            return bool(across > 0.4 or steady > 0.5 * (1 - (self.levels - 1) / self._chi_squared))
        # Among few values, like neighbours and a steady rise or fall both arise more easily.
        return bool(across > 0.6 or steady > 0.85)

    @property
    def in_blocks(self) -> bool:
        return bool(np.count_nonzero(np.diff(self.codes)) < 1.1 * self.levels)

    @cached_property
    def has_runs(self) -> bool:
        """Whether rare labels follow one another within a value, and not across values.

        Where every machine fails once, all have the same share, and agreement shows nothing.
        """
        rare = self.y != np.bincount(self.y).argmax()
        order = np.argsort(self.codes, kind="stable")
        first, second = order[:-1], order[1:]
        from_rare = (self.codes[first] == self.codes[second]) & rare[first]
        first, second = first[from_rare], second[from_rare]
        # The file's next row is as far away, so sorting or drift would raise its share alike.
        beside = np.minimum(second + 1, len(rare) - 1)
        beside = beside[self.codes[beside] != self.codes[first]]
        if len(first) < 20 or len(beside) < 5:
            return False
        level = self.codes[first]
        elsewhere_in_level = (np.bincount(self.codes, rare)[level] - 1) / (self.sizes[level] - 1)
        usual = max(elsewhere_in_level.mean(), rare[beside].mean())
        return bool(rare[second].mean() - usual > max(0.4 * (1 - usual), 0.25))

    @property
    def rare_levels_are_small(self) -> bool:
        """Whether the values that lean to a rare class have far fewer rows than the others."""
        usual = self._counts.argmax(axis=0) == self._counts.sum(axis=1).argmax()
        if usual.all() or not usual.any():
            return False
        return bool(self.sizes[~usual].mean() < 0.6 * self.sizes[usual].mean())

    @cached_property
    def _pairs(self) -> tuple[Array, Array]:
        """Pairs of rows with the same value, and pairs with adjacent values."""
        rng = np.random.default_rng(0)
        shuffled = rng.permutation(len(self.rows))
        order = shuffled[np.argsort(self.codes[shuffled], kind="stable")]
        pairs = np.column_stack([self.rows[order[:-1]], self.rows[order[1:]]])
        same = np.diff(self.codes[order]) == 0
        within, across = pairs[same], pairs[~same]
        return (
            within[rng.choice(len(within), min(len(within), _PAIRS), replace=False)],
            across[rng.choice(len(across), min(len(across), _PAIRS), replace=False)],
        )

    def fixes(self, other: Column) -> bool:
        """Whether the other column stays the same within a value, and not by mere chance."""
        first, second = np.nan_to_num(other.values[self._pairs[0]], nan=-np.inf).T
        changes = np.count_nonzero(first != second)
        if changes > 0.05 * len(first):
            return False
        by_chance = np.count_nonzero(first != np.roll(second, 1))
        return bool(by_chance >= 10 and changes <= 0.05 * by_chance)

    def has_trait(self, other: Column) -> bool:
        """A trait is the same within a value, or nearly so, as a sensor's offset is.

        Unlike an age band, it does not follow the value from one to the next.
        """
        pairs = np.nan_to_num(other.values[np.concatenate(self._pairs)], nan=-np.inf)
        ranks = rankdata(pairs).reshape(pairs.shape)
        within, adjacent = np.split(np.abs(ranks[:, 0] - ranks[:, 1]), [len(self._pairs[0])])
        anywhere = np.abs(ranks[:, :1] - ranks[:50, 1])
        if other.kind == "categorical":
            return self.fixes(other) and bool((adjacent > 0).mean() > 0.6 * (anywhere > 0).mean())
        is_steady = len(within) >= 30 and within.mean() < 0.5 * anywhere.mean()
        is_steady = is_steady and np.count_nonzero(anywhere) > 0.5 * anywhere.size
        unlike_neighbours = adjacent.mean() > max(0.6 * anywhere.mean(), 1.7 * within.mean())
        return bool(unlike_neighbours and (is_steady or self.fixes(other)))

"""Choosing and captioning the figures that show one dataset's rows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from skewbench.arrays import Array
from skewbench.data.prepared import Prepared
from skewbench.figures import points
from skewbench.figures.album import Album
from skewbench.figures.palette import class_styles
from skewbench.figures.points import Panel, Plane
from skewbench.figures.sketch import Sketch
from skewbench.fitting.records import Key
from skewbench.stats.lookup import Lookup, key_of
from skewbench.stats.smote_steps import trace

_PANELS = 6
_PROJECTED_POINTS = 100  # of each kind; a projection shows only the broad shape
_TEST_POINTS = 150


class Scenes:
    def __init__(
        self, album: Album, results: Lookup, data: Prepared, sketches: Mapping[Key, Sketch]
    ) -> None:
        self.album, self.results, self.data = album, results, data
        self.sketches = {key: sketches.get(key, {}) for key in results.methods}
        self.flat = next((sketch for sketch in self.sketches.values() if "grid" in sketch), None)
        first = (0, results.study.seeds[0])
        self.runs = {key_of(r): r for r in results.rows["runs"] if (r.repeat, r.seed) == first}

    def _plane(self, rows: Array, classes: Array) -> Plane:
        card, minority = self.results.card, self.data.layout.minority
        if self.flat:
            axes, extent = (
                [card.feature_names[c] for c in self.flat["columns"]],
                self.flat["extent"],
            )
        else:
            axes = ["principal component 1", "principal component 2"]
            extent = np.quantile(rows, [0.01, 0.99], axis=0).T
            extent += np.outer(np.ptp(extent, axis=1) + 1e-3, [-0.15, 0.15])
        styles = class_styles(card.class_rows, minority)
        return Plane(axes, extent, card.labels, styles, minority, rows, classes)

    @cached_property
    def _tested(self) -> Plane:
        assert self.flat
        test = np.random.default_rng(0).permutation(self.data.folds[0].test)
        rows = test[_first_of_each(self.data.y[test], _TEST_POINTS)]
        return self._plane(self.data.X[rows][:, self.flat["columns"]], self.data.y[rows])

    def minority_regions(self, keys: list[Key]) -> tuple[Plane, list[Array]] | None:
        if not all("grid" in self.sketches.get(key, {}) for key in keys):
            return None
        return self._tested, [
            self.sketches[key]["grid"] == self.data.layout.minority for key in keys
        ]

    def boundaries(self, model: str) -> None:
        keys = [key for key in self.results.methods_among(model) if "grid" in self.sketches[key]]
        shown = []
        for key in keys:
            run = self.runs[key]
            remark = f"{run.tp:.0f} of {run.tp + run.fn:.0f} found, {run.fp:.0f} false"
            shown.append(Panel(key[0], remark, self.sketches[key]))
        for part, some in _in_parts(shown):
            caption = (
                f"The decisions of the fits that were scored at the first seed and split, over "
                f"up to {_TEST_POINTS} test rows a class."
            )
            if some[0].name == "none" and "sides" in some[0].sketch:
                sides = some[0].sketch["sides"][self.data.y == self.data.layout.minority]
                caption += (
                    f" Without treatment, {(sides == self.data.layout.minority).sum()} of all "
                    f"{len(sides)} minority points lie on the minority side."
                )
            figure = points.boundaries(
                f"{self.results.name}: boundaries with {model}", self._tested, some
            )
            self.album.add("boundaries", figure, caption, model, part)

    @cached_property
    def _sampled(self) -> dict[str, Key]:
        """For each sampler and `none`, one fit that kept its training rows."""
        drawn = {key[0]: key for key in reversed(self.sketches) if "points" in self.sketches[key]}
        return {name: drawn[name] for name in self.results.families if name in drawn}

    def samples(self) -> None:
        if len(self._sampled) < 2 or "none" not in self._sampled:
            return
        shown = {name: self._sample_panel(key) for name, key in self._sampled.items()}
        plane = self._plane(shown["none"].sketch["points"], shown["none"].sketch["point_class"])
        groups = {
            entry.name: [shown["none"], *(shown.pop(name) for name in names)]
            for entry in self.results.study.techniques
            if entry.sweep and (names := [v.name for v in entry.swept() if v.name in shown])
        }
        for group, members in ({"": list(shown.values())} | groups).items():
            for part, some in _in_parts(members if len(members) > 1 else []):
                caption = (
                    "Training rows after each sampler at the first seed; none is the data before."
                )
                if not self.flat:
                    caption += " A projection hides most distances, and shows no boundary."
                if not self.flat or not all(panel.sketch["all_points"] for panel in some):
                    caption += " A sample of the points is drawn."
                caption += "".join(map(_copies, some))
                title = f"{self.results.name}: training rows{'' if self.flat else ' (projection)'}"
                figure = points.samples(title, plane, some)
                self.album.add("samples", figure, caption, "", f"{group}_{part}" if group else part)

    def _sample_panel(self, key: Key) -> Panel:
        sketch, run = self.sketches[key], self.runs[key]
        added = sketch["after"][
            (sketch["before"] > 0) & (sketch["point_class"] == self.data.layout.minority)
        ]
        sketch = sketch | {"copies": added if added.sum() == run.train_minority else added[:0]}
        if not self.flat:
            kinds = 3 * sketch["point_class"] + np.where(
                sketch["before"] == 0, 2, sketch["after"] == 0
            )
            order = np.random.default_rng(0).permutation(len(kinds))
            kept = order[_first_of_each(kinds[order], _PROJECTED_POINTS)]
            sketch |= {n: sketch[n][kept] for n in ("points", "point_class", "before", "after")}
        return Panel(key[0], f"{run.train_minority:,.0f} + {run.train_majority:,.0f} rows", sketch)

    def smote(self) -> None:
        techniques, minority = self.results.techniques, self.data.layout.minority
        plain = [
            n for n in self._sampled if techniques[n].use == "smote" and not techniques[n].tune
        ]
        if not self.flat or not plain:
            return
        sketch = self.sketches[self._sampled[plain[0]]]
        own, is_real = sketch["point_class"] == minority, sketch["before"] > 0
        real, new, others = (
            sketch["points"][m] for m in (own & is_real, own & ~is_real, ~own & is_real)
        )
        # Neighbours can be told only if every minority row is among the points.
        if len(real) != (self.data.y[self.data.folds[0].train] == minority).sum() or not len(new):
            return
        scale, k = sketch.get("scale", 1), techniques[plain[0]].params.get("k_neighbors", 5)
        if not (steps := trace(real / scale, new / scale, others / scale, k)):
            return
        plane = replace(
            self._tested, points=sketch["points"][is_real], classes=sketch["point_class"][is_real]
        )
        name = self.results.name
        self.album.add(
            "smote_step",
            points.smote_step(f"{name}: one step of {plain[0]}", plane, real, new, steps),
            "A real step of the scored fit: SMOTE takes a minority point, picks one of its nearest "
            "minority neighbours, and puts a new point on the line between them.",
        )
        self.album.add(
            "smote_trail",
            points.smote_trail(
                f"{name}: an outlier's trail under {plain[0]}", plane, real, new, steps
            ),
            f"The minority point that lies deepest among other classes leads to {len(steps.trail)} "
            f"of the {len(new)} new points drawn.",
        )


def _copies(panel: Panel) -> str:
    copies = panel.sketch["copies"]
    if (
        not len(copies)
        or not (panel.sketch["after"] > panel.sketch["before"])[panel.sketch["before"] > 0].any()
    ):
        return ""
    return (
        f" {panel.name} leaves {copies.min()} to {copies.max()} copies of each minority point, "
        f"{copies.mean():.1f} on average."
    )


def _first_of_each(kinds: Array, most: int) -> Array:
    return np.concatenate([np.flatnonzero(kinds == kind)[:most] for kind in np.unique(kinds)])


def _in_parts(shown: list[Panel]) -> Iterator[tuple[str, list[Panel]]]:
    for number, start in enumerate(range(0, len(shown), _PANELS), 1):
        yield str(number), shown[start : start + _PANELS]

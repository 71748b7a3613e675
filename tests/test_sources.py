"""Which datasets count as one."""

import numpy as np
import pandas as pd
import pytest
from in_memory import compared, study_of

from skewbench.data.prepare import prepare
from skewbench.tables.across.dataset_sources import source_rows


def sources_of(folder, datasets):
    specs = study_of(datasets=datasets).datasets
    rows = source_rows(specs, {spec.name: prepare(spec, folder).card.signature for spec in specs})
    return {row.dataset: row.source for row in rows}


def saved(folder, name, frame, **keys):
    frame.to_csv(folder / f"{name}.csv", index=False)
    return {"path": f"{name}.csv", "target": "y"} | keys


def measurements(seed, rows=400):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=list("abc"))
    frame["kind"] = rng.choice(["red", "green", "blue"], rows)
    return frame.assign(y=(rng.random(rows) < 0.25).astype(int))


def flags(seed, columns, rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 2, (rows, columns))).add_prefix("f")
    return frame.assign(y=(rng.random(rows) < 0.25).astype(int))


def test_folds_given_as_files_are_one_source_with_no_key(tmp_path):
    frame, datasets = measurements(0), []
    for fold in range(5):
        tested = frame.index % 5 == fold
        test_path = saved(tmp_path, f"test{fold}", frame[tested])["path"]
        datasets.append(saved(tmp_path, f"train{fold}", frame[~tested], test_path=test_path))
    tables = compared(tmp_path, datasets=datasets, techniques=["random_under"]).tables
    assert set(tables["sources"].reason) == {"shared_rows"}
    assert set(tables["effects"].sources) == {1}
    assert set(tables["effects"].verdict) == {"unclear"}


def test_relabelled_reordered_and_partial_copies_are_found_and_other_draws_are_not(tmp_path):
    frame = measurements(0, 2000)
    copies = {
        "relabelled": frame.assign(y=measurements(1, 2000).y).sample(frac=1, random_state=0),
        "reordered": frame[["y", "c", "kind", "a", "b"]].rename(columns={"a": "first"}),
        "a_tenth": frame[:200],
        "without_a_level": frame[frame.kind != "blue"],
    }
    for name, copy in copies.items():
        frames = {"whole": frame, name: copy, "other": measurements(2)}
        found = sources_of(tmp_path, [saved(tmp_path, *each) for each in frames.items()])
        assert found["whole"] == found[name] != found["other"], name


@pytest.mark.parametrize(("columns", "rows"), [(3, 200), (10, 1000), (30, 300)])
def test_rows_that_coincide_as_columns_are_coarse_join_nothing(tmp_path, columns, rows):
    datasets = [saved(tmp_path, f"d{seed}", flags(seed, columns, rows)) for seed in range(4)]
    datasets.append(saved(tmp_path, "reversed", flags(0, columns, rows)[::-1]))
    found = sources_of(tmp_path, datasets)
    assert found == {"d0": "d0", "d1": "d1", "d2": "d2", "d3": "d3", "reversed": "d0"}


def test_a_full_grid_holds_any_rows_and_joins_nothing(tmp_path):
    grid = pd.MultiIndex.from_product([range(5)] * 4, names=list("abcd")).to_frame(index=False)
    grid = grid.sample(frac=1, random_state=0).reset_index(drop=True).assign(y=flags(0, 1, 625).y)
    drawn = flags(1, 4, 200).set_axis(grid.columns, axis=1)
    found = sources_of(tmp_path, [saved(tmp_path, "grid", grid), saved(tmp_path, "drawn", drawn)])
    assert found["grid"] != found["drawn"]


def test_stated_sources_join_and_part_datasets_whatever_their_rows(tmp_path):
    datasets = [
        saved(tmp_path, "a", measurements(0), source="north"),
        saved(tmp_path, "b", measurements(1), source="north"),
        saved(tmp_path, "c", measurements(1), source="south"),
        saved(tmp_path, "north", measurements(2)),
    ]
    found = sources_of(tmp_path, datasets)
    assert found == {"a": "north", "b": "north", "c": "south", "north": "north*"}


def test_built_in_sets_and_generators_know_their_origins():
    datasets = [
        *("page_blocks", "page_blocks_5", "yeast_10", "yeast_me2", "pima", "moons"),
        {"name": "mine", "path": "mine.csv", "target": "y", "source": "yeast"},
        {"name": "steeper", "use": "moons", "params": {"ratio": 50}},
        {"name": "redrawn", "use": "moons", "params": {"seed": 1}},
    ]
    rows = pd.DataFrame(source_rows(study_of(datasets=datasets).datasets, {}))
    assert rows.groupby("source").dataset.agg(" ".join).to_dict() == {
        "moons": "moons steeper",
        "page_blocks": "page_blocks page_blocks_5",
        "pima": "pima",
        "redrawn": "redrawn",
        "yeast": "mine yeast_10 yeast_me2",
    }

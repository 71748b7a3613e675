"""Whatever the user's code reads, a change to it reaches the report."""

import json
import shutil

import pytest
from helpers import claims, contents, edit, from_nothing, new_fits, skewbench, table, write_study

# Each sampler keeps as many rows as some file says, and finds that file in its own way.
SAMPLERS = """
import importlib, json, os, pathlib, sys
import helper

HERE = pathlib.Path(__file__).parent

class Head:
    def __init__(self, how): self.how = how
    def fit_resample(self, X, y):
        kept = globals()[self.how]()
        return X[:kept], y[:kept]

def imported(): return helper.KEPT
def side_file(): return json.loads((HERE / "side.cfg").read_text())
def relative_path(): return int(open("kept" + ".txt").read())
def late(): return importlib.import_module("la" + "te_helper").KEPT
def optional(): return 120 if os.path.exists("fewer") else 150
def from_c():
    import pyarrow.csv
    return pyarrow.csv.read_csv("kept.csv")["rows"][0].as_py()
def other_path():
    sys.path.insert(0, str(HERE.parent / "library"))
    from tools import sizes
    return sizes.KEPT
"""
GENERATOR = """
import numpy as np
from noise import GENERATOR
OWN = np.random.default_rng(1)
np.random.seed(7)

class Draws:
    def fit_resample(self, X, y):
        kept = OWN.random(len(y)) + GENERATOR.random(len(y)) + np.random.random(len(y)) < 2
        return X[kept], y[kept]
"""
DATASETS = """
import glob, json, os, sqlite3, time
import pandas as pd

def split(frame): return frame, frame.pop("label")
def whole(): return pd.read_csv("parts/" + "a.csv")
def json_file(): return split(whole().head(json.load(open("rows" + ".json"))))
def outside(): return split(whole().head(int(open("../rows.txt").read())))
def cached():
    if not os.path.exists("cache"):
        whole().head(120).to_csv("cache", index=False)
    with sqlite3.connect("../log") as log:
        log.execute(f"create table at_{time.time_ns()} (anything)")
    return split(pd.read_csv("cache"))
def listed(): return split(pd.concat(map(pd.read_csv, sorted(glob.glob("parts/*.csv")))))
"""
WAYS = ["imported", "side_file", "relative_path", "late", "optional", "from_c", "other_path"]
FILES = {
    "study/helper.py": "KEPT = 150",
    "study/side.cfg": "150",
    "study/kept.txt": "150",
    "study/kept.csv": "rows\n150\n",
    "study/late_helper.py": "KEPT = 150",
    "library/tools/sizes.py": "KEPT = 150",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def samplers(**keys):
    techniques = [
        {"name": way, "use": f"{way}_plugin.py:Head", "params": {"how": way}} for way in WAYS
    ]
    return {
        "datasets": ["blobs"],
        "models": ["logistic_regression", "naive_bayes"],
        "techniques": [*techniques, "draws.py:Draws"],
        "seeds": 1,
        "detail": "overview",
    } | keys


def rows_kept(folder):
    runs = table(folder / "reports/s", "runs").query("technique in @WAYS")
    assert set(runs.status) == {"ok"}, set(runs.reason)
    kept = (runs.train_minority + runs.train_majority).groupby(runs.technique).unique()
    return {way: int(rows) for way, (rows,) in kept.items()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    write(root, FILES)
    for way in WAYS:
        code = SAMPLERS if way == "imported" else SAMPLERS.replace("import helper\n", "")
        code = code if way == "from_c" else code.replace("kept.csv", "")
        write(root, {f"study/{way}_plugin.py": code})
    noise = "import numpy as np\nGENERATOR = np.random.default_rng(2)"
    write(root, {"study/draws.py": GENERATOR, "study/noise.py": noise})
    write_study(root / "study", **samplers())
    new_fits(root / "study", "tables")
    assert rows_kept(root / "study") == dict.fromkeys(WAYS, 150)
    return root


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy") / "study"


def test_a_file_that_one_plugin_reads_while_it_fits_reruns_its_fits_alone(folder):
    edit(folder / "side.cfg", "150", "120")
    assert new_fits(folder, "tables") == 2
    assert rows_kept(folder) == dict.fromkeys(WAYS, 150) | {"side_file": 120}
    edit(folder / "side.cfg", "120", "150")
    assert new_fits(folder, "tables") == 0
    assert rows_kept(folder) == dict.fromkeys(WAYS, 150)


def test_every_way_in_which_a_plugin_finds_a_file(folder):
    for name in FILES:
        edit(folder.parent / name, "150", "120")
    (folder / "fewer").touch()
    assert new_fits(folder, "tables") == 2 * len(WAYS)
    assert rows_kept(folder) == dict.fromkeys(WAYS, 120)


def test_generators_at_module_level_do_not_remember_other_fits(folder):
    write_study(folder, **samplers(seeds=3))
    assert new_fits(folder, "tables") == 2 * 2 * (len(WAYS) + 1)
    assert contents(folder / "reports/s") == from_nothing(folder)
    drawn = table(folder / "reports/s", "runs").query("technique == 'Draws'")
    assert drawn.groupby("model").brier.nunique().tolist() == [3, 3]


def test_verify_runs_plugins_in_their_folder_and_the_manifest_lists_their_files(folder):
    sources = json.loads((folder / "reports/s/manifest.json").read_text())["sources"]
    listed = {name for files in sources.values() for name in files}
    assert listed >= {"side.cfg", "kept.txt", "late_helper.py", "../library/tools/sizes.py"}
    assert "Identical" in skewbench(folder.parent, "verify", "study/reports/s")


def test_every_way_in_which_a_dataset_function_finds_a_file(tmp_path):
    folder = tmp_path / "study"
    write(folder, {"mine.py": DATASETS, "rows.json": "240", "../rows.txt": "270"})
    write(folder, {"parts/a.csv": claims().to_csv(index=False)})
    uses = [f"mine.py:{name}" for name in ("cached", "json_file", "listed", "outside")]
    write_study(folder, datasets=uses, seeds=1, detail="overview")
    assert new_fits(folder, "tables") == 4
    assert list(table(folder / "reports/s", "datasets").rows) == [120, 240, 300, 270]
    assert "Nothing to be done" in skewbench(folder, "run", "study.yaml", "tables")
    edit(folder / "rows.json", "240", "180")
    edit(tmp_path / "rows.txt", "270", "210")
    claims(150).to_csv(folder / "cache", index=False)
    claims(60, seed=1).to_csv(folder / "parts/b.csv", index=False)
    assert new_fits(folder, "tables") == 4
    assert list(table(folder / "reports/s", "datasets").rows) == [150, 180, 360, 210]

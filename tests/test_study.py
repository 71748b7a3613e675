import pytest
from helpers import ROOT

from skewbench.errors import UserError
from skewbench.plugins.sources import require_files
from skewbench.study.catalogue.datasets import SUITES
from skewbench.study.load import check_study
from skewbench.workflow.study_file import load_study

START = "name: s\ndatasets: [blobs]\n"
BOMB = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}' if n else '0'] * 9)}]\n" for n in range(9))
MISTAKES = {
    START + "seed: 3": "unknown key 'seed'. Did you mean 'seeds'",
    START + "techniques: [smot]": "Did you mean 'smote'",
    START + "techniques: [{name: smote, parms: {}}]": r"techniques\[smote\].*'params'",
    START + "techniques: [smote, smote]": "twice",
    START + "techniques: [{name: smote, models: [knn]}]": "'knn' is not in this study",
    START + "techniques: [{name: none, use: smote}]": "baseline",
    START + "baselines: [adasyn]": "baselines",
    START + "metric: cost": "needs costs",
    START + "split: {test_size: 30}": r"split\.test_size",
    START + "seeds: 0": "seeds",
    START + "name: t": "line 3.*Keep one",
    START + "split:\n\tseed: 1": "line 4.*tabs",
    "datasets: [blobs]": "name: this key is required",
    "name: ../up\ndatasets: [blobs]": "names a folder",
    "name: /etc\ndatasets: [blobs]": "names a folder",
    "name: s\ndatasets: [{path: d.csv}]": "add target",
    "name: s\ndatasets: [{path: gone.csv, target: y}]": "no file 'gone.csv'",
    "": "needs the keys",
    START + "seeds: 1000\nsplit: {repeats: 100}": "fits is past the limit",
    START + "title: " + "[" * 500 + "]" * 500: "limit",
    START + BOMB: "limit",
    START + "#" * 300_000: "limit",
}


@pytest.mark.parametrize("text", MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_named(tmp_path, text):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(UserError, match=MISTAKES[text]):
        for dataset in load_study(tmp_path / "study.yaml").datasets:
            require_files(dataset, tmp_path)


def test_the_full_study_leaves_no_dataset_out():
    full = load_study(ROOT / "config" / "full.yaml")
    assert {dataset.use for dataset in full.datasets} == set(SUITES["suite:all"].names)


def test_quoted_numbers_are_numbers_for_built_ins_only():
    params = {"sampling_strategy": "0.5", "k_neighbors": "3", "kind": "borderline-1"}
    uses = {"built in": "borderline_smote", "plug-in": "mine.py:Mine"}
    techniques = [{"name": name, "use": use, "params": params} for name, use in uses.items()]
    study = check_study({"name": "s", "datasets": "blobs", "techniques": techniques}, "s")
    built_in, _, plugin = study.techniques
    assert built_in.params == params | {"sampling_strategy": 0.5, "k_neighbors": 3}
    assert plugin.params == params

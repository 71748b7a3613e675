import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, claims, one, skewbench, table, write_study

from skewbench.study.datasets import GENERATED, REAL
from skewbench.study.methods import MODELS, TECHNIQUES
from skewbench.study.metrics import METRICS


def test_list_names_everything_once(tmp_path):
    names = [
        line.split()[0] for line in skewbench(tmp_path, "list").splitlines() if line[:1] == " "
    ]
    assert sorted(names) == sorted([*GENERATED, *REAL, *TECHNIQUES, *MODELS, *METRICS])


def test_init_then_run(tmp_path):
    data = claims().assign(id=range(300)).rename(columns={"label": "is: fraud #1"})
    data.loc[::9, "age"] = None
    data.to_csv(tmp_path / "my claims.csv", index=False)
    words = "init", "my claims.csv", "--target", "is: fraud #1"
    said = " ".join(skewbench(tmp_path, *words).split())
    for part in (
        "50 of 'fraud'",
        "age numeric 34 missing",
        "region categorical 3 levels",
        "id identifier Left out",
    ):
        assert part in said
    assert "already there" in skewbench(tmp_path, *words, status=1)
    study = tmp_path / "study.yaml"
    study.write_text(study.read_text().replace("seeds: 5", "seeds: 1"))
    assert "steps (100%) done" in skewbench(tmp_path, "run", "study.yaml", "tables")
    assert one(table(tmp_path / "reports" / "my_claims", "datasets")).minority_rows == 50


def test_init_takes_a_position_and_keys(tmp_path):
    claims().to_csv(tmp_path / "d.csv", index=False, header=False)
    skewbench(tmp_path, "init", "d.csv", "--target", "3", "--set", "drop=[1]")
    assert "target: 3\n    drop:\n    - 1\n" in (tmp_path / "study.yaml").read_text()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"seedz": 1}, "unknown key 'seedz'"),
        ({"datasets": ["blobs", {"path": "d.csv", "target": "lable"}]}, "d.csv: target"),
        ({"techniques": [{"name": "smote", "params": {"k": 1}}]}, "techniques[smote]"),
    ],
)
def test_a_mistake_ends_in_one_message_before_any_fit(tmp_path, keys, said):
    claims().to_csv(tmp_path / "d.csv", index=False)
    write_study(tmp_path, **{"datasets": ["blobs"]} | keys)
    output = skewbench(tmp_path, "run", "study.yaml", status=1)
    assert output.splitlines()[-1].startswith("skewbench: study.yaml: ")
    assert output.count(said) == 1
    assert "Traceback" not in output
    assert not list(tmp_path.glob("results/*/fits/*/*/*"))


def test_a_configfile_replaces_the_default_study_and_slow_samplers_are_named(tmp_path):
    file = write_study(tmp_path, datasets=["blobs"], techniques=["enn"])
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        ROOT / "Snakefile",
        "-n",
        "--configfile",
        file,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.count("Fitting") == 2
    assert "square of the rows for: enn" in done.stderr


def test_planning_loads_no_numerical_library():
    code = "import sys, skewbench.workflow.session, skewbench.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "matplotlib", "pandas", "snakemake"} & set(loaded)


def test_jobs_use_one_blas_kernel_on_every_recent_x86_processor(tmp_path, monkeypatch):
    if sys.platform != "linux" or "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no AVX2")
    (tmp_path / "mine.py").write_text(
        "import threadpoolctl\n"
        "def load():\n"
        "    found = threadpoolctl.threadpool_info()\n"
        "    raise ValueError({i['architecture'] for i in found if i['user_api'] == 'blas'})\n"
    )
    write_study(tmp_path, datasets=["mine.py:load"])
    monkeypatch.delenv("OPENBLAS_CORETYPE", raising=False)
    assert "{'Haswell'}" in skewbench(tmp_path, "run", "study.yaml", status=1)

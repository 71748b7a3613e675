"""Files that are read where Python raises no event, under names that no source spells out."""

import os
import py_compile
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet
import pytest

from skewbench.plugins import loading
from skewbench.plugins.watch import tracing


@pytest.fixture
def heard(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    # A job's process serves one folder, and remembers what it has heard there.
    for remembered in ("by_plugin", "packages", "written", "rewritten", "writable"):
        empty = type(getattr(tracing._WATCHER, remembered))()
        monkeypatch.setattr(tracing._WATCHER, remembered, empty)

    @contextmanager
    def recording():
        with tracing.recording(tmp_path) as trace:
            tracing.enter_plugin(str(tmp_path))
            yield trace

    with chdir(tmp_path):
        yield recording


def parquet(number, name="side"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"n": [number]}).to_parquet(name)


def text(number):
    Path("side").write_text(f"n\n{number}\n")


def database(number):
    with closing(sqlite3.connect("my side")) as connection:
        connection.execute(f"pragma user_version = {number}")


WAYS = {
    "pandas": (parquet, lambda: pd.read_parquet("side")),
    "parquet": (parquet, lambda: pyarrow.parquet.read_table(Path("side"))),
    "partition": (lambda n: parquet(n, "all/a=1/x"), lambda: pd.read_parquet("all")),
    "new partition": (lambda n: parquet(n, f"all/a=1/{n}"), lambda: pd.read_parquet("all")),
    "csv": (text, lambda: pyarrow.csv.read_csv("side")),
    "feather": (
        lambda n: pd.DataFrame({"n": [n]}).to_feather("side"),
        lambda: pyarrow.feather.read_table("side"),
    ),
    "uri": (database, lambda: sqlite3.connect("file:my%20side?mode=ro", uri=True).close()),
    "size": (text, lambda: os.path.getsize("side")),
    "access": (lambda n: n == 2 and text(n), lambda: os.access("side", os.R_OK)),
    "append": (text, lambda: Path("side").open("a+").close()),
    "written back": (text, lambda: Path("side").write_text(Path("side").read_text())),
    "program": (text, lambda: subprocess.run(["cat", "side"], check=True)),
    "shell": (text, lambda: os.system("cat side")),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_change_to_the_file_is_seen(way, heard, tmp_path):
    write, read = WAYS[way]
    write(1)
    with heard() as trace:
        read()
    assert not tracing.changed(trace, tmp_path)
    write(2)
    assert tracing.changed(trace, tmp_path)


def test_rows_that_are_still_in_a_databases_log(heard, tmp_path):
    with closing(sqlite3.connect("side")) as writer:
        writer.executescript("pragma journal_mode = wal; create table t (n)")
        with heard() as trace:
            sqlite3.connect("side").close()
        assert not tracing.changed(trace, tmp_path)
        writer.executescript("insert into t values (1)")
        assert tracing.changed(trace, tmp_path) == ["file side"]


def test_what_compiled_code_overwrites_and_the_interpreter_are_no_sources(heard):
    parquet(1)
    with heard() as trace:
        pyarrow.parquet.write_table(pyarrow.table({"n": [2]}), "side")
        subprocess.run([sys.executable, "-S", "-c", "pass"], check=True)
    assert not tracing.files_of(trace)


def test_scratch_files_do_not_make_every_run_fit_again(heard, tmp_path):
    text(1)
    with heard() as trace:
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copy("side", scratch)
            for made in (Path(scratch, "made"), Path("made")):
                subprocess.run(["cp", "side", made], check=True)
                made.read_text()
        os.remove("made")
    assert not tracing.changed(trace, tmp_path)
    assert list(tracing.files_of(trace)) == ["side"]


def test_links_can_still_be_copied(heard):
    os.symlink("nowhere", "link")
    with heard():
        shutil.copy2("link", "copy", follow_symlinks=False)
    assert os.readlink("copy") == "nowhere"


def write(files):
    for name, code in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code)


def test_bytecode_does_not_outlive_an_edit_of_the_same_size_and_time(heard, tmp_path):
    write({"compiled.py": "from its_helper import N", "its_helper.py": "N = 1"})
    py_compile.compile("its_helper.py", invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = Path("its_helper.py").stat()
    write({"its_helper.py": "N = 2"})
    os.utime("its_helper.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    with heard() as trace:
        assert loading.load("compiled.py:N", tmp_path) == 2
    assert "its_helper.py" in tracing.files_of(trace)


@pytest.mark.parametrize("later", ["first/sizes.py", "second/extra.py", "second/kit/extra.py"])
def test_a_module_that_appears_on_the_plugins_own_path(later, heard, tmp_path):
    code = f"""
import contextlib, sys
sys.path[:0] = [{str(tmp_path / "first")!r}, {str(tmp_path / "second")!r}]
from sizes import N
with contextlib.suppress(ImportError): import extra
with contextlib.suppress(ImportError): import kit.extra
"""
    write({"searching.py": code, "second/sizes.py": "N = 1", "second/kit/__init__.py": ""})
    with heard() as trace:
        loading.load("searching.py:N", tmp_path)
    assert not tracing.changed(trace, tmp_path)
    write({later: "N = 2"})
    assert tracing.changed(trace, tmp_path) == [f"exists {later}"]


def test_two_plugins_each_get_the_module_from_their_own_folder(heard, tmp_path):
    for name in ("one", "two"):
        code = f"import sys; sys.path.append({str(tmp_path / name)!r}); from utilities import NAME"
        write({f"uses_{name}.py": code, f"{name}/utilities.py": f"NAME = {name!r}"})
    order = ["one", "two", "one"]
    assert [loading.load(f"uses_{name}.py:NAME", tmp_path) for name in order] == order

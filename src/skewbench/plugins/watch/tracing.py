"""Recording what a user's code opens, lists and imports, and telling whether any of it changed."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from skewbench.plugins.installed import is_installed
from skewbench.plugins.watch.audit_hooks import install_hooks
from skewbench.plugins.watch.file_states import ABSENT, state

# From "file data/a.csv", "folder data", "exists a.txt" or "package torch" to its state.
# "source a.py" says that a file was run as code, and "imports ../lib" where a module was found.
# Paths start at the study's folder.
Trace = dict[str, str]

_SYSTEM = (
    "/proc/",
    "/sys/",
    "/etc/",
    "/bin/",
    "/usr/bin/",
    "/usr/lib/",
    "/usr/share/",
    "/var/cache/",
)
# Matplotlib reads it from the user's home as it loads, as under smote-variants.
_FONT_LIST = re.compile(r"/fontlist-v[\d.]+json$")
# Libraries open these from C, where Python cannot see it.
_OPENED_UNSEEN = {
    *(".csv", ".tsv", ".gz", ".zip", ".parquet", ".feather", ".arrow", ".xlsx", ".arff", ".dat"),
    *(".npy", ".npz", ".pkl", ".h5", ".hdf5", ".nc", ".db", ".duckdb", ".sqlite"),
    *(".json", ".ubj", ".cbm", ".onnx", ".pt", ".safetensors"),
}
_stat = os.stat


def changed(trace: Trace, folder: Path) -> list[str]:
    with _WATCHER.paused():
        return [name for name, was in trace.items() if state(name, folder) != was]


def files_of(trace: Trace) -> dict[str, str]:
    """The checksums of the files that were read, by path."""
    return {
        name.removeprefix("file "): found
        for name, found in trace.items()
        if name.startswith("file ") and found != ABSENT
    }


@dataclass(eq=False)
class Watcher:
    folder: Path = Path()
    ignored: tuple[str, ...] = ()
    open_traces: list[Trace] = field(default_factory=list)
    # A plug-in may read a file once and serve many fits from it, so each fit gets all it has read.
    by_plugin: dict[str, Trace] = field(default_factory=dict)
    plugin: str = ""
    packages: Trace = field(default_factory=dict)  # imported once a process, by whoever came first
    # A file that the code writes is no input, unless it is a cache: written once, and then read.
    written: set[str] = field(default_factory=set)
    rewritten: set[str] = field(default_factory=set)
    writable: set[str] = field(default_factory=set)  # opened for both, as a database is
    is_paused: bool = False

    @property
    def is_recording(self) -> bool:
        return bool(self.plugin and self.open_traces) and not self.is_paused

    @contextmanager
    def paused(self) -> Iterator[None]:
        was, self.is_paused = self.is_paused, True
        try:
            yield
        finally:
            self.is_paused = was

    def note(self, kind: str, given: Any, may_write: bool = False) -> None:
        if not self.is_recording or not isinstance(given, str | bytes | os.PathLike):
            return
        path = opened = os.path.abspath(os.fsdecode(given))
        if "__pycache__" in path:
            with suppress(ValueError):
                path = source_from_cache(path)
        is_system = path.startswith(_SYSTEM) and not path.startswith(str(self.folder))
        is_system = is_system or _FONT_LIST.search(path) is not None
        if is_system or "__pycache__" in path or f"{path}/".startswith(self.ignored):
            return
        with self.paused():
            if is_installed(path):
                return
        if kind == "module":
            kind = "file"
            if opened != path:
                _refuse_old_bytecode(opened, path)
            if path.endswith(".py"):
                self.note("source", path)
        if kind not in ("folder", "imports") and path in sys.path:
            return  # the import system checks every folder on the search path
        relative = Path(os.path.relpath(path, self.folder)).as_posix()
        if kind == "file" and relative in self.written:
            kind = "cache"
        if may_write:
            self.writable.add(relative)
        name, seen = f"{kind} {relative}", self.by_plugin[self.plugin]
        if kind == "written":
            if f"cache {relative}" in seen:
                self.rewritten.add(relative)
            self.written.add(relative)
        elif name not in seen:
            with self.paused():
                if kind == "file" and os.path.exists(path) and not os.path.isfile(path):
                    return  # a device or a pipe
                seen[name] = state(name, self.folder)
                named = _named_files(path) if kind == "file" and path.endswith(".py") else []
            extend({name: seen[name]})
            for text in named:
                self.note_if_data(text)
                self.note_if_data(os.path.join(os.path.dirname(path), text))

    def is_output(self, name: str, was: str) -> bool:
        """Whether the code changes it itself. Watching that would rerun the job every time."""
        kind, _, path = name.partition(" ")
        if path in self.rewritten:
            return True
        if path in self.written and kind != "cache":
            return kind != "file" or bool(changed({name: was}, self.folder))
        may_have_moved = path in self.written or path in self.writable
        if may_have_moved and changed({name: was}, self.folder):
            self.rewritten.add(path)
        return path in self.rewritten

    def ignore(self, path: str) -> None:
        self.ignored += (f"{os.path.abspath(path)}/",)

    def note_if_file(self, path: str) -> None:
        """For a file that compiled code or another program is about to read or write."""
        with self.paused():
            is_there = os.path.isfile(path)
        if is_there:
            self.note("file", path, may_write=True)

    def note_if_data(self, path: str) -> None:
        with self.paused():
            is_there = is_data_file(path)
        if is_there:
            self.note("file", path)


_WATCHER = Watcher()
note, unheard = _WATCHER.note, _WATCHER.paused


@contextmanager
def recording(folder: Path, ignored: tuple[Path, ...] = ()) -> Iterator[Trace]:
    """Nothing is noted until a plug-in is loaded. Recordings can be nested."""
    watcher, trace = _WATCHER, Trace()
    if not watcher.open_traces:
        watcher.folder = folder
        watcher.ignored = tuple(f"{path}/" for path in ignored)
    outer, watcher.plugin = watcher.plugin, ""
    watcher.open_traces.append(trace)
    try:
        yield trace
    finally:
        watcher.open_traces.pop()
        watcher.plugin = outer
        for name in [name for name, was in trace.items() if watcher.is_output(name, was)]:
            del trace[name]


def extend(trace: Trace) -> None:
    """Add what was recorded earlier, or by another process, to the open recordings."""
    for each in _WATCHER.open_traces:
        each.update(trace)


def enter_plugin(use: str) -> None:
    if _WATCHER.open_traces:
        install_hooks(_WATCHER)
        _WATCHER.plugin = use
        extend(_WATCHER.by_plugin.setdefault(use, {}) | _WATCHER.packages)


def note_package(name: str) -> None:
    if _WATCHER.is_recording:
        with _WATCHER.paused():
            _WATCHER.packages[f"package {name}"] = state(f"package {name}", _WATCHER.folder)
        extend(_WATCHER.packages)


def note_module_places(name: str, folders: Iterable[str]) -> None:
    """A module that is put in one of these later may be the one that the import finds."""
    for folder in folders:
        for ending in ("", ".py"):
            _WATCHER.note("exists", os.path.join(folder, name + ending))


def note_search_path() -> None:
    """With another PYTHONPATH, the same import may find another file."""
    if _WATCHER.is_recording:
        name = "variable PYTHONPATH"
        _WATCHER.by_plugin[_WATCHER.plugin][name] = state(name, _WATCHER.folder)
        extend(_WATCHER.by_plugin[_WATCHER.plugin])


def _refuse_old_bytecode(bytecode: str, source: str) -> None:
    """Python trusts it by the source's size and mtime. After an OSError it reads the source."""
    if _stat(source).st_ctime_ns >= _stat(bytecode).st_mtime_ns:
        raise FileNotFoundError(bytecode)


def is_data_file(path: str | Path) -> bool:
    return os.path.splitext(path)[1].lower() in _OPENED_UNSEEN and os.path.isfile(path)


def _named_files(script: str) -> list[str]:
    try:
        nodes = ast.walk(ast.parse(Path(script).read_bytes()))
    except (OSError, SyntaxError, ValueError):
        return []
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]

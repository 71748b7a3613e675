"""Recording what a user's code opens, lists and imports, and telling whether any of it changed."""

import ast
import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec, source_from_cache
from pathlib import Path
from typing import Any

from skewbench import PACKAGE
from skewbench.files import current_checksum, fingerprint

# From "file data/a.csv", "folder data", "exists a.txt" or "package torch" to its state.
# Paths start at the study's folder.
Trace = dict[str, str]
ABSENT = "absent"

INSTALLED = tuple(
    os.path.join(folder, "")
    for folder in (
        os.path.dirname(os.__file__),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
)
_SYSTEM = ("/proc/", "/sys/", "/etc/", "/usr/lib/", "/usr/share/", "/var/cache/")
_OUR_FOLDERS = {"results", "reports", "logs", "__pycache__"}
# Libraries open these from C, where Python cannot see it.
_OPENED_UNSEEN = {
    *(".csv", ".tsv", ".gz", ".zip", ".parquet", ".feather", ".arrow", ".xlsx", ".arff", ".dat"),
    *(".npy", ".npz", ".pkl", ".h5", ".hdf5", ".nc", ".db", ".duckdb", ".sqlite"),
    *(".json", ".ubj", ".cbm", ".onnx", ".pt", ".safetensors"),
}
_stat = os.stat


def state(name: str, folder: Path) -> str:
    kind, _, target = name.partition(" ")
    if kind == "package":
        # A module that could not be imported may have been put beside the study since.
        is_local = (folder / f"{target}.py").exists() or (folder / target / "__init__.py").exists()
        return "local" if is_local else _package_state(target)
    if kind == "variable":
        return os.environ.get(target, ABSENT)
    path = os.path.normpath(folder / target)
    try:
        if kind in ("file", "cache"):
            return current_checksum(path)
        if kind == "folder":
            listed = set(os.listdir(path)) - _OUR_FOLDERS
            return fingerprint(sorted(entry for entry in listed if not entry.startswith(".")))
        _stat(path)
    except OSError:
        return ABSENT
    return "present"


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


@cache
def _package_state(name: str) -> str:
    """From its source, as a package can change without a new version."""
    spec = find_spec(name) if name not in sys.modules else sys.modules[name].__spec__
    if spec is None:
        return ABSENT
    members = [
        path
        for location in spec.submodule_search_locations or ()
        for path in Path(location).rglob("*.*")
    ] or [Path(spec.origin or "")]
    return fingerprint(
        sorted(current_checksum(str(path)) for path in members if path.suffix == ".py"),
        sorted(path.stat().st_size for path in members if path.suffix == ".so"),
    )


@dataclass
class _Watcher:
    folder: Path = Path()
    ignored: tuple[str, ...] = ()
    open_traces: list[Trace] = field(default_factory=list)
    # A plug-in may read a file once and serve many fits from it, so each fit gets all it has read.
    by_plugin: dict[str, Trace] = field(default_factory=dict)
    plugin: str = ""
    packages: Trace = field(default_factory=dict)  # imported once a process, by whoever came first
    # What the code writes is its own. It counts only as a cache: written first, and then read.
    written: set[str] = field(default_factory=set)
    rewritten: set[str] = field(default_factory=set)
    writable: set[str] = field(default_factory=set)  # opened for both, as a database is
    is_paused: bool = False
    is_installed: bool = False

    @property
    def is_listening(self) -> bool:
        return bool(self.plugin and self.open_traces) and not self.is_paused

    @contextmanager
    def paused(self) -> Iterator[None]:
        was, self.is_paused = self.is_paused, True
        try:
            yield
        finally:
            self.is_paused = was

    def install(self) -> None:
        def stat(path: Any, *arguments: Any, **options: Any) -> os.stat_result:
            if self.is_listening and options.get("dir_fd") is None:
                self.note("exists", path)
            return _stat(path, *arguments, **options)

        if not self.is_installed:
            self.is_installed = True
            sys.addaudithook(self.hear)
            os.stat = stat  # Python reports no event for asking whether a file exists

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self.is_listening:
            access, replaces = arguments[2] & os.O_ACCMODE, os.O_TRUNC | os.O_APPEND | os.O_EXCL
            if access == os.O_WRONLY or arguments[2] & replaces:
                self.note("written", arguments[0])
            else:
                self.note("file", arguments[0], may_write=access == os.O_RDWR)
        elif event == "sqlite3.connect" and self.is_listening:
            self.note("file", arguments[0], may_write=True)
        elif event in ("os.listdir", "os.scandir") and self.is_listening:
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if "importlib" not in caller:
                self.note("folder", arguments[0] or ".")
        elif event == "os.rename" and self.is_listening:
            self.note("written", arguments[1])

    def note(self, kind: str, given: Any, may_write: bool = False) -> None:
        if not isinstance(given, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(given))
        if "__pycache__" in path:
            with suppress(ValueError):
                path = source_from_cache(path)
        is_system = path.startswith(_SYSTEM) and not path.startswith(str(self.folder))
        if is_system or "__pycache__" in path or f"{path}/".startswith(INSTALLED + self.ignored):
            return
        if kind != "folder" and path in sys.path:
            return  # the import system is looking around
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

    def is_its_own(self, name: str, was: str) -> bool:
        kind, _, path = name.partition(" ")
        if path in self.rewritten or (path in self.written and kind != "cache"):
            return True
        may_have_moved = path in self.written or path in self.writable
        if may_have_moved and changed({name: was}, self.folder):
            self.rewritten.add(path)
        return path in self.rewritten

    def note_if_data(self, path: str) -> None:
        with self.paused():
            is_there = is_data_file(path)
        if is_there:
            self.note("file", path)


_WATCHER = _Watcher()
unheard = _WATCHER.paused


@contextmanager
def recording(folder: Path, ignored: tuple[Path, ...] = ()) -> Iterator[Trace]:
    """It hears from the loading of a plug-in onwards. Recordings can lie inside one another."""
    watcher, trace = _WATCHER, Trace()
    if not watcher.open_traces:
        watcher.folder = folder
        watcher.ignored = tuple(f"{path}/" for path in (PACKAGE, *ignored))
    outer, watcher.plugin = watcher.plugin, ""
    watcher.open_traces.append(trace)
    try:
        yield trace
    finally:
        watcher.open_traces.pop()
        watcher.plugin = outer
        for name in [name for name, was in trace.items() if watcher.is_its_own(name, was)]:
            del trace[name]


def extend(trace: Trace) -> None:
    """Add what was recorded earlier, or by another process, to the open recordings."""
    for each in _WATCHER.open_traces:
        each.update(trace)


def enter_plugin(use: str) -> None:
    if _WATCHER.open_traces:
        _WATCHER.install()
        _WATCHER.plugin = use
        extend(_WATCHER.by_plugin.setdefault(use, {}) | _WATCHER.packages)


def note_package(name: str) -> None:
    if _WATCHER.is_listening:
        with _WATCHER.paused():
            _WATCHER.packages[f"package {name}"] = state(f"package {name}", _WATCHER.folder)
        extend(_WATCHER.packages)


def note_search_path() -> None:
    """With another PYTHONPATH, the same import may find another file."""
    if _WATCHER.is_listening:
        name = "variable PYTHONPATH"
        _WATCHER.by_plugin[_WATCHER.plugin][name] = state(name, _WATCHER.folder)
        extend(_WATCHER.by_plugin[_WATCHER.plugin])


def is_data_file(path: str | Path) -> bool:
    return os.path.splitext(path)[1].lower() in _OPENED_UNSEEN and os.path.isfile(path)


def _named_files(script: str) -> list[str]:
    try:
        nodes = ast.walk(ast.parse(Path(script).read_bytes()))
    except (OSError, SyntaxError, ValueError):
        return []
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]

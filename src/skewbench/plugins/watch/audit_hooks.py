"""Seeing which files code uses: an audit hook, and wrappers for calls that raise no audit event."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

if TYPE_CHECKING:
    from skewbench.plugins.watch.tracing import Watcher

# These read a whole folder as one table.
_FOLDER_READERS = ("pyarrow", "polars")
_expanduser = os.path.expanduser


@cache
def install_hooks(watcher: "Watcher") -> None:
    """Once, for the rest of the process."""
    sys.addaudithook(partial(_on_event, watcher))
    for module, name, note in (
        (os, "stat", partial(watcher.note, "exists")),
        (os, "access", partial(watcher.note, "exists")),
        (os.path, "getsize", partial(watcher.note, "file")),
        # pyarrow, polars and XGBoost pass a path through this on its way to their compiled code.
        (os.path, "expanduser", partial(_on_expanduser, watcher)),
    ):
        setattr(module, name, _wrapped(getattr(module, name), watcher, note))


def _wrapped(
    function: Callable[..., Any], watcher: "Watcher", note: Callable[[Any], None]
) -> Callable[..., Any]:
    @wraps(function)
    def call(path: Any, *arguments: Any, **options: Any) -> Any:
        if watcher.is_recording and options.get("dir_fd") is None:
            note(path)
        return function(path, *arguments, **options)

    # shutil looks a function up in these before it passes such an option.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if function in able:
            able.add(call)
    return call


def _on_expanduser(watcher: "Watcher", given: Any) -> None:
    path = os.fsdecode(_expanduser(given))
    watcher.note_if_file(path)
    if sys._getframe(2).f_globals.get("__name__", "").startswith(_FOLDER_READERS):
        watcher.note("exists", path)
        for folder, _, names in os.walk(path):  # the audit hook notes each folder that is listed
            for name in names:
                watcher.note_if_file(os.path.join(folder, name))


def _on_event(watcher: "Watcher", event: str, arguments: tuple[Any, ...]) -> None:
    if not watcher.is_recording:
        return
    if event == "open":
        access, replaces = arguments[2] & os.O_ACCMODE, os.O_TRUNC | os.O_EXCL
        if access == os.O_WRONLY or arguments[2] & replaces:
            watcher.note("written", arguments[0])
        else:
            kind = "module" if _is_from_an_import() else "file"
            watcher.note(kind, arguments[0], may_write=access == os.O_RDWR)
    elif event == "os.rename":
        watcher.note("written", arguments[1])
    elif event == "os.remove" and arguments[1] == -1:  # -1: it has no dir_fd
        watcher.note("written", arguments[0])
    elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
        watcher.ignore(os.fsdecode(arguments[0]))
    elif event in ("os.listdir", "os.scandir"):
        if not _is_from_an_import():
            watcher.note("folder", arguments[0] or ".")
    elif event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        path = unquote(urlsplit(name).path) if name.startswith("file:") else name
        watcher.note("file", path, may_write=True)
    elif event in ("subprocess.Popen", "os.system"):
        # The hook cannot see into another program, but the command often names its files.
        words, folder = arguments[1:3] if event == "subprocess.Popen" else (arguments, None)
        with suppress(TypeError):  # a wrong command is for its own call to refuse
            for word in map(os.fsdecode, words):
                for name in {word, *word.split()}:
                    watcher.note_if_file(os.path.join(os.fsdecode(folder or ""), name))


def _is_from_an_import() -> bool:
    """Whether the import system raised the event that `_on_event` is handling."""
    caller = sys._getframe(1).f_back
    return caller is not None and "importlib" in caller.f_globals.get("__name__", "")

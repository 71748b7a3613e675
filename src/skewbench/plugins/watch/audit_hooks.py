"""The ways in which code reaches a file: Python's audit events, and calls that raise none."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

# These read a whole folder as one table.
_FOLDER_READERS = ("pyarrow", "polars")
_expanduser = os.path.expanduser


class Listener(Protocol):
    @property
    def is_listening(self) -> bool: ...

    def note(self, kind: str, given: Any, may_write: bool = False) -> None: ...

    def note_if_file(self, path: str) -> None: ...

    def ignore(self, path: str) -> None: ...


def listen(listener: Listener) -> None:
    """For the rest of the process."""
    sys.addaudithook(partial(_hear, listener))
    for module, name, heard in (
        (os, "stat", partial(listener.note, "exists")),
        (os, "access", partial(listener.note, "exists")),
        (os.path, "getsize", partial(listener.note, "file")),
        # pyarrow, polars and XGBoost pass a path through this on its way to their compiled code.
        (os.path, "expanduser", partial(_handed_over, listener)),
    ):
        setattr(module, name, _overheard(getattr(module, name), listener, heard))


def _overheard(
    function: Callable[..., Any], listener: Listener, heard: Callable[[Any], None]
) -> Callable[..., Any]:
    @wraps(function)
    def call(path: Any, *arguments: Any, **options: Any) -> Any:
        if listener.is_listening and options.get("dir_fd") is None:
            heard(path)
        return function(path, *arguments, **options)

    # shutil looks a function up in these before it passes such an option.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if function in able:
            able.add(call)
    return call


def _handed_over(listener: Listener, given: Any) -> None:
    path = os.fsdecode(_expanduser(given))
    listener.note_if_file(path)
    if sys._getframe(2).f_globals.get("__name__", "").startswith(_FOLDER_READERS):
        listener.note("exists", path)
        for folder, _, names in os.walk(path):  # each listing is heard as an event
            for name in names:
                listener.note_if_file(os.path.join(folder, name))


def _hear(listener: Listener, event: str, arguments: tuple[Any, ...]) -> None:
    if not listener.is_listening:
        return
    if event == "open":
        access, replaces = arguments[2] & os.O_ACCMODE, os.O_TRUNC | os.O_EXCL
        if access == os.O_WRONLY or arguments[2] & replaces:
            listener.note("written", arguments[0])
        else:
            kind = "module" if _is_from_an_import() else "file"
            listener.note(kind, arguments[0], may_write=access == os.O_RDWR)
    elif event == "os.rename":
        listener.note("written", arguments[1])
    elif event == "os.remove" and arguments[1] == -1:  # its path starts at no other folder
        listener.note("written", arguments[0])
    elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
        listener.ignore(os.fsdecode(arguments[0]))
    elif event in ("os.listdir", "os.scandir"):
        if not _is_from_an_import():
            listener.note("folder", arguments[0] or ".")
    elif event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        path = unquote(urlsplit(name).path) if name.startswith("file:") else name
        listener.note("file", path, may_write=True)
    elif event in ("subprocess.Popen", "os.system"):
        # We cannot hear another program, but its command names its script and often its data.
        words, folder = arguments[1:3] if event == "subprocess.Popen" else (arguments, None)
        with suppress(TypeError):  # a wrong command is for its own call to refuse
            for word in map(os.fsdecode, words):
                for name in {word, *word.split()}:
                    listener.note_if_file(os.path.join(os.fsdecode(folder or ""), name))


def _is_from_an_import() -> bool:
    """Of the event that `_hear` is hearing."""
    caller = sys._getframe(1).f_back
    return caller is not None and "importlib" in caller.f_globals.get("__name__", "")

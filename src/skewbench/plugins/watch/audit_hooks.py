"""Seeing which files code uses: an audit hook, and wrappers for calls that raise no audit event."""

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


class Recorder(Protocol):
    @property
    def is_recording(self) -> bool: ...

    def note(self, kind: str, given: Any, may_write: bool = False) -> None: ...

    def note_if_file(self, path: str) -> None: ...

    def ignore(self, path: str) -> None: ...


def install_hooks(recorder: Recorder) -> None:
    """For the rest of the process."""
    sys.addaudithook(partial(_on_event, recorder))
    for module, name, note in (
        (os, "stat", partial(recorder.note, "exists")),
        (os, "access", partial(recorder.note, "exists")),
        (os.path, "getsize", partial(recorder.note, "file")),
        # pyarrow, polars and XGBoost pass a path through this on its way to their compiled code.
        (os.path, "expanduser", partial(_on_expanduser, recorder)),
    ):
        setattr(module, name, _wrapped(getattr(module, name), recorder, note))


def _wrapped(
    function: Callable[..., Any], recorder: Recorder, note: Callable[[Any], None]
) -> Callable[..., Any]:
    @wraps(function)
    def call(path: Any, *arguments: Any, **options: Any) -> Any:
        if recorder.is_recording and options.get("dir_fd") is None:
            note(path)
        return function(path, *arguments, **options)

    # shutil looks a function up in these before it passes such an option.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if function in able:
            able.add(call)
    return call


def _on_expanduser(recorder: Recorder, given: Any) -> None:
    path = os.fsdecode(_expanduser(given))
    recorder.note_if_file(path)
    if sys._getframe(2).f_globals.get("__name__", "").startswith(_FOLDER_READERS):
        recorder.note("exists", path)
        for folder, _, names in os.walk(path):  # the audit hook notes each folder that is listed
            for name in names:
                recorder.note_if_file(os.path.join(folder, name))


def _on_event(recorder: Recorder, event: str, arguments: tuple[Any, ...]) -> None:
    if not recorder.is_recording:
        return
    if event == "open":
        access, replaces = arguments[2] & os.O_ACCMODE, os.O_TRUNC | os.O_EXCL
        if access == os.O_WRONLY or arguments[2] & replaces:
            recorder.note("written", arguments[0])
        else:
            kind = "module" if _is_from_an_import() else "file"
            recorder.note(kind, arguments[0], may_write=access == os.O_RDWR)
    elif event == "os.rename":
        recorder.note("written", arguments[1])
    elif event == "os.remove" and arguments[1] == -1:  # -1: it has no dir_fd
        recorder.note("written", arguments[0])
    elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
        recorder.ignore(os.fsdecode(arguments[0]))
    elif event in ("os.listdir", "os.scandir"):
        if not _is_from_an_import():
            recorder.note("folder", arguments[0] or ".")
    elif event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        path = unquote(urlsplit(name).path) if name.startswith("file:") else name
        recorder.note("file", path, may_write=True)
    elif event in ("subprocess.Popen", "os.system"):
        # The hook cannot see into another program, but the command often names its files.
        words, folder = arguments[1:3] if event == "subprocess.Popen" else (arguments, None)
        with suppress(TypeError):  # a wrong command is for its own call to refuse
            for word in map(os.fsdecode, words):
                for name in {word, *word.split()}:
                    recorder.note_if_file(os.path.join(os.fsdecode(folder or ""), name))


def _is_from_an_import() -> bool:
    """Whether the import system raised the event that `_on_event` is handling."""
    caller = sys._getframe(1).f_back
    return caller is not None and "importlib" in caller.f_globals.get("__name__", "")

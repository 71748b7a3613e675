"""What a report's manifest may run unasked: the user's own code, and libraries' plain estimators.

Nothing is imported until its place is known to be the user's or a library's, and nothing is called.
"""

import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from skewbench.errors import UserError
from skewbench.plugins import loading
from skewbench.plugins.installed import is_installed
from skewbench.plugins.sources import NUMERICAL, STUDY_FILE, project_of
from skewbench.study.added import techniques_to_fit
from skewbench.study.schema import Study

GIVE_TRUST = "If you trust whoever made the report, give --trust (in Python, trust=True)."
Kind = Literal["technique", "model", "metric", "dataset"]
Named = tuple[Kind, str]  # what a study takes something for, and its `use`


@dataclass(frozen=True)
class Places:
    """Which folders hold the user's own code. A manifest, being untrusted, cannot add to them."""

    own: list[Path]
    reports: Path  # whatever is in here is a report's, even inside one of the user's folders

    @classmethod
    def around(cls, report: Path, name: str, chosen: Path | None) -> Self:
        """`chosen` is a folder that the user named, and `name` is the study's."""
        own = [chosen] if chosen else []
        if not (project := project_of(report)):
            return cls([folder.resolve() for folder in own], report.resolve())
        with suppress(OSError):
            last_run = (project / "results" / name / STUDY_FILE).read_bytes()
            own.append((project / os.fsdecode(last_run)).parent)
        return cls(
            [folder.resolve() for folder in (project, *own)], (project / "reports").resolve()
        )

    def is_in_a_report(self, path: Path) -> bool:
        return any(at.resolve().is_relative_to(self.reports) for at in (path, path.parent))

    def is_own(self, folder: Path) -> bool:
        is_inside = any(map(folder.resolve().is_relative_to, self.own))
        return is_inside and not self.is_in_a_report(folder)


def plugins_of(study: Study, with_published: bool = False) -> list[Named]:
    """Those that a run calls, or also those whose scores it takes from another report."""
    techniques = study.techniques if with_published else techniques_to_fit(study)
    named: list[Named] = [("dataset", entry.use) for entry in study.datasets if entry.is_plugin]
    named += [("technique", entry.use) for entry in techniques if entry.is_plugin]
    named += [("model", entry.use) for entry in study.models if entry.is_plugin]
    named += [("metric", name) for name in study.own_metrics]
    return list(dict.fromkeys(named))


def require_own_code(study: Study, folder: Path, places: Places, with_published: bool) -> None:
    """Raises unless a manifest's study, with its paths from `folder`, may run without trust."""
    named = plugins_of(study, with_published)
    if reason := next(objections(named, plugins_of(study), folder, places), None):
        raise UserError(f"this report would run {reason}. {GIVE_TRUST}")


def objections(
    named: list[Named], needed: list[Named], folder: Path, places: Places
) -> Iterator[str]:
    """Stop at the first: going on would import the code that it objects to.

    A plug-in that is not `needed` may be one that cannot be loaded here.
    """
    locations = [use.rpartition(":")[0] for _, use in named]
    for (_, use), location in zip(named, locations, strict=True):
        if reason := _objection_to_place(location, folder, places):
            yield f"{use}, {reason}"
    # A plug-in's imports look in the study's folder, and in a notebook every import does.
    is_searched = "" in sys.path or any(at.partition(".")[0] not in NUMERICAL for at in locations)
    if is_searched and not places.is_own(folder) and (module := _any_module(folder)):
        yield f"modules such as {module}, {_whose(module, places)}"
    for kind, use in named:
        try:
            with chdir(folder if folder.is_dir() else "."):
                thing = loading.load(use, folder)
        except UserError:
            location = use.rpartition(":")[0]
            is_missing = location.endswith(".py") and not (folder / location).exists()
            if is_missing or (kind, use) not in needed:
                continue
            raise
        if not _may_be_called(kind, thing):
            yield f"{use}, which is not your own code, and not plainly a {kind}"


def _objection_to_place(location: str, folder: Path, places: Places) -> str | None:
    if not location.endswith(".py"):
        if "__main__" in location.split("."):
            return "which is a program"
        files = loading.files_behind(location, folder)
        foreign = [file for file in files if places.is_in_a_report(file)]
        # Python may search the current folder, which need not be the user's project.
        if files and not places.is_own(here := Path.cwd()):
            top = files[0].parent if files[0].stem == "__init__" else files[0]
            foreign += [top] if top.parent.resolve() == here and not is_installed(top) else []
        return _whose(foreign[0], places) if foreign else None
    file = folder / location
    is_own = places.is_own(file.parent) and not places.is_in_a_report(file)
    if is_installed(file.resolve()):
        return "which runs a library's file as a script"
    return _whose(file, places) if file.exists() and not is_own else None


def _whose(file: Path, places: Places) -> str:
    if places.is_in_a_report(file):
        return "which came with a report"
    return f"which is outside your project and any --study-folder, in {file.parent.resolve()}"


def _any_module(folder: Path) -> Path | None:
    """Or a link to a folder, which may hold one."""
    paths = (Path(at, name) for at, folders, files in os.walk(folder) for name in files + folders)
    return next(
        (p for p in paths if inspect.getmodulename(p) or (p.is_symlink() and p.is_dir())), None
    )


def _may_be_called(kind: Kind, thing: Any) -> bool:
    bases = (thing if inspect.isclass(thing) else type(thing)).__mro__
    if any(base.__module__ == "skewbench.fitting.estimator" for base in bases):
        return False  # its parameters name further plug-ins, and a folder for them
    while isinstance(thing, partial):
        thing = thing.func
    file = getattr(sys.modules.get(loading.module_of(thing)), "__file__", None)
    return bool(file and not is_installed(file)) or _is_plainly(kind, thing)


def _is_plainly(kind: Kind, thing: Any) -> bool:
    """Whether its class or signature shows the kind. A factory's does not: it must be called."""
    if kind == "dataset":
        is_sklearns = inspect.isfunction(thing) and thing.__module__.startswith("sklearn.datasets.")
        return is_sklearns and thing.__name__.startswith(("make_", "load_"))
    if kind == "metric":
        return _takes(thing, "y", "score", "decision")
    made_from = thing if inspect.isclass(thing) else type(thing)
    if kind == "model":
        return loading.is_classifier(made_from)
    is_objective = _takes(thing, "y", "margin")
    return loading.is_classifier(made_from) or hasattr(made_from, "fit_resample") or is_objective


def _takes(thing: Any, *names: str) -> bool:
    return (
        inspect.isfunction(thing) and (*inspect.signature(thing).parameters,)[: len(names)] == names
    )

"""The keys of a study. Validating a dumped study gives the same study again."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    JsonValue,
    StrictBool,
    field_validator,
    model_validator,
)

from skewbench import limits
from skewbench.errors import suggest
from skewbench.study.datasets import GENERATED, REAL, REMOTE_PREFIXES
from skewbench.study.methods import (
    DEFAULT_MODELS,
    DEFAULT_TECHNIQUES,
    MODELS,
    OWN_MODEL,
    TECHNIQUES,
    Method,
)
from skewbench.study.metrics import LEAD_METRICS, THRESHOLD_METRICS

IN_MEMORY = "<DataFrame>"  # the `path` of a dataset that was given from Python


def _one_line(text: str) -> str:
    text = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(text) <= 200 or any(unicodedata.category(c) == "Cc" for c in text):
        raise ValueError("give 1 to 200 characters on one line")
    return text


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number, not true or false")
    return value


def _not_true(value: Any) -> Any:
    if value is True:
        raise ValueError("give a column, or false")
    return value


def _cost(value: Any) -> Any:
    value = _unquoted(_no_boolean(value))
    if isinstance(value, int | float) and value < 0:
        raise ValueError("a cost cannot be negative")
    return float(value) if isinstance(value, int) else value


def _unquoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unquoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unquoted(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?(e-?\d{1,2})?", value):
        return int(value) if value.lstrip("-").isdecimal() else float(value)
    return value


Name = Annotated[str, AfterValidator(_one_line)]
Names = Annotated[list[Name], BeforeValidator(_listed), AfterValidator(lambda v: sorted(set(v)))]
Column = Annotated[int | str, BeforeValidator(_no_boolean)]
ColumnOrNone = Annotated[StrictBool | int | str, AfterValidator(_not_true)]  # false: there is none
Columns = Annotated[list[Column], BeforeValidator(_listed)]
Cost = Annotated[float | str, BeforeValidator(_cost)]
Share = Annotated[float, Field(gt=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(_no_boolean)]
Grid = dict[str, Annotated[list[JsonValue], Field(min_length=1)]]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: Any) -> Any:
        given = cls.expand(given)
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return {key: value for key, value in given.items() if value is not None}

    @classmethod
    def expand(cls, given: Any) -> Any:
        """Turn a shorthand into the full mapping."""
        return given


class Split(Section):
    test_size: Share = 0.3
    seed: Seed = 42
    stratify: bool = True
    repeats: int = Field(default=1, ge=1, le=limits.REPEATS)
    keep_copies_together: bool = True
    folds: int | None = Field(default=None, ge=2, le=limits.FOLDS)
    by: Column | None = None
    groups: Literal["new", "known"] = "new"


class Costs(Section):
    """What each outcome of a row costs: a number, or the name of a column."""

    false_negative: Cost
    false_positive: Cost
    true_positive: Cost = 0.0

    @field_validator("false_negative", "false_positive")
    @classmethod
    def _not_free(cls, cost: float | str) -> float | str:
        if cost == 0:
            raise ValueError("give a number above 0, or a column")
        return cost

    @property
    def columns(self) -> list[str]:
        return sorted({cost for _, cost in self if isinstance(cost, str)})


class Entry(Section):
    built_in: ClassVar[list[str]]
    name: Name
    use: str = ""
    params: dict[str, Any] = {}

    @classmethod
    def expand(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"use": given}
        if not isinstance(given, dict):
            return given
        if path := given.get("path"):
            return {"name": PurePath(str(path)).name.split(".")[0]} | given
        use = str(given.get("use") or given.get("name") or "")
        name = use if use.startswith(REMOTE_PREFIXES) else use.rpartition(":")[2]
        return {"name": name} | given | {"use": use}

    @field_validator("use")
    @classmethod
    def _known(cls, use: str) -> str:
        if use and ":" not in use and use not in cls.built_in:
            raise ValueError(
                f"{use!r} is not a built-in name. {suggest(use, cls.built_in)} "
                "For your own, give use: 'file.py:Name', or path: for a data file"
            )
        return use

    @property
    def is_plugin(self) -> bool:
        return ":" in self.use


class Dataset(Entry):
    built_in = [*GENERATED, *REAL]
    path: str | None = None
    test_path: str | None = None
    target: Column | None = None
    minority: bool | int | float | str | None = None
    header: bool | Annotated[int, Field(ge=0)] | None = None
    sheet: Column | None = None
    separator: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    day_first: bool | None = None
    missing: Annotated[list[str], BeforeValidator(_listed)] = []
    drop: Columns = []
    categorical: Columns = []
    numeric: Columns = []
    keep: Columns = []
    group: ColumnOrNone | None = None
    time: ColumnOrNone | None = None
    source: Name | None = None
    slices: Columns = []
    depends: Names = []
    scale: bool = True
    missing_indicators: bool = False
    categories: Literal["one_hot", "target"] = "one_hot"
    split: Split = Split()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.path) == bool(self.use):
            raise ValueError("give either path (a file) or use (a name or a function)")
        if self.path and self.target is None:
            raise ValueError("add target: the column that holds the labels")
        file_keys = ("test_path", "header", "sheet", "separator", "encoding")
        if stray := [key for key in file_keys if self.use and getattr(self, key) is not None]:
            raise ValueError(f"{stray[0]} goes with path; remove it")
        if self.target is not None and self.use and not self.use.startswith("openml:"):
            raise ValueError(f"{self.use} brings its own labels; remove target")
        if self.params and not (self.use in GENERATED or self.is_plugin):
            raise ValueError("params go with a generator or a function; remove them")
        return self

    @property
    def is_plugin(self) -> bool:
        return ":" in self.use and not self.use.startswith(REMOTE_PREFIXES)


@dataclass(frozen=True, eq=False)
class Instance:
    """A sampler, a classifier or an objective that is given as a Python object."""

    thing: Any


def _is_plugin_object(given: Any) -> bool:
    return callable(given) or hasattr(given, "fit") or hasattr(given, "fit_resample")


class Estimator(Entry):
    records: ClassVar[dict[str, Method]]
    sweep: Grid = {}
    tune: Grid = {}
    title: Name | None = None
    instance: InstanceOf[Instance] | None = Field(default=None, exclude=True)

    @classmethod
    def expand(cls, given: Any) -> Any:
        """From Python, an entry or its `use` can be the object itself."""
        if not isinstance(given, str | dict | BaseModel) and _is_plugin_object(given):
            given = {"use": given}
        if isinstance(given, dict) and _is_plugin_object(thing := given.get("use")):
            named: Any = thing if hasattr(thing, "__qualname__") else type(thing)
            use = f"{named.__module__}:{named.__name__}"
            given = given | {"use": use, "instance": Instance(thing)}
        return super().expand(given)

    @property
    def known(self) -> Method | None:
        return self.records.get(self.use)

    @property
    def meaning(self) -> dict[str, Any]:
        """What decides a plain fit, once a built-in name is looked up."""
        known = self.known
        meaning = {
            "use": known.target if known else self.use,
            "params": (known.defaults if known else {}) | self.params,
        }
        return meaning | {"instance": id(self.instance)} if self.instance else meaning

    @property
    def ignores_seed(self) -> bool:
        """A plug-in is never assumed to."""
        keeping = self.known.seedless if self.known else None
        return keeping is not None and self.params.keys() <= set(keeping) and not self.tune

    def with_params(self, chosen: dict[str, Any]) -> Self:
        """With a value for each parameter under `tune`."""
        return self.model_copy(update={"params": self.params | chosen, "tune": {}})

    @field_validator("params", "sweep", "tune")
    @classmethod
    def _numbers_in_quotes(cls, given: dict[str, Any], info: Any) -> Any:
        """No built-in takes a number as text. A plug-in might, so it gets what was typed."""
        return given if ":" in info.data.get("use", "") else _unquoted(given)

    @model_validator(mode="after")
    def _distinct_parameters(self) -> Self:
        given = Counter([*self.params, *self.sweep, *self.tune])
        if twice := [key for key, count in given.items() if count > 1]:
            raise ValueError(f"{twice[0]} is in more than one of params, sweep and tune; keep one")
        if "random_state" in given:
            raise ValueError("random_state is set from the study's seeds; remove it here")
        for key, grid in (("sweep", self.sweep), ("tune", self.tune)):
            if math.prod(map(len, grid.values())) > limits.TUNING_CANDIDATES:
                raise ValueError(
                    f"{key} is past the limit of {limits.TUNING_CANDIDATES:,} settings"
                )
        return self

    def swept(self) -> list[Self]:
        """One entry for each setting of the sweep."""
        if not self.sweep:
            return [self]
        return [
            self.model_copy(
                update={
                    "name": f"{self.name}[{', '.join(f'{k}={v}' for k, v in setting.items())}]",
                    "params": self.params | setting,
                    "sweep": {},
                }
            )
            for setting in settings(self.sweep)
        ]


class Model(Estimator):
    built_in = list(MODELS)
    records = MODELS
    raw: bool = False
    datasets: Names = []

    @property
    def meaning(self) -> dict[str, Any]:
        return super().meaning | {"raw": self.raw}


class Technique(Estimator):
    built_in = list(TECHNIQUES)
    records = TECHNIQUES
    models: Names = []
    against: Name | None = None
    calibrate: bool = False
    tune_threshold: bool = False
    threshold: Share | None = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if self.threshold and self.moves_threshold:
            raise ValueError("a threshold is either given or tuned; keep one")
        return self

    @property
    def moves_threshold(self) -> bool:
        return self.tune_threshold or self.only_moves_threshold

    @property
    def only_moves_threshold(self) -> bool:
        return bool(self.known and self.known.moves_threshold)

    @property
    def is_floor(self) -> bool:
        return bool(self.known and self.known.is_floor)


def settings(grid: Grid) -> list[dict[str, Any]]:
    keys = sorted(grid)
    return [dict(zip(keys, values, strict=True)) for values in product(*(grid[k] for k in keys))]


AnyEntry = TypeVar("AnyEntry", bound=Entry)


def _in_order(entries: list[AnyEntry]) -> list[AnyEntry]:
    for name, count in Counter(entry.name for entry in entries).items():
        if count > 1:
            raise ValueError(f"{name!r} is there twice; give each entry its own name")
    return sorted(entries, key=lambda entry: entry.name)


class Study(Section):
    name: Name
    title: Name | None = None
    authors: Annotated[list[Name], BeforeValidator(_listed)] = []
    seeds: list[Seed] = Field([0, 1, 2, 3, 4], min_length=1, max_length=limits.SEEDS)
    metric: str = "average_precision"
    threshold_metric: str | None = None
    level: float = Field(default=0.95, ge=0.5, le=0.99)
    margin: float = Field(default=0.01, ge=0, lt=1)
    relative_margin: float = Field(default=0.05, ge=0, lt=1)
    fixed_precision: Share = 0.5
    alert_budget: Share = 0.05
    fixed_specificity: Share = 0.95
    risk_threshold: Share = 0.1
    costs: Costs | None = None
    capacity: Share | None = None
    metrics: Names = []
    time_limit: float = Field(default=1800, gt=0, le=1e6)
    detail: Literal["full", "overview"] = "full"
    lesson: Name | None = None
    baselines: Names = []
    split: Split = Split()
    datasets: Annotated[list[Dataset], BeforeValidator(_listed)] = Field(min_length=1)
    models: Annotated[list[Model], BeforeValidator(_listed)] = Field(
        list(DEFAULT_MODELS), min_length=1, validate_default=True
    )
    techniques: Annotated[list[Technique], BeforeValidator(_listed)] = Field(
        list(DEFAULT_TECHNIQUES), validate_default=True
    )

    @field_validator("name")
    @classmethod
    def _folder_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w([\w .-]*\w)?", name) or len(name.encode()) > 150:
            raise ValueError(
                "it names a folder, so keep it short and use only letters, digits, spaces, "
                "'_', '-' and inner dots. Other text can go in title"
            )
        return name

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_or_list(cls, seeds: Any) -> Any:
        if isinstance(seeds, list):
            return seeds
        if not str(seeds).isdecimal() or not 1 <= int(seeds) <= limits.SEEDS:
            raise ValueError(f"give a count from 1 to the limit of {limits.SEEDS:,}, or a list")
        return list(range(int(seeds)))

    @field_validator("seeds")
    @classmethod
    def _distinct_seeds(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is there twice; remove one")
        return sorted(seeds)

    @field_validator("metric", "threshold_metric")
    @classmethod
    def _known_metric(cls, metric: str, info: Any) -> str:
        allowed = LEAD_METRICS if info.field_name == "metric" else THRESHOLD_METRICS
        is_users = ":" in metric and info.field_name == "metric"
        if metric not in allowed and not is_users:
            raise ValueError(f"{metric!r} cannot be used here. {suggest(metric, allowed)}")
        return metric

    @field_validator("datasets")
    @classmethod
    def _inherit_split(cls, datasets: list[Dataset], info: Any) -> list[Dataset]:
        shared = info.data.get("split", Split()).model_dump(exclude_unset=True)
        resolved = []
        for dataset in datasets:
            teaching = dataset.use == "blobs"
            split = (
                {"stratify": not teaching} | shared | dataset.split.model_dump(exclude_unset=True)
            )
            scale = dataset.scale if "scale" in dataset.model_fields_set else not teaching
            resolved.append(dataset.model_copy(update={"split": Split(**split), "scale": scale}))
        return _in_order(resolved)

    @field_validator("models")
    @classmethod
    def _order_models(cls, models: list[Model]) -> list[Model]:
        if any(model.name == OWN_MODEL for model in models):
            raise ValueError(f"the name {OWN_MODEL!r} is reserved; choose another")
        return _in_order(models)

    @field_validator("techniques")
    @classmethod
    def _add_baseline(cls, techniques: list[Technique]) -> list[Technique]:
        plain = Technique(name="none")
        if any(entry.name == "none" and entry != plain for entry in techniques):
            raise ValueError("'none' is the untreated baseline; give your variant another name")
        return _in_order([plain, *(entry for entry in techniques if entry != plain)])

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "cost" in (self.metric, self.threshold_metric) and not self.costs:
            raise ValueError("the metric cost needs costs: {false_negative: N, false_positive: N}")
        if not_functions := [name for name in self.metrics if ":" not in name]:
            raise ValueError(
                f"metrics: give {not_functions[0]!r} as 'file.py:function'. The built-in "
                "metrics are always there"
            )
        self._check_size()
        models = [model.name for model in _in_order(self.model_variants())]
        techniques = [technique.name for technique in _in_order(self.technique_variants())]
        entries = sorted({*models, *(model.name for model in self.models)})
        references = [("baselines", name, techniques) for name in self.baselines]
        for entry in self.techniques:
            references += [(f"techniques[{entry.name}].models", n, entries) for n in entry.models]
            if entry.against:
                references.append((f"techniques[{entry.name}].against", entry.against, models))
        datasets = [dataset.name for dataset in self.datasets]
        if self.lesson:
            references.append(("lesson", self.lesson, datasets))
        for model in self.models:
            references += [(f"models[{model.name}].datasets", n, datasets) for n in model.datasets]
        if unserved := [name for name in datasets if not self.models_on(name)]:
            raise ValueError(f"models: each is limited to other datasets than {unserved[0]!r}")
        for key, name, known in references:
            if name not in known:
                raise ValueError(f"{key}: {name!r} is not in this study. {suggest(name, known)}")
        return self

    def _check_size(self) -> None:
        techniques, models = (
            sum(math.prod(map(len, entry.sweep.values())) for entry in entries)
            for entries in (self.techniques, self.models)
        )
        splits = sum(d.split.repeats * (d.split.folds or 1) for d in self.datasets)
        for count, limit, what in (
            (splits * techniques * models * len(self.seeds), limits.FITS, "fits"),
            (len(self.datasets) * techniques, limits.FIT_JOBS, "pairs of dataset and technique"),
        ):
            if count > limit:
                raise ValueError(
                    f"{count:,} {what} is past the limit of {limit:,}; split the study"
                )

    def technique_variants(self) -> list[Technique]:
        return [variant for entry in self.techniques for variant in entry.swept()]

    def model_variants(self) -> list[Model]:
        return [variant for entry in self.models for variant in entry.swept()]

    def method(self, technique: str, model: str) -> tuple[Technique, Model | None]:
        """By the names that the tables give them."""
        return (
            next(entry for entry in self.technique_variants() if entry.name == technique),
            next((entry for entry in self.model_variants() if entry.name == model), None),
        )

    def models_on(self, dataset: str) -> list[Model]:
        return [m for m in self.model_variants() if not m.datasets or dataset in m.datasets]

    def models_for(self, technique: Technique, dataset: str) -> list[Model]:
        wanted = technique.models
        return [
            variant
            for entry in self.models
            for variant in entry.swept()
            if (not wanted or entry.name in wanted or variant.name in wanted)
            and (not entry.datasets or dataset in entry.datasets)
        ]

    def plain_model(self, technique: Technique) -> str:
        """The model whose `none` is the baseline of a technique that brings its own model."""
        models = [m for m in self.model_variants() if not m.datasets] or self.model_variants()
        forests = [model for model in models if model.use == "random_forest"]
        return technique.against or (forests or models)[0].name

    @property
    def own_metrics(self) -> list[str]:
        return sorted({*self.metrics, *(name for name in [self.metric] if ":" in name)})

    @property
    def cost_columns(self) -> list[str]:
        return self.costs.columns if self.costs else []

    @property
    def all_baselines(self) -> list[str]:
        return list(dict.fromkeys(["none", *self.baselines]))

    @property
    def decision_metric(self) -> str:
        """What a tuned threshold aims at."""
        if self.threshold_metric:
            return self.threshold_metric
        if self.costs:
            return "cost"
        return self.metric if self.metric in THRESHOLD_METRICS else "balanced_accuracy"

    def resolved(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

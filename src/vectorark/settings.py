"""params.yaml as typed, validated settings: one section a stage. docs/parameters.md explains each key."""

import difflib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from vectorark.evaluation.params import EvalParams
from vectorark.fonts.characters import chooser
from vectorark.model.params import TrainParams
from vectorark.polygon.tolerance import DEFAULT_TOLERANCE, MAX_TOLERANCE, MIN_TOLERANCE
from vectorark.raster.params import Tracer, ViewParams
from vectorark.tables.errors import BuildError

# A source's name is part of a folder's name, a DVC stage's name and a dotted parameter path.
SourceName = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=80)]
# An empty file. A pinned hub dataset changes only with its parameters.
HUB_PATH = ".vectorark/hub"
Params = TypeVar("Params", bound=BaseModel)


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Source(Section):
    path: str = Field(min_length=1)
    licence: str = Field(min_length=1)
    credit: str = ""
    column: str | None = None  # of a table: the SVG
    key: str | None = None  # of a table: what names a row
    licence_column: str | None = None  # of a table: a row's own licence
    characters: str | None = None  # of fonts: which to take, such as A-Za-z
    benchmark: bool = False
    hub: str | None = None  # a Hugging Face dataset's id
    revision: str | None = None  # of the hub dataset
    files: str = ""  # of the hub dataset: a folder or file in it

    @field_validator("characters")
    @classmethod
    def _ranges_run_forwards(cls, characters: str | None) -> str | None:
        chooser(characters)
        return characters

    @model_validator(mode="after")
    def _is_reachable_and_pinned(self) -> Self:
        if self.hub is None:
            if self.revision or self.files or self.path == HUB_PATH:
                raise ValueError(f"`revision`, `files` and `path: {HUB_PATH}` need `hub`, a Hugging Face dataset's id")
            if "://" in self.path and not self.path.startswith("s3://"):
                raise ValueError("path must be local or s3://BUCKET/KEY; give a Hugging Face dataset's id as `hub`")
        elif not re.fullmatch(r"([\w.-]+/)?[\w.-]+", self.hub):
            raise ValueError(f"hub must be a dataset's id, OWNER/NAME, not {self.hub!r}")
        elif not re.fullmatch("[0-9a-f]{40}", self.revision or ""):
            command = f"git ls-remote https://huggingface.co/datasets/{self.hub} main"
            raise ValueError(f"branches and tags move, so set `revision` to a commit's 40 digits; `{command}` has them")
        elif self.path != HUB_PATH:
            raise ValueError(f"DVC needs a local path to watch, so give a hub dataset `path: {HUB_PATH}`")
        return self


class Licences(Section):
    allow: tuple[str, ...] = ("*",)
    deny: tuple[str, ...] = ()


class IngestParams(Section):
    shard_rows: int = Field(default=256, ge=2, le=16_384)


class PolygonParams(Section):
    tolerance: float = Field(default=DEFAULT_TOLERANCE, ge=MIN_TOLERANCE, le=MAX_TOLERANCE)


class CurateParams(Section):
    max_tokens: int = Field(default=8192, ge=1)
    medium_from: int = Field(default=70, ge=1)  # primitives
    hard_from: int = Field(default=190, ge=1)

    @model_validator(mode="after")
    def _tiers_are_in_order(self) -> Self:
        if self.medium_from > self.hard_from:
            raise ValueError(f"medium_from ({self.medium_from}) is above hard_from ({self.hard_from})")
        return self


class RenderParams(ViewParams):
    tracer: Tracer = "vtracer"  # a params.yaml that names none keeps its dataset; the shipped one names `cracks`
    seed: int = Field(default=0, ge=0)
    views: int = Field(default=1, ge=1, le=64)


class RetrainParams(Section):
    min_rows: int = Field(default=30, ge=0)  # unseen test rows in each tier
    max_ssim_fall: float = Field(default=0.005, ge=0, le=2)
    max_mse_rise: float = Field(default=0.002, ge=0, le=1)
    max_failed_rise: float = Field(default=0.02, ge=0, le=1)  # share of a tier's rows
    max_shrink: float = Field(default=0.1, ge=0, le=1)  # share of a source's inputs


class EngineParams(Section):
    row_seconds: float = Field(default=60, gt=0, le=86_400)
    row_megabytes: int = Field(default=2048, ge=512)


class Settings(Section):
    sources: dict[SourceName, Source] = Field(min_length=1)
    demo: dict[Literal["lucide", "heroicons", "openmoji"], Annotated[int, Field(ge=1)]] = {}
    licences: Licences = Licences()
    ingest: IngestParams = IngestParams()
    polygonise: PolygonParams = PolygonParams()
    curate: CurateParams = CurateParams()
    render: RenderParams = RenderParams()
    train: TrainParams = TrainParams()
    evaluate: EvalParams = EvalParams()
    retrain: RetrainParams = RetrainParams()
    engine: EngineParams = EngineParams()

    @field_validator("sources")
    @classmethod
    def _names_differ(cls, sources: dict[str, Source]) -> dict[str, Source]:
        if len({name.lower() for name in sources}) < len(sources):
            raise ValueError("two names differ only in case, so on macOS they would share a folder")
        return sources

    @model_validator(mode="after")
    def _benchmarks_are_held_out(self) -> Self:
        for name, benchmark in self.evaluate.benchmarks.items():
            if benchmark.source is not None and not getattr(self.sources.get(benchmark.source), "benchmark", False):
                raise ValueError(f"benchmark {name} needs a source {benchmark.source!r} that has `benchmark: true`")
        return self


def load_settings(path: str | Path = "params.yaml") -> Settings:
    return load_params(Settings, path)


def load_params(schema: type[Params], path: str | Path, changes: Sequence[str] = ()) -> Params:
    """Raise BuildError naming every misspelt, repeated or missing key and every bad value.

    Each of `changes` is `section.key=value`, and replaces what the file says.
    """
    try:
        # DVC's own parser, so that both read `1e-4` and `no` alike.
        document = YAML(typ="safe").load(Path(path))
        for change in changes:
            if not (parts := re.fullmatch(r"(\w+)\.(\w+)=(.*)", change)):
                raise BuildError(f"a change to {path} must be SECTION.KEY=VALUE, not {change!r}")
            if not isinstance(document, dict) or not isinstance(document.setdefault(parts[1], {}), dict):
                raise BuildError(f"{parts[1]}.{parts[2]} cannot be changed: {path} has no section {parts[1]}")
            document[parts[1]][parts[2]] = YAML(typ="safe").load(parts[3])
    except (OSError, YAMLError) as error:
        raise BuildError(f"cannot read {path}: {error}") from None
    try:
        # Strict mode refuses `true` for a number; from JSON it still takes a whole number for a float.
        return schema.model_validate_json(json.dumps(document, default=str), strict=True)
    except ValidationError as error:
        faults = (_describe(schema, fault) for fault in error.errors())
        raise BuildError("\n  ".join([f"{path} is not valid:", *faults])) from None


def _describe(schema: type[BaseModel], error: ErrorDetails) -> str:
    location = [str(part) for part in error["loc"] if part != "[key]"]
    name = ".".join(location) or "the file"
    if error["type"] == "extra_forbidden":
        known = _keys_beside(schema, location)
        close = difflib.get_close_matches(location[-1], known, n=1)
        return f"{name}: unknown key; " + (f"did you mean {close[0]}?" if close else f"use {', '.join(known)}")
    if error["type"] == "string_pattern_mismatch":
        return f"{name}: a name may hold only letters, digits, _ and -"
    if error["type"] in ("missing", "value_error"):
        return f"{name}: {error['msg'].removeprefix('Value error, ')}"
    return f"{name}: {error['msg']}, not {error['input']!r}"


def _keys_beside(schema: type[BaseModel], location: list[str]) -> list[str]:
    section: Any = schema
    for part in location[:-1]:
        section = get_args(section)[1] if get_args(section) else section.model_fields[part].annotation
    return list(section.model_fields)

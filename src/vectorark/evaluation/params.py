"""The `evaluate` section of params.yaml. docs/parameters.md explains each key."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from vectorark.inference.options import DEFAULT_RULE, MAX_SAMPLES, RULES
from vectorark.metrics.protocols import PROTOCOLS
from vectorark.model.params import DecodeParams

System = Literal["model", "model_best", "model_free", "combined", "vtracer", "round_trip", "round_trip_recovered"]
Input = Literal["clean", "damaged", "cairo", "warped"]
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=80)]
TEST = "test"


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(names)) < len(names) or not names:
        raise ValueError("list at least one, and each only once")
    return names


def _one_of(known: dict[str, Any]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"use {', '.join(known)}, not {name!r}")
        return name

    return AfterValidator(check)


class Benchmark(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str | None = None  # None is the test split
    inputs: Annotated[tuple[Input, ...], AfterValidator(_distinct)] = ("clean",)
    tiers: tuple[Annotated[str, Field(min_length=1)], ...] = ()  # its own, as its paths name them


class EvalParams(DecodeParams):
    benchmarks: dict[Name, Benchmark] = Field(default={TEST: Benchmark()})
    images: dict[Name, Annotated[str, Field(min_length=1)]] = Field(default={})  # folders of rasters that have no SVG
    systems: Annotated[tuple[System, ...], AfterValidator(_distinct)] = get_args(System)
    protocol: Annotated[str, _one_of(PROTOCOLS)] = "ours"
    learned: bool = False  # params.yaml turns it on; a download starts only where it is written down
    samples: int = Field(default=4, ge=1, le=MAX_SAMPLES)
    choose: Annotated[str, _one_of(RULES)] = DEFAULT_RULE
    max_rows: int | None = Field(default=200, ge=1)  # a larger benchmark is sampled; null scores all of it
    batch_size: int = Field(default=32, ge=1, le=4096)

    @model_validator(mode="after")
    def _names_are_clear(self) -> Self:
        if both := sorted(self.benchmarks.keys() & self.images.keys()):
            raise ValueError(f"{both[0]} is the name of both a benchmark and a folder of images")
        if not (self.benchmarks or self.images):
            raise ValueError("there is nothing to score: give `benchmarks` or `images`")
        for name, benchmark in self.benchmarks.items():
            if (name == TEST) != (benchmark.source is None):
                raise ValueError(f"benchmark {name}: `{TEST}` is the test split, and every other needs a `source`")
        return self

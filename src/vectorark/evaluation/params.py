"""The `evaluate` section of params.yaml. docs/evaluation.md explains each key."""

from pydantic import Field

from vectorark.model.params import DecodeParams


class EvalParams(DecodeParams):
    max_rows: int | None = Field(default=200, ge=1)  # a larger benchmark is sampled; null scores all of it
    batch_size: int = Field(default=32, ge=1, le=4096)

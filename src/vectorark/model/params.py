"""The `train` and `evaluate` sections of params.yaml. Reading them needs no torch."""

from pydantic import BaseModel, ConfigDict, Field

HEAD_SIZE = 32


class _Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, ge=0, lt=2**32)
    # A parameter, unlike the number of workers, because it sets the order in which torch adds floats.
    threads: int = Field(1, ge=1, le=256)


class TrainParams(_Params):
    steps: int = Field(300, ge=1)
    batch_size: int = Field(8, ge=1, le=65_536)
    learning_rate: float = Field(0.003, gt=0, le=1)
    warmup: float = Field(0.05, ge=0, lt=1)  # share of the steps
    weight_decay: float = Field(0.01, ge=0, le=1)
    hidden_size: int = Field(64, ge=HEAD_SIZE, le=2048, multiple_of=HEAD_SIZE)
    layers: int = Field(2, ge=1, le=48)


class EvalParams(_Params):
    max_rows: int | None = Field(200, ge=1)  # a larger test split is sampled; null scores all of it
    batch_size: int = Field(32, ge=1, le=4096)
    max_new_tokens: int = Field(4096, ge=1, le=65_536)
    temperature: float = Field(0.7, ge=0, le=2)  # 0 always takes the likeliest token

"""The `train` and `evaluate` sections of params.yaml. Reading them needs no torch."""

from pydantic import BaseModel, ConfigDict, Field

HEAD_SIZE = 32
MAX_NEW_TOKENS = 65_536


class _Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(default=0, ge=0, lt=2**32)
    # A parameter, unlike the number of workers, because it sets the order in which torch adds floats.
    threads: int = Field(default=1, ge=1, le=256)


class TrainParams(_Params):
    steps: int = Field(default=800, ge=1)
    batch_size: int = Field(default=4, ge=1, le=65_536)
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    warmup: float = Field(default=0.05, ge=0, lt=1)  # share of the steps
    weight_decay: float = Field(default=0.01, ge=0, le=1)
    hidden_size: int = Field(default=64, ge=HEAD_SIZE, le=2048, multiple_of=HEAD_SIZE)
    layers: int = Field(default=2, ge=1, le=48)


class EvalParams(_Params):
    max_rows: int | None = Field(default=200, ge=1)  # a larger test split is sampled; null scores all of it
    batch_size: int = Field(default=32, ge=1, le=4096)
    max_new_tokens: int = Field(default=4096, ge=1, le=MAX_NEW_TOKENS)
    temperature: float = Field(default=0.7, ge=0, le=2)  # 0 always takes the likeliest token

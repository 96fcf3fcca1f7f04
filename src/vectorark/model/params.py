"""The `train` section of params.yaml, and the settings of decoding. Reading them needs no torch."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

HEAD_SIZE = 32
MAX_NEW_TOKENS = 65_536

Target = Literal["polygons", "commands", "svg"]

# How each pretrained recipe differs from `tiny`, whose settings are the defaults of TrainParams.
_PRETRAINED = {"learning_rate": 1e-4, "warmup": 0.03, "precision": "bf16", "activation_checkpointing": True}
RECIPES: dict[str, dict[str, Any]] = {
    "smolvlm-256m": _PRETRAINED
    | {"weights": "HuggingFaceTB/SmolVLM-256M-Instruct", "steps": 20_000, "batch_size": 32}
    | {"validate_every": 500, "validation_rows": 128, "save_every": 100},
    "internvl-1b": _PRETRAINED
    | {"weights": "OpenGVLab/InternVL3-1B-hf", "steps": 250_000, "batch_size": 256, "micro_batch_tokens": 32_768}
    | {"validate_every": 1000, "validation_rows": 1024, "save_every": 500},
}
# These say how the work is spread and saved. They change nothing but the rounding, so a run may resume under others.
LAYOUT = {"workers", "gpu", "strategy", "micro_batch_tokens", "activation_checkpointing", "save_every"}


class _Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(default=0, ge=0, lt=2**32)
    # A parameter, unlike the number of workers, because it sets the order in which torch adds floats.
    threads: int = Field(default=1, ge=1, le=256)


class TrainParams(_Params):
    """A key that is missing or null takes its recipe's value."""

    recipe: Literal["tiny", "smolvlm-256m", "internvl-1b"] = "tiny"
    target: Target = "polygons"
    weights: str | None = Field(default=None, min_length=1)  # a name on the hub, or a folder
    steps: int = Field(default=800, ge=1)
    batch_size: int = Field(default=4, ge=1, le=65_536)  # rows an update, over all workers
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    warmup: float = Field(default=0.05, ge=0, lt=1)  # share of the steps
    weight_decay: float = Field(default=0.01, ge=0, le=1)
    precision: Literal["fp32", "bf16"] = "fp32"
    lora_rank: int = Field(default=0, ge=0, le=1024)
    freeze_encoder: bool = False
    hidden_size: int = Field(default=64, ge=HEAD_SIZE, le=2048, multiple_of=HEAD_SIZE)
    layers: int = Field(default=2, ge=1, le=48)
    validate_every: int = Field(default=100, ge=1)
    validation_rows: int = Field(default=32, ge=0)

    workers: int = Field(default=1, ge=1, le=4096)
    gpu: bool | None = None
    strategy: Literal["ddp", "fsdp"] = "ddp"
    micro_batch_tokens: int = Field(default=8192, ge=1)
    activation_checkpointing: bool = False
    save_every: int = Field(default=200, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _from_recipe(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        own = {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}
        return RECIPES.get(str(own.get("recipe")), {}) | own

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.workers > self.batch_size:
            raise ValueError(f"batch_size ({self.batch_size}) must give each of the {self.workers} workers a row")
        if self.recipe == "tiny" and self.weights:
            raise ValueError("the tiny recipe starts from random weights; set `recipe` to fine-tune `weights`")
        if self.recipe != "tiny" and (self.hidden_size, self.layers) != (64, 2):
            raise ValueError(f"hidden_size and layers shape the tiny recipe only, not {self.recipe}")
        return self


class DecodeParams(_Params):
    max_new_tokens: int = Field(default=4096, ge=1, le=MAX_NEW_TOKENS)
    temperature: float = Field(default=0.7, ge=0, le=2)  # 0 always takes the likeliest token

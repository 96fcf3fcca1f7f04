"""The settings of a view. docs/parameters.md explains each."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

OUTLINE_SIZE = 448

Tracer = Literal["cracks", "vtracer", "canny"]


class ViewParams(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: Literal["outline", "colour"] = "outline"
    tracer: Tracer = "cracks"

    rotated_share: float = Field(default=0.2, ge=0, le=1)
    max_rotation: float = Field(default=180.0, ge=0, le=180)  # degrees, either way
    scaled_share: float = Field(default=0.25, ge=0, le=1)
    min_scale: float = Field(default=0.85, ge=0.25, le=1)

    degradation: Literal["blur", "none", "noise"] = "blur"
    clean_share: float = Field(default=0.25, ge=0, le=1)
    min_resolution: int = Field(default=224, ge=64, le=OUTLINE_SIZE)
    max_resolution: int = Field(default=336, ge=64, le=OUTLINE_SIZE)
    min_blur: float = Field(default=0.5, ge=0, le=4)  # σ, in pixels of the render
    max_blur: float = Field(default=1.5, ge=0, le=4)
    noise: float = Field(default=0.5, gt=0, le=4)  # how far a control point may move along each axis, in the frame

    stroke_width: float = Field(default=2.0, ge=1, le=8)  # pixels of the outline
    max_mismatch: float = Field(default=0.02, ge=0, lt=1)

    @model_validator(mode="after")
    def _ranges_are_in_order(self) -> Self:
        for name in ("resolution", "blur"):
            low, high = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if low > high:
                raise ValueError(f"min_{name} ({low}) is above max_{name} ({high})")
        return self

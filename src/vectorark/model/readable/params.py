"""The readable-SVG generator's parameters. docs/readable.md explains each key. Reading them needs no torch."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from vectorark.settings import Section, load_params
from vectorark.tables.errors import BuildError

PAGE = 128  # the side of every picture, and of every SVG's viewBox

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Weight = Annotated[float, Field(ge=0)]


class SceneParams(Section):
    train: int = Field(default=4096, ge=1, le=1_000_000)
    validation: int = Field(default=200, ge=0, le=1_000_000)
    test: int = Field(default=200, ge=1, le=1_000_000)
    seed: Seed = 0


class ModelParams(Section):
    grid: int = Field(default=3, ge=1, le=16)  # cells a side
    slots: int = Field(default=2, ge=1, le=4)  # in each cell
    levels: int = Field(default=4, ge=1, le=6)  # the encoder sees 2**levels pixels along a cell
    width: int = Field(default=96, ge=8, le=1024, multiple_of=8)
    blocks: int = Field(default=1, ge=0, le=16)
    latent: int = Field(default=16, ge=1, le=1024)  # numbers for each cell


class LossParams(Section):
    l2: Weight = 6
    kl: Weight = 0.001
    sc: Weight = 0.1
    ea: Weight = 0.1
    rr: Weight = 0.1
    complexity: Weight = 1  # of the elements' kinds, within `ea`
    threshold: float = Field(default=6, gt=0)  # T of `rr`


class FitParams(Section):
    steps: int = Field(default=1500, ge=1)
    batch_size: int = Field(default=16, ge=1, le=65_536)
    learning_rate: float = Field(default=0.002, gt=0, le=1)
    sizes: tuple[Literal[16, 32, 64, 128], ...] = Field(default=(32, 32, 64), min_length=1)
    explore: float = Field(default=0.4, ge=0, le=1)  # share of the steps
    entropy: float = Field(default=0.02, ge=0)
    soften: float = Field(default=0.25, ge=0, le=1)  # share of each batch
    seed: Seed = 0
    threads: int = Field(default=1, ge=1, le=256)
    gpu: bool | None = None


class ScoreParams(Section):
    split: Literal["validation", "test"] = "test"
    pictures: int = Field(default=200, ge=1)
    candidates: int = Field(default=10, ge=1, le=1000)
    seed: Seed = 0


class Recipe(Section):
    pictures: str = Field(default="data/readable/scenes", min_length=1)
    characters: str = Field(default="A-Za-z", min_length=1)  # if `pictures` are fonts
    scenes: SceneParams = SceneParams()
    model: ModelParams = ModelParams()
    loss: LossParams = LossParams()
    fit: FitParams = FitParams()
    score: ScoreParams = ScoreParams()


def load_recipe(path: str | Path, changes: Sequence[str] = ()) -> Recipe:
    """Each of `changes` is any number of `section.key=value`, parted by spaces. A list may hold spaces too."""
    parted = [change for text in changes for change in re.findall(r"(?:\[[^\]]*\]|\S)+", text)]
    if idle := [change for change in parted if change.startswith("scenes.")]:
        raise BuildError(f"{idle[0]} would do nothing, as every variant has the same pictures; set it in {path}")
    return load_params(Recipe, path, parted)

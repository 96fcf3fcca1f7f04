"""Generate scenes in the style of SHAPES."""

from collections.abc import Iterator

from vectorark.kernels import Array
from vectorark.model.readable.page import picture_of
from vectorark.model.readable.params import SceneParams
from vectorark.model.readable.pictures import write_pictures
from vectorark.model.readable.scenes import scene
from vectorark.model.readable.stage import run_stage
from vectorark.tables.dataset import SPLITS


def scenes(params: SceneParams, split: str) -> Iterator[Array]:
    return (picture_of(scene(params.seed, split, index)) for index in range(getattr(params, split)))


if __name__ == "__main__":
    with run_stage() as (recipe, [shards]):
        write_pictures(shards, {split: scenes(recipe.scenes, split) for split in SPLITS})

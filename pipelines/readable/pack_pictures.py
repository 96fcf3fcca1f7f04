"""Take the pictures that `pictures` names: shards, or the SHAPES files."""

from collections.abc import Iterator

from vectorark.kernels import Array
from vectorark.model.readable.pictures import Pictures, write_pictures
from vectorark.model.readable.shapes_data import read_shapes
from vectorark.model.readable.stage import run_stage
from vectorark.tables.dataset import SPLITS, list_files


def pictures_in(path: str, split: str) -> Iterator[Array]:
    if list_files(path):
        pictures = Pictures(path, split)
        return (pictures[row] for row in range(len(pictures)))
    return (question.image for question in read_shapes(path, split))


if __name__ == "__main__":
    with run_stage() as (recipe, [shards]):
        write_pictures(shards, {split: pictures_in(recipe.pictures, split) for split in SPLITS})

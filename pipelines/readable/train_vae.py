"""Train one generator."""

from vectorark.model.readable.stage import run_stage
from vectorark.model.readable.training import train

if __name__ == "__main__":
    with run_stage() as (recipe, [pictures, checkpoint]):
        train(recipe, pictures, checkpoint)

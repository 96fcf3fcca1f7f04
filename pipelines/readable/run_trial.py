"""Train one variant of a study, and keep only its scores."""

from vectorark.model.readable.scoring import write_report
from vectorark.model.readable.stage import run_stage
from vectorark.model.readable.training import train

if __name__ == "__main__":
    with run_stage() as (recipe, [pictures, report]):
        write_report({"trial": train(recipe, pictures)}, pictures, recipe.score, report)

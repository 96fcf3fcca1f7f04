"""Write each generator's SVGs for held-out pictures, and score them."""

from vectorark.model.readable.checkpoint import load
from vectorark.model.readable.scoring import write_report
from vectorark.model.readable.stage import run_stage

if __name__ == "__main__":
    with run_stage() as (recipe, [pictures, report, *checkpoints]):
        models = {checkpoint.name: load(checkpoint) for checkpoint in checkpoints}
        write_report(models, pictures, recipe.score, report, files=report.with_suffix(""))

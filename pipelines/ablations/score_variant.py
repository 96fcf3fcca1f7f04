"""Score one variant's checkpoint on the main dataset's test split, as the evaluate stage would."""

import sys
from pathlib import Path

from vectorark.ablations.variants import load_variant
from vectorark.evaluation.stage import Places, evaluate
from vectorark.pipeline.stage import run_stage

if __name__ == "__main__":
    with run_stage("ablations") as stage:
        variant = load_variant(sys.argv[1])
        places = Places(Path("data/dataset"), variant.checkpoint, rows=variant.scores, report=variant.report)
        evaluate(stage, variant.settings.evaluate, places)
        (variant.scores / "cases.parquet").unlink()  # the pictures, which are the same for every variant

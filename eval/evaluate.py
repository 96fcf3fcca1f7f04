"""Score the vectorizer and the baselines on every benchmark."""

from pathlib import Path

from vectorark.evaluation.stage import Places, evaluate, write_card
from vectorark.pipeline.stage import run_stage

PLACES = Places(
    dataset=Path("data/dataset"),
    checkpoint=Path("models/vectorizer"),
    rows=Path("data/evaluation"),
    report=Path("reports/eval.json"),
)

if __name__ == "__main__":
    with run_stage("evaluate") as stage:
        report = evaluate(stage, stage.settings.evaluate, PLACES)
        write_card(report, PLACES.checkpoint, Path("reports/model-card.md"))

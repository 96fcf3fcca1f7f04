"""A checkpoint's model card. Writing it needs no torch."""

import json
from typing import Any

import yaml

from vectorark.model.record import target_of

CARD = "README.md"
_TEXTS = {"polygons": "rounded polygons", "commands": "SVG path commands", "svg": "an SVG document"}


def card_text(record: dict[str, Any], test_scores: dict[str, Any] | None = None) -> str:
    """From a checkpoint's record. All that a user wrote stays inside JSON or YAML."""
    base = record.get("base")
    header = {"library_name": "transformers", "pipeline_tag": "image-text-to-text", "tags": ["vectorark", "svg"]}
    header |= {"base_model": base["name"]} if base and base["name"] else {}
    lineage = {name: record.get(name) for name in ("data_digest", "rows", "rows_seen", "parent", "base")}
    scores = {name: record.get(name) for name in ("loss", "validation_loss", "validation_accuracy")}
    on_test = "`dvc repro evaluate` writes this card again, with scores on the test split, as `reports/model-card.md`."
    sees = "a picture in colour" if record.get("view", {}).get("input") == "colour" else "the outline of a picture"
    return f"""---
{yaml.safe_dump(header, sort_keys=False)}---

# A vectorark vectorizer

It reads {sees} and writes its shapes as {_TEXTS[target_of(record)]}.

    vectorark vectorize IMAGE --out DIR --model THIS_FOLDER

`AutoModelForImageTextToText.from_pretrained` loads it too. `vectorize` takes the colours from the picture.

## Data

The dataset's card has the same digest, and names the sources and their licences. `trained.parquet` lists the rows.

{_block(lineage)}

## Parameters

{_block(record.get("params"))}

## Scores

Losses are in nats a target token, at the last step. Accuracy is the share of target tokens ranked first.

{_block(scores)}

{f"On the test split:{chr(10) * 2}{_block(test_scores)}" if test_scores else on_test}
"""


def _block(value: Any) -> str:
    return f"```json\n{json.dumps(value, indent=2)}\n```"

"""The variants in pipelines/ablations/params.yaml, each as whole, validated settings."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from vectorark.settings import Section, Settings, SourceName, load_params, load_settings
from vectorark.tables.errors import BuildError

PARAMS, PIPELINE = Path("pipelines/ablations/params.yaml"), Path("pipelines/ablations/dvc.yaml")
PLAN = Path(".vectorark/ablations/plan")
CHECKPOINTS, SCORES = Path("models/ablations"), Path("data/ablations")
# The other keys of `evaluate` choose the rows, the inputs or the measures, which all variants share.
DECODING = "samples", "choose", "temperature", "max_new_tokens", "batch_size", "threads"


class Changes(Section):
    render: dict[str, Any] = Field(default={})
    train: dict[str, Any] = Field(default={})
    evaluate: dict[str, Any] = Field(default={})

    def dotted(self) -> dict[str, Any]:
        return {f"{section}.{key}": value for section, values in self for key, value in values.items()}


class Ablations(Section):
    common: Changes = Changes()
    variants: dict[SourceName, Changes] = Field(min_length=1)

    @model_validator(mode="after")
    def _are_comparable(self) -> Self:
        names = [name.lower() for name in self.variants]
        if "runs" in names or len(set(names)) < len(names):
            raise ValueError("each variant names a folder: none may be `runs`, and no two may differ only in case")
        for name, changes in self.variants.items():
            if shared := sorted(changes.evaluate.keys() - DECODING):
                raise ValueError(
                    f"variant {name} sets evaluate.{shared[0]}, but all are scored alike: "
                    f"outside `common`, set only {', '.join(DECODING)}"
                )
        return self


class Variant(NamedTuple):
    name: str
    changes: dict[str, Any]  # its own, by dotted name
    settings: Settings

    @property
    def checkpoint(self) -> Path:
        return CHECKPOINTS / self.name

    @property
    def scores(self) -> Path:
        return SCORES / self.name

    @property
    def report(self) -> Path:
        return self.scores / "eval.json"


def load_variants() -> list[Variant]:
    """Raises BuildError naming the variant and each bad key or value in it."""
    load_settings()  # its own faults are not a variant's
    ablations = load_params(Ablations, PARAMS)
    common = ablations.common.dotted()
    if _changed("common", common).evaluate.images:
        raise BuildError(f"{PARAMS}: ablations score no folders of images; set `images: {{}}` in common.evaluate")
    changes = {name: own.dotted() for name, own in ablations.variants.items()}
    return [Variant(name, own, _changed(f"variant {name}", common | own)) for name, own in changes.items()]


def load_variant(name: str) -> Variant:
    for variant in load_variants():
        if variant.name == name:
            return variant
    raise BuildError(f"{PARAMS} has no variant {name!r}")


def write_plan(variants: Sequence[Variant]) -> None:
    """For each variant, the settings that its two stages read, so that a change to another reruns neither."""
    read = {"train": {"render", "train", "polygonise", "curate"}, "score": {"evaluate", "polygonise", "curate"}}
    for variant in variants:
        (PLAN / variant.name).mkdir(parents=True, exist_ok=True)
        for stage, sections in read.items():
            (PLAN / variant.name / f"{stage}.json").write_text(variant.settings.model_dump_json(include=sections))


def _changed(owner: str, changes: dict[str, Any]) -> Settings:
    try:
        return load_params(Settings, "params.yaml", [f"{key}={json.dumps(value)}" for key, value in changes.items()])
    except BuildError as error:
        raise BuildError(f"with {owner} of {PARAMS}, {error}") from None

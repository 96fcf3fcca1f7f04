"""A trained generator as a folder: its weights, and a record of what made it."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from vectorark.model.readable.network import ReadableVae
from vectorark.model.readable.params import ModelParams
from vectorark.tables.errors import BuildError

FORMAT_VERSION = 1
RECORD, WEIGHTS = "readable.json", "model.safetensors"


def save(model: ReadableVae, folder: Path, **record: Any) -> None:
    """The record is written last, so a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in (RECORD, WEIGHTS):
        (folder / name).unlink(missing_ok=True)  # it may be a link into DVC's cache
    save_file({name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}, folder / WEIGHTS)
    record = {"format_version": FORMAT_VERSION, "model": model.params.model_dump(), **record}
    (folder / RECORD).write_text(json.dumps(record, indent=1) + "\n")


def load(folder: str | Path) -> ReadableVae:
    """The model, on the CPU, for `vectorark.model.readable.generate.generate`."""
    folder = Path(folder)
    if not (folder / RECORD).is_file():
        remedy = "`dvc repro pipelines/readable/dvc.yaml` trains one"
        raise BuildError(f"{folder} holds no readable-SVG generator ({RECORD} is missing); {remedy}")
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise BuildError(f"checkpoint format {version} is not known to this release; upgrade vectorark")
        model = ReadableVae(ModelParams(**record["model"]))
        model.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise BuildError(f"{folder} is damaged: {error!r:.200}") from None
    return model.eval()

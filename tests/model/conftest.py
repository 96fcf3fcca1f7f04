import hashlib
import io

import pyarrow as pa
import pytest
from PIL import Image, ImageDraw

from vectorark.model.params import TrainParams
from vectorark.tables.shards import put_shard, write_output
from vectorark.tables.store import Store

BOXES = (4, 4, 60, 60), (70, 8, 124, 50.5), (10.25, 70, 50, 124), (64, 64, 120, 120)


@pytest.fixture(scope="session")
def table():
    """Four rectangles: their outlines, and targets of two lengths."""
    rows = []
    for index, (left, top, right, bottom) in enumerate(BOXES):
        outline, png = Image.new("L", (448, 448), 255), io.BytesIO()
        ImageDraw.Draw(outline).rectangle([3.5 * edge for edge in (left, top, right, bottom)], outline=0, width=3)
        outline.save(png, "png")
        text = f"{left},{top},-1 {right},{top},-1 {right},{bottom},-1 {left},{bottom},-1"
        rows.append({"image": {"bytes": png.getvalue()}, "polygons": text + "\n~1,2,-1 3,4,-1" * (index == 3)})
    return pa.Table.from_pylist(rows)


@pytest.fixture(scope="session")
def outlines(table):
    return [image["bytes"] for image in table["image"].to_pylist()]


@pytest.fixture(scope="session")
def trained(table):
    """A model that knows the four rectangles by heart."""
    from vectorark.model.run.loop import train
    from vectorark.model.tiny import build_tiny

    params = TrainParams(steps=120, batch_size=4, layers=1)
    vectorizer = build_tiny(params)
    list(train(vectorizer, table, params))
    return vectorizer


@pytest.fixture
def write_dataset(tmp_path, monkeypatch):
    """Write splits to data/dataset in an empty project, two rows to a shard."""
    monkeypatch.chdir(tmp_path)
    for name in ("RAY_ADDRESS", "DVC_STAGE", "VECTORARK_STORE"):
        monkeypatch.delenv(name, raising=False)

    def write(**splits):
        folder = tmp_path / "data/dataset"
        folder.mkdir(parents=True)
        for split, rows in splits.items():
            for index, batch in enumerate(rows.to_batches(max_chunksize=2)):
                with pa.ipc.new_stream(folder / f"{split}-{index}.arrow", batch.schema) as writer:
                    writer.write(batch)
        store = Store.of_project()
        payload = pa.schema({"split": pa.string(), "signature": pa.string(), "fingerprint": pa.binary()})
        names = [(f"{split}{index}", split) for split, rows in splits.items() for index in range(rows.num_rows)]
        curated = [
            (
                name,
                name,
                "icons",
                f"{name}.svg",
                "MIT",
                None,
                None,
                None,
                split,
                name,
                hashlib.sha256(name.encode()).digest() * 10,
            )
            for name, split in names
        ]
        with store.locked():
            write_output(store, "data/curated", [put_shard(store, curated, payload)])
        (tmp_path / "takedowns.jsonl").touch()
        (tmp_path / "training").mkdir()
        (tmp_path / "training/parent.json").write_text('{"digest": null}')
        return folder

    return write


@pytest.fixture(scope="session")
def small_smolvlm(tmp_path_factory):
    """A folder with SmolVLM's architecture, tokenizer and processor, and few, random weights."""
    import torch
    from transformers import AutoConfig, AutoModelForImageTextToText, AutoTokenizer, Idefics3ImageProcessorPil

    name, folder = "HuggingFaceTB/SmolVLM-256M-Instruct", tmp_path_factory.mktemp("smolvlm")
    config, small = (
        AutoConfig.from_pretrained(name),
        {"hidden_size": 24, "intermediate_size": 32, "num_hidden_layers": 1},
    )
    config.text_config.update(small | {"num_attention_heads": 3, "num_key_value_heads": 1, "head_dim": 8})
    config.vision_config.update(small | {"num_attention_heads": 2, "patch_size": 32})
    torch.manual_seed(0)
    AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    for part in AutoTokenizer, Idefics3ImageProcessorPil:
        part.from_pretrained(name).save_pretrained(folder)
    return folder

import io
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from vectorark.pipeline.about import ABOUT
from vectorark.tables.card import Credit, dataset_card, digest
from vectorark.tables.dataset import dataset_digest, read_split
from vectorark.tables.errors import BuildError
from vectorark.tables.publish import publish
from vectorark.tables.shards import put_shard

VIEW = pa.struct([("image", pa.struct([("bytes", pa.binary()), ("path", pa.string())])), ("text", pa.string())])
PAYLOAD = [pa.field("split", pa.string()), pa.field("tier", pa.string()), pa.field("views", pa.list_(VIEW))]


def row(name, split, *texts):
    Image.new("L", (3, 2), 7).save(png := io.BytesIO(), "PNG")
    verdict = (None, None, None) if texts else ("render", "blank", "nothing")
    views = [{"image": {"bytes": png.getvalue()}, "text": text} for text in texts]
    return name, "hash", "icons", f"{name}.svg", "MIT", *verdict, split, "easy", views or None


@pytest.fixture
def build(store, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)

    def build(*runs, credit=""):
        shards = [put_shard(store, run, PAYLOAD) for run in runs]
        published = publish(store, "version", [shards], Path("dataset"), Path("ledger"))
        Path("dataset/README.md").write_text(dataset_card(published, [Credit("icons", 1, 1, "MIT", credit)], ABOUT))
        return published

    return build


def load():
    return datasets.load_dataset("dataset", cache_dir="cache")


def test_each_view_is_a_row_of_the_dataset_and_each_input_a_row_of_the_ledger(build):
    published = build([row("a", "train", "a0", "a1"), row("b", "train")], [row("c", "test", "c0")])
    train = read_split("dataset", "train")
    assert train.select(["id", "text"]).to_pydict() == {"id": ["a", "a"], "text": ["a0", "a1"]}
    assert published.rows == {"train": {"easy": 2}, "validation": {}, "test": {"easy": 1}}
    assert pq.read_table("ledger", columns=["id", "outcome", "reason"]).to_pydict() == {
        "id": ["a", "b", "c"],
        "outcome": ["kept", "rejected", "kept"],
        "reason": [None, "blank", None],
    }
    assert digest(published) == dataset_digest("dataset")


def test_a_dataset_with_an_empty_split_loads_with_its_images_decoded(build):
    build([row("a", "train", "a0"), row("c", "test", "c0")])
    loaded = load()
    assert loaded.num_rows == {"train": 1, "test": 1}
    assert loaded["test"][0]["image"].size == (3, 2)
    empty = read_split("dataset", "validation")
    assert (empty.num_rows, empty.schema) == (0, read_split("dataset", "train").schema)


def test_datasets_never_serves_the_rows_of_an_earlier_build(build):
    for text in ("old", "new"):
        build([row("a", "train", text)])
        assert load()["train"][0]["text"] == text


def test_a_shard_cut_between_batches_is_refused(build):
    build([row("a", "train", "a0")])
    [shard] = Path("dataset").glob("*.arrow")
    data = shard.read_bytes()
    shard.unlink()
    shard.write_bytes(data[:-8])
    with pytest.raises(BuildError, match="cut short"):
        read_split("dataset", "train")


def test_a_credit_stays_text(build):
    build([row("a", "train", "a0")], credit="<b>A|B</b>\n---\n[c](d)")
    assert r"| MIT | \<b\>A\|B\</b\> --- \[c\](d) |" in Path("dataset/README.md").read_text()


def of_source(source):
    identity, rest = row(source, "train", "text")[:2], row(source, "train", "text")[3:]
    return [(*identity, source, *rest)]


def test_a_new_source_renames_no_file_of_another(build):
    before = build(of_source("b"), of_source("c")).files["train"]
    assert before.keys() < build(*map(of_source, "abc")).files["train"].keys()


@pytest.mark.parametrize("other", ["a-2", "a-", "a-0", "a-00000", "aü"])
def test_the_files_sort_as_their_sources_do(build, other):
    build(of_source("a"), of_source(other))
    assert read_split("dataset", "train")["source"].to_pylist() == list(load()["train"]["source"]) == ["a", other]

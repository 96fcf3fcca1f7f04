import json
import socket
from collections import Counter
from typing import get_type_hints

import mlcroissant
import yaml

from vectorark.pipeline.about import ABOUT
from vectorark.pipeline.rows import Example, Paint, Recipe
from vectorark.tables.card import Credit, dataset_card
from vectorark.tables.croissant import croissant
from vectorark.tables.publish import Published
from vectorark.tables.shards import IDENTITY

FILES = {"train": {"train-00000-a.arrow": "a" * 64}, "validation": {}, "test": {"test-00000-b.arrow": "b" * 64}}
PUBLISHED = Published(FILES, {"train": Counter(easy=2), "validation": Counter(), "test": Counter(hard=1)})
AWKWARD = 'x"]\nconfigs: []\n---\n</script>\x1b[2J'
CREDITS = [Credit("icons", 3, 2, "MIT", AWKWARD), Credit("art", 1, 1, AWKWARD, ""), Credit("none", 1, 0, "GPL", "")]


def test_mlcroissant_accepts_the_metadata_without_a_network(tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")
    (tmp_path / "croissant.json").write_text(text := croissant(PUBLISHED, CREDITS, ABOUT))
    metadata = mlcroissant.Dataset(tmp_path / "croissant.json").metadata
    assert not metadata.issues.errors
    assert {file.name: file.sha256 for file in metadata.file_objects} == FILES["train"] | FILES["test"]
    assert [records.name for records in metadata.record_sets] == ["train", "test"]
    assert "</script>" not in text
    assert [source["creditText"] for source in json.loads(text)["isBasedOn"]] == [AWKWARD, ""]


def test_every_column_is_described():
    assert list(ABOUT.columns) == [*IDENTITY, "tier", *Example._fields]
    assert list(ABOUT.columns["view"].type) == list(get_type_hints(Recipe))
    assert list(ABOUT.columns["paints"].type) == list(get_type_hints(Paint))


def test_a_licence_cannot_alter_the_cards_header():
    card = dataset_card(PUBLISHED, CREDITS, ABOUT)
    _, header, body = f"\n{card}".split("\n---\n")
    assert yaml.safe_load(header)["license"] == ["mit", "other"]
    assert [files["split"] for files in yaml.safe_load(header)["configs"][0]["data_files"]] == ["train", "test"]
    assert "\x1b" not in body
    assert "| train | 2 | 2 | 0 |" in body

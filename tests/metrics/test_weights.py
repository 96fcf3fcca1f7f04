import re
from pathlib import Path
from unittest.mock import Mock

import pytest

from vectorark.metrics.protocols import PROTOCOLS
from vectorark.metrics.weights import ALEXNET, DINO, fetch, weights_of
from vectorark.tables.errors import BuildError


def test_a_report_names_the_commits_that_are_fetched():
    for named in weights_of(PROTOCOLS["ours"]).values():
        name, commit = re.fullmatch("(.+)@([0-9a-f]{40})", named).groups()
        assert Path(fetch(name)).name == commit


def test_a_folder_that_stands_before_the_hub_is_not_given_its_commit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(DINO).mkdir(parents=True)
    assert weights_of(PROTOCOLS["omnisvg"]) == {"lpips": ALEXNET, "dino": fetch(DINO)}


def test_without_a_network_the_command_that_fetches_them_is_named(monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", Mock(side_effect=OSError("no route")))
    with pytest.raises(BuildError, match=f"`hf download {DINO} --revision [0-9a-f]+`. The cause: no route"):
        fetch(DINO)

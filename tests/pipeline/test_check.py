import os

import pytest

from vectorark.pipeline.check import require_sources
from vectorark.settings import Settings, Source
from vectorark.tables.errors import BuildError


def settings(path, **demo):
    return Settings(sources={"icons": Source(path=str(path), licence="MIT")}, demo=demo)


def test_files_that_would_stop_dvc_are_named(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.svg")).touch()
    (tmp_path / "café.svg").touch()
    (tmp_path / "link.svg").symlink_to("nothing")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BuildError) as raised:
        require_sources(settings(tmp_path), "demo")
    assert str(raised.value).split(f"\n  {tmp_path}/")[1:] == [
        "caf\\xe9.svg: the name is not UTF-8",
        "link.svg: a link that leads to no file",
        "pipe: not a regular file",
    ]


def test_a_demo_source_need_not_exist_yet_if_it_is_asked_for(tmp_path):
    require_sources(settings(tmp_path / "lucide.zip", lucide=1), str(tmp_path))
    with pytest.raises(BuildError, match=r"lucide\.zip does not exist"):
        require_sources(settings(tmp_path / "lucide.zip"), str(tmp_path))

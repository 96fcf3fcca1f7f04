import subprocess

import pytest

from vectorark.pipeline import ahead


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The commands that `compile_ahead` would start, on two cores and with an empty cache."""
    commands = []
    monkeypatch.setenv("VECTORARK_WORKERS", "2")
    monkeypatch.setattr(ahead, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(ahead.subprocess, "Popen", lambda command, **_: commands.append(command))
    return commands


def test_only_the_first_build_rehearses(started, monkeypatch):
    ahead.compile_ahead()
    ahead.compile_ahead()
    monkeypatch.undo()
    assert [subprocess.run(command, check=False).returncode for command in started] == [0, 0]


def test_nothing_is_compiled_for_a_cache_that_cannot_be_written(started):
    ahead.CACHE.touch()
    ahead.compile_ahead()
    assert started == []

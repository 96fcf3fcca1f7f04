import json
import shutil
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest

from vectorark.tables.errors import BuildError
from vectorark.tables.shards import MAX_SHARD_BYTES, cut, read_output, write_output
from vectorark.tables.store import Damaged

NAMES = [f"{number:05}" for number in range(5000)]


def test_runs_keep_every_item_and_stay_within_their_bounds():
    runs = list(cut(NAMES, 32, str))
    assert list(chain(*runs)) == NAMES
    assert all(16 <= len(run) <= 64 for run in runs[:-1])
    assert 28 < len(NAMES) / len(runs) < 36


@pytest.mark.parametrize("place", range(0, 5000, 700))
def test_removing_an_item_changes_only_the_runs_near_it(place):
    before, after = (set(map(tuple, cut(names, 32, str))) for names in (NAMES, NAMES[:place] + NAMES[place + 1 :]))
    assert 1 <= len(after - before) <= 4


def test_large_items_end_a_run_early():
    assert {len(run) for run in cut(NAMES[:8], 32, str, lambda _: MAX_SHARD_BYTES // 2)} == {2}


def test_outputs_are_links_to_the_store_and_hold_nothing_stale(store, pack):
    write_output(store, "out", pack({"old.svg": b"old"}))
    [shard] = pack({"a.svg": b"a"})
    write_output(store, "out", [shard])
    assert {file.name for file in Path("out").iterdir()} == {shard.name, "manifest.json"}
    assert Path("out", shard.name).samefile(store.path(shard.digest))


def test_an_empty_store_takes_in_a_pulled_output(store, pack, read):
    write_output(store, "out", pack({"a.svg": b"a"}))
    shutil.rmtree(store.root / "objects")
    assert [row["original"] for row in read(read_output(store, "out"), "original")] == [b"a"]


def test_an_output_from_a_later_release_is_refused(store):
    Path("manifest.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(BuildError, match="needs a later release"):
        read_output(store, ".")


def test_damage_in_the_store_is_noticed_and_mended(store):
    digest = store.put(b"sound")
    store.path(digest).unlink()
    store.path(digest).write_bytes(b"wound")
    with pytest.raises(Damaged):
        store.get(digest)
    assert store.get(store.put(b"sound")).to_pybytes() == b"sound"

    store.remember("version", "task", {"rows": 1})
    [record] = store.root.glob("records/*/*")
    text = record.read_text()
    record.unlink()
    record.write_text(text.replace('"rows": 1', '"rows": 2'))
    assert store.recall("version", "task") is None


def test_a_second_build_waits_for_the_lock():
    script = "from vectorark.tables.store import Store\nwith Store.of_project().locked(): print('in'); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-u", "-c", script], **pipes) as first:
        assert first.stdout.readline() == "in\n"
        with subprocess.Popen([sys.executable, "-u", "-c", script], **pipes) as second:
            assert second.stdout.readline().startswith("waiting for another build")
            first.kill()
            assert second.communicate("\n")[0] == "in\n"


def test_a_manifest_with_one_wrong_digit_is_refused(store, pack):
    write_output(store, "out", pack({"a.svg": b"a"}))
    manifest = Path("out/manifest.json")
    manifest.write_text(manifest.read_text().replace('"rows": 1', '"rows": 3'))
    with pytest.raises(BuildError, match="is damaged"):
        read_output(store, "out")

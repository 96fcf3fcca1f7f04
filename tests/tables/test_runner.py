import ctypes
import errno
import os
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from vectorark.rejection import Reason, Rejected
from vectorark.tables.cluster import LOG, stop_ray
from vectorark.tables.errors import BuildError
from vectorark.tables.quarantine import read_entries
from vectorark.tables.runner import make_job, map_rows
from vectorark.tables.store import Store

QUARANTINE = Path("quarantine.jsonl")


class Original(NamedTuple):
    original: bytes


class Letter(NamedTuple):
    code: int
    name: str | None


class Shouted(NamedTuple):
    text: str
    letters: list[Letter]


def shout(row: Original, log: str, mark: str = "!") -> Shouted:
    """Note the call, then do what the row says."""
    text = row.original.decode()
    first_try = text not in Path(log).read_text().split()
    with Path(log).open("a") as file:
        print(text, file=file)
    if text == "segfault" or (text == "flaky" and first_try):
        ctypes.string_at(0)
    elif text == "unlucky" and Path(log).read_text().count(text) <= 2:
        os.kill(os.getpid(), 9)
    elif text == "hang":
        ctypes.PyDLL(None).sleep(600)
    elif text == "greedy":
        hoard = b"x" * 600 * 2**20
        time.sleep(len(hoard))
    elif text == "insatiable":
        bytearray(2**60)
    elif text == "bug":
        raise KeyError(object())
    elif text == "disk-full":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    elif text == "compile":
        import numba.core.compiler_lock

        with numba.core.compiler_lock.global_compiler_lock:
            time.sleep(4)
    elif text == "blank":
        raise Rejected(Reason.BLANK, "nothing to see")
    return Shouted(text.upper() + mark, [Letter(ord(letter), None) for letter in text[:2]])


@pytest.fixture
def run(store, tmp_path):
    """Run `shout`; give its shards and the rows that it was called with."""
    log = tmp_path / "calls"

    def run(shards, store=store, seconds=60, **params):
        log.write_text("")
        job = make_job(store, "shout", shout, {"log": str(log), **params}, seconds, 512)
        return map_rows(job, [shards], QUARANTINE), sorted(log.read_text().split())

    return run


def files(*texts):
    return {f"{text}.svg": str(text).encode() for text in texts}


def test_every_row_keeps_its_place_and_gets_a_result_or_a_verdict(pack, run, read):
    shards, calls = run(pack(files("ab", "blank") | {"notes.txt": b"skip"}))
    assert calls == ["ab", "blank"]
    assert [(row["path"], row["stage"], row["reason"], row["text"]) for row in read(shards, "text")] == [
        ("ab.svg", None, None, "AB!"),
        ("blank.svg", "shout", "blank", None),
        ("notes.txt", "ingest", "not-svg", None),
    ]
    assert read(shards, "letters")[0]["letters"] == [{"code": 97, "name": None}, {"code": 98, "name": None}]
    assert shards[0].rejected == {"ingest/not-svg": 1, "shout/blank": 1}
    assert not LOG.exists(), "little work must not start Ray"


def test_only_changed_rows_are_done_again_and_history_leaves_no_trace(pack, run, tmp_path):
    corpus = files("blank", *range(100))
    first, calls = run(pack(corpus))
    assert len(calls) == 101
    assert run(pack(corpus)) == (first, [])

    corpus |= {"17.svg": b"edited", "55a.svg": b"added"}
    del corpus["3.svg"], corpus["80.svg"]
    second, calls = run(pack(corpus))
    assert calls == ["added", "edited"]
    assert run(pack(corpus, shard_rows=16))[1] == []

    empty = Store(tmp_path / "another")
    with empty.locked():
        assert run(pack(corpus, store=empty), store=empty)[0] == second


def test_a_changed_parameter_redoes_every_row_once(pack, run):
    shards = pack(files("a", "b"))
    assert [run(shards, mark=mark)[1] for mark in "!?!"] == [["a", "b"], ["a", "b"], []]


def test_a_damaged_result_is_made_again(pack, run, store):
    [shard], _ = run(pack(files("a")))
    store.path(shard.digest).unlink()
    store.path(shard.digest).write_bytes(b"damaged")
    assert run(pack(files("a"))) == ([shard], ["a"])


@pytest.mark.parametrize(
    ("text", "reason", "detail"),
    [
        ("segfault", "crashed", "the process ended with SIGSEGV"),
        ("hang", "timed-out", "took more than 3 s"),
        ("greedy", "out-of-memory", "took more than 512 MB"),
        ("insatiable", "out-of-memory", "asked for more memory than there is"),
    ],
)
def test_a_fatal_row_is_tried_twice_then_quarantined_and_costs_no_other(text, reason, detail, pack, run, read):
    shards, calls = run(pack(files("a", text, "z")), seconds=3 if text == "hang" else 60)
    assert calls == ["a", text, text, "z"]
    assert [(row["reason"], row["detail"]) for row in read(shards)] == [(None, None), (reason, detail), (None, None)]
    assert [(entry.path, entry.reason) for entry in read_entries(QUARANTINE)] == [(f"{text}.svg", reason)]
    empty = Store(Path("another").absolute())
    with empty.locked():
        assert run(pack(files("a", text, "z"), store=empty), store=empty) == (shards, ["a", "z"])


def test_the_quarantine_holds_in_an_empty_store_until_its_line_is_deleted(pack, run, tmp_path):
    corpus = files("a", "segfault")
    shards, _ = run(pack(corpus))
    assert run(pack(corpus)) == (shards, [])
    empty = Store(tmp_path / "another")
    with empty.locked():
        assert run(pack(corpus, store=empty), store=empty) == (shards, ["a"])
    QUARANTINE.write_text("")
    assert run(pack(corpus)) == (shards, ["segfault", "segfault"])


def test_a_row_that_crashes_once_is_kept(pack, run):
    [shard], calls = run(pack(files("flaky")))
    assert (shard.kept, calls, read_entries(QUARANTINE)) == (1, ["flaky", "flaky"], [])


def test_a_row_that_is_killed_twice_from_outside_is_kept(pack, run):
    [shard], calls = run(pack(files("unlucky")))
    assert (shard.kept, len(calls), read_entries(QUARANTINE)) == (1, 3, [])


def test_compiling_does_not_count_against_the_deadline(pack, run):
    [shard], calls = run(pack(files("compile")), seconds=2)
    assert (shard.kept, calls) == (1, ["compile"])


def test_an_exception_rejects_its_row_in_the_same_words_every_time(pack, run, read):
    [row] = read(run(pack(files("bug")))[0])
    assert (row["reason"], row["detail"]) == ("crashed", "KeyError: <object object>")


def test_a_fault_of_the_machine_stops_the_stage(pack, run):
    with pytest.raises(BuildError, match="No space left on device"):
        run(pack(files("a", "disk-full")))
    assert read_entries(QUARANTINE) == []


def test_a_worker_with_other_code_is_refused(pack, store):
    job = make_job(store, "shout", shout, {"log": "unused"}, 60, 512)
    job.call.code.library["rejection.py"] = "another digest"
    with pytest.raises(BuildError, match=r"another version of rejection\.py"):
        map_rows(job, [pack(files("a"))], QUARANTINE)


def test_ray_gives_the_same_bytes_as_one_process_and_a_few_edits_do_not_start_it(pack, run, tmp_path):
    corpus = files("segfault", *range(300))
    on_ray, _ = run(pack(corpus))
    assert "Started a local Ray" in LOG.read_text()
    stop_ray()
    LOG.unlink()

    assert (
        len(run(pack(corpus | {f"{number}.svg": b"new%d" % number for number in range(0, 300, 10)}, "icons", 16))[1])
        == 30
    )
    other = Store(tmp_path / "another")
    with other.locked():
        for part in (dict(list(corpus.items())[:150]), corpus):
            in_process, _ = run(pack(part, store=other), store=other)
    assert in_process == on_ray
    assert not LOG.exists()

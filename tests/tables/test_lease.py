import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from vectorark.tables import bucket
from vectorark.tables.errors import BuildError
from vectorark.tables.lease import leased

SECONDS = 1.5


def holder(uri):
    script = f"from vectorark.tables.lease import leased\nwith leased({uri!r}, {SECONDS}): print('in'); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([sys.executable, "-u", "-c", script], **pipes)


def test_racing_builds_never_overlap(s3):
    events = []

    def build(number):
        with leased(f"{s3}/lock", 6):
            events.append(number)
            time.sleep(0.02)
            events.append(number)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(build, range(12)))
    assert events[::2] == events[1::2]
    assert sorted(events[::2]) == list(range(12))


def test_a_live_build_keeps_the_lock_past_the_lease_and_a_killed_one_loses_it(s3):
    with holder(f"{s3}/lock") as first:
        assert first.stdout.readline() == "in\n"
        with holder(f"{s3}/lock") as second:
            assert second.stdout.readline().startswith(f"waiting for another build that holds {s3}/lock")
            time.sleep(2 * SECONDS)
            assert bucket.read(f"{s3}/lock")[0].startswith(f"process {first.pid} ".encode())
            first.kill()
            assert second.communicate("\n")[0] == "in\n"
    assert bucket.read(f"{s3}/lock")[0] == b""


def test_a_build_that_stalled_and_lost_the_lock_stops(s3):
    with holder(f"{s3}/lock") as stalled:
        assert stalled.stdout.readline() == "in\n"
        stalled.send_signal(signal.SIGSTOP)
        with leased(f"{s3}/lock", SECONDS):
            stalled.send_signal(signal.SIGCONT)
            assert "stalled and another took" in stalled.stdout.readline()
            assert stalled.wait() == 1


def test_a_server_that_ignores_conditions_is_refused(s3, monkeypatch):
    write = bucket.write
    monkeypatch.setattr(bucket, "write", lambda uri, data, **_: write(uri, data))
    with pytest.raises(BuildError, match="ignores conditional writes"), leased(f"{s3}/lock"):
        pass

import ipaddress
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from vectorark.tables.cluster import LOG, run_tasks, stop_ray
from vectorark.tables.errors import BuildError

# Loaded by every Python that Ray starts. It notes and refuses each attempt to reach beyond this machine.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if event == "socket.bind" or host in ("127.0.0.1", "::1", "localhost", None):
        return
    with open(os.environ["CONTACTS"], "a") as log:
        print(event, host, sys.argv[0], file=log)
    raise OSError("refused by the test")

sys.addaudithook(watch)
with open(os.environ["CONTACTS"] + ".watched", "a") as log:
    print(*sys.orig_argv[:4], file=log)
"""


@pytest.fixture(autouse=True)
def contacts(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("CONTACTS", str(tmp_path / "contacts"))
    (tmp_path / "contacts").touch()
    return tmp_path / "contacts"


def keeper_of(worker):
    return next(parent for parent in psutil.Process(worker).parents() if "vectorark.tables.keeper" in parent.cmdline())


def survivors(processes):
    """Orphans stay zombies where process 1 does not reap them."""
    for _ in range(120):
        alive = []
        for process in psutil.wait_procs(processes, timeout=0.25)[1]:
            with suppress(psutil.NoSuchProcess):
                alive += [process] if process.status() != psutil.STATUS_ZOMBIE else []
        if not alive:
            break
    return alive


def test_embedded_ray_stays_on_loopback_and_leaves_nothing_behind(contacts, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    [(_, (worker, home))] = run_tasks(lambda _: (os.getpid(), Path.home()), [0])
    assert home == tmp_path / "home"
    assert not home.exists()

    keeper = keeper_of(worker)
    processes = [keeper, *keeper.children(recursive=True)]
    sockets = [connection for process in processes for connection in process.net_connections()]
    addresses = {ipaddress.ip_address(end.ip) for each in sockets for end in (each.laddr, each.raddr) if end}
    assert any(each.status == psutil.CONN_LISTEN for each in sockets)
    assert all((getattr(address, "ipv4_mapped", None) or address).is_loopback for address in addresses)

    [folder] = [link.readlink() for link in LOG.parent.glob("ray-*")]
    stop_ray()
    assert survivors(processes) == []
    assert not folder.exists()
    assert "dashboard.py" in Path(f"{contacts}.watched").read_text()
    assert contacts.read_text() == ""


def test_one_ray_serves_many_calls_and_a_lost_worker_or_a_failed_task_does_no_harm(monkeypatch, tmp_path):
    monkeypatch.setenv("VECTORARK_WORKERS", "1")
    workers = {worker for _, worker in run_tasks(lambda _: os.getpid(), range(8))}
    assert len(workers) == 1
    assert {worker for _, worker in run_tasks(lambda _: os.getpid(), range(2), busy=False)} == workers

    def die_once(number):
        if number == 2 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert dict(run_tasks(die_once, range(4))) == {0: 0, 1: 1, 2: 4, 3: 9}
    with pytest.raises(BuildError, match="ZeroDivisionError"):
        list(run_tasks(lambda number: 1 / number, [0]))
    assert list(run_tasks(abs, [-1])) == [(0, 1)]


def test_ray_ends_when_its_owner_is_killed():
    script = (
        "import os, time; from vectorark.tables.cluster import run_tasks\n"
        "for _, pid in run_tasks(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 600]): print(pid, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as owner:
        keeper = keeper_of(int(owner.stdout.readline()))
        processes = [keeper, *keeper.children(recursive=True)]
        owner.kill()
    assert survivors(processes) == []


def test_ray_address_picks_the_cluster_even_for_little_work(monkeypatch, tmp_path_factory):
    script = (
        "import tempfile, pathlib; from vectorark.tables.keeper import start_ray\n"
        "with tempfile.TemporaryDirectory(dir='/tmp') as folder:\n"
        "    start_ray(pathlib.Path(folder)); import ray\n"
        "    print(ray.get_runtime_context().gcs_address, folder, flush=True); input(); ray.shutdown()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as head:
        address, folder = head.stdout.readline().decode().split()
        monkeypatch.setenv("RAY_ADDRESS", address)
        monkeypatch.setenv("RAY_AUTH_MODE", "token")
        monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", f"{folder}/.ray/auth_token")
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        [(_, worker)] = run_tasks(lambda _: os.getpid(), [0], busy=False)
        assert head.pid in [parent.pid for parent in psutil.Process(worker).parents()]
        stop_ray()
        head.communicate(b"\n")


def test_an_address_where_nothing_listens_is_named(monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        monkeypatch.setenv("RAY_ADDRESS", address)
        with pytest.raises(BuildError, match=f"cannot use Ray at {address}: .*refused"):
            list(run_tasks(abs, [0]))


def test_little_work_runs_in_this_process():
    assert list(run_tasks(lambda _: os.getpid(), [0], busy=False)) == [(0, os.getpid())]


def test_a_bad_worker_count_is_named(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("VECTORARK_WORKERS", "many")
        with pytest.raises(BuildError, match="VECTORARK_WORKERS must be a whole number above 0, not 'many'"):
            list(run_tasks(abs, [0]))

"""Loaded by every Python of a test cluster and its driver. WATCHED is the folder of the machine that it stands for.

It notes each S3 request, refuses every contact beyond loopback, and can hold a task still for the test to kill it.
"""

import os
import sys
import time
from pathlib import Path

MACHINE = Path(os.environ["WATCHED"])
TRAP = MACHINE.parent / "trap"


def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        require_loopback(arguments[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        require_loopback(arguments[0])
    elif event == "http.client.send" and isinstance(arguments[1], bytes) and arguments[1][:4] in (b"GET ", b"PUT "):
        request = arguments[1].partition(b" HTTP/")[0].decode()
        with (MACHINE / ("sampled" if sys.argv[0] == "stages/report.py" else "requests")).open("a") as log:
            print(request, file=log)
        if request.startswith("PUT") and "/objects/" in request and has_worked_on_rows():
            wait_in_trap()


def require_loopback(host):
    if host not in ("127.0.0.1", "::1", "localhost", None):
        with (MACHINE.parent / "contacts").open("a") as log:
            print(host, sys.argv[0], file=log)
        raise OSError("refused by the test")


def has_worked_on_rows():
    supervisor = sys.modules.get("vectorark.tables.supervisor")
    return MACHINE.name != "driver" and supervisor and supervisor.SUPERVISOR._child


def wait_in_trap():
    """Both nodes wait, so that neither can finish the stage before the other has a task."""
    while TRAP.exists():
        (MACHINE / "trapped").touch()
        time.sleep(0.05)


sys.addaudithook(watch)

"""Headless Chromium, driven over its debugging pipe. It can resolve no host's name."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--remote-debugging-pipe"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Tab:
    def __init__(self, process):
        self.process, self.numbers, self.unread, self.events, self.session = process, count(), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Log", "Runtime":
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        request = {"id": next(self.numbers), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (answer := self.receive()).get("id") != request["id"]:
            pass
        return answer["result"]

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += (more := self.process.stdout.read(2**16))
            assert more, "Chromium has ended"
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(event := json.loads(message))
        assert event.get("method") != "Page.javascriptDialogOpening"
        return event

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def ask(self, script):
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")


@contextmanager
def browser(profile):
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *FLAGS]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*command, f"--user-data-dir={profile}"], **pipes) as process:
        try:
            yield Tab(process)
        finally:
            process.terminate()

"""A lock in an object store: one object, changed only by conditional writes.

The holder rewrites it every few seconds and empties it when done. A waiter takes it once it is empty, or has stood
still for the lease's length by the waiter's own clock, so the machines' clocks need not agree.
"""

import os
import socket
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count

from vectorark.tables import bucket
from vectorark.tables.errors import BuildError

SECONDS = 30.0
_RENEWALS = 6  # within one lease


@contextmanager
def leased(uri: str, seconds: float = SECONDS) -> Iterator[None]:
    lease = _Lease(uri, seconds)
    lease.take()
    done = threading.Event()
    renewer = threading.Thread(target=lease.keep, args=[done], daemon=True)
    renewer.start()
    try:
        lease.require_conditions()
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(BuildError):  # it will run out
            lease.replace(b"")


class _Lease:
    def __init__(self, uri: str, seconds: float) -> None:
        self.uri, self.seconds = uri, seconds
        self.holder = f"process {os.getpid()} on {socket.gethostname()}\n{uuid.uuid4()}\n".encode()

    def take(self) -> None:
        seen, since = None, 0.0
        while True:
            text, etag = self._read()
            if text.startswith(self.holder):
                return
            if text and etag != seen:
                if seen is None:
                    holder = text.decode(errors="replace").partition("\n")[0]
                    print(f"waiting for another build that holds {self.uri}: {holder}", file=sys.stderr)
                seen, since = etag, time.monotonic()
            if text and time.monotonic() - since < self.seconds:
                time.sleep(self.seconds / 30)
                continue
            with suppress(bucket.Overtaken, bucket.Absent):
                bucket.write(self.uri, self.holder, **({"IfMatch": etag} if etag else {"IfNoneMatch": "*"}))

    def keep(self, done: threading.Event) -> None:
        for renewal in count():
            if done.wait(self.seconds / _RENEWALS):
                return
            with suppress(BuildError):  # the next renewal may get through
                if not self.replace(self.holder + str(renewal).encode()):
                    # The main thread may be deep in native code, and must not write or delete anything more.
                    print(f"error: this build stalled and another took {self.uri}; run it again", file=sys.stderr)
                    os._exit(1)

    def replace(self, new: bytes) -> bool:
        """Whether the lease was still ours. It is read first, since a write may succeed and its answer be lost."""
        text, etag = self._read()
        if ours := text.startswith(self.holder):
            bucket.write(self.uri, new, IfMatch=etag)
        return ours

    def require_conditions(self) -> None:
        with suppress(bucket.Overtaken):
            bucket.write(self.uri, self.holder, IfNoneMatch="*")
            raise BuildError(f"the server of {self.uri} ignores conditional writes, so it cannot keep two builds apart")

    def _read(self) -> tuple[bytes, str | None]:
        try:
            return bucket.read(self.uri)
        except bucket.Absent:
            return b"", None

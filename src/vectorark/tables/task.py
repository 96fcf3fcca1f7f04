"""One task: apply a row function to one shard, reusing each row that an earlier task has done."""

import hashlib
import pickle
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa

from vectorark.rejection import Reason, Rejected
from vectorark.tables.quarantine import Entry
from vectorark.tables.shards import IDENTITY, VERDICT, Shard, get_columns, put_shard, rows_of
from vectorark.tables.store import Damaged, Store, digest_of
from vectorark.tables.supervisor import SUPERVISOR, Call, Fatal

Row = tuple[Any, ...]

# Only the quarantine list makes these last.
_NEVER_REUSED = (Reason.CRASHED, Reason.TIMED_OUT, Reason.OUT_OF_MEMORY)


class Job(NamedTuple):
    """What all the tasks of a stage share."""

    store: Store
    stage: str
    version: str  # the digest of the code, the tools and the parameters
    call: Call
    reads: tuple[str, ...]
    writes: pa.StructType
    batched: bool = False


class Task(NamedTuple):
    inputs: list[str]  # the digests of one shard, as each earlier stage wrote it
    quarantined: list[Entry]
    earlier: list[tuple[list[str], str]]  # the inputs and output of finished tasks that may share rows with this one

    @property
    def key(self) -> str:
        return digest_of([self.inputs, sorted(set(self.quarantined))])


def run_task(job: Job, task: Task) -> tuple[Shard, list[Entry]]:
    """The finished shard, and the rows that it adds to the quarantine."""
    columns = get_columns(job.store, task.inputs)
    identities, verdicts = rows_of(columns, IDENTITY), rows_of(columns, VERDICT)
    keys, known, missing = _sort_out(job, task, columns)
    outcomes = dict(zip(missing, _outcomes(job, list(missing.values())), strict=True))
    known |= {key: _result(job, outcome) for key, outcome in outcomes.items()}

    rows, fatal = [], []
    for identity, verdict, key in zip(identities, verdicts, keys, strict=True):
        rows.append(identity + (known[key] if key else verdict + (None,) * len(job.writes)))
        if key and isinstance(outcome := outcomes.get(key), Fatal):
            _, _, source, path, _ = identity
            fatal.append(Entry(source, path, str(outcome.reason), outcome.detail, key, job.version))
    shard = put_shard(job.store, rows, job.writes)
    done = task._replace(quarantined=task.quarantined + fatal)
    job.store.remember(job.version, done.key, {"inputs": task.inputs, "output": shard._asdict()})
    return shard, fatal


def count_new_rows(job: Job, task: Task) -> int:
    return len(_sort_out(job, task, get_columns(job.store, task.inputs))[2])


def _outcomes(job: Job, rows: list[Row]) -> list[Any]:
    if job.batched and rows:
        return list(pickle.loads(job.call.function)(rows))
    return SUPERVISOR.run(job.call, rows)


def _sort_out(
    job: Job, task: Task, columns: dict[str, pa.Array]
) -> tuple[list[str | None], dict[str, Row], dict[str, Row]]:
    """Each row's key; then by key, the results that are known and the rows whose results are not."""
    keys, rows = _keyed(job, columns)
    known: dict[str, Row] = {}
    for inputs, output in task.earlier:
        if rows.keys() <= known.keys():
            break
        with suppress(Damaged):
            earlier_keys, _ = _keyed(job, get_columns(job.store, inputs))
            results = rows_of(get_columns(job.store, [output]), [*VERDICT, *job.writes.names])
            pairs = zip(earlier_keys, results, strict=True)
            known |= {key: result for key, result in pairs if key in rows and result[1] not in _NEVER_REUSED}
    known |= {entry.row: _result(job, Rejected(Reason(entry.reason), entry.detail)) for entry in task.quarantined}
    return keys, known, {key: row for key, row in rows.items() if key not in known}


def _keyed(job: Job, columns: dict[str, pa.Array]) -> tuple[list[str | None], dict[str, Row]]:
    """Each row's key, or None if it is already rejected; and by key, what the function is given."""
    rows = rows_of(columns, job.reads)
    keys = [None if reason else _key(row) for row, reason in zip(rows, columns["reason"].to_pylist(), strict=True)]
    return keys, {key: row for key, row in zip(keys, rows, strict=True) if key}


def _key(row: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for value in row:
        data = value if isinstance(value, bytes) else repr(value).encode()
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()


def _result(job: Job, outcome: Row | Rejected) -> Row:
    """The verdict and the payload."""
    if isinstance(outcome, Rejected):
        return job.stage, str(outcome.reason), outcome.detail, *(None,) * len(job.writes)
    return None, None, None, *outcome

"""Apply a row function to every shard, doing only the work that the store does not hold."""

import inspect
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, get_args, get_type_hints

import cloudpickle
from tqdm import tqdm

from vectorark.tables.cluster import RAY_FROM_ROWS, cluster_address, held, run_tasks
from vectorark.tables.code import code_of
from vectorark.tables.errors import BuildError
from vectorark.tables.quarantine import add_entries, read_entries
from vectorark.tables.shards import Shard, arrow_type
from vectorark.tables.store import Store, digest_of
from vectorark.tables.supervisor import Call
from vectorark.tables.task import Job, Task, count_new_rows, run_task

_MAX_EARLIER = 8  # finished shards in which a task looks for its rows
_MAX_SURVEYED = 32  # changed shards whose new rows are counted before Ray is started


def make_job(
    store: Store,
    stage: str,
    function: Callable[..., Any],
    params: Mapping[str, Any],
    seconds: float,
    megabytes: int,
    batched: bool = False,
) -> Job:
    """`function(row, **params)` takes a NamedTuple of the columns that it reads, and returns one of those it writes.

    A `batched` function takes and returns lists of them. It runs unsupervised, so give it only rows that we made.
    """
    hints = get_type_hints(function)
    row_type, result_type = hints[next(iter(inspect.signature(function).parameters))], hints["return"]
    if batched:
        (row_type,), (result_type,) = get_args(row_type), get_args(result_type)
    script = Path(inspect.getfile(function)).resolve()
    code = code_of(script)
    _send_by_value({str(script.parent / name) for name in code.project})
    values = {name: value.model_dump() if hasattr(value, "model_dump") else value for name, value in params.items()}
    version = digest_of([stage, function.__name__, code, values])[:32]
    pickled = cloudpickle.dumps(
        (lambda rows: function([row_type(*row) for row in rows], **params))
        if batched
        else (lambda row: function(row_type(*row), **params))
    )
    call = Call(pickled, code, seconds, megabytes)
    return Job(store, stage, version, call, row_type._fields, arrow_type(result_type), batched)


def _send_by_value(files: set[str]) -> None:
    """Workers have the library installed, but cannot import the project's own modules."""
    for module in list(sys.modules.values()):
        if inspect.ismodule(module) and vars(module).get("__file__") in files:
            cloudpickle.register_pickle_by_value(module)


def map_rows(
    job: Job,
    outputs: Sequence[Sequence[Shard]],
    quarantine: Path,
    *,
    label: str = "",
    ray_from_rows: int = 0,
    here: bool = False,
) -> list[Shard]:
    """`outputs` are earlier stages' shards, in the stages' order. `here` keeps the work in this process."""
    if not quarantine.exists():
        add_entries(quarantine, [])  # DVC expects it
    shards, tasks = outputs[-1], _tasks(job, outputs, quarantine)
    finished = _recall(job, tasks)
    # The longest tasks go first, so that no worker is left waiting long for the last one.
    todo = sorted(set(range(len(tasks))) - set(finished), key=lambda index: -_effort(outputs, index))
    if todo:
        _offer_earlier(job, shards, tasks)
    busy = bool(cluster_address()) or _is_much_work(
        job, [(shards[index], tasks[index]) for index in todo], ray_from_rows
    )
    work, arguments = partial(run_task, job), [tasks[index] for index in todo]
    rows, reused = sum(shard.kept for shard in shards), sum(shards[index].kept for index in finished)
    with tqdm(
        desc=label or job.stage, total=rows, initial=reused, unit=" rows", smoothing=0, mininterval=1
    ) as progress:
        for place, (shard, fatal) in enumerate(map(work, arguments)) if here else run_tasks(work, arguments, busy=busy):
            finished[todo[place]] = shard
            if fatal:
                add_entries(quarantine, fatal)
            progress.update(shards[todo[place]].kept)
    return [finished[index] for index in range(len(tasks))]


def task_records(job: Job, outputs: Sequence[Sequence[Shard]], quarantine: Path) -> list[tuple[str, str, Any]]:
    """After `map_rows`: the version, key and record of each task, from which another store can be seeded."""
    keys = (task.key for task in _tasks(job, outputs, quarantine))
    return [(job.version, key, record) for key in keys if (record := job.store.recall(job.version, key))]


def _tasks(job: Job, outputs: Sequence[Sequence[Shard]], quarantine: Path) -> list[Task]:
    if len({tuple((shard.source, shard.first, shard.rows) for shard in output) for output in outputs}) > 1:
        raise BuildError(f"the inputs of {job.stage} come from different builds; run `dvc repro`")
    tasks = [Task([shard.digest for shard in versions], [], []) for versions in zip(*outputs, strict=True)]
    for entry in read_entries(quarantine):
        if entry.version == job.version:
            for index in _overlapping(outputs[-1], entry.source, entry.path, entry.path):
                tasks[index].quarantined.append(entry)
    return tasks


def _recall(job: Job, tasks: Sequence[Task]) -> dict[int, Shard]:
    records = enumerate(job.store.recall(job.version, task.key) for task in tasks)
    shards = {index: Shard(**record["output"]) for index, record in records if record}
    sound = held(job.store, [shard.digest for shard in shards.values()])
    return {index: shard for index, shard in shards.items() if shard.digest in sound}


def _offer_earlier(job: Job, shards: Sequence[Shard], tasks: Sequence[Task]) -> None:
    for record in job.store.history(job.version):
        output = Shard(**record["output"])
        for index in _overlapping(shards, output.source, output.first, output.last):
            if len(tasks[index].earlier) < _MAX_EARLIER:
                tasks[index].earlier.append((record["inputs"], output.digest))


def _overlapping(shards: Sequence[Shard], source: str, first: str, last: str) -> range:
    """Shards are in order of source and path."""
    start = bisect_left(shards, (source, first), key=lambda shard: (shard.source, shard.last))
    return range(start, bisect_right(shards, (source, last), key=lambda shard: (shard.source, shard.first)))


def _effort(outputs: Sequence[Sequence[Shard]], index: int) -> float:
    """A row costs a fixed part, about that of 4 KB of input, and a part that grows with its size."""
    shard = outputs[-1][index]
    return shard.kept * (4096 + sum(output[index].size for output in outputs) / shard.rows)


def _is_much_work(job: Job, todo: Sequence[tuple[Shard, Task]], least: int) -> bool:
    new_rows = (count_new_rows(job, task) if task.earlier else shard.kept for shard, task in todo)
    return len(todo) > _MAX_SURVEYED or any(total >= (least or RAY_FROM_ROWS) for total in accumulate(new_rows))

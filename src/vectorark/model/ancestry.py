"""What a training run starts from: the parent checkpoint, and the identities of the rows."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.model.record import FORMAT_VERSION, TRAINED_SCHEMA, checkpoint_digest, read_trained
from vectorark.pipeline.near import without_copies
from vectorark.pipeline.takedowns import Takedown
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import get_columns, read_output
from vectorark.tables.store import Store


def curated_rows(curated: Path, split: str) -> pa.Table:
    """The keys of each row that curate kept for the split."""
    store, tables = Store.of_project(), [TRAINED_SCHEMA.empty_table()]
    with store.locked():
        for shard in read_output(store, curated):
            columns = get_columns(store, [shard.digest])
            wanted = pc.and_(pc.is_null(columns["reason"]), pc.equal(columns["split"], split))
            tables.append(
                pa.table([columns[name] for name in TRAINED_SCHEMA.names], schema=TRAINED_SCHEMA).filter(wanted)
            )
    return pa.concat_tables(tables)


def unseen_ids(test: pa.Table, checkpoints: Sequence[Path]) -> set[str]:
    """An edited file keeps its id and a moved one its hash. A recoloured or re-exported one is found as in curate.

    Curate keeps such rows out of today's train split, but an earlier model trained before these test rows came.
    """
    for trained in map(read_trained, checkpoints):
        for name in "id", "sha256":
            test = test.filter(pc.invert(pc.is_in(test[name], trained[name])))
        test = without_copies(test, trained)
    return set(test["id"].to_pylist())


def trained_on(checkpoint: Path, takedowns: Iterable[Takedown]) -> bool:
    """Whether it, or an ancestor, learnt from a drawing that has been taken down."""
    hashes = pa.array([entry.sha256 for entry in takedowns], pa.string())
    return bool(pc.any(pc.is_in(read_trained(checkpoint)["sha256"], hashes)).as_py())


def pin_text(digest: str | None) -> str:
    """The pin is a dependency of the train stage, so DVC trains again when the parent changes, and only then."""
    return json.dumps({"format": FORMAT_VERSION, "digest": digest}, indent=2) + "\n"


def pinned_parent(pin: Path, folder: Path, takedowns: Iterable[Takedown] = ()) -> Path | None:
    """`folder`, checked to be the checkpoint that `pin` names; None if it names none."""
    try:
        digest = json.loads(pin.read_text("utf-8-sig"))["digest"]
    except (ValueError, KeyError, TypeError):
        raise BuildError(f'{pin} must be a JSON object with a "digest": a checkpoint\'s, or null') from None
    if digest is None:
        return None
    if not folder.is_dir() or checkpoint_digest(folder) != digest:
        raise BuildError(f"{folder} is not the checkpoint that {pin} names; run `dvc pull`, or set the digest to null")
    if trained_on(folder, takedowns):
        raise BuildError(f"{folder} learnt from a drawing that was taken down; set the digest in {pin} to null")
    return folder

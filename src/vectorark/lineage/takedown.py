"""From what a user names to the entries that take it down: the drawing's own, and one for each of its copies."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.fonts.limits import MAX_FONT_BYTES, is_font
from vectorark.lineage.builds import CURATED, NORMALISED
from vectorark.lineage.find import find_rows, keys_of, name_of
from vectorark.lineage.holders import checkpoints
from vectorark.lineage.reading import read_stream, rows_with
from vectorark.model.record import read_trained
from vectorark.pipeline.curate import signature_of
from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.glyphs import Fonts
from vectorark.pipeline.near import first_near
from vectorark.pipeline.takedowns import Takedown
from vectorark.polygon.polygonise import polygonise
from vectorark.rejection import Rejected
from vectorark.settings import Settings
from vectorark.svg.drawing import Drawing
from vectorark.svg.normalise import normalise
from vectorark.tables.dataset import list_files
from vectorark.tables.errors import BuildError
from vectorark.tables.history import versions_of
from vectorark.tables.purge import stored_tables
from vectorark.tables.store import Store

PICTURES = pa.schema({"sha256": pa.string(), "signature": pa.string(), "fingerprint": pa.binary()})
_GLYPH = re.compile(r"(/\d+)?(/U\+[0-9A-F]+\.svg)?$")  # what follows a font's own path
_LISTED = 10  # rows of an ambiguous name


def named(ledger: pa.Table, settings: Settings, query: str, here: Path) -> list[Takedown]:
    """The one drawing or font that `query` means. A file need not be in any source, nor a hash in the ledger."""
    rows = find_rows(ledger, settings.model_dump()["sources"], query, here).to_pylist() if query.strip() else []
    given = keys_of(query, here).get("sha256")
    hashes = set(filter(None, [given, *(row["sha256"] for row in rows)]))
    if not hashes:
        raise BuildError(f"{query!r} is not a file, a SHA-256, or the id or path of an input that could be read")
    fonts = {(row["source"], _GLYPH.sub("", row["path"])) for row in rows}
    if is_font(query) and len(fonts) <= 1 and all(is_font(path) for _, path in fonts):
        return [Takedown(sha256=sha256) for sha256 in sorted(hashes | _glyphs_in(here / query, ledger))]
    if len(hashes) > 1:
        listing = map(name_of, rows[:_LISTED])
        raise BuildError(
            "\n  ".join([f"{query!r} names {len(hashes):,} different files; give ids or hashes", *listing])
        )
    entry = Takedown(sha256=hashes.pop())
    if given and (here / query).is_file():
        with suppress(Rejected):
            drawing = normalise((here / query).read_bytes())
            entry = entry.model_copy(update={"fingerprint": fingerprint(drawing).hex()})
            text = polygonise(drawing, settings.polygonise.tolerance).text
            entry = entry.model_copy(update={"signature": signature_of(text, drawing.paints)})
    return [entry]


def _glyphs_in(file: Path, ledger: pa.Table) -> set[str]:
    """The ledger's rows that this font would give, wherever their own font lies."""
    if not file.is_file() or file.stat().st_size > MAX_FONT_BYTES:
        return set()
    glyphs = (found.data for found in Fonts().open(file.name, file.read_bytes()) if found.data and not found.problem)
    return {hashlib.sha256(svg).hexdigest() for svg in glyphs}.intersection(ledger["sha256"].to_pylist())


def read_pictures(store: Store, is_built: bool) -> pa.Table:
    """The hash, signature and fingerprint of each drawing in this build, an earlier one or a checkpoint.

    A file that was edited since has other bytes there. A drawing that curate never saw has no signature.
    """
    described, drawn = [PICTURES.empty_table()], []
    present = [*_shards(CURATED), *_shards(NORMALISED)] if is_built else []
    for table in chain(present, _earlier(store)):
        if {*PICTURES.names} <= {*table.schema.names}:
            described.append(table.select(PICTURES.names).cast(PICTURES).filter(pc.field("fingerprint").is_valid()))
        elif "drawing" in table.schema.names:
            drawn.append(table)
    curated = pa.concat_tables(described).group_by(PICTURES.names, use_threads=False).aggregate([])
    seen, others = set(curated["sha256"].to_pylist()), []
    for shard in drawn:
        for sha256, drawing in zip(shard["sha256"].to_pylist(), shard["drawing"], strict=True):
            if drawing.is_valid and sha256 not in seen:
                seen.add(sha256)
                others.append({"sha256": sha256, "fingerprint": fingerprint(Drawing.from_bytes(drawing.as_py()))})
    return pa.concat_tables([curated, pa.Table.from_pylist(others, PICTURES)])


def with_copies(targets: Sequence[Takedown], listed: Sequence[Takedown], pictures: pa.Table) -> list[Takedown]:
    """The targets with their pictures, then the copies of those and of the `listed` drawings.

    A duplicate brings its own fingerprint, since its colours may part it differently. A near-duplicate brings only its
    hash, so that a takedown cannot creep from likeness to likeness.
    """
    own = _described(pictures, "sha256", [entry.sha256 for entry in targets])
    signatures = [entry.signature for entry in (*targets, *own, *listed) if entry.signature]
    exact = [*targets, *own, *_described(pictures, "signature", signatures)]
    known = [bytes.fromhex(entry.fingerprint) for entry in (*exact, *listed) if entry.fingerprint]
    near = pictures["sha256"].filter(first_near(pictures["fingerprint"], known) >= 0)
    return [*exact, *(Takedown(sha256=sha256) for sha256 in near.to_pylist())]


def _described(pictures: pa.Table, column: str, values: Sequence[str]) -> list[Takedown]:
    rows = rows_with(pictures, column, values).to_pylist()
    return [Takedown(**row | {"fingerprint": row["fingerprint"].hex()}) for row in rows]


def _shards(folder: str | Path) -> Iterator[pa.Table]:
    """Read in place: the store must not take in again what an earlier takedown removed."""
    if not (names := list_files(folder)):
        raise BuildError(f"{folder} is missing, so copies cannot be found; run `dvc repro render` or `dvc pull`")
    for name in names:
        yield read_stream(folder, name)


def _earlier(store: Store) -> Iterator[pa.Table]:
    """What cannot be read here is passed over; the list of holders says so."""
    yield from (table for _, table in stored_tables(store))
    for version in versions_of(CURATED):
        with suppress(BuildError):
            yield from _shards(version.files) if version.files else ()
    for checkpoint in checkpoints():
        with suppress(BuildError):
            yield from [read_trained(checkpoint.files)] if checkpoint.files else ()

"""Some rows of each tier: the original, its polygons and its outline."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import pyarrow.compute as pc

from vectorark.lineage.builds import DATASET
from vectorark.lineage.reading import read_stream
from vectorark.report.album import LARGE, Album, Picture
from vectorark.report.originals import Originals
from vectorark.report.sampling import Row, shuffled, varied
from vectorark.tables.dataset import list_files
from vectorark.tables.errors import BuildError

ROWS = 4  # of each tier
_FILES = 8


class Triple(NamedTuple):
    row: Row
    pictures: list[Picture]


def gallery(originals: Originals, album: Album) -> dict[str, list[Triple]]:
    """Held-out files come first: they are small, and their views are upright."""
    found = defaultdict[str, list[Row]](list)
    for name in sorted(shuffled(list_files(DATASET)), key=lambda name: name.startswith("train-"))[:_FILES]:
        with suppress(BuildError):  # a takedown deletes files from an object store at once
            table = read_stream(DATASET, name)
            turns = pc.abs(pc.struct_field(table["view"], "rotation"))
            keys = table.select(["id", "sha256", "source", "tier"]).append_column("turn", turns).to_pylist()
            for index, row in enumerate(keys):
                if row["sha256"] not in album.taken_down:
                    found[row["tier"]].append(row | {"table": table, "index": index})
    chosen = {tier: varied([row for row in rows if not row["turn"]] or rows, ROWS) for tier, rows in found.items()}
    return {tier: [_triple(row, originals, album) for row in rows] for tier, rows in chosen.items()}


def _triple(key: Row, originals: Originals, album: Album) -> Triple:
    [row] = key["table"].slice(key["index"], 1).to_pylist()
    sha256, original = row["sha256"], (originals.find(row) or {}).get("original")
    pictures = [
        album.order(sha256, "original", original, LARGE) if original else Picture(),
        album.order(sha256, "polygons", row["polygons"], LARGE, row["paints"]),
        album.order(sha256, "png", row["image"]["bytes"], LARGE),
    ]
    return Triple(row | {"shapes": len(row["paints"]), "vertices": row["polygons"].count(",") // 2}, pictures)

"""Time and memory of curate's global steps (takedowns, licences, duplicates, leakage) on synthetic keys.

Keys cluster as icons do. A drawing is a frame and up to three glyphs, drawn by Zipf's law from pools of real
fingerprints of random paths, so that a few families are huge. A fifth of the rows copy an earlier one exactly, and a
tenth nearly. One source in fifty is a benchmark. The shards take 0.5 KB a row on disk, twice over.
"""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from options import parser_of

from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.identity import split_of
from vectorark.pipeline.near import as_array, first_near
from vectorark.pipeline.rows import Curated
from vectorark.pipeline.selection import select
from vectorark.pipeline.takedowns import Takedown
from vectorark.settings import Settings, Source
from vectorark.svg.drawing import PAINT, Drawing
from vectorark.svg.read.pathdata import parse_path
from vectorark.tables.shards import arrow_type, put_shard
from vectorark.tables.store import Store
from vectorark.tables.tally import summary

SHARD_ROWS = 4096
SOURCES = [f"source-{number:02}" for number in range(50)]
FLOORS = np.repeat(np.float32([4, 2]), [32, 288])


def random_lengths(generator, count, smallest, largest):
    """The boundary lengths of stroked curves, from their fingerprints. Unlike those, lengths add up."""
    prints = []
    for size in generator.uniform(smallest, largest, count):
        points = generator.uniform(4, 124 - size, 2) + generator.uniform(0, size, (7, 2))
        paint = np.array([(0, (0, 0, 0, 255), generator.uniform(2, 10), 1, 1, 4)], PAINT)
        path = "M{} {}C{} {} {} {} {} {} {} {} {} {} {} {}".format(*points.flat)
        prints.append(fingerprint(Drawing(parse_path(path), paint)))
    return (as_array(prints) / np.float32(12) + FLOORS) ** 2 - FLOORS**2


def recipes(generator, rows):
    """For each row: its frame, its three glyphs and a number that exact copies share."""
    frames, glyphs = (generator.zipf(1.2, rows) - 1) % 2000, generator.zipf(1.1, (rows, 3)) % 8000
    glyphs[:, 1:] *= generator.random((rows, 2)) < 0.7
    table, kinds = np.column_stack([frames, glyphs, np.arange(rows)]), generator.random(rows)
    earlier = (generator.random(rows) ** 3 * np.arange(rows)).astype(int)
    table[kinds < 0.3, :4] = table[earlier[kinds < 0.3], :4]
    table[kinds < 0.2, 4] = table[earlier[kinds < 0.2], 4]
    return generator.permutation(table)


def write_shards(store, rows):
    generator = np.random.default_rng(0)
    frames, glyphs = random_lengths(generator, 2000, 100, 120), random_lengths(generator, 8000, 20, 90)
    glyphs[0] = 0
    noises = generator.normal(1, 0.03, (9973, len(FLOORS))).astype(np.float32)
    table, shards, payload = recipes(generator, rows), [], arrow_type(Curated)
    for start in range(0, rows, SHARD_ROWS):
        part, source = table[start : start + SHARD_ROWS], SOURCES[start * len(SOURCES) // rows]
        lengths = (frames[part[:, 0]] + glyphs[part[:, 1:4]].sum(axis=1)) * noises[part[:, 4] % len(noises)]
        prints = (12 * (np.sqrt(lengths + FLOORS**2) - FLOORS)).clip(0, 255).astype(np.uint8)
        hashes, run = generator.bytes(32 * len(part)).hex(" ", 32).split(), []
        for sha256, drawing, picture in zip(hashes, part[:, 4].tolist(), prints, strict=True):
            identity = sha256[-16:], sha256, source, f"icons/{start + len(run):09}.svg", "MIT"
            run.append(
                (*identity, None, None, None, "easy", split_of(sha256), 99, f"{drawing:032x}", picture.tobytes())
            )
        shards.append(put_shard(store, run, payload))
    return shards, [Takedown(sha256="0" * 64, fingerprint=picture.tobytes().hex()) for picture in prints[:100]]


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--scratch", type=Path)
    options = parser.parse_args()
    sources = {name: Source(path=name, licence="MIT", benchmark=name == SOURCES[-1]) for name in SOURCES}
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder, (store := Store(Path(folder))).locked():
        # In another process, so that this one's peak is the global steps' own.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            shards, takedowns = pool.submit(write_shards, store, options.rows).result()
        first_near(*[[bytes(len(FLOORS))]] * 2)  # compiles
        start = time.process_time()
        shards = select(store, shards, Settings(sources=sources), takedowns)
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{options.rows:,} rows: {summary(shards)}")
    print(f"{seconds:.1f} s of CPU, {seconds / options.rows * 1e6:.1f} µs a row, {peak / 1e9:.2f} GB at the peak")


if __name__ == "__main__":
    main()

"""How a build grows with the corpus, and what a small change to a large project costs.

    python benchmarks/scale.py CORPORA [--sizes 10000 100000] [--added 1000] [--keep DIR]

CORPORA holds twemoji.zip, openmoji.zip, lucide.zip and bootstrap.zip. Each input is one of their files, turned and
squeezed at random, and the source is a folder of zips of 10,000. After the last size come a no-op, a new archive as a
new source, another in the folder, and `vectorark lineage`. CPU time is the whole machine's, so leave it idle.
"""

import json
import random
import re
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import psutil
from options import parser_of
from projects import BIN, build, create, read_corpora, watching
from ruamel.yaml import YAML

ARCHIVE_FILES = 10_000
WARM_UP_FILES = 150
_PARTS = re.compile(rb'(?s)(.*?<svg[^>]*viewBox="([^"]*)"[^>]*>)(.*)</svg>')


def transformed(svg: bytes, chance: random.Random) -> bytes:
    """About the page's centre, and small enough that no corner leaves the page."""
    head, page, body = _PARTS.match(svg).groups()
    left, top, width, height = map(float, page.split())
    x, y = left + width / 2, top + height / 2
    turn, squeeze = chance.uniform(0, 360), chance.uniform(0.45, 0.7)
    transform = f"translate({x} {y}) rotate({turn:.5f}) scale(0.7 {squeeze:.5f}) translate({-x} {-y})"
    return b'%s<g transform="%s">%s</g></svg>' % (head, transform.encode(), body)


def write_archive(file: Path, originals: list[bytes], size: int) -> Path:
    """Seeded by its name."""
    chance = random.Random(file.name)
    file.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(size):
            archive.writestr(f"{number:05}.svg", transformed(chance.choice(originals), chance))
    return file


def cpu_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def full_build(folder: Path, originals: list[bytes], size: int) -> dict[str, float]:
    for start in range(0, size, ARCHIVE_FILES):
        write_archive(folder / f"archives/part-{start:08}.zip", originals, min(ARCHIVE_FILES, size - start))
    project = create(folder / "project", folder / "archives")
    with watching(project) as watched:
        before, run = cpu_seconds(), build(project)
    figures = {
        "wall ms an input": 1000 * run.seconds / size,
        "CPU ms an input": 1000 * (cpu_seconds() - before) / size,
        "peak worker MB": max(watched.peaks),
        "peak driver MB": run.megabytes,
    }
    report = json.loads((project / "reports/build.json").read_text())
    stored = sum(file.stat().st_size for file in project.glob(".vectorark/store/*/objects/*/*"))
    print(f"{size:,} inputs, {report['kept']:,} kept {report['reasons']}, {stored / 1e6:,.0f} MB stored: {run}")
    print("  " + ", ".join(f"{name} {value:.2f}" for name, value in figures.items()), flush=True)
    return figures


def small_changes(folder: Path, originals: list[bytes], added: int, full_seconds: float) -> None:
    project = folder / "project"
    print(f"nothing changed: {build(project)}", flush=True)

    params = YAML().load(project / "params.yaml")
    params["sources"]["added"] = {
        "path": str(write_archive(folder / "added.zip", originals, added)),
        "licence": "unknown",
    }
    YAML().dump(params, project / "params.yaml")
    run = build(project)
    print(f"{added:,} more as a new source: {run.seconds / full_seconds:.1%} of the full build, {run}", flush=True)

    write_archive(folder / "archives/more.zip", originals, added)
    run = build(project)
    print(f"{added:,} more in the folder: {run.seconds / full_seconds:.1%} of the full build, {run}", flush=True)

    begun = time.monotonic()
    subprocess.run([BIN / "vectorark", "lineage", "more.zip/00000.svg"], cwd=project, check=True, capture_output=True)
    print(f"vectorark lineage: {time.monotonic() - begun:.2f} s", flush=True)


def measure(corpora: Path, sizes: list[int], added: int, folder: Path) -> None:
    originals = [data for _, data in read_corpora(corpora)]
    build(create(folder / "warm-up", write_archive(folder / "warm-up.zip", originals, WARM_UP_FILES)))  # Numba compiles
    first, *_, last = 2 * [full_build(folder / str(size), originals, size) for size in sizes]
    growth = ", ".join(f"{name} {last[name] / first[name] - 1:+.0%}" for name in first if first[name])
    print(f"from {sizes[0]:,} to {sizes[-1]:,}: {growth}", flush=True)
    small_changes(folder / str(sizes[-1]), originals, added, last["wall ms an input"] * sizes[-1] / 1000)


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--added", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.corpora, options.sizes, options.added, (options.keep or Path(scratch)).resolve())

"""`dvc repro render` after scattered additions, edits and deletions in a folder, against a build from nothing.

CORPORA holds twemoji.zip, openmoji.zip, lucide.zip and bootstrap.zip. An edit replaces a file's drawing with one that
the project has not seen. The exit status is 1 if the two builds differ in any byte.
"""

import random
import sys
import tempfile
from pathlib import Path

from options import parser_of
from projects import build, create, differences, read_corpora, write_files


def measure(corpora: Path, size: int, changes: int, scratch: Path) -> list[str]:
    third, icons = changes // 3, scratch / "icons"
    drawn = random.Random(0).sample(read_corpora(corpora), size + changes - third)
    files, spare = drawn[:size], drawn[size:]
    write_files(icons, files)
    project = create(scratch / "project", icons)
    print(f"{size:,} files from nothing: {build(project)}", flush=True)

    for name, _ in files[:third]:
        (icons / name).unlink()
    write_files(icons, [(name, data) for (name, _), (_, data) in zip(files[third:], spare[:third], strict=False)])
    write_files(icons, spare[third:])
    print(f"{third} deleted, {third} edited, {changes - 2 * third} added: {build(project)}", flush=True)
    print(f"nothing changed: {build(project)}", flush=True)

    build(create(scratch / "anew", icons))
    return differences(project, scratch / "anew")


def main():
    parser = parser_of(__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--files", type=int, default=3000)
    parser.add_argument("--changes", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if different := measure(options.corpora, options.files, options.changes, Path(folder)):
            sys.exit(f"these differ from a build from nothing: {', '.join(different)}")
    print("every output is byte-identical to a build from nothing")


if __name__ == "__main__":
    main()

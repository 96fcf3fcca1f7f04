"""Get over a damaged file. An output, the store and DVC's cache share one copy of it, and DVC trusts its cache."""

import filecmp
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from vectorark.tables.dvc_hashes import file_md5
from vectorark.tables.errors import BuildError
from vectorark.tables.history import cached, workspace
from vectorark.tables.shards import read_output
from vectorark.tables.store import Store

_SHARED_LINKS = 3  # the output's, the store's and the cache's
_SECOND_TRY = "VECTORARK_MENDED"


def mend_cache() -> None:
    """The stage has just written its outputs from checked files. Mend the cache's copies before DVC links them back."""
    for file in (file for output in _outputs() for file in (output, *output.glob("*"))):
        if file.is_file() and file.stat().st_nlink < _SHARED_LINKS:
            copy = cached(file_md5(file))
            if copy.exists() and not filecmp.cmp(file, copy, shallow=False):
                copy.unlink()
                with suppress(OSError):  # on another file system, DVC will copy it
                    copy.hardlink_to(file)


def damaged_outputs(store: Store, folders: Iterable[str]) -> list[str]:
    return [folder for folder in folders if not _is_whole(store, folder)]


def remake_and_restart(stage: str, folders: Sequence[str]) -> None:
    """Run the stages that wrote these inputs, then this one afresh. Return only if that cannot be done.

    DVC notices a file whose size or time has changed. This is for the rest: a flipped bit, or a lost object.
    """
    stages = workspace().stages
    makers = [name for name in stages if any(out["path"] in folders for out in stages[name].get("outs", ()))]
    if not makers or os.environ.get(_SECOND_TRY) == stage:
        return
    print(f"{', '.join(folders)}: a file is damaged; making it again", file=sys.stderr, flush=True)
    for name in makers:
        if subprocess.run(stages[name]["cmd"], shell=True, env=os.environ | {"DVC_STAGE": name}).returncode:
            raise BuildError(f"{name} could not make its damaged output again")
    os.execve(sys.executable, sys.orig_argv, os.environ | {_SECOND_TRY: stage})


def _is_whole(store: Store, folder: str) -> bool:
    with suppress(BuildError, FileNotFoundError, KeyError, TypeError):
        return all(store.holds(shard.digest) for shard in read_output(store, folder))
    return False


def _outputs() -> list[Path]:
    """Those of the running stage, if it has run before."""
    stage = workspace().stages.get(os.environ.get("DVC_STAGE", "").rpartition(":")[2], {})
    return [Path(out["path"]) for out in stage.get("outs", ())]

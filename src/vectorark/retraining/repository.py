"""The project's git and DVC state, as a scheduled run reads and changes it."""

import fcntl
import json
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vectorark.lineage.builds import RETRAINING
from vectorark.tables.errors import BuildError
from vectorark.tables.history import LOCK, workspace
from vectorark.tables.store import STATE

FORMAT = 1
RECORDS = Path(RETRAINING)
_NOBODY = ("-c", "user.name=vectorark retrain", "-c", "user.email=retrain@localhost")


@contextmanager
def locked() -> Iterator[None]:
    """The kernel drops the lock however its holder ends, so none is ever stale."""
    STATE.mkdir(exist_ok=True)
    with (STATE / "retrain.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BuildError("another `vectorark retrain` is running in this project") from None
        yield


def dvc(*arguments: str) -> None:
    """The DVC that is installed beside vectorark: cron's PATH holds neither."""
    sys.stdout.flush()
    if subprocess.run([sys.executable, "-P", "-m", "dvc", *arguments], stdin=subprocess.DEVNULL).returncode:
        raise BuildError(f"`dvc {' '.join(arguments)}` failed")


def git(*arguments: str | Path, check: bool = True) -> str:
    done = subprocess.run(["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode and check:
        raise BuildError(f"git failed: {(done.stderr or done.stdout).strip()}")
    return "" if done.returncode else done.stdout


def require_branch() -> None:
    """Find out before hours of training that the result could not be committed."""
    for name in "MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply":
        if Path(git("rev-parse", "--git-path", name).strip()).exists():
            raise BuildError("git is in the middle of a merge, rebase or cherry-pick; finish it first")
    if not git("symbolic-ref", "--quiet", "HEAD", check=False):
        raise BuildError("git is on no branch, so the run's commit would be lost; switch to one")


def last_record() -> dict[str, Any] | None:
    """Only a committed record counts: it is the commit that completes a run."""
    names = git("ls-tree", "--name-only", "HEAD", f"{RECORDS}/", check=False).splitlines()
    runs = {int(stem): name for name in names if (stem := Path(name).name.removesuffix(".json")).isdecimal()}
    if not runs:
        return None
    record: dict[str, Any] = json.loads(git("show", f"HEAD:./{runs[max(runs)]}"))
    if record["format"] > FORMAT:
        raise BuildError(f"{runs[max(runs)]} has format {record['format']}, which needs a later release of vectorark")
    return record


def pointer_text(output: Path, name: str) -> str:
    """A .dvc file for a copy of a stage's output, so that `dvc push`, `pull` and `gc` know of the copy."""
    [entry] = [out for out in _outputs() if out["path"] == str(output)]
    return "outs:\n- " + "\n  ".join(f"{key}: {value}" for key, value in (entry | {"path": name}).items()) + "\n"


def built_files() -> list[Path]:
    """The lock file, and the outputs that DVC leaves to git: metrics, plots and quarantine lists."""
    outputs = [out["path"] for out in _outputs()]
    found = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", LOCK, *outputs)
    return [Path(name) for name in found.split("\0") if name]


def _outputs() -> list[dict[str, Any]]:
    return [out for stage in workspace().stages.values() for out in stage.get("outs", ())]


def uncommitted(paths: Sequence[str]) -> list[str]:
    lines = git("status", "--porcelain", "-z", "--no-renames", "--", *paths).split("\0")
    return sorted(line[3:] for line in lines if line)


def commit(written: Mapping[Path, str], others: Sequence[Path], message: str) -> None:
    """Write some files and commit them with `others`. All else stays as it is, staged or not; on failure, all does."""
    before = {path: path.read_bytes() if path.exists() else None for path in written}
    paths = sorted({*written, *others})
    try:
        for path, text in written.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        git("add", "--force", "--", *paths)
        identity = () if git("var", "GIT_COMMITTER_IDENT", check=False) else _NOBODY
        git(*identity, "commit", "--quiet", "--only", "--message", message, "--", *paths)
    except (BuildError, OSError):
        git("reset", "--quiet", "--", *paths, check=False)
        for path, data in before.items():
            path.unlink(missing_ok=True)
            if data is not None:
                path.write_bytes(data)
        raise

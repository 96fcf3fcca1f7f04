"""A project's builds, past and present. git holds each revision's dvc.lock, and DVC's cache the files that it names.

Everything here reads; the working folder is the project's.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
import yaml
from configobj import ConfigObj

from vectorark.tables.errors import BuildError

LOCK = "dvc.lock"
WORKSPACE = "the workspace"


class NotFetched(BuildError):
    """dvc.lock names an output whose files are not on this machine."""


class Version(NamedTuple):
    """One content of an output."""

    output: str
    revisions: list[str]  # the commits that recorded it, newest first; none for what is in the workspace
    files: Path | None  # None if it is not in DVC's cache

    def __str__(self) -> str:
        return f"{self.output} at {', '.join(self.revisions)}" if self.revisions else self.output


@dataclass(frozen=True)
class Build:
    name: str
    lock: bytes
    commit: str | None = None  # None for the workspace

    @cached_property
    def stages(self) -> dict[str, Any]:
        """dvc.lock's stages, with every value as text."""
        try:
            return dict(yaml.load(self.lock, yaml.CBaseLoader)["stages"]) if self.lock else {}
        except (yaml.YAMLError, KeyError, TypeError, ValueError):
            raise BuildError(f"the {LOCK} of {self.name} is damaged, or holds a merge conflict") from None

    @cached_property
    def outputs(self) -> dict[str, str]:
        """DVC's hash of each output, by its path. A folder's ends in `.dir`."""
        outs = (out for stage in self.stages.values() for out in stage.get("outs", ()))
        return {out["path"]: out["md5"] for out in outs if "md5" in out}

    def open(self, output: str) -> Path:
        """A path at which to read the output: in the workspace itself, else links into DVC's cache."""
        if self.commit is None:
            if not Path(output).exists():
                raise NotFetched(f"{output} is missing; run `dvc repro render` or `dvc pull`")
            return Path(output)
        if output not in self.outputs:
            raise BuildError(f"{self.name} holds no build of {output}; commit {LOCK} after `dvc repro`")
        try:
            return from_cache(self.outputs[output])
        except FileNotFoundError:
            remedy = "`dvc fetch --all-commits` gets it if it was pushed"
            raise NotFetched(f"{output} of {self.name} is not in DVC's cache; {remedy}") from None


def workspace() -> Build:
    return Build(WORKSPACE, Path(LOCK).read_bytes() if Path(LOCK).exists() else b"")


def revision(name: str) -> Build:
    """The build that a branch, tag or commit recorded."""
    found = _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", check=False)
    if not found:
        raise BuildError(f"git knows no revision called {name!r}")
    commit = found.decode().strip()
    return Build(name, _locks([commit])[0], commit)


def revisions() -> list[Build]:
    """Every commit of every branch, tag and stash that changed dvc.lock, newest first."""
    heads = _git("rev-list", "--all", "--full-history", "--", LOCK).decode().split()
    return [Build(commit[:12], lock, commit) for commit, lock in zip(heads, _locks(heads), strict=True) if lock]


def is_shallow() -> bool:
    return _git("rev-parse", "--is-shallow-repository").strip() == b"true"


def listing(md5: str) -> dict[str, str]:
    """DVC's hash of each file of a cached folder. Raises FileNotFoundError."""
    return {entry["relpath"]: entry["md5"] for entry in json.loads(cached(md5).read_bytes())}


def cached(md5: str) -> Path:
    return _cache_folder(Path.cwd()) / "files" / "md5" / md5[:2] / md5[2:]


def from_cache(md5: str) -> Path:
    """A cached file, or a folder of links that lasts as long as this process. Raises FileNotFoundError."""
    if not md5.endswith(".dir"):
        return cached(md5).resolve(strict=True)
    files = {name: cached(digest).resolve(strict=True) for name, digest in listing(md5).items()}
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    for name, file in files.items():
        if not Path(name).is_absolute() and ".." not in Path(name).parts:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(file)
    return folder


def versions_of(folder: str) -> Iterator[Version]:
    """Each committed version of the outputs at or below `folder`, newest first."""
    groups: dict[tuple[str, str], list[Build]] = {}
    for build in revisions():
        with suppress(BuildError):  # a lock that DVC could not read either
            for output, md5 in build.outputs.items():
                if Path(output).is_relative_to(folder):
                    groups.setdefault((output, md5), []).append(build)
    for (output, _), builds in groups.items():
        files = None
        with suppress(NotFetched):
            files = builds[0].open(output)
        yield Version(output, [build.name for build in builds], files)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="vectorark-")


@cache
def _cache_folder(project: Path) -> Path:
    """Read DVC's settings as it does, since importing it would take longer than most questions about lineage."""
    shared = [platformdirs.site_config_path("dvc") / "config", platformdirs.user_config_path("dvc") / "config"]
    folder = project / ".dvc" / "cache"
    for file in (*shared, project / ".dvc" / "config", project / ".dvc" / "config.local"):
        if named := ConfigObj(str(file), encoding="utf-8", interpolation=False).get("cache", {}).get("dir"):
            folder = file.parent / Path(named).expanduser()
    return folder


def _locks(commits: list[str]) -> list[bytes]:
    """Each commit's dvc.lock, or nothing if it has none."""
    answer = _git("cat-file", "--batch", stdin="".join(f"{commit}:./{LOCK}\n" for commit in commits))
    locks, at = [], 0
    for _ in commits:
        end = answer.index(b"\n", at)
        last_word = answer[at:end].rpartition(b" ")[2]
        size = int(last_word) if last_word.isdigit() else -1
        locks.append(answer[end + 1 : end + 1 + size])
        at = end + size + 2
    return locks


def _git(*arguments: str, stdin: str = "", check: bool = True) -> bytes:
    done = subprocess.run(["git", *arguments], input=stdin.encode(), capture_output=True)
    if check and done.returncode:
        raise BuildError(f"git cannot read the project's history: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout

"""The version of a script: the source of all that it imports, directly or not, and the tools that those import."""

import ast
import hashlib
import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

LIBRARY = Path(__file__).parents[1]

# These decide where and when a row is worked on, and cannot change a byte of it. Settings count by their values.
_SCHEDULING = ("cluster", "code", "errors", "keeper", "mending", "orphan", "quarantine", "store")
_SUPERVISION = ("child", "startup", "supervisor")
_TRANSPORT = ("bucket", "listing", "remote", "seed")
_NO_EFFECT = {"vectorark.settings", "tqdm"} | {
    f"vectorark.tables.{name}" for name in _SCHEDULING + _SUPERVISION + _TRANSPORT
}


class Code(NamedTuple):
    library: dict[str, str]  # the SHA-256 of each file, by its path inside the package
    project: dict[str, str]  # of the script and the modules beside it
    tools: dict[str, str | None]  # the version of each distribution; None if it is not installed


def code_of(script: Path) -> Code:
    """Follow the absolute imports, those inside functions too. Nothing is run."""
    files, packages, waiting, followed = {script}, set(), [script], set[tuple[str, ...]]()
    while waiting:
        new = _imports(waiting.pop().read_bytes()) - followed
        followed |= new
        for names in (names for names in new if _NO_EFFECT.isdisjoint(names)):
            root = names[0].partition(".")[0]
            folder = LIBRARY.parent if root == LIBRARY.name else script.parent
            file = next(filter(None, (_file(folder, name) for name in names)), None)
            if file is None and root not in sys.stdlib_module_names and root != LIBRARY.name:
                packages.add(root)
            elif file and file not in files:
                files.add(file)
                waiting.append(file)
    inside = {file for file in files if file.is_relative_to(LIBRARY)}
    tools = {"python": "{}.{}".format(*sys.version_info), **dict(map(_tool, sorted(packages)))}
    return Code(_digests(inside, LIBRARY), _digests(files - inside, script.parent), tools)


def differences(code: Code) -> list[str]:
    """The library files and tools that are not the same here as where `code` was read."""
    here = _digests({file for name in code.library if (file := LIBRARY / name).exists()}, LIBRARY)
    files = [name for name, digest in code.library.items() if here.get(name) != digest]
    return files + [name for name, version in code.tools.items() if name != "python" and _version(name) != version]


@cache
def _imports(source: bytes) -> frozenset[tuple[str, ...]]:
    """For each imported name, the modules that it may stand for, likeliest first."""
    found, waiting = set[tuple[str, ...]](), list[ast.AST](ast.parse(source).body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            found.update((alias.name,) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            found.update((f"{node.module}.{alias.name}", str(node.module)) for alias in node.names)
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            waiting += getattr(node, block, ())
    return frozenset(found)


def _file(folder: Path, module: str) -> Path | None:
    path = f"{folder}/{module.replace('.', '/')}"  # thousands are tried, and making a Path costs more than trying it
    return next(map(Path, filter(os.path.isfile, (f"{path}.py", f"{path}/__init__.py"))), None)


def _digests(files: set[Path], folder: Path) -> dict[str, str]:
    return {str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(files)}


@cache
def _tool(package: str) -> tuple[str, str | None]:
    name = package if _version(package) else min(_providers(package), default=package)
    return name, _version(name)


def _version(distribution: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=distribution)), None)


@cache
def _providers(package: str) -> list[str]:
    """As `metadata.packages_distributions`, which takes up to a second to parse every installed file's name."""
    records = ((found, "\n" + (found.read_text("RECORD") or "")) for found in metadata.distributions())
    return [found.name for found, record in records if f"\n{package}/" in record or f"\n{package}." in record]

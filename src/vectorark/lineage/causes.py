"""What differs between two builds' parameters, code and tools."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from vectorark.pipeline.provenance import Recipe

_NAMED_FILES = 5


def recipe_changes(old: Recipe | None, new: Recipe | None, stage: str) -> list[str]:
    if old is None or new is None:
        return [f"stage {stage} {'added' if new else 'removed'}"]
    files = [name for name, _, _ in _differing(old.code, new.code)]
    more = f" and {len(files) - _NAMED_FILES} more" if len(files) > _NAMED_FILES else ""
    return [
        *parameter_changes(old.params, new.params),
        *([f"code of {stage}: {', '.join(files[:_NAMED_FILES])}{more}"] if files else []),
        *(f"tool {name}: {before} -> {after}" for name, before, after in _differing(old.tools, new.tools)),
    ]


def parameter_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for name, *values in _differing(dict(_flat(old)), dict(_flat(new))):
        yield "parameter {}: {} -> {}".format(name, *(json.dumps(value, ensure_ascii=False) for value in values))


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    return ((name, old.get(name), new.get(name)) for name in {**old, **new} if old.get(name) != new.get(name))


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]

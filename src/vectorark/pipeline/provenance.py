"""What made a build: each data stage's parameters, code and tools, written down when the dataset is.

It is an output of its own, so that an edit which changes no row changes no byte of the dataset and retrains nothing.
"""

import json
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from vectorark.tables.errors import BuildError

FORMAT = 1
PROVENANCE = "reports/provenance.json"
_VERSIONS = Path(".vectorark/versions")
_FIRST = "ingest"


class Recipe(NamedTuple):
    params: dict[str, Any]  # by dotted name, with defaults filled in
    code: dict[str, str]  # the SHA-256 of each file of the project or the library that the stage imports
    tools: dict[str, str | None]
    outputs: list[str]  # as dvc.yaml names them


class Provenance(NamedTuple):
    vectorark: str  # the release
    dataset: str  # the digest
    settings: dict[str, Any]  # the sections of params.yaml that these stages read
    stages: dict[str, Recipe]  # each after those that it reads


def write_provenance(last: str, dataset: str, settings: dict[str, Any], file: Path = Path(PROVENANCE)) -> None:
    """Describe the stages of dvc.yaml from ingest to `last`."""
    stages = yaml.load(Path("dvc.yaml").read_bytes(), yaml.CBaseLoader)["stages"]
    definitions = {name: stage.get("do", stage) for name, stage in stages.items()}
    recipes = {name: _recipe(definitions[name], settings) for name in _chain(definitions, last)}
    sections = {"sources"} | {name.partition(".")[0] for recipe in recipes.values() for name in recipe.params}
    document = {
        "format": FORMAT,
        "vectorark": metadata.version("vectorark"),
        "dataset": dataset,
        "settings": {name: values for name, values in settings.items() if name in sections},
        "stages": {name: recipe._asdict() for name, recipe in recipes.items()},
    }
    file.parent.mkdir(exist_ok=True)
    file.unlink(missing_ok=True)  # it may be a link into DVC's cache
    file.write_text(json.dumps(document, indent=1) + "\n")


def read_provenance(file: Path) -> Provenance:
    try:
        document = json.loads(file.read_bytes())
        if document["format"] > FORMAT:
            raise BuildError(f"{PROVENANCE} has format {document['format']}, which needs a later release of vectorark")
        stages = {name: Recipe(**recipe) for name, recipe in document["stages"].items()}
        return Provenance(document["vectorark"], document["dataset"], document["settings"], stages)
    except (ValueError, KeyError, TypeError):
        raise BuildError(f"{PROVENANCE} is damaged; `dvc repro --force --single-item render` writes it again") from None


def _chain(definitions: dict[str, Any], last: str) -> list[str]:
    """`last` and the stages whose rows reach it."""
    chain: list[str] = []
    for dep in [] if last == _FIRST else _paths(definitions[last], "deps"):
        for name, definition in definitions.items():
            if name not in chain and any(Path(out).is_relative_to(dep) for out in _paths(definition, "outs")):
                chain += _chain(definitions, name)
    return list(dict.fromkeys([*chain, last])) if chain or last == _FIRST else []


def _recipe(definition: dict[str, Any], settings: dict[str, Any]) -> Recipe:
    names = [name for name in definition.get("params", ()) if isinstance(name, str) and "${" not in name]
    params = {name: _value(settings, name) for name in names if name != "sources"}
    recipe = Recipe(params, {}, {}, _paths(definition, "outs"))
    deps = _paths(definition, "deps")
    for file in (Path(dep) for dep in deps if Path(dep).parent == _VERSIONS and Path(dep).exists()):
        for script, code in json.loads(file.read_bytes())["code"].items():
            if script in deps:
                recipe.code.update({str(Path(script).parent / name): sha for name, sha in code["project"].items()})
                recipe.code.update({f"vectorark/{name}": sha for name, sha in code["library"].items()})
                recipe.tools.update(code["tools"])
    return recipe


def _value(values: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        values = values.get(key) if isinstance(values, dict) else None
    return values


def _paths(definition: dict[str, Any], kind: str) -> list[str]:
    return [entry if isinstance(entry, str) else next(iter(entry)) for entry in definition.get(kind, ())]

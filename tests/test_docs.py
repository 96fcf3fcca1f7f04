import re
import shlex

import click
import numpy as np
import pytest
from manual import PAGES, ROOT, blocks, examples, needs_a_build, section, table_rows
from pydantic import TypeAdapter
from ruamel.yaml import YAML

import vectorark
from vectorark.ablations.variants import PARAMS, load_variants
from vectorark.cli import COMMANDS, main
from vectorark.evaluation.params import Benchmark
from vectorark.model.params import RECIPES, TrainParams
from vectorark.model.readable.params import PAGE, Recipe
from vectorark.settings import Settings, Source, load_params
from vectorark.understanding.params import StudyParams

SECTIONS = {name: field.annotation for name, field in Settings.model_fields.items() if name != "demo"}
SECTIONS |= {"sources": Source, "A benchmark": Benchmark}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(source):
    return YAML(typ="safe").load(source)


def command_lines(page):
    """Of the indented blocks, one for each command of a chain."""
    lines = re.findall(r"(?m)^    (\S.*)", page.read_text())
    return [command.strip() for line in lines for command in line.partition(" #")[0].split("&&")]


@pytest.mark.parametrize("example", examples("python", lambda text: not needs_a_build(text)))
def test_a_python_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    if "models/readable/full" in example:  # the reader has a generator, and pictures of their own
        from vectorark.model.readable.checkpoint import save
        from vectorark.model.readable.network import ReadableVae

        save(ReadableVae(Recipe().model), tmp_path / "models/readable/full")
        names["pictures"] = [np.full((PAGE, PAGE, 3), 255, np.uint8)]
    exec(example, names)


def test_the_example_of_the_normal_form_is_its_own_normal_form():
    [svg] = blocks(ROOT / "docs/formats.md", "xml")
    assert vectorark.to_svg(vectorark.normalise(svg)) == svg


@pytest.mark.parametrize("example", examples("yaml"))
def test_an_example_of_parameters_is_valid(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given, shipped = read(example), read(ROOT / "params.yaml")
    if "variants" in given:
        PARAMS.parent.mkdir(parents=True)
        PARAMS.write_text(example)
        YAML().dump(shipped, tmp_path / "params.yaml")
        assert [variant.name for variant in load_variants()] == list(given["variants"])
    else:
        schema = max((Settings, Recipe, StudyParams), key=lambda schema: len(given.keys() & schema.model_fields))
        YAML().dump(shipped | given if schema is Settings else given, tmp_path / "params.yaml")
        assert load_params(schema, "params.yaml").model_fields_set >= given.keys()


@each_page
def test_the_commands_shown_parse(page, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: value)  # the files are the reader's own
    for line in command_lines(page):
        if line.startswith("vectorark "):
            _, name, *words = shlex.split(re.sub(r"[\[\]]|\.\.\.", "", line))
            main.get_command(None, name).make_context(line, ["1" if word == "N" else word for word in words])


@each_page
def test_the_options_named_in_the_text_exist(page):
    for prefix, name, rest in re.findall(r"`(vectorark )?([a-z]+)\b([^`\n]*)`", page.read_text()):
        if prefix or name in COMMANDS:
            params = main.get_command(None, name).params
            options = {word for param in params for word in param.opts + param.secondary_opts}
            assert set(re.findall(r"--[a-z-]+", rest)) <= {*options, "--help"}


@each_page
def test_the_scripts_and_pipelines_shown_exist(page):
    named = re.findall(r"\b(?:benchmarks|pipelines|training|eval)/[\w/-]+\.(?:py|yaml)", page.read_text())
    assert [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize("heading", SECTIONS)
def test_every_parameter_is_listed_with_its_default(heading):
    fields, listed = SECTIONS[heading].model_fields, {}
    for keys, defaults, _ in table_rows(section("parameters.md", heading)):
        for key, default in zip(keys, defaults or [None], strict=True):
            listed[key] = default and TypeAdapter(fields[key].annotation).validate_python(read(default))
            assert fields[key].is_required() == (default is None)
    assert listed == {key: None if field.is_required() else field.default for key, field in fields.items()}


def test_each_recipe_is_listed_with_what_it_changes():
    text = section("parameters.md", "The pretrained recipes")
    assert re.findall("`(.*?)`", text.strip().splitlines()[0]) == list(RECIPES)
    for column, recipe in enumerate(RECIPES, 1):
        listed = {key: read(cell) for row in table_rows(text) for key, cell in zip(row[0], row[column], strict=True)}
        assert TrainParams().model_dump() | listed | {"recipe": recipe} == TrainParams(recipe=recipe).model_dump()


def test_every_reason_is_listed():
    assert sorted(code for [code], *_ in table_rows(section("dataset.md", "Reason codes"))) == sorted(vectorark.Reason)


def test_every_stage_is_listed():
    listed = [name.partition("@")[0] for names, *_ in table_rows(section("pipeline.md", "Stages")) for name in names]
    assert listed == list(read(ROOT / "dvc.yaml")["stages"])


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

import argparse
import pkgutil
import re
import shlex
import subprocess
import textwrap

import click
import numpy as np
import pytest
from manual import PAGES, ROOT, blocks, examples, load_benchmark, needs_a_build, section, table_rows
from pydantic import BaseModel, TypeAdapter
from ruamel.yaml import YAML

import vectorark
from vectorark.ablations.variants import PARAMS, load_variants
from vectorark.cli import COMMANDS, main
from vectorark.evaluation.params import Benchmark
from vectorark.model.params import RECIPES, TrainParams
from vectorark.model.readable.params import PAGE, Recipe
from vectorark.model.readable.studies import Study
from vectorark.settings import Settings, Source, load_params
from vectorark.tables.errors import BuildError
from vectorark.understanding.params import StudyParams

SECTIONS = {name: field.annotation for name, field in Settings.model_fields.items() if name != "demo"}
SECTIONS |= {"sources": Source, "A benchmark": Benchmark}
LISTS = {("parameters.md", heading): schema for heading, schema in SECTIONS.items()}
LISTS |= {("readable.md", "Parameters"): Recipe, ("readable.md", "A study"): Study}
LISTS |= {("understandability.md", "Parameters"): StudyParams}
READER = load_benchmark("page")
FIGURES = READER["read_sections"](READER["FIGURES"])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(source):
    return YAML(typ="safe").load(source)


def fields_of(schema, prefix=""):
    """By dotted name."""
    for name, field in schema.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from fields_of(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name, field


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


@each_page
def test_the_stages_parameters_and_library_names_in_the_text_exist(page):
    text, stages = page.read_text(), read(ROOT / "dvc.yaml")["stages"]
    for stage in re.findall(r"(?m)(?:`|^    .*?)dvc repro(?: --[a-z-]+)* ([a-z]+)(?![\w/])", text):
        assert stage in stages
    for heading, key in re.findall(rf"(?:`|-S )({'|'.join(SECTIONS)})\.(?!py|json|arrow|parquet|md)([a-z_]+)", text):
        assert key in SECTIONS[heading].model_fields
    for name in re.findall(r"`(vectorark\.(?!json|format`)[\w.]+)", text):
        assert pkgutil.resolve_name(name)


def test_the_example_of_a_bad_key_is_what_is_said(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    YAML().dump(read(ROOT / "params.yaml") | {"polygonise": {"tolerence": 1}}, tmp_path / "params.yaml")
    with pytest.raises(BuildError) as raised:
        load_params(Settings, "params.yaml")
    assert textwrap.indent(f"error: {raised.value}\n", "    ") in section("parameters.md", "Parameters")


@pytest.mark.parametrize(("page", "heading"), LISTS)
def test_every_parameter_is_listed_with_its_default(page, heading):
    fields, listed = dict(fields_of(LISTS[page, heading])), {}
    for keys, defaults, _ in table_rows(section(page, heading)):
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
            assert anchor in map(READER["anchor_of"], headings)


def test_every_section_of_figures_is_in_the_contents_and_has_a_command_before_its_first_table():
    listed = re.findall(r"(?m)^\| \[.*?\]\(#([\w-]+)\).*\| (?:quick|slow) \|$", section("figures.md", "Figures"))
    assert listed == [part.name for part in FIGURES[1:]]
    assert [part.name for part in FIGURES[1:] if not part.text.split("\n|")[0].count("\n    ")] == []


def test_every_benchmark_is_run_by_figures():
    scripts = {file.stem for file in (ROOT / "benchmarks").glob("*.py") if "__main__" in file.read_text()}
    commands = " ".join(command for part in FIGURES for command in part.commands)
    assert set(re.findall(r"benchmarks/(\w+)\.py", commands)) == scripts - {"quick"}


@pytest.mark.parametrize("command", [line for part in FIGURES for line in part.commands if line.startswith("python ")])
def test_a_benchmark_loads_and_takes_the_arguments_shown(command, monkeypatch):
    class Parsed(BaseException):
        pass

    def parse_and_stop(parser):
        parse(parser, arguments)
        raise Parsed

    expanded = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {command}"], text=True)
    (_, script, *arguments), parse = expanded.splitlines(), argparse.ArgumentParser.parse_args
    assert ".parse_args()" in (ROOT / script).read_text()  # or it would be run whole
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    with pytest.raises(Parsed):
        load_benchmark((ROOT / script).stem, "__main__")

import re
from pathlib import Path

import pytest

from vectorark.polygon.polygonise import DEFAULT_TOLERANCE
from vectorark.raster.params import ViewParams
from vectorark.settings import Settings, Source, load_settings
from vectorark.tables.errors import BuildError

ROOT = Path(__file__).parents[1]
SOURCES = "sources:\n  icons: {path: icons.zip, licence: MIT}\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "params.yaml")

    return load


def test_the_defaults_are_those_of_the_shipped_file_and_of_the_library():
    shipped = load_settings(ROOT / "params.yaml")
    for_new_projects = {"render": {"tracer": ViewParams().tracer}, "evaluate": {"learned": True}}
    assert shipped == Settings(sources=shipped.sources, demo=shipped.demo, **for_new_projects)
    assert shipped.polygonise.tolerance == DEFAULT_TOLERANCE


def test_numbers_are_read_as_dvc_reads_them(load):
    settings = load(f"{SOURCES}train: {{learning_rate: 1e-4}}\npolygonise: {{tolerance: 1}}\n")
    assert (settings.train.learning_rate, settings.polygonise.tolerance) == (0.0001, 1.0)


def test_a_file_saved_on_windows(load):
    assert load(SOURCES.replace("\n", "\r\n"), "utf-8-sig") == load(SOURCES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("polygonise: {tolerence: 1}", "polygonise.tolerence: unknown key; did you mean tolerance?"),
        ("polygonize: {}", "polygonize: unknown key; did you mean polygonise?"),
        ("ingest: {zzz: 1}", "ingest.zzz: unknown key; use shard_rows"),
        ("  more: {path: a, license: MIT}", "sources.more.license: unknown key; did you mean licence?"),
        ("  more: {path: a}", "sources.more.licence: Field required"),
        ("  a.b: {path: a, licence: MIT}", "sources.a.b: a name may hold only letters, digits, _ and -"),
        ("  ICONS: {path: a, licence: MIT}", "differ only in case"),
        ("render: {views: -1}", "render.views: Input should be greater than or equal to 1, not -1"),
        ("polygonise: {tolerance: .nan}", "polygonise.tolerance: Input should be a finite number"),
        ("render: {views: true}", "render.views: Input should be a valid integer, not True"),
        ("curate: {max_tokens: '8,192'}", "curate.max_tokens: Input should be a valid integer, not '8,192'"),
        ("curate: {medium_from: 900}", "curate: medium_from (900) is above hard_from"),
        ("demo: {feather: 3}", "demo.feather: Input should be 'lucide', 'heroicons' or 'openmoji'"),
        ("curate: {max_tokens: 1, max_tokens: 2}", 'found duplicate key "max_tokens"'),
        ("curate: [", "line 3"),
    ],
)
def test_a_mistake_is_named(text, message, load):
    with pytest.raises(BuildError, match=re.escape(message)):
        load(SOURCES + text)


def test_all_mistakes_are_named_at_once(load):
    with pytest.raises(BuildError, match=r"(?s)sources: .*at least 1.*train\.step: .*steps"):
        load("sources: {}\ntrain: {step: 1}")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hub": "a/b"}, "git ls-remote https://huggingface.co/datasets/a/b main"),
        ({"hub": "a/b", "revision": "main"}, "set `revision` to a commit's 40 digits"),
        ({"hub": "a/b", "revision": "c0ffee0"}, "set `revision` to a commit's 40 digits"),
        ({"hub": "https://huggingface.co/datasets/a/b", "revision": "a" * 40}, "OWNER/NAME"),
        ({"hub": "a/b", "revision": "a" * 40, "path": "icons"}, "path: .vectorark/hub"),
        ({"revision": "a" * 40}, "need `hub`"),
        ({"path": "gs://bucket/icons"}, "must be local or s3://"),
    ],
)
def test_a_source_that_is_not_pinned_or_cannot_be_reached_is_refused_with_the_remedy(keys, message):
    with pytest.raises(ValueError, match=message):
        Source(**{"path": ".vectorark/hub", "licence": "MIT", **keys})


def test_a_file_that_names_no_tracer_keeps_vtracer(tmp_path):
    (tmp_path / "params.yaml").write_text("sources: {a: {path: a, licence: MIT}}\nrender: {seed: 1}")
    assert load_settings(tmp_path / "params.yaml").render.tracer == "vtracer"

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vectorark.tables.errors import BuildError
from vectorark.tables.inputs import Wanted
from vectorark.tables.sources import read_source


def write(name, table):
    if name.endswith(".parquet"):
        pq.write_table(table, name, row_group_size=2)
    elif name.endswith((".arrow", ".feather")):
        with (pa.ipc.new_stream if name.endswith(".arrow") else pa.ipc.new_file)(name, table.schema) as writer:
            writer.write_table(table, max_chunksize=2)
    else:
        text = "".join(json.dumps(row) + "\n" for row in table.to_pylist()).encode()
        Path(name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    return name


FORMATS = ["t.parquet", "t.arrow", "t.feather", "t.jsonl", "t.jsonl.gz"]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("column", ["Svg", "svg", "svg_code"])
def test_each_row_is_one_input(name, column, outcomes):
    table = pa.table({"Filename": ["b", "a", None, "a", "c"], column: ["<é/>", None, "x", "y", " " * 100_001]})
    assert outcomes(write(name, table)) == [
        ("a", "empty-file"),
        ("a", b"y"),
        ("b", "<é/>".encode()),
        ("c", "too-large"),
        ("row-3", b"x"),
    ]


@pytest.mark.parametrize("name", ["t.parquet", "t.arrow"])
@pytest.mark.parametrize(
    "cells",
    [pa.array(["x", None], kind) for kind in (pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())]
    + [pa.array(["x", None]).dictionary_encode(), pa.array([{"bytes": b"x", "path": "x.svg"}, None])],
    ids=lambda cells: str(cells.type),
)
def test_any_type_that_holds_text(name, cells, outcomes):
    assert outcomes(write(name, pa.table({"svg": cells}))) == [("row-1", b"x"), ("row-2", "empty-file")]


def test_text_that_is_not_utf8_keeps_its_bytes(outcomes):
    table = pa.table({"svg": pa.array([b"caf\xe9"]).view(pa.string())})
    assert outcomes(write("t.arrow", table)) == [("row-1", b"caf\xe9")]


@pytest.mark.parametrize("name", FORMATS)
def test_the_columns_can_be_chosen_and_a_missing_one_is_named(name, outcomes):
    write(name, pa.table({"id": [1], "code": [7], "markup": ["x"]}))
    assert outcomes(name, columns=("markup",), key="code") == [("7", b"x")]
    assert outcomes(name, columns=("code",)) == [("1", "not-svg")]
    with pytest.raises(BuildError, match="no column is called svg or svg_code; the table has 'id', 'code', 'markup'"):
        outcomes(name)
    with pytest.raises(BuildError, match="no column is called title"):
        outcomes(name, columns=("markup",), key="title")


@pytest.mark.parametrize(
    "text",
    [
        b'\xef\xbb\xbf{"svg": "a"}\r\n{"svg": "b"}\r\n',
        b'\n{"svg": "a"}\n \n\n{"svg": "b"}',
        b'{"svg": "a"},\n{"svg": "b"},\n',
        b'{"svg": "a"}\r{"SVG": "b"}\r',
        b'{"svg": "a"}\n\xef\xbb\xbf{"svg": "b"}\n\x1a',
    ],
)
def test_json_lines_as_people_save_them(text, outcomes):
    Path("t.jsonl").write_bytes(text)
    assert outcomes("t.jsonl") == [("row-1", b"a"), ("row-2", b"b")]


def test_a_bad_line_costs_one_row(outcomes):
    lines = ['{"svg": "cut', "[1]", '{"other": 1}', '{"svg": "\\ud800"}', "[" * 9999, "x" * 2_000_000, '{"svg": "a"}']
    Path("t.jsonl").write_text("\n".join(lines))
    assert [outcome for _, outcome in outcomes("t.jsonl")] == ["unreadable"] * 5 + ["too-large", b"a"]


def test_utf16_json_lines_are_refused_by_name(outcomes):
    Path("t.jsonl").write_text('{"svg": "a"}\n', "utf-16")
    with pytest.raises(BuildError, match="this file is UTF-16"):
        outcomes("t.jsonl")


@pytest.mark.parametrize("name", ["t.parquet", "t.arrow", "t.feather", "t.jsonl.gz"])
def test_a_half_copied_table_stops_the_build(name, outcomes):
    path = Path(write(name, pa.table({"svg": ["abcdefgh" * 9] * 5})))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(BuildError, match=f"{name} cannot be read"):
        outcomes(name)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("cells", "expected"), [([" MIT", None], ["MIT", None]), ([["MIT", "ISC"], []], ["MIT AND ISC", None])]
)
def test_a_row_may_have_its_own_licence(name, cells, expected):
    file, wanted = Path(write(name, pa.table({"svg": ["a", "b"], "Terms": cells}))), Wanted((".svg",), ("svg",), 99)
    assert [found.licence for found in read_source(file, replace(wanted, licence="terms"), Path())] == expected
    with pytest.raises(BuildError, match=r"no column is called licence; .*`licence_column`"):
        list(read_source(file, replace(wanted, licence="licence"), Path()))

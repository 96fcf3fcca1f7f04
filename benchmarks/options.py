"""The command lines of the benchmarks beside this module. docs/figures.md has the ones that made its figures."""

import argparse
from pathlib import Path


def parser_of(doc: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)


def corpus_parser(doc: str, files: int | None = None, sheets: bool = False) -> argparse.ArgumentParser:
    parser = parser_of(doc)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS", help="a zip or a folder of SVGs")
    parser.add_argument("--files", type=int, default=files, help=f"a seeded sample of each corpus ({files or 'all'})")
    if sheets:
        parser.add_argument("--sheets", type=Path, metavar="FOLDER", help="where to write contact sheets")
    return parser


def training_parser(doc: str) -> argparse.ArgumentParser:
    parser = parser_of(doc)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("params", nargs="*", type=_pair, metavar="KEY=VALUE", help="as under `train` in params.yaml")
    return parser


def _pair(word: str) -> tuple[str, str]:
    key, value = word.split("=")
    return key, value

"""Gather a study's trials into a table."""

import sys
from pathlib import Path

from vectorark.model.readable.studies import Study, write_table
from vectorark.settings import load_params
from vectorark.tables.errors import reported

if __name__ == "__main__":
    with reported():
        params, trials, report = map(Path, sys.argv[1:])
        write_table(load_params(Study, params), trials, report)

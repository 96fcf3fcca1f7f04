"""Gather every variant's scores into one table."""

from pathlib import Path

from vectorark.ablations.table import write_table
from vectorark.ablations.variants import load_variants
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        write_table(load_variants(), Path("reports/ablations.json"), Path("reports/ablations.md"))

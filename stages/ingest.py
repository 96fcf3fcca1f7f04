"""Pack one source's files, table rows or glyphs into shards."""

import sys

from vectorark.pipeline.sources import ingest
from vectorark.pipeline.stage import run_stage

if __name__ == "__main__":
    with run_stage("ingest") as stage:
        source = sys.argv[1]
        shards = ingest(stage, source, suffixes=(".svg", ".svgz"), columns=("svg", "svg_code"), fonts=True)
        stage.write(f"data/ingested/{source}", shards)

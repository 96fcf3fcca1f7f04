"""Ask a chat model the SHAPES questions about each writer's SVG code."""

import sys
from pathlib import Path

from vectorark.settings import load_params
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc
from vectorark.understanding.params import StudyParams
from vectorark.understanding.study import run_study, table_of

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        params, report, *changes = sys.argv[1:]
        replies = Path(".vectorark/replies.sqlite")
        print(*table_of(run_study(load_params(StudyParams, params, changes), Path(report), replies)), sep="\n")

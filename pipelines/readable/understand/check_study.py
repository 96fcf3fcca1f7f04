"""Check the parameters, and note whether the study's code has changed."""

import sys
from pathlib import Path

from vectorark.model.readable.stage import write_code_versions
from vectorark.pipeline.installed import link_installation
from vectorark.settings import load_params
from vectorark.tables.errors import BuildError, reported
from vectorark.understanding.params import StudyParams

if __name__ == "__main__":
    with reported():
        params, versions = map(Path, sys.argv[1:])
        if not Path(shapes := load_params(StudyParams, params).shapes).exists():
            raise BuildError(f"{shapes} does not exist; set `shapes` in {params} to the SHAPES files")
        link_installation()
        write_code_versions([Path(__file__).with_name("ask_questions.py")], versions)

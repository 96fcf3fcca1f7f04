"""Render one variant's views with the project's own render stage, and train on them."""

import runpy
import sys

from vectorark.ablations.checkpoints import train_variant
from vectorark.ablations.variants import load_variant
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        train_variant(load_variant(sys.argv[1]), runpy.run_path("stages/render.py")["render"])

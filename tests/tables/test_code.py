from importlib.metadata import version
from pathlib import Path

import pytest

from vectorark.tables.code import code_of

ROOT = Path(__file__).parents[2]


def test_imports_are_followed_into_functions_neighbours_and_the_library(tmp_path):
    (tmp_path / "helper.py").write_text("def later():\n    try:\n        import cv2\n    except: import no_such_tool")
    (tmp_path / "unused.py").write_text("import lxml")
    (tmp_path / "stage.py").write_text("import json, helper\nfrom vectorark.svg import affine")
    code = code_of(tmp_path / "stage.py")
    assert list(code.project) == ["helper.py", "stage.py"]
    assert list(code.library) == ["kernels/__init__.py", "kernels/compiler.py", "svg/affine.py"]
    assert code.tools["opencv-python-headless"] == version("opencv-python-headless")
    assert code.tools["numba"] == version("numba")
    assert code.tools["no_such_tool"] is None
    assert not {"json", "lxml"} & code.tools.keys()


@pytest.mark.parametrize("stage", ["ingest", "normalise", "polygonise", "curate", "render"])
def test_a_data_stage_depends_on_neither_the_model_nor_the_scheduler(stage):
    code = code_of(ROOT / f"stages/{stage}.py")
    assert not {"torch", "transformers", "ray"} & code.tools.keys()
    assert not [name for name in code.library if name.startswith(("model/", "cli/", "tables/cluster"))]

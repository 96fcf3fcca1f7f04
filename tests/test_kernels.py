import os
import shutil
import subprocess
import sys

CALLEE = "from vectorark.kernels import inner\n\n@inner\ndef step(x):\n    return x + {}\n"
CALLER = """from callee import step
from constants import FACTOR
from vectorark.kernels import kernel

@kernel
def run(x):
    return step(x) * FACTOR
"""


def test_machine_code_is_shared_between_copies_and_never_stale(tmp_path):
    def run(folder):
        code = "from caller import run; print(run(1), len(run.compiled.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=environment, text=True).split()

    one = tmp_path / "one"
    one.mkdir()
    for name, source in {"callee": CALLEE.format(1), "caller": CALLER, "constants": "FACTOR = 10"}.items():
        (one / f"{name}.py").write_text(source)
    assert run(one) == ["20", "0"]
    assert run(shutil.copytree(one, tmp_path / "other", copy_function=shutil.copyfile)) == ["20", "1"]
    (one / "callee.py").write_text(CALLEE.format(2))
    assert run(one) == ["30", "0"]
    (one / "constants.py").write_text("FACTOR = 100")
    assert run(one) == ["300", "0"]


def test_numba_is_not_imported_until_a_kernel_is_called():
    code = "import sys, vectorark.raster.views, vectorark.svg.normalise; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

import os
import pickle
import shutil
import subprocess
import sys

import cloudpickle

from vectorark.kernels import kernel
from vectorark.raster.pixels import contrast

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


def test_processes_that_start_together_compile_once(tmp_path):
    for name, source in {"callee": CALLEE.format(1), "caller": CALLER, "constants": "FACTOR = 10"}.items():
        (tmp_path / f"{name}.py").write_text(source)
    code = "from caller import run\nstats = run.compiled.stats\nprint(flush=True); input(); run(1)\n"
    code += "print(len(stats.cache_hits))"
    options = {"cwd": tmp_path, "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}, "text": True}
    both = [subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1, **options) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    assert sorted(process.communicate()[0].strip() for process in both) == ["0", "1"]


def test_a_kernel_may_call_itself_with_other_types(tmp_path):
    (tmp_path / "halves.py").write_text(
        "from vectorark.kernels import kernel\n\n@kernel\ndef halves(x):\n"
        "    if x < 1:\n        return 0.0\n    return 1 + halves(x / 2)\n\nprint(halves(8))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert subprocess.check_output([sys.executable, tmp_path / "halves.py"], env=environment, timeout=300) == b"4.0\n"


def test_only_the_librarys_kernels_keep_their_machine_code_in_a_worker():
    @kernel
    def double(x):
        return 2 * x

    sent, ours = pickle.loads(cloudpickle.dumps((double, contrast)))
    assert (sent(4), sent.compiled.stats.cache_path) == (8, None)
    assert ours is contrast


def test_numba_is_not_imported_until_a_kernel_is_called():
    code = "import sys, vectorark.raster.views, vectorark.svg.normalise; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

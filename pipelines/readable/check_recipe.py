"""Check the parameters before any work, and note which scripts' code has changed."""

from pathlib import Path

from vectorark.model.extra import require_train_extra
from vectorark.model.readable.stage import run_stage, write_code_versions
from vectorark.pipeline.installed import link_installation

if __name__ == "__main__":
    with run_stage() as (_, [versions]):
        require_train_extra("the readable-SVG generator", "use `vectorark vectorize`", ("torch", "safetensors"))
        link_installation()
        write_code_versions(Path(__file__).parent.glob("*.py"), versions)

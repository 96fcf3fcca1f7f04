"""Torch and transformers are optional: building data needs neither."""

from importlib.util import find_spec

from vectorark.tables.errors import BuildError


def require_train_extra() -> None:
    if missing := [name for name in ("torch", "transformers") if find_spec(name) is None]:
        raise BuildError(
            f"this stage needs {' and '.join(missing)}: install the `train` extra (pip install 'vectorark[train]', "
            "or '.[train]' in a checkout), or build the dataset alone with `dvc repro render`"
        )

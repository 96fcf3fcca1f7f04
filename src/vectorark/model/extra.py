"""Torch and transformers are optional: building data needs neither."""

from importlib.util import find_spec

from vectorark.tables.errors import BuildError


def require_train_extra(
    user: str = "this stage",
    instead: str = "build the dataset alone with `dvc repro render`",
    packages: tuple[str, ...] = ("torch", "transformers"),
) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise BuildError(
            f"{user} needs {' and '.join(missing)}: install the `train` extra (pip install 'vectorark[train]', "
            f"or '.[train]' in a checkout), or {instead}"
        )

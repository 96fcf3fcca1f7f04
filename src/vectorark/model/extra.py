"""Torch and transformers are optional: building data needs neither."""

import shlex
import sys
from importlib.util import find_spec

from vectorark.tables.errors import BuildError

TRAINING = ("torch", "transformers", "dvclive", "peft")


def require_train_extra(
    user: str = "this stage",
    instead: str = "build the dataset alone with `dvc repro render`",
    packages: tuple[str, ...] = TRAINING[:2],
) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        names = " and ".join(filter(None, [", ".join(missing[:-1]), missing[-1]]))
        # This environment's own pip adds the extra to what is installed. Another would look for it on an index.
        command = shlex.join([sys.executable, "-m", "pip", "install", "vectorark[train]"])
        raise BuildError(f"{user} needs {names}: install the `train` extra with `{command}`, or {instead}")


def training_obstacle() -> str | None:
    """What would stop plain `dvc repro` once the dataset is built."""
    try:
        require_train_extra("training", packages=TRAINING)
    except BuildError as error:
        return str(error)
    return None

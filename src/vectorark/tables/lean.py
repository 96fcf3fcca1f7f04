"""Keep out of a build's processes a large import that they have no use for."""

import sys

import pyarrow as pa


class _NoPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def spare_pandas() -> None:
    """pyarrow imports pandas to ask whether its first list is a Series, which takes 0.2 s and 50 MB.

    Finding none, it does not look again until it is asked for a DataFrame.
    """
    sys.meta_path.insert(0, finder := _NoPandas())  # type: ignore[arg-type]
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)  # type: ignore[arg-type]

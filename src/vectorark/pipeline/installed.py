"""Show DVC the installed code. DVC can depend only on paths, and these are the same in every project."""

import sysconfig
from pathlib import Path

LINKS = Path(".vectorark/installed")


def link_installation() -> None:
    LINKS.mkdir(parents=True, exist_ok=True)
    targets = {"library": Path(__file__).parents[1], "packages": Path(sysconfig.get_path("purelib"))}
    for name, target in targets.items():
        # What lies inside the project is linked by a relative path, which stays right when the project is moved.
        inside = target.is_relative_to(Path.cwd())
        (LINKS / name).unlink(missing_ok=True)
        (LINKS / name).symlink_to("../.." / target.relative_to(Path.cwd()) if inside else target)

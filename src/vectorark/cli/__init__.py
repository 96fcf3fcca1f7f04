"""The `vectorark` command."""

from importlib import import_module

import click

COMMANDS = ("init", "convert", "vectorize", "score", "report", "lineage", "audit", "diff", "gc", "takedown", "retrain")


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vectorark")
def main() -> None:
    """Build datasets for image vectorization, and vectorize images."""

"""The `vectorark` command."""

from importlib import import_module

import click

COMMANDS = {
    "init": "Make a git and DVC project.",
    "convert": "Convert SVG files to polygons, outlines or normal form.",
    "vectorize": "Turn images into editable SVG.",
    "score": "Score a folder of SVGs against references.",
    "report": "Write the project's HTML report.",
    "lineage": "Show where a row came from, or what became of a file.",
    "audit": "Check a finished build.",
    "diff": "Show the rows that differ between two builds.",
    "gc": "Free the store of what nothing refers to.",
    "takedown": "Exclude a drawing and its copies for good.",
    "retrain": "Rebuild, train, and promote the model if it is no worse.",
}


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vectorark")
def main() -> None:
    """Build datasets for image vectorization, and vectorize images."""

"""`vectorark retrain`: the command that a scheduler runs."""

import click

from vectorark.cli.project import in_project


@click.command()
@click.option("--from-current", is_flag=True, help="Start from the promoted model, if there is one.")
@click.option("--push", is_flag=True, help="End with `dvc push` and `git push`.")
@click.option("--allow-shrink", is_flag=True, help="Go on though a source has shrunk past retrain.max_shrink.")
@click.option("--force", is_flag=True, help="Go on though nothing is new.")
def retrain(**options: bool) -> None:
    """Rebuild, train, and promote the new model if it is no worse. Safe under cron."""
    from vectorark.retraining import run

    with in_project():
        run.retrain(**options)

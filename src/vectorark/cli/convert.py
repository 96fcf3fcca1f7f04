"""`vectorark convert`: single files through the data stages, with no project."""

from collections.abc import Sequence
from pathlib import Path

import click

from vectorark.cli.paths import UserPath
from vectorark.polygon.tolerance import DEFAULT_TOLERANCE, MAX_TOLERANCE, MIN_TOLERANCE
from vectorark.scoring.matching import SVGS

SUFFIXES = {"normal": ".svg", "polygons": ".txt", "rounded": ".svg", "outline": ".png"}


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=UserPath(readable=False))
@click.option("--to", "form", required=True, type=click.Choice(list(SUFFIXES)), help="What to write.")
@click.option("--out", required=True, type=UserPath(file_okay=False), help="The folder to write to.")
@click.option(
    "--tolerance",
    type=click.FloatRange(MIN_TOLERANCE, MAX_TOLERANCE),
    default=DEFAULT_TOLERANCE,
    show_default=True,
    help="The furthest that polygons may stray, in the 128 frame.",
)
def convert(paths: Sequence[Path], form: str, out: Path, tolerance: float) -> None:
    """Convert SVG files, or folders of them.

    \b
    normal    flat paths in plain colours, on the input's own page
    polygons  the rounded-polygon text
    rounded   that text decoded again and painted, on the input's own page
    outline   the 448 px outline that the model sees
    """
    from vectorark.cli.files import Output, process_files
    from vectorark.tables.local import Load

    def work(file: Path) -> Output:
        return Output(_convert(form, tolerance, file))

    process_files(work, paths, SVGS, out, SUFFIXES[form], Load())


def _convert(form: str, tolerance: float, file: Path) -> bytes:
    from vectorark import api

    drawing = api.normalise(file)
    if form == "normal":
        return api.to_svg(drawing).encode()
    if form == "outline":
        from vectorark.raster.outline import draw_outline
        from vectorark.raster.params import ViewParams
        from vectorark.raster.png import encode_png

        return encode_png(draw_outline(drawing, ViewParams()))
    text = api.to_polygons(drawing, tolerance)
    return (api.from_polygons(text, drawing) if form == "rounded" else f"{text}\n").encode()

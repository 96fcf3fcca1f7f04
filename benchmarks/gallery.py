"""The README's picture: three damaged Twemoji, each beside VTracer's result and ours."""

from pathlib import Path

from corpora import read_corpus
from options import parser_of
from PIL import Image, ImageDraw
from vectorize import SYSTEMS, drawn

from vectorark.evaluation.inputs import input_of
from vectorark.metrics.elements import Elements

NAMES = "1f98a", "1f680", "1f4c5"
CELL, CAPTION = 300, 26


def main():
    parser = parser_of(__doc__)
    parser.add_argument("twemoji", type=Path)
    parser.add_argument("picture", type=Path, help="the PNG to write")
    options = parser.parse_args()
    files = {Path(name).stem: svg for name, svg in read_corpus(options.twemoji)}
    sheet = Image.new("RGB", (3 * CELL, len(NAMES) * (CELL + CAPTION)), "white")
    for row, name in enumerate(NAMES):
        image = input_of(files[name], "damaged")
        cells = [(Image.fromarray(image).resize((2 * CELL,) * 2, Image.Resampling.NEAREST), "input, enlarged")]
        for system in "vtracer", "vectorark":
            svg = SYSTEMS[system](image).encode()
            cells.append((Image.fromarray(drawn(svg, 2 * CELL)), f"{system}: {Elements(svg).segments():,} segments"))
        for column, (picture, caption) in enumerate(cells):
            left, top = column * CELL, row * (CELL + CAPTION)
            sheet.paste(picture.crop((CELL // 8, CELL // 4, CELL // 8 + CELL - 6, CELL // 4 + CELL)), (left, top))
            ImageDraw.Draw(sheet).text((left + 4, top + CELL + 3), caption, "black", font_size=16)
    sheet.quantize(255, dither=Image.Dither.NONE).save(options.picture, optimize=True)


if __name__ == "__main__":
    main()

"""Contact sheets, for the benchmarks beside this module."""

import math

from PIL import Image, ImageDraw

CAPTION, GAP = 16, 8  # pixels


def write_sheet(file, tiles, columns):
    """Each tile is a caption and a picture. The pictures have one size."""
    if not tiles:
        return
    height, width = tiles[0][1].shape[:2]
    width, height = width + GAP, height + CAPTION + GAP
    sheet = Image.new("RGB", (columns * width, math.ceil(len(tiles) / columns) * height), "#ebebeb")
    for place, (caption, picture) in enumerate(tiles):
        left, top = place % columns * width, place // columns * height
        ImageDraw.Draw(sheet).text((left + 2, top + 2), caption.encode(errors="replace").decode(), "black")
        sheet.paste(Image.fromarray(picture), (left, top + CAPTION))
    file.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(file)

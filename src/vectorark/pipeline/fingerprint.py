"""A picture's fingerprint: how much boundary between colours lies near each point of a grid.

Which colours they are does not count, nor how the picture is divided into paths, fills and strokes. This is version 1.
Takedown lists and checkpoints of format 1 hold it for good, so a better fingerprint must be added beside it.
"""

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.svg.drawing import FRAME, Drawing, Geometry
from vectorark.svg.geometry.edges import paint_edges
from vectorark.svg.geometry.scan import SUBPIXELS, spans

_SIZE = 256  # pixels a side
_BAND = 4  # pixel rows whose boundaries are counted together
_FLATNESS = 0.1  # frame units
_GAIN = 12


def _tents(points: int, samples: int) -> Array:
    """(points, samples) whole weights out of 256, falling from each point of the grid to nothing at the next."""
    places = (np.arange(samples) + 0.5) / samples * (points - 1)
    return np.rint(256 * (1 - np.abs(places - np.arange(points)[:, None])).clip(min=0))


# The fine grid tells drawings apart. The coarse one varies more between them, which lets an index prune.
_GRIDS = [(_tents(points, _SIZE // _BAND), _tents(points, _SIZE).T, floor) for points, floor in ((4, 4), (12, 2))]


def fingerprint(drawing: Drawing) -> bytes:
    """Of a drawing in the 128 frame: for each grid, direction and point, GAIN · (√(length + floor²) − floor).

    The root allows more change where there is more detail; the floor keeps a speck from counting for much.
    """
    counts, parts = _boundaries(_colours(drawing.geometry, drawing.paints)), []
    for down, across, floor in _GRIDS:
        # Sums of whole numbers, so no processor rounds them.
        lengths = down @ counts @ across * (FRAME / _SIZE / 256**2)
        parts.append(_GAIN * (np.sqrt(lengths.ravel() + floor**2) - floor))
    return np.concatenate(parts).clip(max=255).astype(np.uint8).tobytes()


@kernel
def _colours(geometry: Geometry, paints: Array) -> Array:
    """A number for the colour at each pixel's centre. A translucent paint mixes its number with the one below."""
    pixels, scale = np.zeros((_SIZE, _SIZE), np.uint32), _SIZE / FRAME
    for shape in range(len(paints)):
        for stroke in (False, True):
            rgba = paints[shape].stroke if stroke else paints[shape].fill
            if rgba[3]:
                colour = rgba[0] + rgba[1] * 2**8 + rgba[2] * 2**16 + rgba[3] * 2**24
                below = 0 if rgba[3] == 255 else 31
                runs = spans(paint_edges(geometry, shape, paints, stroke, _FLATNESS), False, scale, scale, _SIZE, _SIZE)
                for i in range(len(runs)):
                    left, right = (runs[i, 1] + SUBPIXELS // 2) >> 8, (runs[i, 2] + SUBPIXELS // 2) >> 8
                    run = pixels[runs[i, 0], left:right]
                    for x in range(len(run)):
                        run[x] = run[x] * below + colour
    return pixels


@kernel
def _boundaries(pixels: Array) -> Array:
    """By band and column, how many pixels differ from the next one across, and how many from the next one down."""
    counts = np.zeros((2, _SIZE // _BAND, _SIZE))
    for y in range(_SIZE - 1):
        row, under, across, down = pixels[y], pixels[y + 1], counts[0, y // _BAND], counts[1, y // _BAND]
        for x in range(_SIZE - 1):
            across[x] += row[x] != row[x + 1]
        for x in range(_SIZE):
            down[x] += row[x] != under[x]
    return counts

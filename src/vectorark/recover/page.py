"""The colour of the page that a picture's shapes lie on."""

import numpy as np

from vectorark.kernels import Array

_BAND = 64  # the border is this part of the shorter side: within the frame's padding
_SAMPLES = 256
_SAME_COLOUR = 12  # the most that a channel may differ, of 255


def page_colour(rgba: Array) -> Array:
    """The commonest colour along the border, as uint8 RGBA; all 0 if it, or much of the picture, is not opaque."""
    band = max(min(rgba.shape[:2]) // _BAND, 1)
    sides = rgba[:band], rgba[-band:], rgba[:, :band], rgba[:, -band:]
    border = np.concatenate([side.reshape(-1, 4) for side in sides])
    border = border[np.linspace(0, len(border) - 1, _SAMPLES).astype(int)].astype(np.int16)
    alike = np.abs(border[:, None] - border).max(axis=2) <= _SAME_COLOUR
    colour = np.median(border[alike[alike.sum(axis=1).argmax()]], axis=0).round().astype(np.uint8)
    return colour if colour[3] == 255 and np.mean(rgba[::3, ::3, 3] < 250) < 0.001 else np.zeros(4, np.uint8)

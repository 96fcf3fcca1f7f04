"""Pictures as they are stored."""

import cv2
import numpy as np

from vectorark.kernels import Array


def encode_png(image: Array) -> bytes:
    """Grey or RGB. Row filters only break up an outline's white runs: without them it is smaller and sooner written."""
    if image.ndim == 3:
        return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()
    return cv2.imencode(".png", image, [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE])[1].tobytes()


def decode_png(png: bytes) -> Array:
    """As RGB."""
    if (rgb := cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)) is None:
        raise ValueError("the PNG is damaged")
    return rgb

import numpy as np
import pytest
import vtracer

from vectorark.raster.trace import TraceError, trace_mask, vtracer_svg


def test_parts_and_holes_come_back_in_the_masks_coordinates():
    mask = np.zeros((30, 43), bool)
    mask[2:20, 3:25], mask[6:12, 8:16], mask[22:30, 33:43] = True, False, True
    boxes = sorted([*polygon.min(axis=0), *polygon.max(axis=0)] for polygon in trace_mask(mask))
    assert boxes == [[3, 2, 25, 20], [8, 6, 16, 12], [33, 22, 43, 30]]


def test_the_baseline_is_vtracer_at_its_defaults(picture):
    rgb = picture('<circle cx="64" cy="64" r="40" fill="red"/>', 64)
    pixels = [(*pixel, 255) for pixel in rgb.reshape(-1, 3).tolist()]
    assert vtracer_svg(rgb) == vtracer.convert_pixels_to_svg(pixels, (64, 64))


def test_a_panic_becomes_an_exception():
    rows, columns = np.indices((400, 400))
    with pytest.raises(TraceError, match="overflow"):
        trace_mask((rows + columns) % 2 == 0)  # more parts than VTracer can number


def test_an_interrupt_is_not_mistaken_for_a_panic(monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(vtracer, "convert_raw_image_to_svg", interrupt)
    with pytest.raises(KeyboardInterrupt):
        trace_mask(np.ones((4, 4), bool))

"""Which fills and strokes can be seen, found front to back on a bitmap of what is covered already."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import FRAME, Geometry
from vectorark.svg.geometry.edges import paint_edges
from vectorark.svg.geometry.scan import SUBPIXELS, spans

SAMPLES = 1024  # each way across the frame


@inner
def _shows(covered: Array, runs: Array, opaque: bool) -> bool:
    """Whether the runs reach a sample not yet covered. A run too thin to hold one is judged by its neighbour."""
    shows = False
    for i in range(len(runs)):
        row, first, last = runs[i, 0], (runs[i, 1] + SUBPIXELS // 2) >> 8, (runs[i, 2] + SUBPIXELS // 2) >> 8
        covers, last = opaque and last > first, max(last, first + 1)
        for word in range(first >> 5, ((last - 1) >> 5) + 1):
            bits = (1 << min(last - 32 * word, 32)) - (1 << max(first - 32 * word, 0))
            shows |= (bits & ~covered[row, word]) != 0
            if covers:
                covered[row, word] |= bits
    return shows


@kernel
def visible_paint(geometry: Geometry, paints: Array, covering: bool) -> Array:
    """For each shape, whether its fill shows and whether its stroke does. Without `covering`, nothing hides another."""
    covered, visible = np.zeros((SAMPLES, SAMPLES // 32 + 1), np.int64), np.zeros((len(paints), 2), np.bool_)
    for shape in range(len(paints) - 1, -1, -1):
        for stroke in (True, False):
            alpha = paints[shape].stroke[3] if stroke else paints[shape].fill[3]
            if alpha:
                edges = paint_edges(geometry, shape, paints, stroke, 0.02)
                runs = spans(edges, False, SAMPLES / FRAME, SAMPLES / FRAME, SAMPLES, SAMPLES)
                area = 0.0
                for e in range(len(edges)):
                    area += (edges[e, 0] + edges[e, 2]) * (edges[e, 3] - edges[e, 1]) / 2
                between_lines = len(runs) == 0 and abs(area) > 1e-3
                visible[shape, int(stroke)] = _shows(covered, runs, covering and alpha == 255) or between_lines
    return visible

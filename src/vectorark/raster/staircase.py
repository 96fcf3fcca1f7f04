"""Turn a chain of cracks, which runs along the pixel grid, into a smooth line that stays within half a pixel of it."""

from vectorark.kernels import Array, inner

DX, DY, LENGTH = range(3)  # of a straight run of cracks
X, Y, FREE = range(3)  # of a point; smoothing moves it only if it is free
CORNER_RUN = 3  # two runs this long meet at a corner, not at a step of a slope
RAMP_GROWTH = 2  # a step is spread over at most this many times the run beyond it, so a long side stays straight
PASSES = 3


@inner
def put_chain(lines: Array, count: int, runs: Array, x: int, y: int, closed: bool, points: Array) -> int:
    """Append the lines of the chain that starts at (x, y), and return their new count. `points` is room to work in."""
    size = _put_points(points, runs, x, y, closed)
    for _ in range(PASSES):
        _relax(points, size)
    last = 0
    for end in range(1, size + closed):
        at = end if end < size else 0
        if end - last == 2 or end == size + closed - 1 or not points[at, FREE]:
            lines[count, 0], lines[count, 1] = points[last, X], points[last, Y]
            lines[count, 2], lines[count, 3] = points[at, X], points[at, Y]
            last, count = end, count + 1
    return count


@inner
def _put_points(points: Array, runs: Array, x: int, y: int, closed: bool) -> int:
    """The middle of each crack, leaning towards the middles of the steps beside it; and the ends and corners, fixed."""
    size = 0
    for run in range(len(runs)):
        dx, dy, length = runs[run, DX], runs[run, DY], runs[run, LENGTH]
        before, after = run - 1, run + 1 if run + 1 < len(runs) else 0
        if (run == 0 and not closed) or min(length, runs[before, LENGTH]) >= CORNER_RUN:
            size = _put(points, size, x, y, False)
        back, on = _ramp(runs, run, -1, closed), _ramp(runs, run, 1, closed)
        for crack in range(length):
            along = crack + 0.5
            behind, ahead = max(1 - along / back, 0.0) / 2, max(1 - (length - along) / on, 0.0) / 2
            lean_x = ahead * runs[after, DX] - behind * runs[before, DX]
            lean_y = ahead * runs[after, DY] - behind * runs[before, DY]
            size = _put(points, size, x + dx * along + lean_x, y + dy * along + lean_y, True)
        x, y = x + dx * length, y + dy * length
    return size if closed else _put(points, size, x, y, False)


@inner
def _ramp(runs: Array, run: int, side: int, closed: bool) -> float:
    """How far into a run the one-pixel step on this side of it is felt. Half a pixel moves no crack's middle."""
    step, beyond, count = run + side, run + 2 * side, len(runs)
    if not (closed or 0 <= step < count) or runs[step % count, LENGTH] > 1:
        return 0.5
    if not (closed or 0 <= beyond < count):
        return min(runs[run, LENGTH] / 2, RAMP_GROWTH)
    if runs[beyond % count, DX] != runs[run, DX] or runs[beyond % count, DY] != runs[run, DY]:
        return 0.5  # the tip of a hairline
    return min(runs[run, LENGTH] / 2, RAMP_GROWTH * runs[beyond % count, LENGTH])


@inner
def _put(points: Array, size: int, x: float, y: float, free: bool) -> int:
    points[size, X], points[size, Y], points[size, FREE] = x, y, free
    return size + 1


@inner
def _relax(points: Array, size: int) -> None:
    """Each free point becomes (before + 2 · itself + after) / 4."""
    for axis in (X, Y):
        before = points[size - 1, axis]
        points[size, axis] = points[0, axis]
        for at in range(size):
            here = points[at, axis]
            points[at, axis] = here + points[at, FREE] * (before + points[at + 1, axis] - 2 * here) / 4
            before = here

"""The furthest that a fit may stray from its contour, in frame units. Apart, so that settings load without Numba."""

DEFAULT_TOLERANCE = 0.2
MIN_TOLERANCE = 0.05
MAX_TOLERANCE = 2.0

"""The furthest that a fit may stray from its contour, in frame units. Apart, so that settings load without Numba."""

DEFAULT_TOLERANCE = 0.2
MIN_TOLERANCE = 0.03  # the least that two decimals can meet
MAX_TOLERANCE = 2.0

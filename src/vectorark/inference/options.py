"""What a user can set. The command line reads this at start-up, so it imports nothing heavy."""

from typing import NamedTuple

DEFAULT_SAMPLES = 8
MAX_SAMPLES = 256


class Rule(NamedTuple):
    """The weights of a candidate's cost: a sum of logarithms, so that only ratios between candidates matter."""

    dino: float  # of 1 − DINO similarity
    error: float  # of the mean squared error of its pixels
    size: float  # of the count of its lines and arcs


RULES = {"pixels": Rule(0, 1, 0.5), "dino": Rule(1, 0, 0), "both": Rule(1, 1, 0.5)}
DEFAULT_RULE = "pixels"

"""What a number costs in the text, and the best short one near a value."""

import math

import numpy as np

from vectorark.kernels import inner

CHOICES = 6
# Without this, a value midway between two short numbers would go either way with the last bit of the input.
TIE_BREAK = 3.7e-4


@inner
def tokens_of(value: float) -> int:
    """One for each digit, and one for the point."""
    hundredths = int(abs(value) * 100 + 0.5)
    return 1 + (hundredths >= 1000) + (hundredths >= 10000) + (3 if hundredths % 10 else 2 if hundredths % 100 else 0)


@inner
def choice(value: float, index: int) -> float:
    """The numbers of no, one and two decimals below and above the value."""
    scale = 1.0 if index < 2 else 10.0 if index < 4 else 100.0
    return (math.floor(value * scale + 1e-6) + (index & 1)) / scale


@inner
def shortened(value: float, price: float, allowed: float) -> float:
    """The number with the least  tokens + price · error²,  of those within the allowed error or as near as can be."""
    best, least = value, np.inf
    for index in range(CHOICES):
        number = choice(value, index)
        error = abs(number - value - TIE_BREAK)
        cost = tokens_of(number) + price * error * error
        if cost < least and error <= max(allowed, 0.0051):
            best, least = number, cost
    return best

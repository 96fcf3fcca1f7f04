"""Numbers to and from ASCII inside kernels, where Python's own conversions are out of reach."""

import math

from vectorark.kernels import Array, inner

PLUS, COMMA, MINUS, POINT, ZERO, NINE, SPACE, LOWER_E = b"+,-.09 e"
LOWER_CASE = 32
MAX_NUMBER_BYTES = 24


@inner
def put_byte(text: Array, n: int, byte: int) -> int:
    text[n] = byte
    return n + 1


@inner
def put_number(text: Array, n: int, value: float, decimals: int) -> int:
    """Write `value`, rounded, with no trailing zeros and no exponent."""
    units = int(min(abs(value) * 10.0**decimals + 0.5, 1e18))
    if value < 0 and units:
        n = put_byte(text, n, MINUS)
    while decimals and units % 10 == 0:
        units, decimals = units // 10, decimals - 1
    digits, rest = 1, units // 10
    while rest or digits <= decimals:
        digits, rest = digits + 1, rest // 10
    end = n + digits + (decimals > 0)
    for i in range(end - 1, n - 1, -1):
        if decimals and i == end - 1 - decimals:
            text[i] = POINT
        else:
            text[i], units = ZERO + units % 10, units // 10
    return end


@inner
def skip_separators(text: Array, i: int) -> int:
    while i < len(text) and (text[i] <= SPACE or text[i] == COMMA):
        i += 1
    return i


@inner
def _read_sign(text: Array, i: int) -> tuple[int, int]:
    if i < len(text) and (text[i] == MINUS or text[i] == PLUS):
        return -1 if text[i] == MINUS else 1, i + 1
    return 1, i


@inner
def read_number(text: Array, i: int) -> tuple[float, int]:
    """The number at `i` and the place after it, or NaN if there is none."""
    sign, i = _read_sign(text, i)
    mantissa, exponent, digits, fraction = 0.0, 0, 0, False
    while i < len(text) and (ZERO <= text[i] <= NINE or (text[i] == POINT and not fraction)):
        if text[i] == POINT:
            fraction = True
        elif mantissa < 1e17:
            mantissa, exponent, digits = mantissa * 10 + (text[i] - ZERO), exponent - fraction, digits + 1
        else:
            exponent += not fraction
        i += 1
    if not digits:
        return math.nan, i
    if i < len(text) and text[i] | LOWER_CASE == LOWER_E:
        power_sign, j = _read_sign(text, i + 1)
        power = 0
        while j < len(text) and ZERO <= text[j] <= NINE:
            power, j = min(power * 10 + (text[j] - ZERO), 9999), j + 1
            i = j
        exponent += power_sign * power
    return sign * (mantissa / 10.0**-exponent if exponent < 0 else mantissa * 10.0 ** min(exponent, 308)), i

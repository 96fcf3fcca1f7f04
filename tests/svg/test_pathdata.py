import random

import numpy as np
import pytest
import svgpathtools

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.pathdata import parse_path

ARGUMENTS = {"m": 2, "l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2, "a": 7, "z": 0}


def random_commands(rng):
    commands = [("M", [1.5, -2.0])]
    for _ in range(rng.randint(1, 10)):
        letter = rng.choice("lhvcsqtalhvcsqtamz")
        numbers = [
            rng.choice([-1, 1]) * rng.randint(1, 9999) / rng.choice([100, 10_000]) for _ in range(ARGUMENTS[letter])
        ]
        if letter == "a":
            numbers[:5] = abs(numbers[0]) + 5, abs(numbers[1]) + 5, numbers[2], rng.randint(0, 1), rng.randint(0, 1)
        commands.append((rng.choice([letter, letter.upper()]), numbers))
    return commands


def plain(commands):
    return " ".join(f"{letter} {' '.join(map(repr, numbers))}" for letter, numbers in commands)


def minified(commands, rng):
    """As optimisers write it: no repeated letter, no leading zero, exponents, and separators only where needed."""
    text, previous, last = "", "", ""
    for letter, numbers in commands:
        if letter != previous or letter in "MmZz":
            text, last = text + letter, ""
        for index, number in enumerate(numbers):
            is_flag = letter in "Aa" and index in (3, 4)
            word = (
                str(number)
                if is_flag
                else rng.choice([f"{number:.10f}".rstrip("0"), f"{number:.9e}", f"{number:+.10f}"])
            )
            word = word.replace("0.", ".", 1) if word.lstrip("+-").startswith("0.") and word[-1] != "." else word
            joins = not last or word[0] in "+-" or (word[0] == "." and "." in last)
            text, last = text + ("" if joins else rng.choice([" ", ",", " ,\n\t"])) + word, "" if is_flag else word
        previous = letter
    return text


def test_random_paths_match_svgpathtools():
    rng = random.Random(0)
    for _ in range(400):
        data = plain(random_commands(rng))
        ours = iter(parse_path(data).segments @ [1, 1j])
        ours = (controls for controls in ours if np.ptp(controls.real) + np.ptp(controls.imag) > 0)
        for segment in svgpathtools.parse_path(data):
            if segment.length() < 1e-9:
                continue
            is_arc = isinstance(segment, svgpathtools.Arc)
            pieces = max(int(np.ceil(abs(segment.delta) / 90 - 0.01)), 1) if is_arc else 1
            for piece in range(pieces):
                cubic = svgpathtools.CubicBezier(*next(ours))
                for t in (0, 0.5, 1):
                    assert cubic.point(t) == pytest.approx(segment.point((piece + t) / pieces), abs=1e-4), data
        assert next(ours, None) is None


def test_every_spelling_gives_the_same_path():
    rng = random.Random(1)
    for _ in range(1000):
        commands = random_commands(rng)
        data = minified(commands, rng)
        np.testing.assert_allclose(
            parse_path(data).segments, parse_path(plain(commands)).segments, atol=1e-5, err_msg=data
        )


@pytest.mark.parametrize(
    ("data", "same_as"),
    [
        ("M0 0 5 0 5 5", "M0 0L5 0L5 5"),
        ("m1 1 5 0zl0 5", "M1 1L6 1ZM1 1L1 6"),
        ("M0 0L5 0L5", "M0 0L5 0"),
        ("M0 0L5 0#L5 5", "M0 0L5 0"),
        ("M0 0L5 0L5 5Z 3 3", "M0 0L5 0L5 5Z"),
        ("M0 0H5A0 3 0 0 1 5 5", "M0 0H5V5"),
        ("M0 0H5A3 3 0 1 1 5 0", "M0 0H5"),
        ("M0 0A1 1 0 0 1 10 0", "M0 0A5 5 0 0 1 10 0"),
        ("M0 0H5A3 3 0 2 1 9 0", "M0 0H5"),
        ("M9 9M0 0h0h5h0", "M0 0H5"),
        ("L5 5", ""),
    ],
)
def test_errors_and_degenerate_commands(data, same_as):
    for ours, expected in zip(parse_path(data), parse_path(same_as), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_fuzzed_data_gives_well_formed_geometry():
    rng = random.Random(2)
    for _ in range(10_000):
        characters = list(minified(random_commands(rng), rng))
        for _ in range(rng.randint(0, 4)):
            at = rng.randrange(len(characters))
            characters[at : at + rng.randint(0, 9)] = rng.choices("MmZzAaCsQtHve-+.,0019 \0é", k=rng.randint(1, 4))
        try:
            segments, starts, closed, _ = parse_path("".join(characters))
        except Rejected as rejection:
            assert rejection.reason == Reason.BAD_GEOMETRY  # noqa: PT017
            continue
        assert np.isfinite(segments).all()
        assert (np.diff(starts) > 0).all()
        assert starts[-1] == len(segments)
        for first, last, is_closed in zip(starts, starts[1:], closed, strict=False):
            assert np.array_equal(segments[first : last - 1, 3], segments[first + 1 : last, 0])
            assert not is_closed or np.array_equal(segments[last - 1, 3], segments[first, 0])


def test_dense_data_outgrows_the_first_buffer():
    assert len(parse_path("M0 0" + "h1" * 1000).segments) == 1000

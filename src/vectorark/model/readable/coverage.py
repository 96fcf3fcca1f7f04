"""The share of a pixel that each kind of element covers, as a differentiable function of the element.

Lengths are in pixels. Each argument's last dimension runs over the elements, which keeps torch's inner loops long.
`x` and `y` are (pixels, elements): the centres of the pixels at which each element is wanted.
"""

import torch
from torch import Tensor

_TINY = 1e-8


def rect(x: Tensor, y: Tensor, sides: Tensor) -> Tensor:
    """Exact: the covered width times the covered height."""
    left, top, right, bottom = sides
    return (_ramp(right - x) - _ramp(left - x)) * (_ramp(bottom - y) - _ramp(top - y))


def circle(x: Tensor, y: Tensor, disc: Tensor) -> Tensor:
    centre_x, centre_y, radius = disc
    return _within((x - centre_x).square() + (y - centre_y).square(), radius)


def triangle(x: Tensor, y: Tensor, corners: Tensor) -> Tensor:
    """One, less what lies outside each side. A sliver then covers nothing, where a product of sides would draw it."""
    along, _ = _directions(corners.roll(-1, 0) - corners)
    winding = (along[0, 0] * along[1, 1] - along[0, 1] * along[1, 0]).sign()
    inward = torch.stack([-along[:, 1], along[:, 0]], 1) * winding
    return (_ramp(_offsets(x, y, corners, inward)).sum(0) - 2).relu()


def stroke(x: Tensor, y: Tensor, points: Tensor, width: Tensor) -> Tensor:
    """All that is within half of `width` of the line through `points`, which are (points, 2, elements)."""
    along, lengths = _directions(points[1:] - points[:-1])
    middles, across = (points[1:] + points[:-1]) / 2, torch.stack([-along[:, 1], along[:, 0]], 1)
    beyond = (_offsets(x, y, middles, along).abs() - lengths / 2).relu()
    return _within((beyond * beyond + _offsets(x, y, middles, across).square()).amin(0), width / 2)


def _ramp(depth: Tensor) -> Tensor:
    """The share of a pixel inside a straight edge, if its centre is `depth` inside."""
    return torch.nn.functional.hardtanh(depth + 0.5, 0, 1)


def _within(squared_distance: Tensor, radius: Tensor) -> Tensor:
    """The far edge counts too, so that what is thinner than a pixel fades."""
    distance = (squared_distance + _TINY).sqrt()
    return _ramp(radius - distance) - _ramp(-radius - distance)


def _directions(steps: Tensor) -> tuple[Tensor, Tensor]:
    """Unit vectors and lengths. A step of no length points along x."""
    steps = steps + steps.new_tensor([[_TINY], [0]])
    lengths = steps.square().sum(1, keepdim=True).clamp(min=_TINY**2).sqrt()
    return steps / lengths, lengths


def _offsets(x: Tensor, y: Tensor, origins: Tensor, axes: Tensor) -> Tensor:
    """(origins, pixels, elements): how far each pixel is from each origin along its axis."""
    start = -(origins * axes).sum(1, keepdim=True)
    return torch.addcmul(torch.addcmul(start, axes[:, :1], x), axes[:, 1:], y)

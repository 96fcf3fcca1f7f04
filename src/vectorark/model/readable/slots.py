"""What the decoder emits: for each slot, an element of every kind and the chance that each is the one written."""

from typing import NamedTuple

import torch
from torch import Tensor

KINDS = ("rect", "circle", "polygon", "path")


class Slots(NamedTuple):
    """Every field starts with the dimensions (pictures, slots). Lengths are in the units of the 128 page."""

    presence: Tensor  # the chance that the slot is written
    kinds: Tensor  # (4,): the chance of each of KINDS, if it is
    order: Tensor  # slots are written, and so painted, from the lowest up
    rect: Tensor  # (4,): left, top, right, bottom
    circle: Tensor  # (3,): x, y, radius
    triangle: Tensor  # (3, 2)
    path: Tensor  # (7, 2): two cubic Bézier segments, stroked with round caps and joins
    stroke_width: Tensor
    colour: Tensor  # (3,): RGB from 0 to 1
    opacity: Tensor

    def decided(self) -> "Slots":
        """The likeliest choices made certain: the drawing that is written."""
        kinds = torch.nn.functional.one_hot(self.kinds.argmax(-1), len(KINDS)).to(self.kinds)
        return self._replace(presence=(self.presence > 0.5).to(self.presence), kinds=kinds)

    def polyline(self, pieces: int) -> Tensor:
        """(2·pieces + 1, 2) points along each path."""
        t = torch.linspace(0, 1, pieces + 1).to(self.path)[:, None]
        basis = torch.cat([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], 1)
        return torch.cat([basis @ self.path[..., :4, :], basis[1:] @ self.path[..., 3:, :]], -2)

    def boxes(self, pieces: int = 4) -> Tensor:
        """(4, 2, 2): for each kind, the lowest and the highest corner of its ink."""

        def around(points: Tensor, margin: Tensor | float = 0) -> Tensor:
            return torch.stack([points.amin(-2) - margin, points.amax(-2) + margin], -2)

        circle = around(self.circle[..., None, :2], self.circle[..., 2:])
        path = around(self.polyline(pieces), self.stroke_width[..., None] / 2)
        return torch.stack([self.rect.unflatten(-1, (2, 2)), circle, around(self.triangle), path], -3)

    def centres(self) -> Tensor:
        """(2,): the expected centre of the element's box."""
        return (self.boxes().mean(-2) * self.kinds[..., None]).sum(-2)

"""How pictures are drawn and compared: our way, and the ways of the published benchmarks."""

from typing import NamedTuple

WHITE, BLACK = 255, 0


class Protocol(NamedTuple):
    renderer: str
    size: int
    window: int  # of SSIM
    lpips: str  # the backbone
    standardised: bool  # whether LPIPS is given ImageNet-normalised values, in place of the [-1, 1] that it expects
    failed_page: int | None  # what a failure is scored as; None leaves it out


OURS = Protocol("resvg", 448, 7, "vgg", False, WHITE)
PROTOCOLS = {
    "ours": OURS,
    "omnisvg": Protocol("cairosvg", 448, 7, "alex", False, None),  # its size is not published
    "svgenius": Protocol("cairosvg", 224, 11, "vgg", True, WHITE),
    "starvector": Protocol("cairosvg", 512, 11, "vgg", True, WHITE),
    "sarena": Protocol("cairosvg", 448, 11, "vgg", True, BLACK),
}

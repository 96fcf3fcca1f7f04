"""Read an image as a viewer shows it: upright, in sRGB, as premultiplied RGBA."""

import io
import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms

from vectorark.rejection import Reason, Rejected

Source = bytes | str | os.PathLike[str] | Image.Image | NDArray[Any]

MAX_PIXELS = 80_000_000
MAX_SIDE = 32_000
_BAND_PIXELS = 2**20  # converted at a time, so that only the decoded image and the result are ever held whole
_HEAD_BYTES = 1024

_READ = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM....\0\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftypavi[fs]",
}
_NOT_READ = {
    "a HEIC image; export it as PNG or JPEG": rb"....ftyp(he[ivms]|mif1|msf1)",
    "a JPEG XL image; export it as PNG": rb"\xff\x0a|....JXL ",
    "a JPEG 2000 image; export it as PNG": rb"....jP  |\xff\x4f\xff\x51",
    "a Photoshop document; export it as PNG": rb"8BPS",
    "a Windows icon; export one size of it as PNG": rb"\0\0\x01\0",
    "a PDF document; export a page of it as PNG": rb"%PDF",
    "PostScript; export it as PNG": rb"%!PS|\xc5\xd0\xd3\xc6",
    "a video": rb"....ftyp|\x1aE\xdf\xa3",
    "an archive; unpack it first": rb"PK\x03\x04|\x1f\x8b",
    "a Git LFS pointer; fetch the image with `git lfs pull`": rb"version https://git-lfs",
    "a web page": rb"(?i).*<(!doctype )?html",
    "SVG already; `vectorark convert` takes those": rb".*<svg",
}
_BY_WAY_OF = {"LAB": "RGB", "La": "LA"}  # modes that Pillow cannot take straight to RGBA
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError, TypeError, struct.error)


def read_image(source: Source) -> NDArray[np.uint8]:
    """(height, width, 4) premultiplied RGBA, from a file's bytes or path, a Pillow image or an array.

    An array is grey, grey and alpha, RGB or RGBA, with straight alpha. Raises `Rejected`.
    """
    if isinstance(source, np.ndarray):
        return _pixels(_from_array(source))
    if isinstance(source, Image.Image):
        with _decoding(source.format or "image"):
            return _pixels(source)
    with io.BufferedReader(io.BytesIO(source)) if isinstance(source, bytes) else Path(source).open("rb") as file:
        return _from_file(file, file.peek(_HEAD_BYTES)[:_HEAD_BYTES])


def _from_file(file: IO[bytes], head: bytes) -> NDArray[np.uint8]:
    """The content decides the format, whatever the file is called."""
    if not head:
        raise Rejected(Reason.EMPTY_FILE, "the file is empty")
    if not (name := _first_match(_READ, head)):
        raise Rejected(Reason.NOT_IMAGE, f"it is {_first_match(_NOT_READ, head) or 'none of ' + ', '.join(_READ)}")
    with _decoding(name), Image.open(file, formats=[name.upper()]) as image:
        if name == "TIFF" and _has_more_pages(image):
            raise Rejected(Reason.NOT_IMAGE, "the TIFF has several pages; export one of them")
        if name not in ("JPEG", "TIFF") and getattr(image, "is_animated", False):  # a JPEG's others are previews
            raise Rejected(Reason.ANIMATION, f"the {name} is animated; export one frame of it")
        return _pixels(image)


def _first_match(signatures: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, pattern in signatures.items() if re.match(pattern, head, re.DOTALL)), None)


def _has_more_pages(tiff: Any) -> bool:
    """A second picture that is marked as a reduced copy is no page."""
    if not tiff.is_animated:
        return False
    tiff.seek(1)
    reduced = tiff.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1
    tiff.seek(0)
    return not reduced


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of damaged metadata, and of sizes that are refused anyway
            yield
    except Image.DecompressionBombError:
        raise Rejected(Reason.TOO_LARGE, f"it has more than {MAX_PIXELS:,} pixels") from None
    except _DAMAGE as error:
        cause = "a broken or rare kind of header" if isinstance(error, Image.UnidentifiedImageError) else error
        raise Rejected(Reason.UNREADABLE, f"the {name} is damaged or cut short: {cause}") from None


def _check_size(width: int, height: int) -> None:
    if not width * height:
        raise Rejected(Reason.NOT_IMAGE, "it has no pixels")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        limit = f"{MAX_PIXELS:,} pixels, and {MAX_SIDE:,} a side"
        raise Rejected(Reason.TOO_LARGE, f"it is {width:,} by {height:,}; the limit is {limit}")


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise Rejected(Reason.NOT_IMAGE, f"an array is (height, width) with up to 4 channels last, not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    return Image.fromarray(_to_8_bits(array[..., 0] if array.shape[2:] == (1,) else array))


def _to_8_bits(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Floats and truth values run to 1, and unsigned 16-bit integers to 65,535. Other integers are levels of 255."""
    if values.dtype.kind == "u" and values.itemsize <= 2:
        return values if values.itemsize == 1 else (values >> 8).astype(np.uint8)
    white = 255 if values.dtype.kind in "iu" else 1
    if values.dtype.kind not in "biuf" or not -1e-3 <= values.min() <= values.max() <= white + 1e-3:
        raise Rejected(Reason.NOT_IMAGE, f"its {values.dtype} samples do not lie between 0 and {white}")
    return (values * np.float32(255 / white) + 0.5).astype(np.uint8)


def _pixels(image: Image.Image) -> NDArray[np.uint8]:
    width, height = image.size
    _check_size(width, height)
    key = _colour_key(image)
    image.load()
    (width, height), to_srgb = image.size, _to_srgb(image)
    upright, as_stored = _canvas(height, width, _orientation(image))
    rows = _BAND_PIXELS // width
    for top in range(0, height, rows):
        band = _straight(image.crop((0, top, width, min(top + rows, height))), key, to_srgb)
        as_stored[top : top + rows] = np.asarray(band.convert("RGBa"))
    return upright


def _colour_key(image: Image.Image) -> Any:
    """The transparent colour on the scale of the decoded samples, where Pillow leaves it on the file's own."""
    key, tiles = image.info.get("transparency"), getattr(image, "tile", None)
    stored = tiles[0].args if tiles and image.format == "PNG" else None
    if key is not None and stored == "RGB;16B":
        return tuple(sample >> 8 for sample in key)
    if key is not None and stored in ("L;2", "L;4"):
        return key * 255 // (2 ** int(stored[-1]) - 1)
    return key


def _orientation(image: Image.Image) -> Any:
    with suppress(*_DAMAGE):  # viewers show an image with broken EXIF as it is stored
        return image.getexif().get(ExifTags.Base.Orientation)


def _canvas(height: int, width: int, orientation: Any) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The upright picture, and a view of it that has the rows and columns of the stored one."""
    turned = orientation in (5, 6, 7, 8)
    upright = np.empty((width, height, 4) if turned else (height, width, 4), np.uint8)
    down, across = (-1 if orientation in flipped else 1 for flipped in ((3, 4, 6, 7), (2, 3, 7, 8)))
    return upright, (upright.swapaxes(0, 1) if turned else upright)[::down, ::across]


def _to_srgb(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """As in a browser, a profile that is broken, or is for another kind of image, is ignored."""
    if embedded := image.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError, KeyError, *_DAMAGE):
            profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
            mode = {"GRAY": "L", "RGB": "RGB", "CMYK": "CMYK"}[profile.profile.xcolor_space.strip()]
            if (mode == "CMYK") == (image.mode == "CMYK") and (mode != "L" or image.mode not in ("RGB", "P")):
                return ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None


def _straight(band: Image.Image, key: Any, to_srgb: ImageCms.ImageCmsTransform | None) -> Image.Image:
    """RGBA with straight alpha. Pillow's own conversion would clip deep grey to white."""
    if band.mode.startswith(("I", "F")):
        deep = np.asarray(band)
        band = Image.fromarray(_to_8_bits(deep))
        if key is not None:
            band.putalpha(Image.fromarray(deep != key))
    elif band.mode in _BY_WAY_OF:
        band = band.convert(_BY_WAY_OF[band.mode])
    elif key is not None:
        band.info["transparency"] = key
    rgba = band.convert("RGBA")
    if to_srgb is None:
        return rgba
    managed = to_srgb.apply((band if band.mode == "CMYK" else rgba).convert(to_srgb.input_mode))
    managed.putalpha(rgba.getchannel("A"))
    return managed

import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from vectorark import Reason, Rejected
from vectorark.raster.images import read_image

RGBA = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
RGB, GREY, ALPHA = RGBA[..., :3], RGBA[..., 0], RGBA[..., 3]
BLOCKS = np.kron(RGB[:2, :3], np.ones((16, 16, 1), np.uint8))


def saved(image, kind="png", **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return file.getvalue()


def premultiplied(colours, alpha=255):
    colours = np.broadcast_to(np.atleast_3d(colours), (*colours.shape[:2], 3))
    alpha = np.broadcast_to(alpha, colours.shape[:2])[..., None].astype(float)
    return np.dstack([np.rint(colours * alpha / 255), alpha])


def png(width, height, depth, colour_type, rows=b"", **chunks):
    """Pillow writes few of PNG's depths."""
    header = struct.pack(">2I5B", width, height, depth, colour_type, 0, 0, 0)
    parts = [
        (name.encode(), data)
        for name, data in {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}.items()
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data)) for name, data in parts
    )


def refusal(source):
    with pytest.raises(Rejected) as caught:
        read_image(source)
    return caught.value


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (saved(RGBA), premultiplied(RGB, ALPHA)),
        (saved(RGBA, "webp", lossless=True), premultiplied(RGB, ALPHA)),
        (saved(RGBA, "tiff"), premultiplied(RGB, ALPHA)),
        (saved(RGB, "bmp"), premultiplied(RGB)),
        (saved(RGB, "gif"), premultiplied(RGB)),
        (saved(GREY), premultiplied(GREY)),
        (saved(GREY > 99), premultiplied(255 * (GREY > 99))),
        (saved(np.dstack([GREY, ALPHA])), premultiplied(GREY, ALPHA)),
        (saved(GREY * np.uint16(257)), premultiplied(GREY)),
        (saved(GREY * np.uint16(257), "tiff"), premultiplied(GREY)),
        (saved(GREY / np.float32(255), "tiff"), premultiplied(GREY)),
        (cv2.imencode(".png", RGBA[..., [2, 1, 0, 3]] * np.uint16(257))[1].tobytes(), premultiplied(RGB, ALPHA)),
        (saved(Image.fromarray(RGB).convert("CMYK"), "tiff"), premultiplied(RGB)),
        (saved(RGB, icc_profile=b"broken"), premultiplied(RGB)),
        (saved(RGB, exif=b"Exif\0\0II*\0\xff\xff"), premultiplied(RGB)),
        (Image.fromarray(RGBA), premultiplied(RGB, ALPHA)),
        (RGBA, premultiplied(RGB, ALPHA)),
        (RGBA / 255, premultiplied(RGB, ALPHA)),
        (RGB.astype(int), premultiplied(RGB)),
        (RGBA[..., :1] * np.uint16(257), premultiplied(GREY)),
        (GREY > 99, premultiplied(255 * (GREY > 99))),
        (saved(RGB[:1, :1]), premultiplied(RGB[:1, :1])),
    ],
    ids=lambda _: "",
)
def test_every_kind_gives_the_same_pixels(source, expected):
    image = read_image(source)
    assert image.dtype == np.uint8
    assert image.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("data", "second"),
    [
        (png(2, 1, 8, 3, b"\0\0\1", PLTE=b"abc\xff\0\0", tRNS=b"\0\x80"), [128, 0, 0, 128]),
        (png(2, 1, 1, 0, b"\0\x80", tRNS=b"\0\1"), [0, 0, 0, 255]),
        (png(2, 1, 2, 0, b"\0\x60", tRNS=b"\0\1"), [170, 170, 170, 255]),
        (png(2, 1, 4, 0, b"\0\xf1", tRNS=b"\0\x0f"), [17, 17, 17, 255]),
        (png(2, 1, 8, 0, b"\0ab", tRNS=b"\0a"), [98, 98, 98, 255]),
        (png(2, 1, 16, 0, b"\0aaab", tRNS=b"aa"), [97, 97, 97, 255]),
        (png(2, 1, 8, 2, b"\0abcdef", tRNS=b"\0a\0b\0c"), [100, 101, 102, 255]),
        (png(2, 1, 16, 2, b"\0a1b2c3d4e5f6", tRNS=b"a1b2c3"), [100, 101, 102, 255]),
        (png(2, 1, 16, 4, b"\0aa\0\0bb\xff\xff"), [98, 98, 98, 255]),
    ],
    ids=lambda _: "",
)
def test_a_transparent_colour_at_every_depth(data, second):
    assert read_image(data).tolist() == [[[0, 0, 0, 0], second]]


@pytest.mark.parametrize(
    "data",
    [
        saved(BLOCKS, "jpeg", quality=98, subsampling=0, progressive=True),
        saved(Image.fromarray(BLOCKS).convert("CMYK"), "jpeg", quality=98),
        saved(BLOCKS, "mpo", quality=98, subsampling=0, save_all=True, append_images=[Image.new("RGB", (8, 8))]),
        saved(BLOCKS, "avif", quality=98, subsampling="4:4:4"),
    ],
    ids=["progressive", "CMYK", "MPO", "AVIF"],
)
def test_lossy_kinds(data):
    assert np.abs(read_image(data) - premultiplied(BLOCKS)).max() <= 4


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("kind", ["png", "jpeg", "webp", "tiff"])
def test_exif_orientation(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(BLOCKS, kind, exif=exif)
    assert (read_image(data)[..., :3] == np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))).all()


def test_a_large_turned_image_is_put_together_from_its_bands():
    exif, tall = Image.Exif(), np.random.default_rng(0).integers(0, 256, (1500, 900), np.uint8)
    exif[0x0112] = 6
    assert (read_image(saved(tall, exif=exif, compress_level=0))[..., 1] == np.rot90(tall, -1)).all()


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def test_a_profile_is_followed_and_alpha_kept():
    swapped = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    assert np.abs(read_image(saved(RGBA, icc_profile=swapped)) - premultiplied(RGB[..., ::-1], ALPHA)).max() <= 1
    assert (read_image(saved(RGBA, icc_profile=SRGB)) == read_image(RGBA)).all()


def profile(device, space, connection, tag, table):
    """An ICC profile of one table."""
    header = struct.pack(
        ">I4xI4s4s4s12x4s28x3I48x", 144 + len(table), 0x2100000, device, space, connection, b"acsp", 63190, 65536, 54061
    )
    return header + struct.pack(">I4s2I", 1, tag, 144, len(table)) + table


def test_a_grey_profile_of_linear_light():
    linear = profile(b"mntr", b"GRAY", b"XYZ ", b"kTRC", b"curv" + bytes(8))
    assert read_image(saved(np.uint8([[0, 128, 255]]), icc_profile=linear))[0, :, 1] == pytest.approx(
        [0, 188, 255], abs=1
    )


def test_a_cmyk_profile_whose_black_ink_is_grey():
    lightness = [255, 128] * 4 + [0] * 8  # at the corners of CMYK; cyan is the darkest ink, which becomes black
    ramp, grid = bytes(range(256)), b"".join(bytes([level, 128, 128]) for level in lightness)
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + (65536 * np.eye(3)).astype(">i4").tobytes()
    press = profile(b"prtr", b"CMYK", b"Lab ", b"A2B0", table + 4 * ramp + grid + 3 * ramp)
    image = read_image(saved(Image.new("CMYK", (8, 8), (0, 0, 0, 255)), "jpeg", icc_profile=press))
    assert image[0, 0] == pytest.approx([119, 119, 119, 255], abs=2)


def test_rare_modes():
    lab = saved(Image.new("RGB", (1, 1), (200, 100, 50)).convert("LAB"), "tiff")
    assert read_image(lab)[0, 0] == pytest.approx([200, 100, 50, 255], abs=2)
    assert read_image(Image.new("La", (1, 1), (60, 128)))[0, 0].tolist() == [60, 60, 60, 128]


def test_the_content_decides_and_not_the_name(tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved(RGBA))
    assert (read_image(tmp_path / "a.jpg") == read_image(str(tmp_path / "a.jpg"))).all()
    assert (read_image(tmp_path / "a.jpg") == read_image(RGBA)).all()


FRAMES = {"save_all": True, "append_images": [Image.fromarray(255 - RGB)]}


@pytest.mark.parametrize(
    ("source", "reason", "words"),
    [
        (b"", Reason.EMPTY_FILE, "empty"),
        (b"hello", Reason.NOT_IMAGE, "PNG, JPEG, WebP"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", Reason.NOT_IMAGE, "HEIC"),
        (b'<?xml version="1.0"?>\n<svg/>', Reason.NOT_IMAGE, "SVG"),
        (b"<!DOCTYPE html><svg/>", Reason.NOT_IMAGE, "web page"),
        (saved(RGB, "pdf"), Reason.NOT_IMAGE, "PDF"),
        (saved(RGB, "eps"), Reason.NOT_IMAGE, "PostScript"),
        (saved(RGB, "tiff", **FRAMES), Reason.NOT_IMAGE, "several pages"),
        *((saved(RGB, kind, **FRAMES), Reason.ANIMATION, kind) for kind in ("GIF", "PNG", "WebP")),
        (png(9000, 9000, 8, 0), Reason.TOO_LARGE, "9,000 by 9,000"),
        (png(40_000, 1, 8, 0), Reason.TOO_LARGE, "40,000 by 1"),
        (png(10**5, 10**5, 8, 0), Reason.TOO_LARGE, "80,000,000"),
        (np.zeros((3, 8, 8)), Reason.NOT_IMAGE, "channels last"),
        (np.zeros((0, 8)), Reason.NOT_IMAGE, "no pixels"),
        (RGB.astype(float), Reason.NOT_IMAGE, "between 0 and 1"),
        (np.full((2, 2), np.nan), Reason.NOT_IMAGE, "between 0 and 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(source, reason, words):
    rejection = refusal(source)
    assert rejection.reason is reason
    assert words in rejection.detail


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WebP", "GIF", "BMP", "TIFF", "AVIF"])
def test_a_file_that_is_cut_or_damaged_never_gives_another_error(kind):
    data, rng = saved(BLOCKS, kind), np.random.default_rng(0)
    for length in (16, len(data) // 2, len(data) * 4 // 5):
        assert str(refusal(data[:length])).startswith(f"unreadable: the {kind} is damaged or cut short")
    for _ in range(40):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(min(len(data), 200), size=2)] = rng.integers(256, size=2)
        try:
            assert read_image(damaged.tobytes()).shape[2] == 4
        except Rejected:
            continue

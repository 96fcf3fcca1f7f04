"""Small scenes drawn by resvg, the damage that real pictures have, and what vectorizing makes of them."""

import io

import cv2
import numpy as np
from lxml import etree
from PIL import Image

from vectorark.inference.vectorize import vectorize_picture
from vectorark.svg.reference import render_svg

WHITE = '<rect width="100" height="100" fill="#fff"/>'


def drawn(body, size=256):
    return render_svg(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'.encode(), size)


def damaged(rgba, blur=1.0, quality=70):
    jpeg = io.BytesIO()
    rgb = cv2.GaussianBlur(rgba[..., :3], (0, 0), blur) if blur else rgba[..., :3]
    Image.fromarray(rgb).save(jpeg, "JPEG", quality=quality)
    return np.array(Image.open(jpeg).convert("RGBA"))


def vectorized(rgba):
    return vectorize_picture(rgba).svg.encode()


def elements_of(svg):
    return [(etree.QName(element).localname, element.attrib) for element in etree.fromstring(svg).findall("{*}*")]


def error_of(a, b):
    return float(np.mean((a.astype(float) - b) ** 2)) / 255**2

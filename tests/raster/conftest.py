import cv2
import numpy as np
import pytest
import resvg_py


def page(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 128">{body}</svg>'


@pytest.fixture
def render():
    """resvg's premultiplied RGBA of some elements in the 128 frame."""

    def render(body, size):
        png = resvg_py.svg_to_bytes(svg_string=page(body), width=size, height=size, dpi=96, skip_system_fonts=True)
        bgra = cv2.imdecode(np.frombuffer(bytes(png), np.uint8), cv2.IMREAD_UNCHANGED)
        return cv2.cvtColor(cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGBA), cv2.COLOR_RGBA2mRGBA)

    return render


@pytest.fixture
def picture(render):
    """The same as RGB on white, blurred."""

    def picture(body, size, blur=0.0):
        rgb = render(f'<rect width="128" height="128" fill="white"/>{body}', size)[..., :3].copy()
        return cv2.GaussianBlur(rgb, (0, 0), blur) if blur else rgb

    return picture


@pytest.fixture
def drawn():
    """Some elements as a framed drawing."""
    from vectorark.svg.normalise import normalise

    return lambda body: normalise(page(body).encode())

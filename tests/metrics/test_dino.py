import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AutoModel

from vectorark.metrics import dino
from vectorark.metrics.dino import dino_features, dino_similarity
from vectorark.tables.errors import BuildError

SMALL = "facebook/dinov2-small"


@pytest.fixture(scope="module")
def pictures():
    """A disc, the disc a little smaller, and a bar on a wider page."""
    return [
        cv2.circle(np.full((448, 448, 3), 255, np.uint8), (224, 224), 150, (200, 30, 30), -1),
        cv2.circle(np.full((448, 448, 3), 255, np.uint8), (224, 224), 140, (200, 30, 30), -1),
        cv2.rectangle(np.full((100, 200, 3), 255, np.uint8), (70, 40), (130, 50), (0, 0, 90), -1),
    ]


def plain_features(model, picture):
    height, width = picture.shape[:2]
    wide = 256 * width // height
    resized = np.array(Image.fromarray(picture).resize((wide, 256), Image.Resampling.BICUBIC))
    middle = (resized[16:240, wide // 2 - 112 : wide // 2 + 112] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        return model(torch.tensor(middle, dtype=torch.float32).permute(2, 0, 1)[None]).last_hidden_state.mean(dim=1)


def test_batches_agree_with_the_definition(pictures, monkeypatch):
    monkeypatch.setattr(dino, "BATCH", 2)
    features, model = dino_features(pictures, SMALL), AutoModel.from_pretrained(SMALL)
    plain = torch.cat([plain_features(model, picture) for picture in pictures])
    same, near, far = similarities = dino_similarity(features[0], features)
    assert similarities == pytest.approx((1 + torch.cosine_similarity(plain[:1], plain).numpy()) / 2, abs=1e-5)
    assert same > near > far + 0.05


def test_no_pictures_have_no_features():
    assert dino_features([], SMALL).shape == (0, 384)


def test_a_model_that_cannot_be_had_stops_the_work(pictures, tmp_path):
    with pytest.raises(BuildError, match=f"the DINO model {tmp_path} cannot be loaded"):
        dino_features(pictures, str(tmp_path))

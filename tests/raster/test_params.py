import pytest
from pydantic import ValidationError

from vectorark.raster.params import ViewParams


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"clean_shar": 0.5}, "clean_shar"),
        ({"clean_share": 25}, "clean_share"),
        ({"max_blur": float("nan")}, "max_blur"),
        ({"min_resolution": 400}, "min_resolution .400. is above max_resolution"),
        ({"max_blur": 0.1}, "min_blur .0.5. is above max_blur"),
    ],
)
def test_a_bad_setting_is_named(values, named):
    with pytest.raises(ValidationError, match=named):
        ViewParams(**values)

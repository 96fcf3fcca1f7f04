import pytest
from pydantic import ValidationError

from vectorark.model.params import EvalParams, TrainParams


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        (TrainParams, "stesp", 10),
        (TrainParams, "steps", 0),
        (TrainParams, "learning_rate", float("nan")),
        (TrainParams, "hidden_size", 50),
        (EvalParams, "max_rows", 0),
        (EvalParams, "temperature", -1),
    ],
)
def test_a_bad_setting_is_named(section, key, value):
    with pytest.raises(ValidationError, match=key):
        section(**{key: value})

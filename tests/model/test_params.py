import pytest
from pydantic import ValidationError

from vectorark.evaluation.params import EvalParams
from vectorark.model.params import TrainParams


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


def test_one_key_chooses_the_papers_settings_and_others_override_them():
    paper = TrainParams(recipe="internvl-1b", steps=None, batch_size=None, learning_rate=None)
    assert (paper.steps, paper.batch_size, paper.learning_rate, paper.precision) == (250_000, 256, 1e-4, "bf16")
    assert (paper.lora_rank, paper.freeze_encoder) == (0, False)
    assert TrainParams(recipe="internvl-1b", steps=9).steps == 9
    assert TrainParams(**paper.model_dump()) == paper


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"workers": 5}, "each of the 5 workers a row"),
        ({"weights": "some/model"}, "set `recipe`"),
        ({"recipe": "smolvlm-256m", "layers": 4}, "tiny recipe only"),
        ({"recipe": "smolvlm"}, "smolvlm-256m"),
        ({"stesp": None}, "stesp"),
    ],
)
def test_keys_that_do_not_fit_together_are_named(keys, message):
    with pytest.raises(ValidationError, match=message):
        TrainParams(**keys)

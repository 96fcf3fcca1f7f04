import pytest
import torch

from vectorark.model.decode import Decoded, _choose, decode
from vectorark.model.params import EvalParams

GREEDY = EvalParams(temperature=0, max_new_tokens=40)


def test_a_trained_model_tells_its_drawings_apart_by_image(trained, table, outlines):
    assert decode(trained, outlines, range(4), GREEDY) == [
        Decoded(text, True) for text in table["polygons"].to_pylist()
    ]


def test_cached_batches_equal_generate_without_a_cache(trained, outlines):
    for outline, found in zip(outlines, decode(trained, outlines, range(4), GREEDY), strict=True):
        prompt = torch.tensor([trained.prompt()])
        tokens = trained.model.generate(
            input_ids=prompt, pixel_values=trained.pixels([outline]), max_new_tokens=40, use_cache=False
        )
        assert found.text == trained.tokenizer.decode(tokens[0, prompt.shape[1] :], skip_special_tokens=True)


def test_only_a_row_that_runs_past_the_limit_is_cut_off(trained, table, outlines):
    limit = len(trained.target(table["polygons"][0].as_py()))
    decoded = decode(trained, outlines, range(4), EvalParams(temperature=0, max_new_tokens=limit))
    assert [row.finished for row in decoded] == [True, False, False, False]


def test_a_sample_depends_on_its_seeds_and_not_on_its_batch(trained, outlines):
    params = EvalParams(temperature=2, max_new_tokens=30)
    together = decode(trained, outlines, range(4), params)
    assert together == [decode(trained, [outline], [seed], params)[0] for seed, outline in enumerate(outlines)]
    assert together != decode(trained, outlines, range(4), params.model_copy(update={"seed": 1}))


def test_tokens_are_drawn_with_their_tempered_probabilities():
    logits = torch.tensor([0.1, 0.0, 0.3, 0.6]).log().expand(4600, 4)
    tokens = _choose(logits, torch.arange(4600) / 4600, temperature=0.5)
    assert tokens.bincount().tolist() == pytest.approx([100, 0, 900, 3600], abs=1)

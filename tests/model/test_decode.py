import copy

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, Idefics3Config, Idefics3ForConditionalGeneration, Idefics3ImageProcessorPil

from vectorark.model.decode import Decoded, _choose, decode
from vectorark.model.grammar import FORBIDDEN, START, closed
from vectorark.model.params import DecodeParams, TrainParams
from vectorark.model.tiny import build_tiny
from vectorark.model.vectorizer import Vectorizer
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.svg.drawing import PAINT
from vectorark.svg.reference import render_svg
from vectorark.tables.errors import BuildError

GREEDY = DecodeParams(temperature=0, max_new_tokens=40)


@pytest.fixture(scope="module")
def untrained():
    return build_tiny(TrainParams(layers=1))


@pytest.fixture(scope="module")
def smol():
    """SmolVLM's architecture and tokenizer, with a few random weights."""
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolVLM-256M-Instruct")
    tower = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    tower["initializer_range"] = 0.5
    config = Idefics3Config(
        vision_config=tower | {"image_size": 448, "patch_size": 32},
        text_config=tower | {"model_type": "llama", "vocab_size": len(tokenizer)},
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=tokenizer.pad_token_id,
    )
    torch.manual_seed(0)
    return Vectorizer(Idefics3ForConditionalGeneration(config), tokenizer, Idefics3ImageProcessorPil())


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


@torch.inference_mode()
def sample_plainly(vectorizer, outline, seed, params):
    """One row, with no cache, from the whole model's logits."""
    grammar, pixels, state, tokens = vectorizer.grammar, vectorizer.pixels([outline]), START, []
    for draw in np.random.default_rng((params.seed, seed)).random(params.max_new_tokens):
        inputs = torch.tensor([vectorizer.prompt() + tokens])
        logits = vectorizer.model(input_ids=inputs, pixel_values=pixels, use_cache=False, logits_to_keep=1).logits
        allowed = np.flatnonzero(grammar.following[state] != FORBIDDEN)
        chances = (logits[0, -1, grammar.tokens[allowed]].double() / params.temperature).softmax(0).numpy()
        column = allowed[np.searchsorted(chances.cumsum(), draw)]
        if column == grammar.end:
            return Decoded(vectorizer.tokenizer.decode(tokens), True)
        state, tokens = grammar.following[state, column], [*tokens, int(grammar.tokens[column])]
    return Decoded(closed(vectorizer.tokenizer.decode(tokens)), False)


@pytest.mark.parametrize("name", ["untrained", "smol"])
def test_a_shared_prefill_and_cache_give_the_samples_of_plain_decoding(request, name, outlines):
    vectorizer, params = request.getfixturevalue(name), DecodeParams(temperature=1.5, max_new_tokens=24)
    batch = [outlines[index] for index in (1, 0, 1, 1)]
    expected = [sample_plainly(vectorizer, outline, seed, params) for seed, outline in enumerate(batch)]
    assert decode(vectorizer, batch, range(4), params) == expected
    assert len(set(expected)) == 4


def test_a_repeated_outline_is_encoded_once(untrained, outlines):
    seen = []
    with untrained.model.model.vision_tower.register_forward_hook(lambda _, __, out: seen.append(len(out[0]))):
        decode(untrained, outlines[:2] * 4, range(8), GREEDY)
    assert seen == [2]


@pytest.mark.parametrize(("name", "count"), [("untrained", 1000), ("smol", 200)])
def test_every_sample_of_an_untrained_model_parses_and_renders(request, name, count, outlines):
    params = DecodeParams(temperature=1, max_new_tokens=48)
    samples = decode(request.getfixturevalue(name), outlines[:1] * count, range(count), params)
    assert {sample.finished for sample in samples} == {False, True}
    assert len(set(samples)) > 0.9 * count
    for text, _ in samples:
        polygons = parse_polygons(text)
        paints = np.array([((0, 0, 0, 255), (255, 0, 0, 255), 2, 1, 1, 4)] * (text.count("\n") + 1), PAINT)
        assert render_svg(write_rounded(polygons, paints).encode(), 16).shape == (16, 16, 4)


def test_only_a_row_that_runs_past_the_limit_is_cut_off_and_it_is_closed(trained, table, outlines):
    texts = table["polygons"].to_pylist()
    decoded = decode(trained, outlines, range(4), DecodeParams(temperature=0, max_new_tokens=13))
    assert [row.finished for row in decoded] == [True, False, False, False]
    assert [row.text for row in decoded] == [
        texts[0],
        texts[1].rpartition(" ")[0],
        texts[2].rpartition(" ")[0],
        texts[3].split("\n")[0],
    ]


def test_a_sample_depends_on_its_seeds_and_not_on_its_batch(trained, outlines):
    params = DecodeParams(temperature=2, max_new_tokens=30)
    together = decode(trained, outlines, range(4), params)
    assert together == [decode(trained, [outline], [seed], params)[0] for seed, outline in enumerate(outlines)]
    assert together != decode(trained, outlines, range(4), params.model_copy(update={"seed": 1}))


def test_weights_that_are_not_finite_are_named(untrained, outlines):
    broken = copy.deepcopy(untrained)
    broken.model.model.language_model.norm.weight.data[0] = torch.nan
    with pytest.raises(BuildError, match="not finite"):
        decode(broken, outlines, range(4), GREEDY)


def test_tokens_are_drawn_with_their_tempered_probabilities():
    logits = np.tile([np.log(0.1), -np.inf, np.log(0.3), np.log(0.6)], (4600, 1))
    tokens = _choose(logits, np.arange(4600) / 4600, temperature=0.5)
    assert np.bincount(tokens).tolist() == pytest.approx([100, 0, 900, 3600], abs=1)


def test_the_extreme_draws_take_no_forbidden_token():
    logits = np.tile([-np.inf, 0.1, 0.2, 0.3, -np.inf], (2, 1))
    assert _choose(logits, np.array([0, np.nextafter(1, 0)]), temperature=1).tolist() == [1, 3]

import math
import subprocess
import sys

import pyarrow as pa
import pytest
import torch

from vectorark.model.batches import read_sample
from vectorark.model.loop import backpropagate, train
from vectorark.model.params import TrainParams
from vectorark.model.tiny import build_tiny
from vectorark.tables.errors import BuildError


def weights_after(table, **settings):
    params = TrainParams(steps=3, batch_size=3, **settings)
    vectorizer = build_tiny(params)
    list(train(vectorizer, table, params))
    return torch.nn.utils.parameters_to_vector(vectorizer.model.parameters())


def test_the_seed_fixes_every_weight(table):
    in_shards = pa.concat_tables([table.slice(0, 1), table.slice(1)])
    assert torch.equal(weights_after(table), weights_after(in_shards))
    assert not torch.equal(weights_after(table), weights_after(table, seed=1))


def test_loss_and_gradients_are_those_of_transformers_on_the_targets_alone(table):
    ours, oracle = build_tiny(TrainParams()), build_tiny(TrainParams())
    samples = [read_sample(table, row, ours) for row in range(4)]
    samples.append(samples[0]._replace(target=samples[0].target * 9))
    loss, tokens = backpropagate(ours, samples)

    prompt, expected = oracle.prompt(), 0
    for outline, target in samples:
        output = oracle.model(
            input_ids=torch.tensor([prompt + target]),
            pixel_values=oracle.pixels([outline]),
            labels=torch.tensor([[-100] * len(prompt) + target]),
        )
        expected += output.loss * len(target) / sum(len(sample.target) for sample in samples)
    expected.backward()
    assert tokens == sum(len(sample.target) for sample in samples)
    assert loss == pytest.approx(expected.item(), rel=1e-5)
    for found, wanted in zip(ours.model.parameters(), oracle.model.parameters(), strict=True):
        torch.testing.assert_close(found.grad, wanted.grad, atol=1e-5, rtol=1e-3)


def test_the_learning_rate_warms_up_then_decays(table):
    params = TrainParams(steps=6, batch_size=1, warmup=0.34, learning_rate=0.01)
    rates = [step.learning_rate for step in train(build_tiny(params), table, params)]
    assert rates == pytest.approx([0, 0.005, *(0.005 * (1 + math.cos(math.pi * k / 4)) for k in range(4))])


def test_a_non_finite_loss_stops_before_the_update(table):
    params = TrainParams(steps=5, batch_size=1)
    vectorizer = build_tiny(params)
    steps = train(vectorizer, table, params)
    next(steps)
    vectorizer.model.model.multi_modal_projector.linear_2.bias.data[0] = math.inf
    with pytest.raises(BuildError, match=r"diverged at step 2 .* lower train\.learning_rate"):
        next(steps)
    assert vectorizer.model.lm_head.weight.isfinite().all()


def test_an_empty_split_is_named(table):
    with pytest.raises(BuildError, match="train split is empty"):
        next(train(build_tiny(TrainParams()), table.slice(0, 0), TrainParams()))


def test_the_loop_runs_without_the_data_stack():
    absent = "numba", "cv2", "ray", "dvc", "datasets", "lxml", "vtracer", "resvg_py"
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); import vectorark.model.loop, vectorark.model.tiny"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

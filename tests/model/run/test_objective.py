import pytest
import torch

from vectorark.model.params import TrainParams
from vectorark.model.run import objective
from vectorark.model.run.batches import Loader
from vectorark.model.run.objective import Objective
from vectorark.model.tiny import build_tiny
from vectorark.model.vectorizer import Vectorizer


@pytest.mark.parametrize("family", ["internvl", "smolvlm"])
@pytest.mark.parametrize("checkpointing", [False, True])
def test_a_pack_has_the_loss_and_gradients_that_transformers_gives_its_rows(
    table, small_smolvlm, monkeypatch, family, checkpointing
):
    monkeypatch.setitem(objective.LOGITS_AT_ONCE, "cpu", 1)
    ours, oracle = (
        build_tiny(TrainParams()) if family == "internvl" else Vectorizer.from_pretrained(str(small_smolvlm))
        for _ in range(2)
    )
    if checkpointing:
        ours.model.activation_checkpointing_enable()
    rows = [0, 1, 2, 3, 3] * (4 if family == "internvl" else 1)
    [pack] = Loader(table, ours, 10_000).packs(rows)
    module = Objective(ours).train()
    loss = module(pack)[0] / len(pack.labels)
    loss.backward()

    prompt, expected, right = oracle.prompt(), 0, 0
    for row in table.take(rows).to_pylist():
        target = oracle.target(row["polygons"])
        output = oracle.model(
            input_ids=torch.tensor([prompt + target]),
            pixel_values=oracle.pixels([row["image"]["bytes"]]),
            labels=torch.tensor([[-100] * len(prompt) + target]),
        )
        expected += output.loss * len(target) / len(pack.labels)
        right += (output.logits[0, len(prompt) - 1 : -1].argmax(dim=1) == torch.tensor(target)).sum()
    expected.backward()
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    for found, wanted in zip(ours.model.parameters(), oracle.model.parameters(), strict=True):
        torch.testing.assert_close(found.grad, wanted.grad, atol=1e-5, rtol=1e-3)
    with torch.no_grad():
        assert module(pack)[1] == right
        assert Objective(ours, bf16=True)(pack)[0].item() / len(pack.labels) == pytest.approx(loss.item(), rel=0.01)

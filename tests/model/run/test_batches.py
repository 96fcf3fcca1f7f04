import pyarrow as pa
import pytest

from vectorark.model.params import TrainParams
from vectorark.model.run.batches import Loader, rows_of_step
from vectorark.model.tiny import build_tiny


def test_each_pass_holds_every_row_once_in_a_seeded_order():
    first, again, other = ([row for n in range(1, 16) for row in rows_of_step(n, 50, 7, seed)] for seed in (0, 0, 1))
    assert sorted(first[:50]) == sorted(first[50:100]) == list(range(50))
    assert first[:50] != first[50:100]
    assert first == again != other


@pytest.mark.parametrize("workers", [1, 3])
def test_every_row_reaches_one_worker_whole_with_no_padding(outlines, workers):
    vectorizer = build_tiny(TrainParams())
    texts = [" ".join([f"{index},1,-1"] * count) for index, count in enumerate([2, 4000, 300, 3, 290, 280, 70, 2])]
    table = pa.table({"image": [{"bytes": outlines[0]}] * len(texts), "polygons": texts})
    shares = [Loader(table, vectorizer, 2000, rank, workers).packs(range(len(texts))) for rank in range(workers)]
    assert all(shares)
    found, prompt = [], vectorizer.prompt()
    for pack in (pack for share in shares for pack in share):
        assert len(pack.tokens) <= 2000 or len(pack.lengths) == 1
        assert len(pack.levels) == len(pack.lengths)
        labels = pack.labels.split([length - len(prompt) + 1 for length in pack.lengths])
        for tokens, target in zip(pack.tokens.split(pack.lengths), labels, strict=True):
            assert tokens.tolist() == prompt + target[:-1].tolist()
            found.append(vectorizer.tokenizer.decode(target[:-1]))
    assert sorted(found) == sorted(texts)

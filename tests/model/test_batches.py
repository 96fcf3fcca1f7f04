import itertools

from vectorark.model.batches import IGNORED, MICRO_BATCH_TOKENS, Sample, micro_batches, shuffled
from vectorark.model.params import TrainParams
from vectorark.model.tiny import build_tiny


def test_each_pass_holds_every_row_once_in_a_seeded_order():
    first, again, other = (list(itertools.islice(shuffled(50, seed), 100)) for seed in (0, 0, 1))
    assert sorted(first[:50]) == sorted(first[50:]) == list(range(50))
    assert first[:50] != first[50:]
    assert first == again != other


def test_every_sample_arrives_whole_in_groups_of_bounded_size(outlines):
    vectorizer = build_tiny(TrainParams())
    lengths = [5, 40_000, 3000, 9, 2900, 2800, 700, 5]
    samples = [Sample(outlines[0], [10 + index] * length) for index, length in enumerate(lengths)]
    groups = list(micro_batches(samples, vectorizer))
    targets = [labels[labels != IGNORED].tolist() for group in groups for labels in group.labels]
    assert sorted(targets) == sorted(sample.target for sample in samples)
    assert [len(group.labels) for group in groups] == [1, 2, 1, 1, 3]
    assert all(group.input_ids.numel() <= MICRO_BATCH_TOKENS for group in groups[1:])

from collections import Counter

import numpy as np
import pyarrow as pa

from vectorark.model.ancestry import unseen_ids
from vectorark.model.record import write_trained
from vectorark.pipeline.near import FINGERPRINT_BYTES, REACH
from vectorark.retraining.comparison import sample_tiers


def row(name, seed, shift=0, sha256=None, signature=None):
    picture = np.random.default_rng(seed).integers(0, 200, FINGERPRINT_BYTES, np.uint8) + shift
    keys = {"sha256": sha256 or f"hash of {seed} {shift}", "signature": signature or f"text of {seed} {shift}"}
    return {"id": name, **keys, "fingerprint": picture.tobytes()}


def test_a_row_seen_by_either_model_or_an_ancestor_in_any_guise_is_left_out(tmp_path):
    grandparent, promoted, candidate = (tmp_path / name for name in "abc")
    write_trained(grandparent, pa.Table.from_pylist([row("long ago", 1), row("edited", 2)]), None)
    write_trained(promoted, pa.Table.from_pylist([row("old name", 3)]), grandparent)
    write_trained(candidate, pa.Table.from_pylist([row("today", 4)]), None)
    test = [
        row("near an ancestor's", 1, REACH),
        row("edited", 5),
        row("moved", 6, sha256="hash of 3 0"),
        row("near the candidate's", 4, 1),
        row("only alike", 1, REACH + 1),
        row("with colours joined", 8, signature="text of 2 0"),
        row("fresh", 7),
    ]
    assert unseen_ids(pa.Table.from_pylist(test), [candidate, promoted]) == {"only alike", "fresh"}
    assert unseen_ids(pa.Table.from_pylist(test[:1]), [promoted, candidate]) == set()


def test_each_tier_is_sampled_apart_and_a_drawing_counts_once():
    drawings = [{"id": str(number), "tier": "hard" if number < 4 else "easy"} for number in range(200)]
    views, ids = pa.Table.from_pylist(drawings * 3), {str(number) for number in range(1, 200)}
    assert Counter(drawings[int(name)]["tier"] for name in sample_tiers(views, ids, 10, 0)) == {"easy": 10, "hard": 3}
    assert sorted(sample_tiers(views, ids, None, 0)) == sorted(ids)

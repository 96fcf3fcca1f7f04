import numpy as np
import pytest

from vectorark.model.tokenizer import build_tokenizer

TOKENIZER = build_tokenizer()


def test_a_number_takes_at_most_two_tokens():
    assert TOKENIZER.tokenize("~4,124.05,-1 64.5,0,12.25") == [
        *("~", "4", ",124", ".05", ",-1"),
        *(" 64", ".5", ",0", ",12", ".25"),
    ]


def test_any_text_in_the_alphabet_comes_back_unchanged():
    rng = np.random.default_rng(0)
    texts = ["-1,-1,-1 -1.5,-12,130.01;129,1000.125,007\n~0,0,-1"]
    texts += ["".join(rng.choice(list("0123456789,.-;~ \n"), 60)) for _ in range(300)]
    for text in texts:
        assert TOKENIZER.decode(TOKENIZER.encode(text)) == text


def test_a_foreign_character_is_an_error():
    with pytest.raises(Exception, match="UNK"):
        TOKENIZER.encode("1,2,x")

import re

import numpy as np
import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from vectorark import to_polygons
from vectorark.model.grammar import FORBIDDEN, START, Grammar, closed
from vectorark.model.tokenizer import build_tokenizer
from vectorark.polygon.text import count_tokens, parse_polygons
from vectorark.tables.errors import BuildError

NUMBER = r"(0|[1-9]\d\d?|[1-9])(\.\d\d?)?"
VERTEX = rf"-?{NUMBER},-?{NUMBER},(-1|{NUMBER})"
DRAWING = re.compile(rf"~?{VERTEX}(( |[;\n]~?){VERTEX})*")
TEXT = "4,-0.5,-1 129.07,-1,60.5 -1.25,100,-1;~0,64,-1\n~9,44,-1 -12,-1.5,0.1;1,2,-1\n-17,300,1"


def learnt(pre_tokenizer, decoder):
    """A BPE tokenizer with merges across numbers and separators alike."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizer, decoder
    trainer = trainers.BpeTrainer(vocab_size=70, special_tokens=["</s>"], show_progress=False)
    tokenizer.train_from_iterator([TEXT, "8 words"], trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>")


TOKENIZERS = {
    "tiny": build_tokenizer,
    "smolvlm": lambda: AutoTokenizer.from_pretrained("HuggingFaceTB/SmolVLM-256M-Instruct"),
    "spanning": lambda: learnt(pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False), decoders.ByteLevel()),
    "sentencepiece": lambda: learnt(pre_tokenizers.Metaspace(), decoders.Metaspace()),
}


@pytest.fixture(scope="module", params=TOKENIZERS)
def pair(request):
    tokenizer = TOKENIZERS[request.param]()
    return tokenizer, Grammar.of(tokenizer)


def accepts(tokenizer, grammar, text):
    columns, state = {token: column for column, token in enumerate(grammar.tokens)}, START
    for token in [*tokenizer.encode(text, add_special_tokens=False), tokenizer.eos_token_id]:
        if token not in columns or (state := grammar.following[state, columns[token]]) == FORBIDDEN:
            return False
    return True


def test_targets_are_allowed_as_the_tokenizer_spells_them(pair):
    svg = '<svg viewBox="0 0 99 99"><path d="M9 9C90 -20 120 60 40 90Z"/><path d="M5 5Q9 70 80 3" stroke="red"/></svg>'
    assert accepts(*pair, TEXT)
    assert accepts(*pair, to_polygons(svg))


def test_it_agrees_with_a_regular_expression_on_texts_with_one_slip(pair):
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(300):
        place = rng.integers(1, len(TEXT) + 1)
        text = TEXT[:place] + rng.choice(["", *"019-.,;~ \n"]) + TEXT[place + rng.choice([0, 1, 999]) :]
        verdicts.append(accepts(*pair, text))
        assert verdicts[-1] == bool(DRAWING.fullmatch(text)), text
    assert 20 < sum(verdicts) < 280


def test_any_walk_ends_in_a_drawing_that_the_tokenizer_reads_alike(pair):
    (tokenizer, grammar), rng = pair, np.random.default_rng(0)
    for _ in range(20):
        state, columns = START, []
        while grammar.following[state, grammar.end] == FORBIDDEN or len(columns) < 30:
            columns.append(rng.choice(np.flatnonzero(grammar.following[state, : grammar.end] != FORBIDDEN)))
            state = grammar.following[state, columns[-1]]
        text = grammar.text(np.array(columns))
        assert DRAWING.fullmatch(text)
        assert text == tokenizer.decode(grammar.tokens[columns].tolist())


def test_a_pretrained_vocabulary_shrinks_to_a_few_dozen_tokens():
    grammar = Grammar.of(TOKENIZERS["smolvlm"]())
    assert ",-" in grammar.pieces
    assert len(grammar.tokens) < 40


def test_tokens_may_span_separators():
    assert max(map(count_tokens, Grammar.of(TOKENIZERS["spanning"]()).pieces)) > 4


def test_a_tokenizer_that_lacks_a_character_is_refused():
    with pytest.raises(BuildError, match=r"no token for '\\n'"):
        Grammar.of(learnt(pre_tokenizers.Whitespace(), decoders.Fuse()))


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ("1,2,3 4,5,6 7,8,9", "1,2,3 4,5,6"),  # the 9 may be the start of 95
        ("1,2,3 4,5,6 7,8,-1", "1,2,3 4,5,6 7,8,-1"),
        ("1,2,3 4,5,6 7,-1", "1,2,3 4,5,6"),
        ("~1,2,-1 3,4,-1\n~", "~1,2,-1 3,4,-1"),
        ("~1,2,-1;5,5,-1 6,6,-1 7", "~1,2,-1"),
        ("~1,2,-1\n5,5,-1 6,6,-1 7,9,-1 ", "~1,2,-1\n5,5,-1 6,6,-1 7,9,-1"),
        ("~1,2,-1\n~5,5,-1 6,6,-1 7", "~1,2,-1\n~5,5,-1 6,6,-1"),
        ("12,", "0,0,-1"),
    ],
)
def test_a_cut_text_is_closed_at_its_last_whole_vertex(cut, whole):
    assert closed(cut) == whole


def test_no_cut_invents_a_number():
    vertices = parse_polygons(TEXT, mend=False).vertices.tolist()
    for length in range(TEXT.index(" "), len(TEXT)):
        kept = parse_polygons(closed(TEXT[:length]), mend=False).vertices.tolist()
        assert kept == vertices[: len(kept)]

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from vectorark.tables.errors import BuildError
from vectorark.understanding.local import LocalModel
from vectorark.understanding.params import ChatParams

WORDS = ["?", "yes", "Yes", "no", "No", "user", "bot", "red"]


def test_the_margin_is_the_odds_of_the_first_token_and_nothing_is_cut(tmp_path):
    words = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, "?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, unk_token="?")
    tokenizer.save_pretrained(tmp_path)
    torch.manual_seed(0)
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=8, max_position_embeddings=6, initializer_range=1.0, **shape))
    model.save_pretrained(tmp_path)
    with pytest.raises(BuildError, match="no chat template"):
        LocalModel(ChatParams(model=str(tmp_path)))

    tokenizer.chat_template = "user {{ messages[0].content }}{% if add_generation_prompt %} bot{% endif %}"
    tokenizer.save_pretrained(tmp_path)
    chat = LocalModel(ChatParams(model=str(tmp_path)))
    odds = model(torch.tensor([[5, 7, 7, 7, 7, 6]])).logits[0, -1].softmax(0).detach()
    margin = float((odds[1:3].sum() / odds[3:5].sum()).log())
    assert chat.ask("red " * 4) == ("yes" if margin > 0 else "no", pytest.approx(margin, abs=1e-4))
    assert chat.ask("red " * 5) is None

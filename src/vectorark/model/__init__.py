"""The vision-language model: its tokenizer, training, decoding and evaluation."""

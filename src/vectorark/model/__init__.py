"""The vision-language model: its tokenizer, training, decoding and evaluation."""

import os

# The hub's client reads these once, when it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_UPDATE_CHECK", "1")

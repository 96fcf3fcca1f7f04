"""A Hugging Face chat model on this machine. One forward pass gives the odds of yes against no."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from vectorark.model.recipes import pin_weights
from vectorark.tables.errors import BuildError
from vectorark.understanding.chat import Reply
from vectorark.understanding.params import ChatParams


class LocalModel:
    def __init__(self, params: ChatParams) -> None:
        self._params, self._start = params, pin_weights(params.model, "chat.model")
        with self._loading():
            self._tokenizer: Any = self._pretrained(AutoTokenizer)
            context = getattr(self._pretrained(AutoConfig).get_text_config(), "max_position_embeddings", None)
        if not self._tokenizer.chat_template:
            raise BuildError(f"{params.model} has no chat template; choose an instruction-tuned model")
        self._limit = min(params.max_prompt_tokens, context or params.max_prompt_tokens)
        self._yes, self._no = self._tokens_for("yes"), self._tokens_for("no")
        self.identity: dict[str, object] = {
            "model": params.model,
            "version": self._start.version,
            "dtype": params.dtype,
            "max_prompt_tokens": self._limit,
        }

    @torch.inference_mode()
    def ask(self, prompt: str) -> Reply | None:
        text = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        tokens = self._tokenizer.encode(text, add_special_tokens=False, verbose=False)
        if len(tokens) > self._limit:
            return None
        batch = torch.tensor([tokens], device=self._model.device)
        logits = self._model(batch, use_cache=False, logits_to_keep=1).logits[0, -1].float()
        margin = float(logits[self._yes].logsumexp(0) - logits[self._no].logsumexp(0))
        return Reply("yes" if margin > 0 else "no", margin)

    @cached_property
    def _model(self) -> Any:
        """Not loaded while every reply is already stored."""
        with self._loading():
            model = self._pretrained(AutoModelForCausalLM, dtype=getattr(torch, self._params.dtype))
        return model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def _tokens_for(self, word: str) -> list[int]:
        spellings = (space + cased for space in ("", " ") for cased in (word, word.title(), word.upper()))
        encoded = (self._tokenizer.encode(spelling, add_special_tokens=False) for spelling in spellings)
        if tokens := sorted({one[0] for one in encoded if len(one) == 1} - {self._tokenizer.unk_token_id}):
            return tokens
        raise BuildError(f"{self._params.model} has no single token for {word!r}; serve it, and set chat.endpoint")

    def _pretrained(self, kind: Any, **options: Any) -> Any:
        return kind.from_pretrained(self._start.name, revision=self._start.version, trust_remote_code=False, **options)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            raise BuildError(f"cannot load {self._params.model}: {' '.join(str(error).split())[:300]}") from None

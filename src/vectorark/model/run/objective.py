"""The cross entropy of a pack's target tokens. No logits are made for the image or the prompt."""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import repeat_kv, sdpa_attention_forward

from vectorark.model.run.batches import Pack
from vectorark.model.vectorizer import Vectorizer

PACKED = "vectorark_packed"
LOGITS_AT_ONCE = {"cpu": 2**24, "cuda": 2**28}


class Objective(torch.nn.Module):
    """The module that DDP or FSDP wraps."""

    def __init__(self, vectorizer: Vectorizer, bf16: bool = False) -> None:
        super().__init__()
        self.model, self._normalised, self._bf16 = vectorizer.model, vectorizer.normalised, bf16
        self.model.get_decoder().config._attn_implementation = PACKED

    def forward(self, pack: Pack) -> tuple[torch.Tensor, torch.Tensor]:
        """The loss summed over the target tokens and, without gradients, how many of them the model ranks first."""
        device = self.model.device
        with torch.autocast(device.type, torch.bfloat16, enabled=self._bf16):
            hidden = self.model.base_model(
                input_ids=pack.tokens[None].to(device),
                position_ids=pack.positions[None].to(device),
                pixel_values=self._normalised(pack.levels),
                use_cache=False,
                row_lengths=pack.lengths,
            ).last_hidden_state[0, pack.scored.to(device)]
        dtype, head = torch.bfloat16 if self._bf16 else torch.float32, self.model.get_output_embeddings().weight
        return _HeadLoss.apply(hidden.to(dtype), head, pack.labels.to(device), torch.is_grad_enabled())


def _packed_attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, attention_mask: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    """Causal attention within each row, by the fused kernel: a mask over the pack would cost its length squared."""
    if (lengths := options.pop("row_lengths", None)) is None:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    settings = {"dropout_p": options["dropout"], "scale": options["scaling"], "is_causal": True}
    key, value = (repeat_kv(part, query.shape[1] // part.shape[1]) for part in (key, value))
    rows = zip(*(part.split(lengths, dim=2) for part in (query, key, value)), strict=True)
    return torch.cat([scaled_dot_product_attention(*row, **settings).transpose(1, 2) for row in rows], dim=1), None


AttentionInterface.register(PACKED, _packed_attention)


class _HeadLoss(torch.autograd.Function):
    """Logits, loss and gradients a slice at a time. Whole, a pack's logits would outweigh all other activations.

    The loss's gradient in the logits is softmax − one-hot, so it is taken at once and no logit is kept.
    """

    @staticmethod
    def forward(
        context: Any, hidden: torch.Tensor, head: torch.Tensor, labels: torch.Tensor, learning: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        weight, total, right = head.to(hidden.dtype), torch.zeros((), device=head.device), labels.new_zeros(())
        context.to_hidden = torch.empty_like(hidden) if learning else None
        context.to_head = torch.zeros_like(head) if learning and context.needs_input_grad[1] else None
        step = max(LOGITS_AT_ONCE[head.device.type] // len(head), 256)
        for start in range(0, len(labels), step):
            part, due = hidden[start : start + step], labels[start : start + step, None]
            odds = (part @ weight.T).log_softmax(dim=1, dtype=torch.float32)
            chosen = odds.gather(1, due)
            total -= chosen.sum()
            if not learning:
                right += (chosen[:, 0] == odds.amax(dim=1)).sum()
                continue
            slopes = odds.exp_().scatter_(1, due, chosen.expm1()).to(hidden.dtype)
            context.to_hidden[start : start + step] = slopes @ weight
            if context.to_head is not None:
                context.to_head += slopes.T @ part
        context.mark_non_differentiable(right)
        return total, right

    @staticmethod
    def backward(context: Any, scale: torch.Tensor, _: Any) -> tuple[torch.Tensor, torch.Tensor | None, None, None]:
        to_head = None if context.to_head is None else context.to_head.mul_(scale)
        return context.to_hidden.mul_(scale), to_head, None, None

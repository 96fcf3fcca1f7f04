"""The workers of a run: one alone, or a torch process group that replicates (DDP) or shards (FSDP) the model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel
from transformers.modeling_layers import GradientCheckpointingLayer


class Team(NamedTuple):
    device: torch.device
    rank: int = 0
    size: int = 1

    def spread(self, module: torch.nn.Module, strategy: str) -> Any:
        if self.size == 1:
            return module.to(self.device)
        if strategy == "ddp":
            return DistributedDataParallel(module.to(self.device), gradient_as_bucket_view=True)
        from torch.distributed.device_mesh import init_device_mesh
        from torch.distributed.fsdp import fully_shard

        mesh = init_device_mesh(self.device.type, (self.size,))
        for layer in [each for each in module.modules() if isinstance(each, GradientCheckpointingLayer)]:
            fully_shard(layer, mesh=mesh)
        return fully_shard(module, mesh=mesh)

    def gather(self, values: Sequence[float]) -> torch.Tensor:
        """Every worker's values, as (workers, values) on the CPU. It returns only when all have called it."""
        table = torch.zeros(self.size, len(values), dtype=torch.float64)
        table[self.rank] = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(table := table.to(self.device))
        return table.cpu()


@contextmanager
def accumulating(module: Any, more: bool) -> Iterator[None]:
    """DDP exchanges gradients only after the last pack. FSDP does after each, or it would hold them unsharded."""
    with module.no_sync() if more and isinstance(module, DistributedDataParallel) else nullcontext():
        yield

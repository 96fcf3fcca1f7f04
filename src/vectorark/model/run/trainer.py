"""One worker's model and optimiser: AdamW with warm-up and cosine decay."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from vectorark.model.params import TrainParams
from vectorark.model.run.batches import Loader, Pack, rows_of_step
from vectorark.model.run.journal import Step
from vectorark.model.run.objective import Objective
from vectorark.model.run.team import Team, accumulating
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.errors import BuildError

MAX_GRADIENT_NORM = 1.0


def learning_rate(step: int, params: TrainParams) -> float:
    """A line up to the peak, then half a cosine. Steps count from 1, and none has a rate of zero."""
    warm = int(params.warmup * params.steps)
    share = (
        step / (warm + 1) if step <= warm else (1 + math.cos(math.pi * (step - 1 - warm) / (params.steps - warm))) / 2
    )
    return params.learning_rate * share


class Diverged(BuildError):
    """Every worker raises it at the same step."""

    def __init__(self, step: int, symptom: str, updated: bool = True) -> None:
        remedy = "lower train.learning_rate in params.yaml" if updated else "check the weights that it starts from"
        super().__init__(f"training diverged at step {step} ({symptom}); {remedy}")


class Trainer:
    def __init__(self, vectorizer: Vectorizer, params: TrainParams, team: Team) -> None:
        torch.set_num_threads(params.threads)
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each length, and every row has its own
        self._vectorizer, self._params, self.team = vectorizer, params, team
        if params.activation_checkpointing:
            vectorizer.model.activation_checkpointing_enable()
            vectorizer.model.disable_input_require_grads()  # or the backward pass would cross a frozen encoder
        self.module: Any = team.spread(Objective(vectorizer, params.precision == "bf16").train(), params.strategy)
        self._learning = [weight for weight in self.module.parameters() if weight.requires_grad]
        groups = [  # matrices decay; biases and norm gains do not
            {"params": [weight for weight in self._learning if weight.ndim > 1], "weight_decay": params.weight_decay},
            {"params": [weight for weight in self._learning if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW([g for g in groups if g["params"]], betas=(0.9, 0.95), fused=True)

    def loader(self, table: pa.Table) -> Loader:
        return Loader(table, self._vectorizer, self._params.micro_batch_tokens, self.team.rank, self.team.size)

    def update(self, number: int, batches: Iterator[list[Pack]]) -> Step:
        started = time.perf_counter()
        packs = next(batches)
        waited, rate = time.perf_counter() - started, learning_rate(number, self._params)
        torch.manual_seed(np.random.SeedSequence((self._params.seed, number, self.team.rank)).generate_state(1)[0])
        loss, tokens, _ = self.run(packs, packs[0])
        norm = float(torch.nn.utils.clip_grad_norm_(self._learning, MAX_GRADIENT_NORM).item())
        waited, norm = self.team.gather([waited, norm]).amax(dim=0).tolist()
        if not math.isfinite(loss + norm):
            raise Diverged(number, f"loss {loss:.4g}, gradient norm {norm:.4g}", updated=number > 1)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.optimiser.step()
        self.optimiser.zero_grad()
        if self.team.device.type == "cuda":
            torch.cuda.synchronize(self.team.device)  # so that the step's time includes its update
        return Step(number, loss, rate, tokens, time.perf_counter() - started, waited)

    def run(self, packs: list[Pack], filler: Pack) -> tuple[float, int, float]:
        """The whole team's mean loss, its target tokens and its accuracy; gradients too, if they are enabled.

        FSDP needs all workers to take equally many turns, so one that runs out repeats `filler` at no weight.
        """
        counts = self.team.gather([sum(len(pack.labels) for pack in packs), len(packs)])
        tokens, turns = int(counts[:, 0].sum()), int(counts[:, 1].max())
        sums = torch.zeros(2, dtype=torch.float64, device=self.team.device)
        for turn in range(turns if self._params.strategy == "fsdp" or not packs else len(packs)):
            real = turn < len(packs)
            with accumulating(self.module, turn + 1 < len(packs)):
                loss, right = self.module(packs[turn] if real else filler)
                if torch.is_grad_enabled():
                    (loss * (real * self.team.size / tokens)).backward()  # the team averages its gradients
            sums += real * torch.stack([loss.detach().double(), right.double()])
        loss, accuracy = (self.team.gather(sums.tolist()).sum(dim=0) / tokens).tolist()
        return loss, tokens, accuracy

    def validate(self, table: pa.Table) -> tuple[float, float]:
        """The loss and accuracy on one seeded sample of the rows."""
        return self._measure(table, rows_of_step(1, len(table), min(self._params.validation_rows, len(table)), 0))

    def require_sound(self, number: int, table: pa.Table) -> None:
        """An update can ruin the weights from a finite gradient, and such a state must not replace a good one."""
        if not math.isfinite(loss := self._measure(table, [0])[0]):
            raise Diverged(number, f"its update leaves a loss of {loss}")

    @torch.no_grad()
    def _measure(self, table: pa.Table, rows: list[int]) -> tuple[float, float]:
        [filler] = Loader(table, self._vectorizer, 1).packs(rows[:1])
        self.module.eval()
        loss, _, accuracy = self.run(self.loader(table).packs(rows), filler)
        self.module.train()
        return loss, accuracy

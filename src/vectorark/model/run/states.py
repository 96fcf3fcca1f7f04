"""What a run needs to go on: weights and optimiser at a step. The schedule and the data follow from the step.

States are in torch's distributed format, which any number of workers can read, and which fails on a missing tensor.
It does not notice changed bytes, so each state also holds a digest of its files.
"""

import os
import shutil
import warnings
from pathlib import Path
from typing import Any

import torch
import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.state_dict import get_model_state_dict, get_state_dict, set_state_dict

from vectorark.model.run.team import Team
from vectorark.tables.dataset import digest_of_listing
from vectorark.tables.errors import BuildError
from vectorark.tables.store import file_digest

DIGEST = "digest.txt"

warnings.filterwarnings("ignore", "torch.distributed is disabled")


def latest_step(folder: Path) -> int:
    return max((int(state.name.removeprefix("step-")) for state in folder.glob("step-*")), default=0)


def state_of(folder: Path, step: int) -> Path:
    return folder / f"step-{step}"


def save_state(folder: Path, step: int, module: Any, optimiser: torch.optim.Optimizer | None, team: Team) -> None:
    """The older state goes only when the new one is whole. The last step's needs no optimiser."""
    draft = folder / f"draft-{step}"  # on NFS, a name used before may still lead another node to the older state
    if team.rank == 0:
        for stale in folder.glob("draft*"):
            shutil.rmtree(stale, ignore_errors=True)
    team.gather([0])
    weights, moments = get_state_dict(module, [optimiser] if optimiser else [])
    try:
        dcp.save({"weights": weights, "moments": moments}, checkpoint_id=draft, no_dist=team.size == 1)
    except dcp.CheckpointException as error:
        raise BuildError(f"cannot save the state in {folder}: {_cause(error)}") from None
    if team.rank == 0:
        with (draft / DIGEST).open("w") as file:
            print(_digest(draft), end="", file=file, flush=True)
            os.fsync(file.fileno())
        older = list(folder.glob("step-*"))
        draft.rename(state_of(folder, step))
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
        for state in older:
            shutil.rmtree(state)


def load_state(state: Path, module: Any, optimiser: torch.optim.Optimizer, team: Team) -> None:
    weights, moments = get_state_dict(module, optimiser)
    _load({"weights": weights, "moments": moments}, state, team)
    set_state_dict(module, optimiser, model_state_dict=weights, optim_state_dict=moments)


def load_weights(state: Path, module: Any) -> None:
    """In place, and in this process alone."""
    _load({"weights": get_model_state_dict(module)}, state, Team(torch.device("cpu")))


def _load(tensors: dict[str, Any], state: Path, team: Team) -> None:
    if team.rank == 0 and not ((state / DIGEST).exists() and (state / DIGEST).read_bytes() == _digest(state).encode()):
        raise BuildError(f"{state} is damaged; delete {state.parent} to start again")
    try:
        dcp.load(tensors, checkpoint_id=state, no_dist=team.size == 1)
    except dcp.CheckpointException as error:
        raise BuildError(f"cannot load {state}: {_cause(error)}") from None


def _digest(state: Path) -> str:
    files = *state.glob(".metadata"), *state.glob("*.distcp")
    return digest_of_listing((file.name, file_digest(file)) for file in files)


def _cause(error: dcp.CheckpointException) -> str:
    """torch wraps whatever happens while it reads or writes, even Ctrl-C."""
    cause, _ = next(iter(error.failures.values()))
    if isinstance(cause, KeyboardInterrupt | MemoryError | torch.OutOfMemoryError):
        raise cause from None
    return str(cause).strip().partition("\n")[0]

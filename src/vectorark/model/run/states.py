"""What a run needs to go on: weights and optimiser at a step. The schedule and the data follow from the step.

States are in torch's distributed format, which any number of workers can read, and which fails on a missing tensor.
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
from vectorark.tables.errors import BuildError

warnings.filterwarnings("ignore", "torch.distributed is disabled")


def latest_step(folder: Path) -> int:
    return max((int(state.name.removeprefix("step-")) for state in folder.glob("step-*")), default=0)


def state_of(folder: Path, step: int) -> Path:
    return folder / f"step-{step}"


def save_state(folder: Path, step: int, module: Any, optimiser: torch.optim.Optimizer | None, team: Team) -> None:
    """The older state goes only when the new one is whole. The last step's needs no optimiser."""
    draft = folder / "draft"
    if team.rank == 0:
        shutil.rmtree(draft, ignore_errors=True)
    team.gather([0])
    weights, moments = get_state_dict(module, [optimiser] if optimiser else [])
    try:
        dcp.save({"weights": weights, "moments": moments}, checkpoint_id=draft, no_dist=team.size == 1)
    except dcp.CheckpointException as error:
        raise BuildError(f"cannot save the state in {folder}: {_cause(error)}") from None
    if team.rank == 0:
        older = list(folder.glob("step-*"))
        draft.rename(state_of(folder, step))
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
        for state in older:
            shutil.rmtree(state)


def load_state(state: Path, module: Any, optimiser: torch.optim.Optimizer, team: Team) -> None:
    weights, moments = get_state_dict(module, optimiser)
    _load({"weights": weights, "moments": moments}, state, team.size == 1)
    set_state_dict(module, optimiser, model_state_dict=weights, optim_state_dict=moments)


def load_weights(state: Path, module: Any) -> None:
    """In place, and in this process alone."""
    _load({"weights": get_model_state_dict(module)}, state, True)


def _load(tensors: dict[str, Any], state: Path, alone: bool) -> None:
    try:
        dcp.load(tensors, checkpoint_id=state, no_dist=alone)
    except (dcp.CheckpointException, OSError) as error:
        raise BuildError(f"{state} is damaged ({_cause(error)}); delete {state.parent} to start again") from None


def _cause(error: BaseException) -> str:
    failures = getattr(error, "failures", None)
    return str(next(iter(failures.values()))[0] if failures else error).strip().partition("\n")[0]

"""What each of Ray Train's workers runs."""

import os
import pickle

from vectorark.model.startup import preload_transformers
from vectorark.tables.errors import BuildError

REFUSAL = "refusal.txt"


def work(pickled_job: bytes, home: str | None) -> None:
    """A fault that a restart would only repeat is left as a note, for the driver to raise."""
    preload_transformers()
    from ray.train import get_context
    from ray.train.torch import get_device

    from vectorark.model.run.team import Team
    from vectorark.model.run.trainer import Diverged

    job, context = pickle.loads(pickled_job), get_context()
    if (job.folder / REFUSAL).exists():
        return
    if home:
        os.environ["HOME"] = home  # the keys to a dataset in S3 may be there
    try:
        job.work(Team(get_device(), context.get_world_rank(), context.get_world_size()))
    except BuildError as error:
        if job.folder.is_dir():
            (job.folder / REFUSAL).write_text(str(error))
        if not isinstance(error, Diverged):
            raise  # which also ends the workers that are waiting for this one

"""A run on several workers, through Ray Train."""

import os
import pickle
import signal
import tempfile
from pathlib import Path

import torch
from huggingface_hub.constants import HF_HOME

from vectorark.model.run.job import Job
from vectorark.model.run.loop import device_for
from vectorark.model.run.worker import REFUSAL, work
from vectorark.tables.cluster import cluster_address, stop_ray
from vectorark.tables.errors import BuildError
from vectorark.tables.keeper import start_ray

RESTARTS = 3  # of all workers, from the latest state, after one is lost


def work_on_ray(job: Job) -> None:
    params, environment = job.params, dict(os.environ)
    home, on_interrupt = None if cluster_address() else str(Path.home()), signal.getsignal(signal.SIGINT)
    gpus = 0 if cluster_address() or device_for(params).type == "cpu" else torch.cuda.device_count()
    if 0 < gpus < params.workers:
        raise BuildError(f"train.workers is {params.workers}, but this machine has {gpus} GPUs; or set RAY_ADDRESS")
    stop_ray()
    with tempfile.TemporaryDirectory(prefix="vectorark-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        try:
            start_ray(Path(folder), params.workers * params.threads, gpus)
        except OSError as error:
            raise BuildError(f"cannot use Ray at {cluster_address() or 'localhost'}: {error}") from None
        import ray

        try:
            # An embedded Ray has a private home folder. Its workers use the real hub cache, and talk over loopback.
            local = {"HF_HOME": HF_HOME, "GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
            use_gpu = bool(ray.cluster_resources().get("GPU")) if params.gpu is None else params.gpu
            _fit(job, use_gpu, {} if cluster_address() else local, home)
        except SystemExit:  # Ray Train answers Ctrl-C with the status of success
            raise KeyboardInterrupt from None
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
            ray.shutdown()
            os.environ.clear()
            os.environ.update(environment)


def _fit(job: Job, use_gpu: bool, environment: dict[str, str], home: str | None) -> None:
    from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
    from ray.train.torch import TorchTrainer

    resources = {"GPU": 1, "CPU": 0} if use_gpu else {"CPU": job.params.threads}  # a GPU node may offer no CPU
    pickled = pickle.dumps(job)  # reading it imports transformers, which only a worker should, and in its own way
    with tempfile.TemporaryDirectory(prefix="ray-", dir=job.folder, ignore_cleanup_errors=True) as storage:
        trainer = TorchTrainer(
            lambda: work(pickled, home),
            scaling_config=ScalingConfig(
                num_workers=job.params.workers, use_gpu=use_gpu, resources_per_worker=resources
            ),
            run_config=RunConfig(  # type: ignore[call-arg]  # mypy sees the class of Ray Train's first version
                name=f"vectorark-{job.folder.name}-{Path(storage).name}",
                storage_path=storage,
                failure_config=FailureConfig(max_failures=RESTARTS),
                worker_runtime_env={"env_vars": environment},
            ),
        )
        refusal = job.folder / REFUSAL
        refusal.unlink(missing_ok=True)
        try:
            trainer.fit()
        except TrainingFailedError as error:
            if not refusal.exists():
                raise BuildError(f"training failed {RESTARTS + 1} times; last: {error}") from None
    if refusal.exists():
        raise BuildError(refusal.read_text())

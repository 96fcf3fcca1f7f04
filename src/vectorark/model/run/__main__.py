"""Run the loop in this process, on a machine without Ray, DVC or the data stages' libraries.

The train stage takes up a run that this leaves in its models/runs, and writes the checkpoint.
"""

import argparse
from pathlib import Path

from pydantic import ValidationError

from vectorark.model.params import TrainParams
from vectorark.model.startup import preload_transformers
from vectorark.tables.dataset import dataset_digest
from vectorark.tables.errors import reported


def main() -> None:
    parser = argparse.ArgumentParser("python -m vectorark.model.run", description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("runs", type=Path, help="the folder that keeps runs")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="as under `train` in params.yaml")
    arguments = parser.parse_args()
    try:
        params = TrainParams.model_validate(dict(setting.partition("=")[::2] for setting in arguments.settings))
    except ValidationError as error:
        parser.error(str(error))
    preload_transformers()
    import torch

    from vectorark.model.recipes import pin_weights
    from vectorark.model.run.job import Job, run_folder

    start = pin_weights(params.weights) if params.weights else None
    with run_folder(arguments.runs, params, start, dataset_digest(arguments.dataset)) as folder:
        for step in Job(params, start, arguments.dataset, folder).steps():
            memory = f", peak {torch.cuda.max_memory_allocated() / 2**30:.1f} GB" if torch.cuda.is_initialized() else ""
            speed = f"{step.tokens / step.seconds:,.0f} target tokens a second"
            print(f"step {step.step}: loss {step.loss:.4f}, {speed}{memory}", flush=True)


if __name__ == "__main__":
    with reported():
        main()

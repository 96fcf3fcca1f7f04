"""Show a run's journal as it grows: a progress bar, the loss curve, and DVCLive's metrics and plots."""

import csv
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dvclive import Live
from tqdm import tqdm

from vectorark.model.run.journal import Step, read_steps

POINTS = 200  # in each plot; a point sums up the steps since the last
CURVE_COLUMNS = "step", "loss", "learning_rate", "tokens"


class _Files(Live):
    """DVCLive's files alone, which dvc.yaml declares. Left to look for a repository, it fails in one with no commit."""

    def _init_dvc(self) -> None:
        self._dvc_file = "dvc.yaml"


@contextmanager
def following(folder: Path, steps: int, done: int, curve: Path) -> Iterator[None]:
    """The journal is shown from its first step, since DVC deletes a stage's outputs before it resumes."""
    curve.parent.mkdir(parents=True, exist_ok=True)
    live = _Files(str(curve.parent / "train"), save_dvc_exp=False, dvcyaml=None)
    with curve.open("w", newline="") as file, tqdm(desc="train", total=steps, initial=done, unit=" steps") as bar:
        writer, shown, window, ended = csv.writer(file, lineterminator="\n"), 0, list[Step](), threading.Event()
        writer.writerow(CURVE_COLUMNS)

        def catch_up() -> None:
            nonlocal shown
            for step in read_steps(folder, shown):
                writer.writerow(step[: len(CURVE_COLUMNS)])
                window.append(step)
                if step.step % math.ceil(steps / POINTS) == 0 or step.validation_loss is not None or step.step == steps:
                    _log(live, window)
                    window.clear()
                shown = step.step
                bar.set_postfix(loss=f"{step.loss:.3f}", refresh=False)
            bar.update(max(shown - bar.n, 0))
            file.flush()
            live.make_summary()

        def follow() -> None:
            while not ended.wait(1 + shown / 20_000):
                catch_up()

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            catch_up()
            live.end()


def _log(live: Live, window: Sequence[Step]) -> None:
    last, tokens, seconds = window[-1], sum(step.tokens for step in window), sum(step.seconds for step in window)
    live.step = last.step
    live.log_metric("loss", sum(step.loss * step.tokens for step in window) / tokens)
    live.log_metric("learning_rate", last.learning_rate)
    live.log_metric("tokens_per_second", round(tokens / seconds, 1))
    live.log_metric("data_wait", round(sum(step.data_wait for step in window) / seconds, 4))
    if last.validation_loss is not None and last.validation_accuracy is not None:
        live.log_metric("validation_loss", last.validation_loss)
        live.log_metric("validation_accuracy", last.validation_accuracy)

"""The training loop and its loader beside a plain, padded transformers `Trainer`, on the same rows and weights.

Rates count target tokens, and leave out the first step.
"""

import io
import tempfile
import time

import torch
from options import training_parser
from PIL import Image
from torch.nn.utils.rnn import pad_sequence
from torch.utils.flop_counter import FlopCounterMode
from transformers import Trainer, TrainerCallback, TrainingArguments

from vectorark.model.params import TrainParams
from vectorark.model.recipes import build, pin_weights
from vectorark.model.run.batches import Loader, rows_of_step
from vectorark.model.run.loop import train
from vectorark.model.run.objective import Objective
from vectorark.model.vectorizer import best_device
from vectorark.tables.dataset import read_split


def now():
    """CPU time, so that other work on the machine does not count; wall time on a GPU."""
    return time.perf_counter() if torch.cuda.is_available() else time.process_time()


def loader_rate(table, vectorizer, params):
    loader, start, real, fed = Loader(table, vectorizer, params.micro_batch_tokens), time.process_time(), 0, 0
    for step in range(1, 101):
        for pack in loader.packs(rows_of_step(step, len(table), 32, 0)):
            real, fed = real + sum(pack.lengths), fed + pack.tokens.numel()
    return 3200 / (time.process_time() - start), 1 - real / fed


def our_times(table, vectorizer, params):
    return [(now(), step.tokens) for step in train(vectorizer, table, params.model_copy(update={"save_every": 10**9}))]


def plain_times(table, vectorizer, params):
    rows = [row for n in range(params.steps) for row in rows_of_step(n + 1, len(table), params.batch_size, params.seed)]
    prompt, tokenizer, times, masks = vectorizer.prompt(), vectorizer.tokenizer, [], []

    def collate(batch):
        targets = [tokenizer.encode(row["polygons"] + tokenizer.eos_token, add_special_tokens=False) for row in batch]
        images = [Image.open(io.BytesIO(row["image"]["bytes"])) for row in batch]
        images = [[image] for image in images] if vectorizer.family.tiled else images

        def padded(sequences, value):
            return pad_sequence(list(map(torch.tensor, sequences)), batch_first=True, padding_value=value)

        masks.append(padded([[1] * len(prompt + target) for target in targets], 0))
        return {
            "input_ids": padded([prompt + target for target in targets], tokenizer.pad_token_id),
            "labels": padded([[-100] * len(prompt) + target for target in targets], -100),
            "attention_mask": masks[-1],
            "pixel_values": vectorizer.image_processor(images, return_tensors="pt")["pixel_values"],
        }

    class Clock(TrainerCallback):
        def on_step_end(self, *_, **__):
            times.append(now())

    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            per_device_train_batch_size=params.batch_size,
            max_steps=params.steps,
            learning_rate=params.learning_rate,
            bf16=params.precision == "bf16",
            use_cpu=not torch.cuda.is_available(),
            train_sampling_strategy="sequential",
            remove_unused_columns=False,
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        if params.activation_checkpointing:
            vectorizer.model.activation_checkpointing_enable()
        data = [table.select(["image", "polygons"]).slice(row, 1).to_pylist()[0] for row in rows]
        Trainer(vectorizer.model, arguments, collate, data, callbacks=[Clock()]).train()
    tokens = [int(mask.sum()) - len(mask) * len(prompt) for mask in masks]
    padding = 1 - sum(int(mask.sum()) for mask in masks) / sum(mask.numel() for mask in masks)
    return list(zip(times, tokens, strict=False)), padding


def flops_a_token(table, vectorizer, params):
    """Three times the forward pass, as model FLOPs utilisation counts it: recomputation earns nothing."""
    rows = rows_of_step(2, len(table), params.batch_size, 0)
    packs = Loader(table, vectorizer, params.micro_batch_tokens).packs(rows)
    vectorizer.model.to(best_device())
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        list(map(Objective(vectorizer, params.precision == "bf16"), packs))
    return 3 * counter.get_total_flops() / sum(len(pack.labels) for pack in packs)


def rate(times):
    return sum(tokens for _, tokens in times[1:]) / (times[-1][0] - times[0][0])


def main():
    options = training_parser(__doc__).parse_args()
    table = read_split(options.dataset, "train")
    params = TrainParams(**{"steps": 60, "batch_size": 8} | dict(options.params))
    start = params.weights and pin_weights(params.weights)
    torch.set_num_threads(params.threads)
    rows, padding = loader_rate(table, build(params, start)[0], params)
    print(f"loader: {rows:,.0f} rows a CPU second, images decoded; {padding:.1%} padding")
    ours = rate(our_times(table, build(params, start)[0], params))
    plain, padding = plain_times(table, build(params, start)[0], params)
    print(f"target tokens a second: {ours:,.1f}; Trainer {rate(plain):,.1f}, with {padding:.0%} padding")
    print(f"ratio: {ours / rate(plain):.2f}")
    flops = ours * flops_a_token(table, build(params, start)[0], params)
    print(f"about {flops / 1e9:,.0f} model GFLOP a second: {flops / 312e12:.2%} of an A100's peak in bf16")


if __name__ == "__main__":
    main()

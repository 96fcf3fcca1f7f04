"""Build InternVL3-1B at full size from its configuration, with random weights, and take steps of its recipe.

It needs no download, and about 17 GB. The tiny recipe's tokenizer stands in for Qwen2's; the vocabulary's size is real.
"""

import resource

import torch
from options import training_parser
from transformers import GotOcr2ImageProcessorPil, InternVLConfig, InternVLForConditionalGeneration

from vectorark.model.params import TrainParams
from vectorark.model.run.loop import train
from vectorark.model.tokenizer import build_tokenizer
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.dataset import read_split

ENCODER = {"hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16}
ENCODER |= {"image_size": 448, "patch_size": 14, "attention_bias": True}
DECODER = {"hidden_size": 896, "intermediate_size": 4864, "num_attention_heads": 14}
DECODER |= {"model_type": "qwen2", "num_key_value_heads": 2, "vocab_size": 151_674, "tie_word_embeddings": False}


def main():
    parser = training_parser(__doc__)
    parser.add_argument("--layers", type=int, default=24, help="of each tower, for a trial on a smaller machine")
    options = parser.parse_args()
    depth = {"num_hidden_layers": options.layers}
    params = TrainParams(**{"recipe": "internvl-1b", "steps": 1, "batch_size": 1} | dict(options.params))
    tokenizer = build_tokenizer()
    config = InternVLConfig(
        vision_config=ENCODER | depth,
        text_config=DECODER | depth,
        image_token_id=tokenizer.context_image_token_id,
        tie_word_embeddings=False,
    )
    model = InternVLForConditionalGeneration(config)
    watched = [weight for weight in model.parameters() if weight.ndim > 1]
    before = [weight.detach().flatten()[:4096].clone() for weight in watched]
    parts = {"encoder": model.get_encoder("image"), "decoder": model.get_decoder(), "all": model}
    print({name: f"{sum(map(torch.numel, part.parameters())):,}" for name, part in parts.items()})
    vectorizer = Vectorizer(model, tokenizer, GotOcr2ImageProcessorPil())
    for step in train(vectorizer, read_split(options.dataset, "train"), params):
        print(step)
    moved = sum(not torch.equal(old, new.flatten()[:4096].cpu()) for old, new in zip(before, watched, strict=True))
    peak = torch.cuda.max_memory_allocated() or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{moved} of {len(watched)} matrices moved; peak memory {peak / 2**30:.1f} GB")


if __name__ == "__main__":
    main()

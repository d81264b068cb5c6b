"""Small random models of each T5 variant, with the logits and gradients that transformers gives."""

import itertools
import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import T5Config, T5ForConditionalGeneration

ENGINE = Path(__file__).resolve().parent.parent / "engine"
MODELS = ENGINE / "t5" / "testdata"
PAD, EOS, VOCABULARY = 0, 1, 40

Tokens = list[int]


def dump(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


def sequence(rng: random.Random, length: int) -> Tokens:
    return [rng.randrange(2, VOCABULARY) for _ in range(length - 1)] + [EOS]


def padded(rows: list[Tokens], fill: int = PAD) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [fill] * (width - len(row)) for row in rows])


def flat(named: Iterable[tuple[str, torch.Tensor]]) -> torch.Tensor:
    """One vector, in the order of the tensors' names."""
    return torch.cat([tensor.detach().flatten() for _, tensor in sorted(named, key=lambda item: item[0])])


def gradients(model: Any) -> torch.Tensor:
    return flat((name, weight.grad) for name, weight in model.named_parameters())


def load(variant: str) -> Any:
    return T5ForConditionalGeneration.from_pretrained(MODELS / variant).eval()


def create(folder: Path, gated: bool, tied: bool, scaled: bool) -> None:
    # No two sizes are equal, so that a transposed or mistaken one cannot pass.
    config: dict[str, Any] = {
        "model_type": "t5",
        "vocab_size": VOCABULARY,
        "d_model": 8,
        "d_kv": 4,
        "num_heads": 3,
        "d_ff": 10,
        "num_layers": 1 if gated else 2,
        "num_decoder_layers": 2,
        "feed_forward_proj": "gated-gelu" if gated else "relu",
        "dropout_rate": 0.0,
        "decoder_start_token_id": PAD,
        "tie_word_embeddings": tied,
    }
    if scaled != tied:  # the other four are spelt as transformers 4 spells them
        config["scale_decoder_outputs"] = scaled
    weights = {}
    for name, weight in T5ForConditionalGeneration(T5Config(**config)).named_parameters():
        if weight.dim() == 1:
            weights[name] = 1 + 0.3 * torch.randn_like(weight)
        elif name == "shared.weight" or "relative_attention_bias" in name:
            weights[name] = torch.randn_like(weight)
        else:
            weights[name] = 0.8 * torch.randn_like(weight) / weight.shape[1] ** 0.5
    weights.pop("lm_head.weight", None)
    if not tied:
        weights["lm_head.weight"] = 0.7 * torch.randn_like(weights["shared.weight"])
    dump(folder / "config.json", config)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def write() -> None:
    rng = random.Random(0)
    # 150 tokens pass the encoder's last bucket, and 40 reach the decoder's logarithmic ones.
    inputs = [sequence(rng, length) for length in (9, 150, 1, 23)]
    targets = [sequence(rng, length) for length in (40, 3, 6, 1)]
    dump(MODELS / "batch.json", {"inputs": inputs, "targets": targets})

    for gated, tied, scaled in itertools.product([False, True], repeat=3):
        variant = "-".join(["gated" if gated else "relu", "tied" if tied else "untied", "scaled" if scaled else "unscaled"])
        create(MODELS / variant, gated, tied, scaled)
        model = load(variant)
        assert torch.equal(model.lm_head.weight, model.shared.weight) == tied, variant
        assert model.config.scale_decoder_outputs == scaled, variant

        ids, labels = padded(inputs), padded(targets, -100)
        output = model(input_ids=ids, attention_mask=ids != PAD, labels=labels)
        output.loss.backward()
        assert min(weight.grad.abs().max() for weight in model.parameters()) > 1e-3, "too small to test at 1e-4"
        real = (ids != PAD).unsqueeze(-1)
        expected = {
            "logits": output.logits[labels != -100].detach(),
            "loss": output.loss.detach().reshape(1),
            "gradients": gradients(model),
            "means": ((output.encoder_last_hidden_state * real).sum(1) / real.sum(1)).detach(),
        }
        save_file(expected, MODELS / variant / "expected.safetensors")

    bucket = model.encoder.block[0].layer[0].SelfAttention._relative_position_bucket
    dump(MODELS / "buckets.json", [
        {
            "buckets": buckets,
            "distance": distance,
            "encoder": bucket(torch.arange(-300, 301), True, buckets, distance).tolist(),
            "decoder": bucket(torch.arange(-300, 1), False, buckets, distance).tolist(),
        }
        for buckets, distance in [(32, 128), (8, 16), (64, 256)]
    ])  # fmt: skip

"""A sample of the logits that transformers gives for real pretrained models."""

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

from fixtures_t5 import MODELS, dump, padded

NAMES = ["google-t5/t5-small", "google/flan-t5-small"]
QUERIES = [
    "which moon has lakes of methane?",
    "summarize: " + " ".join(f"On day {day} the probe sent back {day * 7} pictures of Saturn’s rings." for day in range(1, 11)),
]
ANSWERS = ["Titan", "A probe photographed the rings of Saturn for ten days, and sent back more pictures on each day than on the last."]


@torch.no_grad()
def write() -> None:
    for name in NAMES:
        tokenizer = AutoTokenizer.from_pretrained(name)
        model = T5ForConditionalGeneration.from_pretrained(name, dtype=torch.float32).eval()
        inputs, targets = tokenizer(QUERIES).input_ids, tokenizer(ANSWERS).input_ids
        ids, labels = padded(inputs), padded(targets, -100)
        logits = model(input_ids=ids, attention_mask=ids != 0, labels=labels).logits[labels != -100]
        # At each position: the three likeliest tokens, and thirteen at random.
        tokens = torch.cat([logits.topk(3).indices, torch.randint(logits.shape[1], (len(logits), 13))], 1)
        sample = [[round(logit, 5) for logit in row] for row in logits.gather(1, tokens).tolist()]
        dump(
            MODELS / f"{name.split('/')[1]}.json",
            {"queries": QUERIES, "inputs": inputs, "targets": targets, "tokens": tokens.tolist(), "logits": sample},
        )

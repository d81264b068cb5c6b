"""Embed and rerank with sentence-transformers and with ONNX Runtime. main.go gives the job on stdin, and reads the results."""

import contextlib
import hashlib
import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from sentence_transformers import CrossEncoder, SentenceTransformer

BATCHES = (8, 32)  # 32 is the default, and 8 is often faster on a CPU
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class FusedAttention(torch.autograd.Function):
    """Exports as ONNX Runtime's own operator, since its optimiser does not find transformers 5's attention."""

    @staticmethod
    def forward(_: Any, states: Any, weight: Any, bias: Any, lengths: Any, heads: int) -> Any:
        return states.clone()  # tracing needs only the shape

    @staticmethod
    def symbolic(graph: Any, states: Any, weight: Any, bias: Any, lengths: Any, heads: int) -> Any:
        return graph.op("com.microsoft::Attention", states, weight, bias, lengths, num_heads_i=heads).setType(states.type())


class Exported(torch.nn.Module):
    """A BERT's last states, or a cross-encoder's logits."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.stacked = []
        for layer in model.base_model.encoder.layer:
            parts = [layer.attention.self.query, layer.attention.self.key, layer.attention.self.value]
            weight, bias = torch.cat([part.weight for part in parts]).T.contiguous(), torch.cat([part.bias for part in parts])
            self.stacked.append((weight.detach(), bias.detach()))

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor) -> Any:
        bert, lengths = self.model.base_model, mask.sum(1).int()
        states = bert.embeddings(input_ids=ids, token_type_ids=types)
        for layer, (weight, bias) in zip(bert.encoder.layer, self.stacked, strict=True):
            mixed = FusedAttention.apply(states, weight, bias, lengths, bert.config.num_attention_heads)
            states = layer.feed_forward_chunk(layer.attention.output(mixed, states))
        return states if bert is self.model else self.model.classifier(bert.pooler(states))


def session(kind: Any, folder: str, job: dict[str, Any]) -> Any:
    """Export a model, once, and optimise it as ONNX Runtime advises for a BERT."""
    path = Path(job["exports"]) / (hashlib.sha256(folder.encode()).hexdigest()[:16] + ".onnx")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        model = kind.from_pretrained(folder).eval()
        example = tuple(torch.ones(2, 9, dtype=torch.long) for _ in INPUTS)
        axes = {name: {0: "batch", 1: "tokens"} for name in INPUTS}
        plain = str(path.with_suffix(".plain"))
        torch.onnx.export(Exported(model).eval(), example, plain, input_names=INPUTS, dynamic_axes=axes, dynamo=False)
        fusions = FusionOptions("bert")
        fusions.enable_embed_layer_norm = False  # it would take the lengths for a mask
        optimised = optimize_model(plain, "bert", model.config.num_attention_heads, model.config.hidden_size, fusions)
        print("ONNX Runtime fused", {name: n for name, n in optimised.get_fused_operator_statistics().items() if n}, file=sys.stderr)
        optimised.save_model_to_file(str(path))
        os.remove(plain)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job["threads"]
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def in_batches(model: Any, tokenizer: Any, limit: int, items: list[Any], batch: int, finish: Callable[[Any, Any], Any]) -> Any:
    encoded = tokenizer(items, truncation=True, max_length=limit)
    order = np.argsort([-len(ids) for ids in encoded.input_ids])
    rows = []
    for start in range(0, len(items), batch):
        chosen = order[start : start + batch]
        width = len(encoded.input_ids[chosen[0]])
        inputs = {name: np.array([encoded[name][i] + [0] * (width - len(encoded[name][i])) for i in chosen]) for name in INPUTS}
        rows.append(finish(model.run(None, inputs)[0], inputs["attention_mask"]))
    return np.concatenate(rows)[np.argsort(order)]


def fastest(work: Callable[[int], Any], rounds: int) -> dict[str, Any]:
    """Try each size of batch, and give the faster the remaining rounds."""

    def timed(batch: int) -> tuple[float, int, Any]:
        began = time.perf_counter()
        values = work(batch)
        return time.perf_counter() - began, batch, values

    best = min(timed(batch) for batch in BATCHES)
    seconds = min([best[0]] + [timed(best[1])[0] for _ in range(rounds - 1)])
    return {"seconds": seconds, "values": np.ravel(best[2]).tolist()}


def measure(job: dict[str, Any]) -> dict[str, Any]:
    documents, rounds = job["documents"], job["rounds"]
    pairs = [(one["query"], document) for one in job["lists"] for document in one["documents"]]
    encoder = SentenceTransformer(job["encoder"], device="cpu")
    cross = CrossEncoder(job["cross_encoder"], device="cpu", activation_fn=torch.nn.Identity())
    onnx_encoder = session(transformers.AutoModel, job["encoder"], job)
    onnx_cross = session(transformers.AutoModelForSequenceClassification, job["cross_encoder"], job)
    normalises = type(encoder[-1]).__name__ == "Normalize"

    def pool(states: Any, mask: Any) -> Any:
        means = (mask[:, None].astype(np.float32) @ states)[:, 0] / mask.sum(1, keepdims=True)
        return means / np.linalg.norm(means, axis=1, keepdims=True) if normalises else means

    def onnx_embed(batch: int) -> Any:
        return in_batches(onnx_encoder, encoder.tokenizer, encoder.max_seq_length, documents, batch, pool)

    def onnx_rerank(batch: int) -> Any:
        return in_batches(onnx_cross, cross.tokenizer, cross.max_seq_length, pairs, batch, lambda logits, _: logits)

    encoder.encode(documents[:2])  # to warm up
    cross.predict(pairs[:2])
    return {
        "sentence-transformers": {
            "embed": fastest(lambda batch: encoder.encode(documents, batch_size=batch), rounds),
            "rerank": fastest(lambda batch: cross.predict(pairs, batch_size=batch), rounds),
        },
        "onnxruntime": {"embed": fastest(onnx_embed, rounds), "rerank": fastest(onnx_rerank, rounds)},
    }


def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(job["threads"])
    os.environ["RAYON_NUM_THREADS"] = str(job["threads"])
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with contextlib.redirect_stdout(sys.stderr):
        results = measure(job)
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()

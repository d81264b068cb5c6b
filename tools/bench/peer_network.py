"""A transformers T5 as two graphs for beam search, for ONNX Runtime to run, and in fp64 for exact scores.

An export of the model as it stands would repeat the encoder's keys and values for each beam, and leave
the reordering of the cache to Python. Here a query's beams share the former, and the latter is in the graph."""

from pathlib import Path
from typing import Any

import torch
from peer_search import PAD, Docids
from torch import Tensor, nn

LONGEST = 128  # of an input or a docid


def norm(layer: Any, x: Tensor) -> Tensor:
    """T5LayerNorm, without its cast to fp32."""
    return x / torch.sqrt(x.pow(2).mean(-1, keepdim=True) + layer.variance_epsilon) * layer.weight


def stacked(*layers: Any) -> nn.Linear:
    """One product in place of several."""
    joined = nn.Linear(1, 1, bias=False)
    joined.weight = nn.Parameter(torch.cat([layer.weight for layer in layers]))
    return joined


class Stack(nn.Module):
    def __init__(self, model: Any, stack: Any) -> None:
        super().__init__()
        self.stack, self.heads, self.size = stack, model.config.num_heads, model.config.d_kv
        attentions = [block.layer[0].SelfAttention for block in stack.block]
        self.qkv = nn.ModuleList(stacked(a.q, a.k, a.v) for a in attentions)
        self.bias = nn.Parameter(attentions[0].compute_bias(LONGEST, LONGEST).contiguous())  # [1, heads, queries, keys]

    def split(self, x: Tensor) -> Tensor:
        """[queries, rows, heads·size] to [queries, heads, rows, size]."""
        return x.reshape(x.shape[0], -1, self.heads, self.size).transpose(1, 2)

    def merge(self, x: Tensor) -> Tensor:
        return x.transpose(1, 2).reshape(x.shape[0], -1, self.heads * self.size)

    def feed_forward(self, block: Any, x: Tensor) -> Tensor:
        return x + block.layer[-1].DenseReluDense(norm(block.layer[-1].layer_norm, x))


class Encoder(Stack):
    def __init__(self, model: Any) -> None:
        super().__init__(model, model.encoder)
        readers = [block.layer[1].EncDecAttention for block in model.decoder.block]
        self.cross = nn.ModuleList(stacked(a.k, a.v) for a in readers)

    def forward(self, tokens: Tensor) -> list[Tensor]:
        """Gives the padding's mask, and then each decoder layer's keys, transposed, and values."""
        x, length = self.stack.embed_tokens(tokens), tokens.shape[1]
        mask = (tokens == PAD)[:, None, None, :].to(x.dtype) * -1e9
        bias = self.bias[:, :, :length, :length] + mask
        for block, qkv in zip(self.stack.block, self.qkv, strict=True):
            q, k, v = map(self.split, qkv(norm(block.layer[0].layer_norm, x)).split(self.heads * self.size, -1))
            x = x + block.layer[0].SelfAttention.o(self.merge((q @ k.transpose(2, 3) + bias).softmax(-1) @ v))
            x = self.feed_forward(block, x)
        x, memory = norm(self.stack.final_layer_norm, x), [mask]
        for cross in self.cross:
            k, v = map(self.split, cross(x).split(self.heads * self.size, -1))
            memory += [k.transpose(2, 3), v]
        return memory


class Step(Stack):
    def __init__(self, model: Any, whole_vocabulary: bool) -> None:
        super().__init__(model, model.decoder)
        self.head = model.lm_head if whole_vocabulary else None
        self.scale = model.config.d_model**-0.5 if model.config.tie_word_embeddings else 1.0

    def empty_cache(self) -> list[Tensor]:
        return [torch.zeros(1, self.heads, 0, self.size, dtype=self.bias.dtype)] * 2 * len(self.qkv)

    def forward(self, tokens: Tensor, parents: Tensor, memory: list[Tensor], cache: list[Tensor]) -> list[Tensor]:
        """tokens is [queries, beams], and parents has each beam's row in the cache, which is [rows, heads, length, size].

        Gives each row's log-probabilities, or without a head its state, and then the new cache."""
        x, length, grown = self.stack.embed_tokens(tokens), cache[0].shape[2], []
        bias = self.bias[:, :, length : length + 1, : length + 1]
        for i, (block, qkv) in enumerate(zip(self.stack.block, self.qkv, strict=True)):
            own, cross = block.layer[0], block.layer[1]
            q, k, v = qkv(norm(own.layer_norm, x)).reshape(-1, 3 * self.heads, 1, self.size).split(self.heads, 1)
            k, v = torch.cat([cache[2 * i][parents], k], 2), torch.cat([cache[2 * i + 1][parents], v], 2)
            grown += [k, v]
            mixed = (q @ k.transpose(2, 3) + bias).softmax(-1) @ v
            x = x + own.SelfAttention.o(mixed.reshape(tokens.shape[0], -1, self.heads * self.size))
            q = self.split(cross.EncDecAttention.q(norm(cross.layer_norm, x)))
            x = x + cross.EncDecAttention.o(self.merge((q @ memory[2 * i + 1] + memory[0]).softmax(-1) @ memory[2 * i + 2]))
            x = self.feed_forward(block, x)
        x = norm(self.stack.final_layer_norm, x).flatten(0, 1) * self.scale
        return [self.head(x).log_softmax(-1) if self.head else x, *grown]


@torch.no_grad()
def export(model: Any, job: dict[str, Any]) -> dict[str, Any]:
    """Writes both graphs in fp32 and in int8, and the head's rows."""
    import numpy
    from onnxruntime.quantization import quantize_dynamic

    folder = Path(job["Graphs"])
    folder.mkdir(exist_ok=True)
    encoder, step = Encoder(model).eval(), Step(model, job["Scoring"] == "vocabulary").eval()
    inputs, tokens, parents = torch.full((2, 5), 7), torch.full((2, 3), 7), torch.zeros(6, dtype=torch.long)
    memory = encoder(inputs)
    cache = step(tokens, parents, memory, step.empty_cache())[1:]
    memory_axes = {f"memory{i}": {0: "queries", 2 if i and i % 2 == 0 else 3: "input"} for i in range(len(memory))}
    cache_axes = {f"cache{i}": {0: "earlier", 2: "length"} for i in range(len(cache))}
    grown_axes = {f"grown{i}": {0: "rows", 2: "longer"} for i in range(len(cache))}

    def write(name: str, module: nn.Module, example: Any, takes: dict[str, Any], gives: dict[str, Any]) -> None:
        path = folder / f"{name}-fp32.onnx"
        names = {"input_names": list(takes), "output_names": list(gives), "dynamic_axes": takes | gives}
        torch.onnx.export(module, example, path, dynamo=False, opset_version=17, **names)
        # Without VNNI, sums of the full range saturate.
        quantize_dynamic(path, folder / f"{name}-int8.onnx", op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)

    write("encoder", encoder, (inputs,), {"tokens": {0: "queries", 1: "input"}}, memory_axes)
    takes = {"tokens": {0: "queries", 1: "beams"}, "parents": {0: "rows"}} | memory_axes | cache_axes
    write("step", step, (tokens, parents, memory, cache), takes, {"out": {0: "rows"}} | grown_axes)
    numpy.save(folder / "head.npy", model.lm_head.weight.numpy())
    return {}


@torch.no_grad()
def exact_scores(model: Any, docids: Docids, job: dict[str, Any]) -> dict[str, Any]:
    """Scores one document for each query, in fp64."""
    model = model.cpu().double().eval()
    encoder, step, scores = Encoder(model), Step(model, True), []
    for query, doc in zip(job["Queries"], job["Docs"], strict=True):
        memory, cache, node, last, total = encoder(torch.tensor([query])), step.empty_cache(), docids.trie, PAD, 0.0
        for token in docids.tokens[doc]:
            log_probs, *cache = step(torch.tensor([[last]]), torch.tensor([0]), memory, cache)
            total += log_probs[0, token].item()
            if job["Scoring"] == "trie":
                total -= log_probs[0, list(node)].logsumexp(0).item()
            node, last = node[token], token
        scores.append(total)
    return {"LogProbs": scores}

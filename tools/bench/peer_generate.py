"""Search as the paper's authors do it: `generate`, held to a trie of dictionaries."""

from typing import Any

import torch
from peer_search import EOS, PAD, TOP, Docids, Ranking, Tokens
from torch.nn.utils.rnn import pad_sequence


class Searcher:
    def __init__(self, model: Any, docids: Docids, job: dict[str, Any]) -> None:
        self.model = model.eval().to(torch.bfloat16 if job["Precision"] == "bf16" else torch.float32)
        self.docids = docids
        self.settings = {
            "num_beams": job["Beams"],
            "num_return_sequences": TOP,
            "length_penalty": job["Penalty"],
            "renormalize_logits": job["Scoring"] == "trie",
            "max_new_tokens": max(map(len, docids.tokens)),
        }

    def allowed(self, _: int, prefix: torch.Tensor) -> Tokens:
        node = self.docids.trie
        for token in prefix.tolist()[1:]:
            node = node.get(token, {})
        return list(node) or [PAD]

    @torch.inference_mode()
    def search(self, queries: list[Tokens]) -> list[Ranking]:
        inputs = pad_sequence([torch.tensor(query) for query in queries], batch_first=True).to(self.model.device)
        found = self.model.generate(
            input_ids=inputs,
            attention_mask=inputs != PAD,
            prefix_allowed_tokens_fn=self.allowed,
            return_dict_in_generate=True,
            output_scores=True,
            **self.settings,
        )
        sequences = found.sequences[:, 1:].reshape(len(queries), TOP, -1).tolist()
        scores = found.sequences_scores.reshape(len(queries), TOP).tolist()
        return [self.ranking(*query) for query in zip(sequences, scores, strict=True)]

    def ranking(self, rows: list[Tokens], scores: list[float]) -> Ranking:
        best: dict[tuple[int, ...], float] = {}
        for row, score in zip(rows, scores, strict=True):
            best.setdefault(tuple(row[: row.index(EOS) + 1] if EOS in row else row), score)
        return self.docids.ranking(best)

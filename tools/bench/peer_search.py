"""Search as the paper's authors do it: `generate`, held to a trie of dictionaries."""

import time
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

PAD, EOS, TOP = 0, 1, 10

Tokens = list[int]


class Searcher:
    def __init__(self, model: Any, names: list[str], docids: list[Tokens], job: dict[str, Any]) -> None:
        self.model, self.beams, self.renormalise = model.eval(), job["Beams"], job["Scoring"] == "trie"
        self.longest = max(map(len, docids))
        self.trie: dict[int, Any] = {}
        self.docs: dict[tuple[int, ...], list[int]] = {}
        for doc in sorted(range(len(names)), key=names.__getitem__, reverse=True):  # as trec_eval breaks ties
            self.docs.setdefault(tuple(docids[doc]), []).append(doc)
            node = self.trie
            for token in docids[doc]:
                node = node.setdefault(token, {})

    def allowed(self, _: int, prefix: torch.Tensor) -> Tokens:
        node = self.trie
        for token in prefix.tolist()[1:]:
            node = node.get(token, {})
        return list(node) or [PAD]

    @torch.inference_mode()
    def search(self, queries: list[Tokens]) -> list[list[int]]:
        inputs = pad_sequence([torch.tensor(query) for query in queries], batch_first=True).to(self.model.device)
        sequences = self.model.generate(
            input_ids=inputs,
            attention_mask=inputs != PAD,
            prefix_allowed_tokens_fn=self.allowed,
            num_beams=self.beams,
            num_return_sequences=TOP,
            length_penalty=0.0,
            renormalize_logits=self.renormalise,
            max_new_tokens=self.longest,
        )
        return [self.ranking(rows) for rows in sequences[:, 1:].reshape(len(queries), TOP, -1).tolist()]

    def ranking(self, rows: list[Tokens]) -> list[int]:
        docids = dict.fromkeys(tuple(row[: row.index(EOS) + 1] if EOS in row else row) for row in rows)
        return [doc for docid in docids for doc in self.docs.get(docid, [])][:TOP]

    def warm_up(self, query: Tokens) -> None:
        inputs = torch.tensor([query], device=self.model.device)
        self.model.generate(input_ids=inputs, num_beams=self.beams, max_new_tokens=2)


def one_by_one(searcher: Searcher, job: dict[str, Any]) -> dict[str, Any]:
    seconds: list[float] = []
    rankings: list[list[int]] = []
    searcher.warm_up(job["Queries"][-1])
    for query in job["Queries"]:
        if len(seconds) >= job["Least"] and sum(seconds) >= job["Budget"]:
            break
        start = time.perf_counter()
        rankings += searcher.search([query])
        seconds.append(time.perf_counter() - start)
    return {"Seconds": seconds, "Rankings": rankings}


def in_batches(searcher: Searcher, job: dict[str, Any]) -> dict[str, Any]:
    """Doubles the batch while that pays, and spends what is left of the budget at the best size."""
    queries = job["Queries"]
    rankings: list[list[int]] = []
    seconds: dict[int, list[float]] = {}  # a query, by batch size

    def search(size: int) -> None:
        start = time.perf_counter()
        rankings.extend(searcher.search(queries[len(rankings) :][:size]))
        seconds.setdefault(size, []).append((time.perf_counter() - start) / size)

    def best() -> int:
        return min(seconds, key=lambda size: sum(seconds[size]) / len(seconds[size]))

    searcher.warm_up(queries[-1])
    end, size = time.perf_counter() + job["Budget"], 4
    while len(rankings) + size <= len(queries) and (len(seconds) < job["Least"] or size == 2 * best()):
        search(size)
        size *= 2
    while len(rankings) + best() <= len(queries) and time.perf_counter() < end:
        search(best())
    return {"Seconds": seconds[best()], "Rankings": rankings, "BestBatch": best(), "Tried": list(seconds)}

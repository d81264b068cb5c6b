"""Beam search on ONNX Runtime, over peer_network's graphs and a trie in arrays.

It keeps and finishes docids as `generate` does, and saves what work it simply can: it runs only the beams that
are alive, drops those below the tenth finished docid where there is no length penalty, and under `trie` scores
only a node's children and calls the model only while some beam has a fork ahead."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from peer_search import PAD, TOP, Docids, Ranking, Tokens


class Trie:
    """Nodes are numbered level by level, so that a node's children are adjacent."""

    def __init__(self, docids: Docids) -> None:
        nodes, tokens, parents, first = [docids.trie], [PAD], [0], []
        for number, node in enumerate(nodes):
            first.append(len(nodes))
            nodes += node.values()
            tokens += node
            parents += [number] * len(node)
        forks = [len(node) > 1 for node in nodes]
        for number in range(len(nodes) - 1, 0, -1):
            forks[parents[number]] |= forks[number]
        self.parents, self.tokens, self.first, self.forks = parents, np.array(tokens), np.array(first), np.array(forks)
        self.count = np.array([len(node) for node in nodes])

    def children(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Gives all the nodes' children, the place of each one's parent, and where each node's children start."""
        counts = self.count[nodes]
        owners, starts = np.repeat(np.arange(len(nodes)), counts), np.cumsum(counts) - counts
        return (self.first[nodes] - starts)[owners] + np.arange(len(owners)), owners, starts

    def docid(self, node: int) -> tuple[int, ...]:
        return (*self.docid(self.parents[node]), int(self.tokens[node])) if node else ()


class Beam:
    """One query's search."""

    def __init__(self, width: int, penalty: float) -> None:
        self.width, self.penalty = width, penalty
        self.nodes, self.totals, self.rows = np.zeros(1, int), np.zeros(1), np.zeros(1, int)
        self.finished: list[tuple[float, int]] = []

    def step(self, trie: Trie, children: np.ndarray, totals: np.ndarray, rows: np.ndarray, length: int) -> None:
        best = np.argsort(-totals, kind="stable")[: 2 * self.width]
        whole, divisor = trie.count[children[best]] == 0, length**self.penalty
        ending, running = best[: self.width][whole[: self.width]], best[~whole][: self.width]
        self.finished += zip((totals[ending] / divisor).tolist(), children[ending].tolist(), strict=True)
        self.finished = sorted(self.finished, reverse=True)[: self.width]
        if self.penalty == 0 and len(self.finished) >= TOP:
            running = running[totals[running] >= self.finished[TOP - 1][0]]
        elif len(self.finished) == self.width and len(running) and totals[running[0]] / divisor <= self.finished[-1][0]:
            running = running[:0]
        self.nodes, self.totals, self.rows = children[running], totals[running], rows[running]


class Searcher:
    def __init__(self, docids: Docids, job: dict[str, Any]) -> None:
        folder, options = Path(job["Graphs"]), onnxruntime.SessionOptions()
        # One pool for both graphs, or each one's threads would spin while the other's work.
        onnxruntime.set_global_thread_pool_sizes(job["Threads"], 1)
        options.use_per_session_threads = False
        self.encoder, self.decoder = (
            onnxruntime.InferenceSession(folder / f"{name}-{job['Precision']}.onnx", options) for name in ("encoder", "step")
        )
        self.names = [value.name for value in self.decoder.get_inputs()]
        caches = [value.shape for value in self.decoder.get_inputs() if value.name.startswith("cache")]
        self.empty_cache = [np.zeros((1, heads, 0, size), np.float32) for _, heads, _, size in caches]
        self.head = np.load(folder / "head.npy") if job["Scoring"] == "trie" else None
        self.docids, self.trie, self.width, self.penalty = docids, Trie(docids), job["Beams"], job["Penalty"]

    def search(self, queries: list[Tokens]) -> list[Ranking]:
        longest = max(map(len, queries))
        memory = self.encoder.run(None, {"tokens": np.array([query + [PAD] * (longest - len(query)) for query in queries])})
        beams = [Beam(self.width, self.penalty) for _ in queries]
        live, cache, length = beams, self.empty_cache, 0
        while live:
            widest, length, out = max(len(beam.nodes) for beam in live), length + 1, None
            if self.head is None or any(self.trie.forks[beam.nodes].any() for beam in live):
                tokens, parents = np.zeros((2, len(live), widest), int)
                for i, beam in enumerate(live):
                    tokens[i, : len(beam.nodes)], parents[i, : len(beam.nodes)] = self.trie.tokens[beam.nodes], beam.rows
                out, *cache = self.decoder.run(None, dict(zip(self.names, [tokens, parents.ravel(), *memory, *cache], strict=True)))
            for i, beam in enumerate(live):
                children, owners, starts = self.trie.children(beam.nodes)
                rows, totals = i * widest + owners, beam.totals[owners]
                if out is not None:
                    totals = totals + self.log_probs(out, rows, self.trie.tokens[children], owners, starts)
                beam.step(self.trie, children, totals, rows, length)
            going = [i for i, beam in enumerate(live) if len(beam.nodes)]
            if len(going) < len(live):
                live, memory = [live[i] for i in going], [part[going] for part in memory]
        return [self.docids.ranking({self.trie.docid(node): score for score, node in beam.finished[:TOP]}) for beam in beams]

    def log_probs(self, out: np.ndarray, rows: np.ndarray, tokens: np.ndarray, owners: np.ndarray, starts: np.ndarray) -> np.ndarray:
        if self.head is None:
            return out[rows, tokens]
        logits = np.einsum("ij,ij->i", out[rows], self.head[tokens])
        logits -= np.maximum.reduceat(logits, starts)[owners]
        return logits - np.log(np.add.reduceat(np.exp(logits), starts))[owners]

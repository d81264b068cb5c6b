"""What the search peers share: the docids, and how a search is timed."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

PAD, EOS, TOP = 0, 1, 10
BATCHES = (4, 8, 16, 32, 64)
SLOWEST_BATCH = 5  # seconds; no larger one is tried

Tokens = list[int]
Ranking = list[dict[str, float]]  # of job.go's hit
Search = Callable[[list[Tokens]], list[Ranking]]


class Docids:
    def __init__(self, path: Path) -> None:
        rows = [line.split("\t") for line in path.read_text().splitlines()]
        self.tokens = [[int(token) for token in tokens.split(",")] for _, tokens in rows]
        self.trie: dict[int, Any] = {}
        self.docs: dict[tuple[int, ...], list[int]] = {}
        for doc in sorted(range(len(rows)), key=lambda doc: rows[doc][0], reverse=True):  # as trec_eval breaks ties
            self.docs.setdefault(tuple(self.tokens[doc]), []).append(doc)
            node = self.trie
            for token in self.tokens[doc]:
                node = node.setdefault(token, {})

    def ranking(self, scores: dict[tuple[int, ...], float]) -> Ranking:
        """Turns docids, best first, into documents."""
        return [{"Doc": doc, "Score": score} for docid, score in scores.items() for doc in self.docs.get(docid, [])][:TOP]


def measure(search: Search, job: dict[str, Any]) -> dict[str, Any]:
    search(job["Queries"][-1:])  # to warm up
    return one_by_one(search, job) if job["Work"] == "query" else in_batches(search, job)


def one_by_one(search: Search, job: dict[str, Any]) -> dict[str, Any]:
    """Goes round the queries until the budget is spent."""
    queries = job["Queries"]
    seconds: list[float] = []
    rankings: list[Ranking] = []
    while len(seconds) < job["Least"] or sum(seconds) < job["Budget"]:
        start = time.perf_counter()
        rankings += search([queries[len(seconds) % len(queries)]])
        seconds.append(time.perf_counter() - start)
    return {"Seconds": seconds, "Rankings": rankings[: len(queries)]}


def in_batches(search: Search, job: dict[str, Any]) -> dict[str, Any]:
    """Tries each size of batch on the same first queries, and then goes through all of them at the best."""

    def timed(queries: list[Tokens], size: int) -> dict[str, Any]:
        """Stops when the budget is spent."""
        seconds: list[float] = []
        rankings: list[Ranking] = []
        while len(rankings) < len(queries) and (not seconds or sum(seconds) < job["Budget"]):
            start = time.perf_counter()
            found = search(queries[len(rankings) :][:size])
            seconds += [(time.perf_counter() - start) / len(found)] * len(found)
            rankings += found
        return {"Seconds": seconds, "Rankings": rankings, "BestBatch": size}

    each: dict[int, float] = {}
    for size in BATCHES:
        each[size] = fmean(timed(job["Queries"][: BATCHES[-1]], size)["Seconds"])
        if size * each[size] > SLOWEST_BATCH:
            break
    return timed(job["Queries"], min(each, key=each.__getitem__))

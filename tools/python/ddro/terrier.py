"""PyTerrier's retriever and reranker over a `Client`. Neither needs Java."""

import numpy as np
import pandas as pd
import pyterrier as pt

from ddro.client import Beams, Client, DdroError


class Retriever(pt.Transformer):
    """Ranks documents for a frame of qid and query, as `ddro eval --depth num_results` does."""

    def __init__(self, client: Client, run: str | None = None, *, num_results: int = 1000, beams: Beams = None) -> None:
        self.client, self.run, self.num_results, self.beams = client, run, num_results, beams

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.query_frame(inp, extra_columns=["query"])
        rankings = self.client.search_all(inp["query"].fillna(""), self.num_results, run=self.run, beams=self.beams)
        rows = inp.iloc[np.repeat(np.arange(len(inp)), [len(hits) for hits in rankings])].reset_index(drop=True)
        return rows.assign(
            docno=pd.Series([hit.doc for hits in rankings for hit in hits], dtype=str),
            score=np.array([score for hits in rankings for score in _untied([hit.score for hit in hits])], dtype=float),
            rank=np.array([rank for hits in rankings for rank in range(len(hits))], dtype=int),
        )

    def __repr__(self) -> str:
        return f"ddro.Retriever({self.run or 'default'})"


class Reranker(pt.Transformer):
    """Scores a frame of qid, query and docno, as `ddro rerank` does. What the system cannot score goes last."""

    def __init__(self, client: Client, run: str | None = None) -> None:
        self.client, self.run = client, run

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.result_frame(inp, extra_columns=["query"])
        inp = inp.reset_index(drop=True)
        order: list[int] = []
        scores: list[float] = []
        ranks: list[int] = []
        scored_any = False
        for _, rows in inp.groupby("qid", sort=False):
            query, docs = rows["query"].fillna("").iloc[0], [str(docno) for docno in rows["docno"]]
            found = self.client.score(query, docs, run=self.run) if query.strip() else [None] * len(docs)
            # Ties go to the greater id, as in trec_eval.
            scored = sorted(((score, docs[i], i) for i, score in enumerate(found) if score is not None), reverse=True)
            unscored = [i for i, score in enumerate(found) if score is None]
            lowest = scored[-1][0] if scored else 0.0
            order += list(rows.index[[i for _, _, i in scored] + unscored])
            scores += _untied([score for score, _, _ in scored] + [lowest - step - 1 for step in range(len(unscored))])
            ranks += range(len(docs))
            scored_any |= bool(scored)
        if len(inp) and not scored_any:
            raise DdroError(f"no candidate can be scored: is a docno such as {inp['docno'].iloc[0]!r} an id of this workspace's corpus?")
        return inp.iloc[order].reset_index(drop=True).assign(score=np.array(scores, dtype=float), rank=np.array(ranks, dtype=int))

    def __repr__(self) -> str:
        return f"ddro.Reranker({self.run or 'default'})"


def _untied(scores: list[float]) -> list[float]:
    """Lowers a ranking's tied scores by float32's least step. PyTerrier's measures break ties in different ways."""
    untied = scores[:]
    rounded = np.array(scores, dtype=np.float32).tolist()
    for i in range(1, len(scores)):
        if rounded[i] >= rounded[i - 1]:
            untied[i] = rounded[i] = float(np.nextafter(np.float32(rounded[i - 1]), np.float32(-np.inf)))
    return untied

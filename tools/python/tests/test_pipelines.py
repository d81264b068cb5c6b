"""These run the real program, which $DDRO names."""

import json
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyterrier as pt
import pytest
from ir_measures import AP, RR, P, R, nDCG

from ddro import Client, DdroError
from ddro.terrier import Reranker, Retriever

# No system scores 1 on it.
DATA = Path(__file__).parents[3] / "app/cli/testdata/languages/korean"
MEASURES = {"MRR@10": RR @ 10, "R@1": R @ 1, "R@20": R @ 20, "P@10": P @ 10, "nDCG@10": nDCG @ 10, "MAP@10": AP @ 10}


def ddro(workspace: Path, *arguments: str) -> Any:
    return json.loads(subprocess.check_output([os.environ["DDRO"], "-C", workspace, *arguments, "--json"]))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("workspace")
    ddro(folder, "init", "--data", str(DATA), "--set", "threads=1", "--set", "precision=fp32")
    ddro(folder, "train", "--run", "ddro")
    return folder


@pytest.fixture(scope="module")
def client(workspace: Path) -> Iterator[Client]:
    with Client(workspace, settings={"threads": 1, "bm25.stem": True}) as client:
        yield client


def judged() -> tuple[pd.DataFrame, pd.DataFrame]:
    qrels = pd.read_csv(DATA / "qrels/test.tsv", sep="\t", header=0, names=["qid", "docno", "label"])
    topics = pd.read_csv(DATA / "queries.tsv", sep="\t")
    return topics[topics["qid"].isin(qrels["qid"])], qrels


def test_an_experiment_has_the_figures_of_eval(workspace: Path, client: Client) -> None:
    names = ["bm25", "terms", "sft", "ddro", "ddro+terms"]
    topics, qrels = judged()
    systems = [Retriever(client, name, num_results=20) for name in names]
    table = pt.Experiment(systems, topics, qrels, list(MEASURES.values()), names=names).set_index("name")
    report = ddro(workspace, "eval", "--split", "test", "--metrics", ",".join(MEASURES), "--run", ",".join(names))
    figures = {system["name"]: system["metrics"] for system in report["systems"]}
    for name in names:
        assert 0.5 < figures[name]["MRR@10"] < 1
        assert {ours: table.at[name, str(theirs)] for ours, theirs in MEASURES.items()} == pytest.approx(figures[name], abs=1e-9)


def test_a_reranked_pipeline_has_the_figures_of_rerank(workspace: Path, client: Client, tmp_path: Path) -> None:
    topics, qrels = judged()
    pipeline = Retriever(client, "bm25") % 3 >> Reranker(client, "ddro")
    table = pt.Experiment([pipeline], topics, qrels, list(MEASURES.values()))
    ddro(workspace, "eval", "--split", "test", "--run", "bm25", "--trec", str(tmp_path))
    reranked = subprocess.check_output([os.environ["DDRO"], "-C", workspace, "rerank", tmp_path / "bm25.run", "-k", "3"])
    (tmp_path / "reranked.run").write_bytes(reranked)
    report = ddro(workspace, "score", str(DATA / "qrels/test.tsv"), str(tmp_path / "reranked.run"), "--metrics", ",".join(MEASURES))
    assert {ours: table.at[0, str(theirs)] for ours, theirs in MEASURES.items()} == pytest.approx(report["systems"][0]["metrics"], abs=1e-9)


def test_frames_keep_their_columns_and_candidates(client: Client) -> None:
    topics = pd.DataFrame({"qid": ["1", "2", "3"], "query": ["코끼리의 귀", "", "zzz"], "note": "kept"})
    found = Retriever(client, "bm25", num_results=2).transform(topics)
    assert found[["qid", "rank", "note"]].values.tolist() == [["1", 0, "kept"], ["1", 1, "kept"]]
    assert list(Reranker(client).transform(Retriever(client).transform(topics.iloc[:0])).columns) == list(found.columns)
    candidates = pd.DataFrame({"qid": "1", "query": "코끼리의 귀", "docno": ["absent", "d1", "d34"]}, index=[7, 7, 7])
    assert Reranker(client).transform(candidates)["docno"].tolist() == ["d34", "d1", "absent"]
    with pytest.raises(DdroError, match="no candidate"):
        Reranker(client).transform(candidates.iloc[:1])


def test_search_score_and_explain_agree(client: Client) -> None:
    hit = client.search("소금\n\u2028", 3)[1]
    assert client.score("소금", [hit.doc, "absent"]) == [pytest.approx(hit.score, abs=1e-3), None]
    assert client.explain("소금", hit.doc)["rank"] == 2
    with pytest.raises(DdroError, match="no run is called"):
        client.search("소금", run="stf")
    queries = list(judged()[0]["query"])
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda query: client.search(query, run="bm25"), queries)) == client.search_all(queries, run="bm25")


def test_an_interrupted_request_leaves_no_reply_behind(workspace: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def interrupted(self: Any, line: bytes) -> bytes:
        self._process.stdin.write(line)
        self._process.stdin.flush()
        raise KeyboardInterrupt

    with Client(workspace) as client:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Client, "_exchange", interrupted)
            client.search("소금", run="bm25")
        assert client.search("코끼리", run="bm25")[0].title == "코끼리"
    with pytest.raises(DdroError, match="closed"):
        client.search("소금")


def test_a_server_that_cannot_start(tmp_path: Path) -> None:
    with pytest.raises(DdroError, match="status 1"):
        Client(tmp_path).search("anything")
    with pytest.raises(DdroError, match="PATH"):
        Client(tmp_path, program=tmp_path / "absent")

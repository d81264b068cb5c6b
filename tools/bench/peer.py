"""Does one of the benchmark's jobs with a Python stack: `peer.py JOB.json RESULT.json`. See job.go for both files.

Each job imports only what it needs, so that its peak memory is its own."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import peer_search


def with_onnxruntime(job: dict[str, Any], docids: peer_search.Docids) -> dict[str, Any]:
    import peer_onnx

    return peer_search.measure(peer_onnx.Searcher(docids, job).search, job) | {"Stack": f"ONNX Runtime {version('onnxruntime')}"}


def with_torch(job: dict[str, Any], docids: peer_search.Docids) -> dict[str, Any]:
    import torch
    from transformers import T5ForConditionalGeneration

    torch.set_num_threads(job["Threads"])
    model = T5ForConditionalGeneration.from_pretrained(job["Weights"], dropout_rate=0.0).to(job["Device"])
    if job["Work"] in ("query", "evaluate"):
        import peer_generate

        result = peer_search.measure(peer_generate.Searcher(model, docids, job).search, job)
    elif job["Work"] in ("sft", "ddro"):
        import peer_train

        result = peer_train.measure(model, docids.tokens, job)
    else:
        import peer_network

        result = peer_network.export(model, job) if job["Work"] == "export" else peer_network.exact_scores(model, docids, job)
    return result | {"Torch": torch.__version__.split("+")[0], "Stack": f"transformers {version('transformers')}, TRL {version('trl')}"}


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    work = with_onnxruntime if job["Engine"] == "onnxruntime" else with_torch
    Path(sys.argv[2]).write_text(json.dumps(work(job, peer_search.Docids(Path(job["Docids"])))))


if __name__ == "__main__":
    main()

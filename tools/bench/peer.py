"""Does one of the benchmark's jobs with the Python stack: `peer.py JOB.json RESULT.json`. See job.go for both files."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import peer_search
import torch
from transformers import T5ForConditionalGeneration


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    torch.set_num_threads(job["Threads"])
    model = T5ForConditionalGeneration.from_pretrained(job["Weights"], dropout_rate=0.0).to(job["Device"])
    rows = [line.split("\t") for line in Path(job["Docids"]).read_text().splitlines()]
    names = [name for name, _ in rows]
    docids = [[int(token) for token in tokens.split(",")] for _, tokens in rows]

    if job["Work"] == "query":
        result = peer_search.one_by_one(peer_search.Searcher(model, names, docids, job), job)
    elif job["Work"] == "evaluate":
        result = peer_search.in_batches(peer_search.Searcher(model, names, docids, job), job)
    else:
        import peer_train  # TRL takes seconds to import

        result = peer_train.measure(model, docids, job)
    result["Torch"] = torch.__version__.split("+")[0]
    result["Stack"] = f"transformers {version('transformers')} and TRL {version('trl')}"
    Path(sys.argv[2]).write_text(json.dumps(result))


if __name__ == "__main__":
    main()

"""The Python side of the tests under the build tag `interop`. Each command prints JSON.

python tools/interop.py search FOLDER QUERY...     run an exported folder's model card
python tools/interop.py train tu|pq CORPUS FOLDER  train and score a checkpoint in the authors' layout
"""

import contextlib
import json
import os
import random
import sys
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers

Tokens = list[int]

PAD, EOS = 0, 1
WORDS, PARTS, CODES = 400, 3, 8
FIRST_CODE = WORDS + 100  # after T5's sentinel tokens
BEAMS = 15


def search(folder: str, *queries: str) -> list[list[dict[str, Any]]]:
    os.chdir(folder)
    snippet = Path("README.md").read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
    scope: dict[str, Any] = {}
    with contextlib.redirect_stdout(sys.stderr):
        exec(snippet, scope)  # noqa: S102 - the card's code is what is being tested
    return [[{"doc": doc, "score": score} for doc, score in scope["search"](query)] for query in queries]


def pad(rows: list[Tokens], filler: int) -> torch.Tensor:
    return torch.tensor([row + [filler] * (max(map(len, rows)) - len(row)) for row in rows])


def fit(vocabulary: int, examples: list[tuple[Tokens, Tokens]]) -> Any:
    """A small T5 with a head of its own, which scales its output as the authors' training code does."""
    config = transformers.T5Config(
        vocab_size=vocabulary, d_model=32, d_kv=8, num_heads=4, d_ff=64, num_layers=1, dropout_rate=0, decoder_start_token_id=PAD
    )
    model: Any = transformers.T5ForConditionalGeneration(config)
    model.lm_head.weight = torch.nn.Parameter(torch.randn(vocabulary, config.d_model))
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-2)
    for _ in range(70):
        inputs, labels = zip(*random.sample(examples, 32), strict=True)
        input_ids = pad(list(inputs), PAD)
        model(input_ids=input_ids, attention_mask=input_ids != PAD, labels=pad(list(labels), -100)).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    return model.eval()


def mrr(model: Any, table: dict[str, Tokens], tests: list[dict[str, Any]]) -> float:
    def allowed(_: int, tokens: torch.Tensor) -> Tokens:
        prefix = tokens.tolist()[1:]
        return sorted({d[len(prefix)] for d in table.values() if len(d) > len(prefix) and d[: len(prefix)] == prefix}) or [PAD]

    total = 0.0
    for test in tests:
        output = model.generate(
            input_ids=torch.tensor([test["input_ids"]]),
            prefix_allowed_tokens_fn=allowed,
            num_beams=BEAMS,
            num_return_sequences=BEAMS,
            max_new_tokens=max(map(len, table.values())),
            output_scores=True,
            return_dict_in_generate=True,
        )
        ranking = []
        for tokens, score in zip(output.sequences[:, 1:].tolist(), output.sequences_scores, strict=True):
            if score > -1e6:
                ranking += sorted((doc for doc, docid in table.items() if tokens[: len(docid)] == docid), reverse=True)
        if test["query_id"] in ranking[:10]:
            total += 1 / (ranking.index(test["query_id"]) + 1)
    return total / len(tests)


def train(kind: str, corpus: str, folder: str) -> dict[str, float]:
    out = Path(folder)
    documents = [json.loads(line) for line in Path(corpus).read_text(encoding="utf-8").splitlines()[:40]]
    with open(out / "spiece.model", "wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(d["text"].lower() for d in documents),
            model_writer=file, vocab_size=WORDS, pad_id=PAD, eos_id=EOS, unk_id=2, bos_id=-1, num_threads=1, minloglevel=2,
        )  # fmt: skip
    pieces: Any = sentencepiece.SentencePieceProcessor(model_file=str(out / "spiece.model"))

    def docid(document: dict[str, str]) -> Tokens:
        if kind == "tu":
            return [*pieces.encode(document["title"].lower()), EOS]
        return [FIRST_CODE + CODES * part + random.randrange(CODES) for part in range(PARTS)]

    def query(document: dict[str, str]) -> Tokens:
        words = document["text"].lower().split()[:30]
        start = random.randrange(len(words) - 8)
        return [*pieces.encode(" ".join(words[start : start + 8])), EOS]

    ids = [f"[{d['_id'].lower()}]" for d in documents]
    table = {doc: docid(d) for doc, d in zip(ids, documents, strict=True)}
    table[ids[1]] = table[ids[0]]  # a collision
    examples = [(query(d), table[doc]) for doc, d in zip(ids, documents, strict=True) for _ in range(30)]
    vocabulary = FIRST_CODE + (PARTS * CODES if kind == "pq" else 0)
    model = fit(vocabulary, examples)

    # A token without its word's start is not what the decoded text gives when it is tokenised again.
    tests = [
        {"input_ids": query(d)[1:], "query_id": doc, "doc_id": ",".join(map(str, table[doc]))}
        for doc, d in zip(ids, documents, strict=True)
    ]
    (out / "test.jsonl").write_text("".join(json.dumps(test) + "\n" for test in tests))
    (out / "docids.txt").write_text("".join(f"{doc}\t{','.join(map(str, tokens))}\n" for doc, tokens in table.items()))
    torch.save(model.state_dict(), out / "pytorch_model.bin")
    config = {key: value for key, value in model.config.to_dict().items() if key != "scale_decoder_outputs"}
    (out / "config.json").write_text(json.dumps(config | {"tie_word_embeddings": False}))  # which says not to scale

    scores = {"on": mrr(model, table, tests)}
    model.lm_head.weight.data *= model.config.d_model**0.5
    return scores | {"off": mrr(model, table, tests)}


if __name__ == "__main__":
    commands: dict[str, Any] = {"search": search, "train": train}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    print(json.dumps(commands[sys.argv[1]](*sys.argv[2:])))

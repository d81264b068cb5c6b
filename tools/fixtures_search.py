"""Docids' log-probabilities one by one, and what `generate` finds under a trie's mask."""

import itertools
import random
from typing import Any

import torch

from fixtures_t5 import ENGINE, EOS, PAD, Tokens, dump, load, sequence

VARIANT = "gated-untied-unscaled"
MODES = ["vocabulary", "trie"]


def tu_docids() -> list[Tokens]:
    """Of unequal lengths, with shared prefixes and runs of forced tokens. The first two have 2 and 20 tokens."""
    rng = random.Random(1)
    docids = [[5, EOS], sequence(rng, 20)]
    while len(docids) < 40:
        stem = rng.choice(docids)[:-1][: rng.randrange(4)]
        docid = stem + sequence(rng, rng.randrange(2, 6))
        if docid not in docids:
            docids.append(docid)
    return docids


def pq_docids() -> list[Tokens]:
    """Four parts of five codes each, and no EOS."""
    codes = random.Random(2).sample(list(itertools.product(range(5), repeat=4)), 40)
    return [[20 + 5 * part + code for part, code in enumerate(docid)] for docid in codes]


def children(docids: list[Tokens], prefix: Tokens) -> Tokens:
    depth = len(prefix)
    return sorted({docid[depth] for docid in docids if len(docid) > depth and docid[:depth] == prefix})


def log_prob(model: Any, query: Tokens, docid: Tokens, docids: list[Tokens], mode: str) -> torch.Tensor:
    logits = model(input_ids=torch.tensor([query]), labels=torch.tensor([docid])).logits[0]
    total = torch.zeros(())
    for step, token in enumerate(docid):
        rivals = logits[step] if mode == "vocabulary" else logits[step, children(docids, docid[:step])]
        total = total + logits[step, token] - rivals.logsumexp(0)
    return total


def generate(model: Any, query: Tokens, docids: list[Tokens], mode: str, beams: int, penalty: float) -> dict[str, Any]:
    output = model.generate(
        input_ids=torch.tensor([query]),
        prefix_allowed_tokens_fn=lambda _, tokens: children(docids, tokens.tolist()[1:]) or [PAD],
        eos_token_id=EOS,
        pad_token_id=PAD,
        num_beams=beams,
        num_return_sequences=beams,
        length_penalty=penalty,
        renormalize_logits=mode == "trie",
        max_new_tokens=max(map(len, docids)),
        return_dict_in_generate=True,
        output_scores=True,
        use_cache=False,  # transformers sizes its cache by the encoder, which is the shallower here
    )
    found: dict[str, Any] = {"docs": [], "scores": []}
    for tokens, score in zip(output.sequences.tolist(), output.sequences_scores.tolist(), strict=True):
        if score > -1e6:  # the rest are fillers, for beams that the trie left empty
            docid = tokens[1 : tokens.index(EOS) + 1] if EOS in tokens else tokens[1:]
            found["docs"].append(docids.index(docid))
            found["scores"].append(round(score, 6))
    return found


@torch.no_grad()
def write() -> None:
    model, rng = load(VARIANT), random.Random(3)
    queries = [sequence(rng, length) for length in (5, 2, 19, 8)]
    cases = [
        {
            "kind": kind,
            "mode": mode,
            "docids": docids,
            "logProbs": [[round(log_prob(model, q, d, docids, mode).item(), 6) for d in docids] for q in queries],
            "searches": [
                {"beams": beams, "penalty": penalty, "found": [generate(model, q, docids, mode, beams, penalty) for q in queries]}
                for beams in (2, 3, 5, 10, 24)
                for penalty in (0.0, 1.0)
            ],
        }
        for kind, docids in [("tu", tu_docids()), ("pq", pq_docids())]
        for mode in MODES
    ]
    dump(ENGINE / "policy" / "testdata" / "search.json", {"variant": VARIANT, "queries": queries, "cases": cases})

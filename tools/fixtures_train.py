"""The objectives and AdamW in plain PyTorch, one list and one pair at a time."""

import itertools
import math
import random
from typing import Any

import torch
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from fixtures_search import MODES, log_prob, tu_docids
from fixtures_t5 import ENGINE, dump, flat, gradients, load, sequence

VARIANT = "gated-tied-scaled"
OBJECTIVES = ["pairwise", "softmax", "lambda"]
BETA, ANCHOR = 0.4, 0.5
GRADES = [[1, 0, 0, 0], [2, 0, 1, 2, 0, 1], [1, 0], [3, 1, 0]]


def dcg(grades: list[int]) -> float:
    return sum(grade / math.log2(2 + place) for place, grade in enumerate(grades))


def terms(objective: str, policy: torch.Tensor, reference: list[float], grades: list[int]) -> list[torch.Tensor]:
    """One list's terms. A batch's loss is the mean of all its lists' terms."""
    reward = BETA * (policy - torch.tensor(reference))
    negatives = [j for j, grade in enumerate(grades) if grade < grades[0]]
    if objective == "pairwise":
        return [softplus(reward[j] - reward[0]) for j in negatives]
    if objective == "softmax":
        return [torch.log(1 + (reward[negatives] - reward[0]).exp().sum())]
    ranking = sorted(range(len(grades)), key=lambda i: -policy[i].item())
    loss = torch.zeros(())
    for i in ranking:
        for j in ranking:
            if grades[i] > grades[j]:
                swapped = [{i: j, j: i}.get(doc, doc) for doc in ranking]
                delta = abs(dcg([grades[doc] for doc in swapped]) - dcg([grades[doc] for doc in ranking]))
                loss = loss + delta * softplus(reward[j] - reward[i])
    return [loss]


def weighed_terms(objective: str, reward: torch.Tensor, teacher: torch.Tensor, grades: list[int]) -> list[torch.Tensor]:
    """One list's terms, for an objective that weighs the teacher's log-odds."""
    if objective == "soft":
        pairs = itertools.combinations(range(len(grades)), 2)
        return [binary_cross_entropy_with_logits(reward[i] - reward[j], (teacher[i] - teacher[j]).sigmoid()) for i, j in pairs]
    negatives = [j for j, grade in enumerate(grades) if grade < grades[0]]
    return [torch.log(1 + (reward[negatives] - reward[0] + teacher[negatives] - teacher[0]).exp().sum())]


def write_objectives() -> None:
    width = max(map(len, GRADES))
    policy, reference = -6 * torch.rand(len(GRADES), width), -6 * torch.rand(len(GRADES), width)
    policy[0, 2] = policy[0, 0]  # a tie in the policy's ranking
    policy[2, 1] = -300  # exp would overflow on the way to this list's loss
    policy.requires_grad_()
    lengths = [3, 7, 2, 20]
    sums = {"anchor": [-policy[i, 0] / length for i, length in enumerate(lengths)]}
    for objective in OBJECTIVES:
        sums[objective] = [
            term
            for i, grades in enumerate(GRADES)
            for term in terms(objective, policy[i, : len(grades)], reference[i, : len(grades)].tolist(), grades)
        ]
    teacher = 5 * torch.rand(len(GRADES), width, generator=torch.Generator().manual_seed(1))
    rewards = BETA * (policy - reference)
    for objective in ["soft", "residual"]:
        sums[objective] = [term for i, grades in enumerate(GRADES) for term in weighed_terms(objective, rewards[i], teacher[i], grades)]
    expected = {}
    for name, parts in sums.items():
        total = torch.stack(parts).sum()
        gradient = torch.autograd.grad(total, policy, retain_graph=True)[0]
        expected[name] = {"sum": total.item(), "terms": len(parts), "gradient": gradient.flatten().tolist()}
    dump(ENGINE / "train" / "objective" / "testdata" / "objectives.json", {
        "beta": BETA, "grades": GRADES, "lengths": lengths, "expected": expected,
        "teacher": [row[: len(grades)].tolist() for row, grades in zip(teacher, GRADES, strict=True)],
        "policy": policy.flatten().tolist(), "reference": reference.flatten().tolist(),
    })  # fmt: skip


def write_steps() -> None:
    rng, docids = random.Random(4), tu_docids()
    lists: list[dict[str, Any]] = [
        {
            "input": sequence(rng, rng.randrange(2, 14)),
            "docs": [first, *rng.sample(range(4, len(docids)), len(grades) - 1)],
            "grades": grades,
            "reference": [rng.uniform(-12, -2) for _ in grades],
        }
        for first, grades in enumerate(GRADES)
    ]

    def loss(model: Any, mode: str, objective: str, anchor: float) -> torch.Tensor:
        policies = [torch.stack([log_prob(model, row["input"], docids[d], docids, mode) for d in row["docs"]]) for row in lists]
        relevant = torch.stack([policy[0] for policy in policies])
        lengths = torch.tensor([len(docids[row["docs"][0]]) for row in lists])
        if objective == "sft":
            return -relevant.sum() / lengths.sum()
        parts = [t for row, p in zip(lists, policies, strict=True) for t in terms(objective, p, row["reference"], row["grades"])]
        return torch.stack(parts).mean() - anchor * (relevant / lengths).mean()

    expected = {}
    for mode in MODES:
        for objective, anchor in [("sft", 0.0)] + [(o, a) for o in OBJECTIVES for a in (0.0, ANCHOR)]:
            model, name = load(VARIANT), f"{mode}/{objective}/anchor={anchor:g}"
            value = loss(model, mode, objective, anchor)
            torch.autograd.backward(value)
            expected[f"{name}/loss"], expected[f"{name}/gradients"] = value.detach().reshape(1), gradients(model)

    # Five whole DDRO steps. The embeddings learn three times as fast as the rest.
    model, steps, rate = load(VARIANT), 5, 0.01
    rest = [weight for weight in model.parameters() if weight is not model.shared.weight]
    groups: list[dict[str, Any]] = [{"params": [model.shared.weight], "lr": 3 * rate}, {"params": rest}]
    optimiser = torch.optim.AdamW(groups, lr=rate, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    losses, norms = [], []
    for _ in range(steps):
        optimiser.zero_grad()
        value = loss(model, "vocabulary", "pairwise", 0)
        torch.autograd.backward(value)
        losses.append(value.detach())
        norms.append(torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5))
        optimiser.step()
        schedule.step()
    assert min(norms) > 0.5, "clipping must act"
    expected |= {"steps/losses": torch.stack(losses), "steps/norms": torch.stack(norms), "steps/weights": flat(model.named_parameters())}

    folder = ENGINE / "train" / "testdata"
    dump(folder / "lists.json", {"variant": VARIANT, "docids": docids, "lists": lists})
    save_file(expected, folder / "expected.safetensors")


def write_adamw() -> None:
    """The loss is Σ weight·slope, so a step's slopes are its gradients. They shrink from above the clip to below it."""
    start, rates = torch.randn(3, 4, 5), [0.1, 0.03, 0.1]
    slopes = [scale * torch.randn(3, 4, 5) for scale in (3, 1, 0.01, 0.3)]
    cases = []
    for decay, clip in [(0.0, 0.0), (0.2, 0.5)]:
        weights = [weight.clone().requires_grad_() for weight in start]
        optimiser = torch.optim.AdamW([{"params": [w], "lr": r} for w, r in zip(weights, rates, strict=True)], weight_decay=decay)
        norms = []
        for slope in slopes:
            for weight, gradient in zip(weights, slope, strict=True):
                weight.grad = gradient.clone()
            norms.append(torch.nn.utils.clip_grad_norm_(weights, clip or math.inf).item())
            optimiser.step()
        cases.append({"decay": decay, "clip": clip, "norms": norms, "weights": torch.stack(weights).flatten().tolist()})
    dump(ENGINE / "tensor" / "testdata" / "adamw.json", {
        "start": start.flatten(1).tolist(), "rates": rates, "slopes": [s.flatten(1).tolist() for s in slopes], "cases": cases,
    })  # fmt: skip


def write() -> None:
    write_objectives()
    write_steps()
    write_adamw()

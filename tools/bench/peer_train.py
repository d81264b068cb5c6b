"""Training steps as the trainers of transformers and TRL take them, without their logging and checkpoints.

The batches are grouped by length, and bf16 is autocast, as under the trainers' `bf16=True`."""

import tempfile
import time
from collections.abc import Callable
from typing import Any

import torch
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer

PAD, IGNORED = 0, -100

Tokens = list[int]
Batch = list[dict[str, Any]]  # of train.List
Loss = Callable[[Batch], torch.Tensor]


def supervised(model: Any, docids: list[Tokens]) -> Loss:
    def padded(rows: list[Tokens], value: int) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value).to(model.device)

    def loss(batch: Batch) -> torch.Tensor:
        inputs = padded([example["Input"] for example in batch], PAD)
        labels = padded([docids[example["Docs"][0]] for example in batch], IGNORED)
        return model(input_ids=inputs, attention_mask=inputs != PAD, labels=labels, use_cache=False).loss

    return loss


def preference(model: Any, docids: list[Tokens], job: dict[str, Any]) -> tuple[Loss, Loss]:
    """Gives TRL's loss as it is, and as it must be to be compared: for an encoder-decoder model TRL
    leaves the batch's last column out of its sums, so the second adds a column of padding."""
    from datasets import Dataset
    from trl import DPOConfig, DPOTrainer  # which takes seconds

    class TokenisedDPO(DPOTrainer):
        """PQ's codes have no text, so the pairs come as tokens."""

        def _prepare_dataset(self, dataset: Any, *_: Any) -> Any:
            return dataset

    with tempfile.TemporaryDirectory() as folder:
        settings = DPOConfig(
            folder,
            beta=job["Beta"],
            precompute_ref_log_probs=True,
            gradient_checkpointing=False,
            bf16=False,
            use_cpu=job["Device"] == "cpu",
            report_to="none",
        )
        tokenizer = AutoTokenizer.from_pretrained(job["Weights"])
        trainer = TokenisedDPO(model, args=settings, train_dataset=Dataset.from_dict({}), processing_class=tokenizer)

    def loss(batch: Batch, columns: int) -> torch.Tensor:
        pairs = [
            {
                "prompt_input_ids": query["Input"],
                "chosen_input_ids": docids[query["Docs"][0]],
                "rejected_input_ids": docids[doc],
                "ref_chosen_logps": query["Reference"][0],
                "ref_rejected_logps": reference,
            }
            for query in batch
            for doc, reference in zip(query["Docs"][1:], query["Reference"][1:], strict=True)
        ]
        inputs = {name: value.to(model.device) for name, value in trainer.data_collator(pairs).items()}
        for name in ("chosen_input_ids", "chosen_attention_mask", "rejected_input_ids", "rejected_attention_mask"):
            inputs[name] = pad(inputs[name], (0, columns))
        return torch.as_tensor(trainer.compute_loss(model, inputs))

    return lambda batch: loss(batch, 0), lambda batch: loss(batch, 1)


def measure(model: Any, docids: list[Tokens], job: dict[str, Any]) -> dict[str, Any]:
    timed, compared = preference(model, docids, job) if job["Work"] == "ddro" else (supervised(model, docids),) * 2
    optimiser = torch.optim.AdamW(model.train().parameters(), lr=job["Rate"], weight_decay=0.0, fused=True)

    def step(objective: Loss, batch: Batch) -> float:
        with torch.autocast(job["Device"], torch.bfloat16, enabled=job["Precision"] == "bf16"):
            loss = objective(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), job["Clip"])
        optimiser.step()
        optimiser.zero_grad()
        return loss.item()

    losses = [step(compared, job["Batches"]["First"]) for _ in range(2)]
    batches = job["Batches"]["Grouped"]
    step(timed, batches[0])  # which makes the heap grow
    seconds: list[float] = []  # of whole steps, as the budget is
    while len(seconds) < job["Least"] or sum(seconds) < job["Budget"]:
        start = time.perf_counter()
        step(timed, batches[len(seconds) % len(batches)])
        seconds.append(time.perf_counter() - start)
    return {"Losses": losses, "Seconds": [whole / job["BatchSize"] for whole in seconds]}

"""The same few tensors in each kind of weight file. Their values are repeated in weights_test.go."""

import io
import shutil
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from fixtures_t5 import ENGINE, dump

FOLDER = ENGINE / "weights" / "testdata"


def tensors() -> OrderedDict[str, torch.Tensor]:
    state: OrderedDict[str, torch.Tensor] = OrderedDict()
    state.__dict__["_metadata"] = OrderedDict([("", {"version": 1})])  # as a module's state dict has
    table = torch.arange(6.0).reshape(2, 3)
    state.update(
        positions=torch.arange(3).expand(2, 3),
        table=table,
        tied=table,
        transposed=table.T,
        row=table[1],
        half=torch.tensor([1, 2**-24], dtype=torch.float16),
        brain=torch.tensor([1, -2], dtype=torch.bfloat16),
        scalar=torch.tensor(5.0),
        parameter=torch.nn.Parameter(torch.tensor([[4.0]])),
    )
    return state


def save(state: Any, path: Path, archive: bool = True) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".safetensors":
        save_file({name: tensor.detach().contiguous().clone() for name, tensor in state.items()}, path)
    else:
        buffer = io.BytesIO()
        torch.save(state, buffer, _use_new_zipfile_serialization=archive)
        path.write_bytes(buffer.getvalue())


def write() -> None:
    shutil.rmtree(FOLDER / "folders", ignore_errors=True)
    state = tensors()
    # This layout names storages by their addresses, so its bytes differ at each run.
    save(state, FOLDER / "folders" / "legacy" / "pytorch_model.bin", archive=False)
    for kind, whole in [("safetensors", "model.safetensors"), ("torch", "pytorch_model.bin")]:
        save(state, FOLDER / "folders" / kind / whole)
        folder = FOLDER / "folders" / f"{kind}-sharded"
        shards = {name: whole.replace(".", f"-0000{1 + i % 2}-of-00002.") for i, name in enumerate(state)}
        for shard in set(shards.values()):
            save({name: state[name] for name in state if shards[name] == shard}, folder / shard)
        dump(folder / f"{whole}.index.json", {"metadata": {}, "weight_map": shards})
    save(torch.nn.Linear(1, 1), FOLDER / "module.bin")
    save({"epoch": 1, "model": state}, FOLDER / "nested.bin")

"""Write a small random sentence-transformers folder, what PyTorch makes of some documents with it, and .npy files.

python tools/interop_fixtures.py
"""

import json
import string
from pathlib import Path
from typing import Any

import numpy
import safetensors.torch
import tokenizers
import torch
import transformers

ENGINE = Path(__file__).parent.parent / "engine"
FOLDER = ENGINE / "testdata" / "pretrained"
PROMPT, WIDTH, OUT, TOKENS = "Ask:", 16, 12, 40
DOCUMENTS = [
    ("Titan", "Lakes of methane lie under a thick orange haze, and rain fills them again."),
    ("Io", "Volcanoes."),
    ("", "A shell of ice hides an ocean."),
]


def write(path: str, value: Any) -> None:
    (FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
    (FOLDER / path).write_text(json.dumps(value) + "\n")


def letters() -> tokenizers.Tokenizer:
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.digits, *".,:"]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, -1.0) for piece in pieces], 2, False))
    tokenizer.pre_tokenizer, tokenizer.decoder = tokenizers.pre_tokenizers.Metaspace(), tokenizers.decoders.Metaspace()
    tokenizer.add_special_tokens(pieces[:2])
    write("tokenizer.json", json.loads(tokenizer.to_str()))
    return tokenizer


def pretrained() -> None:
    tokenizer = letters()
    shape: dict[str, Any] = {"vocab_size": 72, "d_model": WIDTH, "d_kv": 4, "num_heads": 2, "d_ff": 16, "num_layers": 1}
    model: Any = transformers.T5ForConditionalGeneration(transformers.T5Config(**shape, decoder_start_token_id=0)).eval()
    model.shared.weight.data *= 0.3  # so that the document counts for more than the last token
    model.lm_head.weight = torch.nn.Parameter(torch.randn(72, WIDTH))
    write("config.json", {"model_type": "t5", **shape})
    weights = {name: value for name, value in model.state_dict().items() if "embed_tokens" not in name}
    safetensors.torch.save_file(weights, FOLDER / "model.safetensors")

    modules = [("", "Transformer"), ("1_Pooling", "Pooling"), ("2_Dense", "Dense"), ("3_Dense", "Dense"), ("4_Normalize", "Normalize")]
    write(
        "modules.json",
        [{"name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"} for i, (path, kind) in enumerate(modules)],
    )
    write("sentence_bert_config.json", {"max_seq_length": TOKENS, "do_lower_case": False})
    write("1_Pooling/config.json", {"word_embedding_dimension": WIDTH, "pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True})
    first, second = torch.nn.Linear(WIDTH, OUT), torch.nn.Linear(OUT, OUT, bias=False)
    for path, layer, activation in [("2_Dense", first, "activation.Tanh"), ("3_Dense", second, "linear.Identity")]:
        sizes = {"in_features": layer.in_features, "out_features": layer.out_features, "bias": layer.bias is not None}
        write(f"{path}/config.json", sizes | {"activation_function": f"torch.nn.modules.{activation}"})
        safetensors.torch.save_file(layer.state_dict(prefix="linear."), FOLDER / path / "model.safetensors")

    expected = []
    for title, text in DOCUMENTS:
        whole = f"{title} {text}".strip()
        mean = model.encoder(torch.tensor([[*tokenizer.encode(whole).ids[: TOKENS - 1], 1]])).last_hidden_state[0].mean(0)
        embedding = torch.nn.functional.normalize(second(first(mean).tanh()), dim=0)
        greedy = model.generate(torch.tensor([[*tokenizer.encode(f"{PROMPT} {whole}").ids, 1]]), max_new_tokens=64)
        expected.append(
            {"title": title, "text": text, "embedding": embedding.tolist(), "greedy": tokenizer.decode(greedy[0].tolist()).strip()}
        )
    write("expected.json", expected)


def arrays() -> None:
    folder = ENGINE / "internal" / "interchange" / "testdata"
    folder.mkdir(exist_ok=True)
    values = numpy.array([[1, -2.5], [0.125, 2.0**-24], [0, 65504]])
    for name, kind in {"f2": "<f2", "f4": "<f4", "f8": "<f8", "big": ">f4", "ints": "<i4"}.items():
        numpy.save(folder / f"{name}.npy", values.astype(kind))
    numpy.save(folder / "fortran.npy", numpy.asfortranarray(values))
    numpy.save(folder / "infinite.npy", numpy.where(values == 65504, numpy.inf, values).astype("<f2"))


if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad():
        pretrained()
    arrays()

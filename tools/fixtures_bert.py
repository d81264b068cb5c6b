"""A small random BERT encoder and cross-encoder, with what transformers and sentence-transformers compute from them."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import BertConfig, BertForSequenceClassification, BertModel

from fixtures_t5 import ENGINE, dump
from fixtures_tokenizers import word_piece

MODELS = ENGINE / "bert" / "testdata"
QUERY = "Which moon has lakes?"
TEXTS = ["", "The moon.", "Lakes of methane, on Titan", "the cat has 99 lives, and Titan has none at all " * 3]
MODULES = [("", "Transformer"), ("1_Pooling", "Pooling"), ("2_Normalize", "Normalize")]


def create(folder: Path, kind: Any) -> Any:
    tokenizer = word_piece()
    # No two sizes are equal, so that a transposed or mistaken one cannot pass.
    config: dict[str, Any] = {
        "model_type": "bert",
        "architectures": [kind.__name__],
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": 24,
        "num_attention_heads": 4,
        "intermediate_size": 19,
        "num_hidden_layers": 2,
        "max_position_embeddings": 48,
        "id2label": {"0": "score"},
    }
    model = kind(BertConfig(**config)).eval()
    for name, weight in model.named_parameters():  # biases start at 0, where a lost one would not show
        weight.normal_(1 if name.endswith("LayerNorm.weight") else 0, 0.25)
    dump(folder / "config.json", config)
    dump(folder / "tokenizer_config.json", {"tokenizer_class": "BertTokenizer", "model_max_length": 40})
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    save_file(model.state_dict(), folder / "model.safetensors", {"format": "pt"})
    return model


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 6) for value in values.flatten().tolist()]


def sentence_vectors(folder: Path, pooling: str) -> dict[str, list[float]]:
    dump(folder / "1_Pooling" / "config.json", {"word_embedding_dimension": 24, "pooling_mode": pooling})
    model = SentenceTransformer(str(folder), device="cpu")
    return {
        "query": rounded(model.encode_query(TEXTS, convert_to_tensor=True)),
        "document": rounded(model.encode_document(TEXTS, convert_to_tensor=True)),
    }


@torch.no_grad()
def write() -> None:
    folder = MODELS / "encoder"
    encoder = create(folder, BertModel)
    modules = [
        {"idx": i, "name": str(i), "path": path, "type": "sentence_transformers.models." + kind} for i, (path, kind) in enumerate(MODULES)
    ]
    dump(folder / "modules.json", modules)
    dump(folder / "sentence_bert_config.json", {"max_seq_length": 30})
    dump(folder / "config_sentence_transformers.json", {"prompts": {"query": "which: ", "document": "the: "}})
    vectors = {pooling: sentence_vectors(folder, pooling) for pooling in ("cls", "mean")}

    create(MODELS / "cross-encoder", BertForSequenceClassification)
    cross = CrossEncoder(str(MODELS / "cross-encoder"), device="cpu", activation_fn=torch.nn.Identity())
    pairs = [cross.tokenizer(QUERY, text or " ", truncation=True) for text in TEXTS]
    states = [encoder(**{key: torch.tensor([value]) for key, value in pair.items()}).last_hidden_state[0] for pair in pairs]
    dump(
        MODELS / "expected.json",
        {
            "query": QUERY,
            "texts": TEXTS,
            "inputs": [{"ids": pair.input_ids, "types": pair.token_type_ids} for pair in pairs],
            "states": rounded(torch.cat(states)),
            "firsts": rounded(torch.stack([state[0] for state in states])),
            "scores": rounded(cross.predict([(QUERY, text) for text in TEXTS], convert_to_tensor=True)),
            "vectors": vectors,
        },
    )

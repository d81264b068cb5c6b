"""The ids, vectors and scores that sentence-transformers gives for real pretrained encoders."""

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from fixtures_bert import MODELS, rounded
from fixtures_t5 import dump

PREFIXES = {
    "sentence-transformers/all-MiniLM-L6-v2": ("", ""),
    "intfloat/e5-small-v2": ("query: ", "passage: "),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": ("", ""),
}
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERY = "Which moon has lakes of methane?"
TEXTS = [
    "Titan’s lakes (≈400 km wide) hold CH₄, not water; they’d freeze a naïve café’s crème brûlée at −179 °C.",
    "土星の衛星タイタン。ดวงจันทร์ไททัน 타이탄에는 호수가 있다. На Титане есть озёра. بحيرات الميثان 🪐 [SEP] <mask>",
    " ".join(f"On day {day} the probe sent back {day * 7} pictures of Saturn's rings." for day in range(1, 41)),
]


@torch.no_grad()
def write() -> None:
    encoders = {}
    for name, (before_query, before_document) in PREFIXES.items():
        model = SentenceTransformer(name, device="cpu")
        encoders[name] = {
            "ids": model.tokenizer(TEXTS, truncation=True, max_length=model.max_seq_length).input_ids,
            "query": rounded(model.encode([before_query + QUERY], convert_to_tensor=True)),
            "documents": rounded(model.encode([before_document + text for text in TEXTS], batch_size=1, convert_to_tensor=True)),
        }
    cross = CrossEncoder(CROSS_ENCODER, device="cpu")
    scores = rounded(cross.predict([(QUERY, text) for text in TEXTS], batch_size=1, convert_to_tensor=True))
    dump(MODELS / "pretrained.json", {"query": QUERY, "texts": TEXTS, "encoders": encoders, "scores": {CROSS_ENCODER: scores}})

"""Small tokenizers with each option that changes the ids, and the ids that Hugging Face's tokenizers gives."""

import json
import string
from typing import Any

from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, processors

from fixtures_t5 import ENGINE, dump

WORDS = ["the", "moon", "lake", "methane", "which", "has", "of", "cat", "Moon", "é", "東", "σ"]
LETTERS = list(string.ascii_lowercase + string.digits)
PLAIN = ["which moon has lakes of methane", " the cat", "the</s>cat </s> moon", "cats concat cat_ cat, écat cat", "ＬＡＫＥ Lake lakes THE MOON"]
TEXTS = [
    *PLAIN,
    "",
    "Moon's É é e\u0301 $5^2 (a-b)… ΟΔΟΣ İ",
    "東京the\u00a0moon\u200b\x00\x0bcat\ufffd\r\n▁the",
    "a" * 100 + " " + "a" * 101,
    "the[MASK] [SEP]<mask> [mask]",
]
PAIRS = [["the moon " * first, "a cat " * second] for first in (1, 2, 3, 9) for second in (1, 3, 4, 9)]
LIMIT = 12


def word_piece(**options: Any) -> Tokenizer:
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens = special + WORDS + LETTERS + ["##" + letter for letter in LETTERS] + list("'$(),-.:?")
    tokenizer = Tokenizer(models.WordPiece({token: i for i, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(**options)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(special)
    return tokenizer


def unigram(special: list[str], scheme: str = "always", drop_blanks: bool = True) -> Tokenizer:
    pieces = ["▁" + word for word in WORDS] + WORDS + ["▁"] + LETTERS
    scored = [(token, 0.0) for token in special] + [(piece, -3 - i / 64) for i, piece in enumerate(pieces)]
    tokenizer = Tokenizer(models.Unigram(scored, unk_id=special.index("<unk>")))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    steps = [pre_tokenizers.WhitespaceSplit()] * drop_blanks + [pre_tokenizers.Metaspace(prepend_scheme=scheme)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.add_special_tokens(special)
    return tokenizer


def multilingual() -> Tokenizer:
    tokenizer = unigram(["<s>", "<pad>", "</s>", "<unk>"])
    tokenizer.add_special_tokens([AddedToken("<mask>", lstrip=True)])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", pair="<s> $A </s> </s> $B </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return tokenizer


def with_tokens(tokenizer: Tokenizer, *tokens: AddedToken) -> Tokenizer:
    tokenizer.add_tokens(list(tokens))
    return tokenizer


def case(tokenizer: Tokenizer, texts: list[str]) -> dict[str, Any]:
    result = {"file": json.loads(tokenizer.to_str()), "texts": texts}
    result["ids"] = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
    if tokenizer.post_processor:
        tokenizer.enable_truncation(LIMIT)
        inputs = [tokenizer.encode(text) for text in texts] + [tokenizer.encode(first, second) for first, second in PAIRS]
        result |= {"limit": LIMIT, "pairs": PAIRS, "inputs": [{"ids": one.ids, "types": one.type_ids} for one in inputs]}
    return result


def write() -> None:
    t5 = ["<pad>", "</s>", "<unk>"]
    cases = {
        "uncased": case(word_piece(), TEXTS),
        "cased": case(word_piece(lowercase=False), TEXTS),
        "accents kept": case(word_piece(strip_accents=False, handle_chinese_chars=False, clean_text=False), TEXTS),
        "WordPiece with added tokens": case(with_tokens(word_piece(), AddedToken("Lakes", normalized=True)), TEXTS),
        "multilingual": case(multilingual(), TEXTS),
        "single_word": case(with_tokens(unigram(t5), AddedToken("cat", single_word=True, normalized=False)), TEXTS),
        "normalized": case(with_tokens(unigram(t5), AddedToken("LAKE", normalized=True), AddedToken("The Moon", normalized=True)), TEXTS),
        "not normalized": case(with_tokens(unigram(t5), AddedToken("Lake", normalized=False)), TEXTS),
    }
    # Without WhitespaceSplit, Hugging Face makes tokens of stray blanks, and ddro does not.
    unspaced = [text.replace(" </s>", "</s>") for text in PLAIN]
    for scheme in ("first", "never"):
        cases[scheme] = case(unigram(t5, scheme, drop_blanks=False), unspaced)
        cases[f"{scheme}, after WhitespaceSplit"] = case(unigram(t5, scheme), PLAIN)
    dump(ENGINE / "text" / "testdata" / "tokenizers.json", cases)

"""Hugging Face's tokenizers must cut text as ddro's analyser does. engine/text holds our own tokenizer to the same."""

import json
import os
import re
import subprocess
import unicodedata
from pathlib import Path

import pytest
from tokenizers import Tokenizer

LANGUAGES = Path(__file__).parents[3] / "app/cli/testdata/languages"


def grams(text: str, with_characters: bool) -> list[str]:
    found = []
    for run in re.findall("[\u0e01-\u0e4e\u3005\u3041-\u30fa\u30fc\u4e00-\u9fff\uac00-\ud7a3]+", unicodedata.normalize("NFKC", text)):
        for i, character in enumerate(run):
            found += [run[i - 1 : i + 1]] * (i > 0) + [character] * with_characters
    return found


@pytest.mark.parametrize("language", ["thai", "chinese", "japanese", "korean"])
def test_built_tokenizers_give_the_analysers_grams(language: str, tmp_path: Path) -> None:
    for command in (["init", "--data", str(LANGUAGES / language)], ["docids"]):
        subprocess.run([os.environ["DDRO"], "-C", tmp_path, *command], check=True, capture_output=True)
    [file] = tmp_path.glob("prepared/*/tokenizer.json")
    tokenizer = Tokenizer.from_file(str(file))
    pieces = [piece for piece, _ in json.loads(file.read_bytes())["model"]["vocab"]]
    for row in (LANGUAGES / language / "corpus.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        text = row.split("\t")[2]
        words = [pieces[token].removeprefix("▁") for token in tokenizer.encode(text, add_special_tokens=False).ids]
        assert [word for word in words if not word.isdigit()] == grams(text, with_characters=language != "thai")

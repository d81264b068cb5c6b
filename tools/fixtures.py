"""Write the reference values that the Go tests compare with.

    python tools/fixtures.py [t5] [search] [train] [weights] [tokenizers] [bert] [hub] [encoders]

With no argument it writes all but `hub` and `encoders`, which download pretrained models.
"""

import importlib
import sys

import torch
import transformers

OFFLINE = ["t5", "search", "train", "weights", "tokenizers", "bert"]


def main(parts: list[str]) -> None:
    if not set(parts) <= {*OFFLINE, "hub", "encoders"}:
        sys.exit(__doc__)
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for part in parts or OFFLINE:
        torch.manual_seed(0)
        importlib.import_module(f"fixtures_{part}").write()
        print("wrote", part)


if __name__ == "__main__":
    main(sys.argv[1:])

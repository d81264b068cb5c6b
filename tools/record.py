"""Records docs/demo.gif from the real program, on a demo that it trains from nothing.

    make build && python tools/record.py

Every scene waits for text on the screen, so a slow machine only makes the time-lapses faster.
"""

import argparse
import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

import pyte

from record_gif import Frame, write_gif

COLUMNS, ROWS = 120, 34
ESCAPE = "\x1b"
LAPSE_FRAMES, LAPSE_PAUSE = 32, 0.25
PATIENCE = 1800  # seconds


class Recorder:
    """The program in a pseudo-terminal, and the frames taken of it so far."""

    def __init__(self, command: list[str], cache: str) -> None:
        self.frames: list[Frame] = []
        self.caption = ""
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.keys, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        environment = {**os.environ, "DDRO_CACHE": cache, "TERM": "screen-256color", "NO_COLOR": "", "COLORFGBG": ""}
        self.process = subprocess.Popen(
            command, stdin=terminal, stdout=terminal, stderr=terminal, cwd=cache, env=environment, start_new_session=True
        )

    def take(self, seconds: float) -> None:
        """Lets the program run, then takes a frame that lasts as long."""
        end = time.monotonic() + seconds
        while select.select([self.keys], [], [], max(end - time.monotonic(), 0.01))[0]:
            self.stream.feed(os.read(self.keys, 1 << 16))
        cells = [[self.screen.buffer[y][x] for x in range(COLUMNS)] for y in range(ROWS)]
        self.frames.append(Frame(cells, self.caption, "", seconds))

    def until(self, pattern: str, pause: float = 0.2) -> None:
        deadline = time.monotonic() + PATIENCE
        while not re.search(pattern, text := "\n".join(self.screen.display), re.DOTALL):
            if time.monotonic() > deadline or self.process.poll() is not None:
                raise SystemExit(f"the screen never showed {pattern!r}:\n{text}")
            self.take(pause)

    def lapse(self, pattern: str) -> None:
        """Waits as until does, and keeps a few seconds' worth of frames, marked with their speed."""
        first, start = len(self.frames), time.monotonic()
        self.until(pattern, 1)
        taken = self.frames[first:]
        kept = taken[:: len(taken) // LAPSE_FRAMES + 1]
        for frame in kept:
            frame.seconds, frame.note = LAPSE_PAUSE, f"{(time.monotonic() - start) / len(kept) / LAPSE_PAUSE:.0f}× speed"
        self.frames[first:] = kept

    def press(self, keys: str, pause: float = 0.1, burst: int = 1) -> None:
        """Takes a frame after each burst of keys."""
        for start in range(0, len(keys), burst):
            os.write(self.keys, keys[start : start + burst].encode())
            self.take(pause)

    def hold(self, seconds: float) -> None:
        """Leaves the last frame up for the viewer."""
        self.take(0.3)
        self.frames[-1].seconds += seconds


def add_document(cache: str) -> None:
    """Appends an article to the demo's copy of its corpus."""
    corpus = next(Path(cache).glob("**/prepared/demo/corpus.jsonl"))
    text = "The quokka is a small marsupial of Rottnest Island, off Western Australia. It seems to smile, and tourists take selfies with it."
    with corpus.open("a") as file:
        print(json.dumps({"_id": "quokka", "title": "Quokka", "text": text}), file=file)


def tour(r: Recorder, cache: str) -> None:
    r.caption = "ddro trains a generative retriever while you watch: SFT, then DDRO, then a control"
    r.until("1 Train")
    r.frames.clear()
    r.lapse("all finished")
    r.hold(2)

    r.caption = "Results as you type, beside the beam search that found them"
    r.press("2")
    r.until("Try one of these")
    r.press("on which moon does it rain methane", 0.25, burst=3)
    r.until("#1")
    r.hold(2)

    r.caption = "Replay the search, a token at a time"
    r.press(ESCAPE, 0.3)
    r.press("....", 0.7)
    r.press(ESCAPE, 0.3)

    r.caption = "Why was a document missed? Was it the beam, or the model?"
    r.press("n")
    r.until("Why missed.*training quer")
    r.hold(3)

    r.caption = "Teach it the answer, and see what else has moved"
    r.press("t")
    r.until("is the answer")
    r.hold(1)
    r.press("a")
    r.until("Other dev queries")
    r.hold(3)
    r.press("z")
    r.until("No feedback is left")

    r.caption = "Two runs on one query, token by token, and over a whole split"
    r.press("3")
    r.until("implicit reward")
    r.hold(2)
    r.press(ESCAPE, 0.3)
    r.until("W/T/L")
    r.hold(2.5)

    r.caption = "Tune β: each value is a real training run from the same checkpoint"
    r.press("4")
    r.until("r runs")
    r.hold(1)
    r.press("r")
    r.lapse("all tried")
    r.hold(4)

    r.caption = "Add a document, and update the runs without training afresh"
    r.press("1")
    add_document(cache)
    r.until("to update the runs")
    r.hold(1.5)
    r.press("u")
    r.lapse("new ones come first")
    r.hold(2)
    r.press("2/\x15")
    r.press("which marsupial smiles for selfies", 0.25, burst=3)
    r.until("Quokka")
    r.hold(3)
    r.press(ESCAPE, 0.3)
    r.press("qq")


def main() -> None:
    root = Path(__file__).resolve().parent.parent
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=root / "bin/ddro")
    parser.add_argument("--out", type=Path, default=root / "docs/demo.gif")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting for the program")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        recorder = Recorder([str(options.program.resolve()), *(f"--set={setting}" for setting in options.set)], cache)
        try:
            tour(recorder, cache)
            recorder.process.wait(10)
        finally:
            recorder.process.kill()
    write_gif(recorder.frames, options.out)
    seconds = sum(frame.seconds for frame in recorder.frames)
    print(f"{options.out}: {seconds:.0f} s, {options.out.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()

"""Makes the workspaces that app/cli's tests migrate, with the release that stored that format.

    python tools/fixtures_workspaces.py path/to/old/ddro app/cli/testdata/format-1

Each is a zip file, with what that release answered in answers.json. A released format's are never made again.
"""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

KITCHEN = Path(__file__).parent.parent / "app/cli/testdata/kitchen"
QUERY = "how to drain pasta"
SMALL = ["device=cpu", "threads=1", "precision=fp32", "model.width=4", "model.heads=1", "model.feed_forward=4", "model.words=100"]
SHORT = [
    "pseudo.per_document=10",
    "sft.batch=96",
    "sft.learning_rate=0.02",
    "sft.embedding_learning_rate=0.1",
    "train.dev_checks=1",
    "ddro.steps=4",
    "ddro.batch=32",
    "ddro.learning_rate=0.001",
    "ddro.pair_filter=0",
]
SPARSE = """preset = "tiny"
device = "cpu"
precision = "fp32"
data.path = "data"
model = { width = 4, heads = 1, feed_forward = 4 }  # as small as can be
"""


class Workspace:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.answers: dict[str, Any] = {}
        folder.mkdir()

    def ddro(self, *arguments: str) -> Any:
        call = subprocess.run([self.program, *arguments, "--json"], cwd=self.folder, stdout=subprocess.PIPE, check=True)
        return json.loads(call.stdout)

    def copy_data(self) -> None:
        shutil.copytree(KITCHEN, self.folder / "data", dirs_exist_ok=True)

    def init(self, *settings: str) -> None:
        if not (self.folder / "data").exists():
            self.copy_data()
        self.ddro("init", "--data", "data", *[f"--set={s}" for s in [*SMALL, *SHORT, *settings]])

    def edit(self, old: str, new: str) -> None:
        path = self.folder / "ddro.toml"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def interrupt(self, stage: str) -> None:
        """Stops training a few steps into a stage, and records how a copy of it goes on."""
        trainer = subprocess.Popen([self.program, "train"], cwd=self.folder)
        while not any("stepped" in log.read_text() for log in self.folder.glob(f"runs/{stage}-*/events.jsonl")):
            assert trainer.poll() is None
        trainer.send_signal(signal.SIGTERM)
        assert trainer.wait() == 1
        run = next(self.folder.glob(f"runs/{stage}-*")).name
        step = json.loads((self.folder / "runs" / run / "checkpoints/latest").read_text())["step"]
        copy = shutil.copytree(self.folder, f"{self.folder}-resumed")
        subprocess.run([self.program, "train"], cwd=copy, check=True)
        events = [json.loads(line) for line in Path(copy, "runs", run, "events.jsonl").read_text().splitlines()]
        steps = [event for event in events if event["kind"] == "stepped"]
        later = next(event for event in steps if event["step"] > step + 5)
        self.answers["unfinished"] = {
            "name": stage, "from": step, "to": steps[-1]["step"], "step": later["step"], "loss": later["values"]["loss"],
        }  # fmt: skip

    def store(self, path: Path) -> None:
        systems = self.ddro("eval", "--split", "test")["systems"]
        self.answers["systems"] = [{"name": s["name"], "step": s.get("step"), "metrics": s["metrics"]} for s in systems]
        names = [s["name"] for s in systems if "step" in s]
        names += [best.parent.parent.name for best in sorted(self.folder.glob("runs/*/checkpoints/best"))]
        self.answers["searches"] = {name: self.ddro("search", QUERY, "-k", "3", "--run", name)["results"] for name in names}
        (self.folder / "answers.json").write_text(json.dumps(self.answers, indent=1))
        shutil.rmtree(self.folder / "cache")
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for file in sorted(self.folder.rglob("*")):
                if file.is_file():
                    assert str(self.folder.parent).encode() not in file.read_bytes(), file
                    archive.write(file, file.relative_to(self.folder))


def trials(w: Workspace) -> None:
    """Trials, a file that shapes runs, and a length penalty that was changed after training."""
    w.copy_data()
    first = json.loads((KITCHEN / "corpus.jsonl").read_text().splitlines()[0])["_id"]
    (w.folder / "pseudo.jsonl").write_text(json.dumps({"id": first, "queries": ["a thing in the kitchen"]}) + "\n")
    w.init("pseudo.file=pseudo.jsonl")
    w.edit(str(w.folder / "pseudo.jsonl"), "pseudo.jsonl")
    w.ddro("train")
    w.ddro("tune", "--beta", "0.2")
    w.ddro("tune", "--grid", "ddro.pair_filter=5")
    w.ddro("train", "--run", "sft", "--set", "seed=1")
    w.edit("length_penalty = 0.0", "length_penalty = 1.0")


def imported(w: Workspace) -> None:
    """A checkpoint and a run file, and runs that start from the checkpoint."""
    w.init()
    w.ddro("train", "--run", "sft")
    w.ddro("export", "theirs", "--run", "sft")
    w.ddro("eval", "--split", "test", "--run", "bm25", "--trec", ".")
    shutil.rmtree(w.folder / "runs")
    shutil.rmtree(w.folder / "prepared")
    w.ddro("import", "theirs")
    w.ddro("import", "bm25.run", "--name", "lexical")
    w.edit('reference = ""', 'reference = "theirs"')
    w.ddro("train")


def pq(w: Workspace) -> None:
    w.init("docid.kind=pq", "docid.parts=2", "docid.codes=4")
    w.ddro("train")


def half_sft(w: Workspace) -> None:
    """A training query is also one of test's, so a resumed run must go on with it."""
    w.copy_data()
    queries = dict(line.split("\t") for line in (w.folder / "data/queries.tsv").read_text().splitlines())
    tested, trained = ((w.folder / f"data/qrels/{split}.tsv").read_text().splitlines()[-1].split()[0] for split in ("test", "train"))
    queries[trained] = queries[tested].upper() + "?"
    (w.folder / "data/queries.tsv").write_text("".join(f"{name}\t{text}\n" for name, text in queries.items()))
    w.init("sft.batch=16", "train.dev_checks=10")
    w.interrupt("sft")


def half_ddro(w: Workspace) -> None:
    w.init("ddro.steps=100")
    w.interrupt("ddro")


def lone_test(w: Workspace) -> None:
    w.copy_data()
    (w.folder / "data/qrels/dev.tsv").unlink()
    (w.folder / "data/qrels/train.tsv").replace(w.folder / "data/qrels/test.tsv")
    w.init()
    w.ddro("train")


def sparse(w: Workspace) -> None:
    w.copy_data()
    (w.folder / "ddro.toml").write_text(SPARSE)
    w.ddro("train")


def demo(w: Workspace) -> None:
    settings = [*SMALL, "pseudo.per_document=1", "sft.batch=1024", "ddro.steps=2", "train.dev_checks=1"]
    w.ddro("init", "--preset", "demo", *[f"--set={s}" for s in settings])
    w.ddro("train")


def main() -> None:
    program, out = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    out.mkdir(exist_ok=True)
    makers: list[Callable[[Workspace], None]] = [trials, imported, pq, half_sft, half_ddro, lone_test, sparse, demo]
    with tempfile.TemporaryDirectory() as scratch:
        for make in makers:
            w = Workspace(program, Path(scratch, make.__name__))
            make(w)
            w.store(out / (make.__name__.replace("_", "-") + ".zip"))


if __name__ == "__main__":
    main()

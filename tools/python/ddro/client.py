"""A client of `ddro serve`."""

import contextlib
import json
import os
import subprocess
import threading
import weakref
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, Self

Beams = int | Literal["exact"] | None

# At the greatest depth, this many stay well within the server's limits.
QUERIES_AT_ONCE = 256


class DdroError(RuntimeError):
    """The server refused a request, or has ended."""


class Hit(NamedTuple):
    """A ranked document. Ranks start at 1, and a higher score is better."""

    rank: int
    doc: str
    title: str
    score: float


class Client:
    """One `ddro serve` process, which keeps a workspace's models loaded. Threads may share it.

    `settings` override ddro.toml, as in {"threads": 4}. `program` is the ddro binary: by default $DDRO, or
    else the one on the PATH. The server's progress and warnings go to this process's standard error.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] = ".",
        *,
        settings: Mapping[str, str | int | float | bool] | None = None,
        program: str | os.PathLike[str] | None = None,
    ) -> None:
        self._command = [os.fspath(program or os.environ.get("DDRO") or "ddro"), "-C", os.path.abspath(workspace), "serve"]
        for key, value in (settings or {}).items():
            self._command += ["--set", f"{key}={str(value).lower() if isinstance(value, bool) else value}"]
        self._lock = threading.Lock()
        self._closed = False
        self._start()

    def search(self, query: str, k: int = 10, *, run: str | None = None, beams: Beams = None) -> list[Hit]:
        """Ranks documents with a run or another system. The default is ddro, or else sft."""
        return self.search_all([query], k, run=run, beams=beams)[0]

    def search_all(self, queries: Iterable[str], k: int = 10, *, run: str | None = None, beams: Beams = None) -> list[list[Hit]]:
        """Gives a ranking for each query, in order. Batches are much faster than single searches."""
        texts = _strings(queries)
        rankings: list[list[Hit]] = []
        for start in range(0, len(texts), QUERIES_AT_ONCE):
            reply = self._ask(op="search", queries=texts[start : start + QUERIES_AT_ONCE], k=k, run=run, beams=beams)
            rankings += [[Hit(h["rank"], h["doc"], h["title"], float(h["score"])) for h in hits] for hits in reply["rankings"]]
        return rankings

    def score(self, query: str, docs: Iterable[str], *, run: str | None = None) -> list[float | None]:
        """Gives each document the score that a search would, or None if the corpus lacks it or the system cannot score it."""
        scores = self._ask(op="score", query=query, docs=_strings(docs), run=run)["scores"]
        return [None if score is None else float(score) for score in scores]

    def explain(self, query: str, doc: str, k: int = 10, *, run: str | None = None, beams: Beams = None) -> dict[str, Any]:
        """Says why a search did or did not return a document, with the keys of `ddro explain --json`."""
        return dict(self._ask(op="explain", query=query, doc=doc, k=k, run=run, beams=beams)["explanation"])

    def close(self) -> None:
        """Ends the server. So does the end of a `with` block, or of this process."""
        with self._lock:
            self._closed = True
            self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> None:
        try:
            # In a session of its own, the server outlives a Ctrl-C in a notebook or a shell.
            self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        except OSError as error:
            raise DdroError(f"cannot run {self._command[0]} ({error.strerror}): put ddro on the PATH, or set $DDRO") from error
        self._stop = weakref.finalize(self, _end, self._process)

    def _ask(self, **request: object) -> dict[str, Any]:
        line = json.dumps(request).encode() + b"\n"
        with self._lock:
            if self._closed:
                raise DdroError("the client is closed")
            if not self._stop.alive:
                self._start()
            try:
                reply: dict[str, Any] = json.loads(self._exchange(line))
            except BaseException:
                # An interrupted request's reply would be taken for the next one's, so that one starts a new server.
                self._process.kill()
                self._stop()
                raise
        if "error" in reply:
            raise DdroError(reply["error"])
        return reply

    def _exchange(self, line: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(line)
            self._process.stdin.flush()
        reply: bytes = self._process.stdout.readline()
        if not reply.endswith(b"\n"):
            raise DdroError(f"`{' '.join(self._command)}` ended with status {self._process.wait()}: its standard error says why")
        return reply


def _strings(values: Iterable[str]) -> list[str]:
    if isinstance(values, str):
        raise TypeError("give a list of strings, and not one string")
    return list(values)


def _end(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin and process.stdout
    with contextlib.suppress(BrokenPipeError):
        process.stdin.close()
    try:
        process.wait(timeout=5)
    except subprocess.TimeoutExpired:  # a forked child may hold its input open
        process.kill()
        process.wait()
    process.stdout.close()

"""Times 200 queries to depth 100 from Python, the server's start and the model's loading included."""

import argparse
import itertools
import time

from ddro import Client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace")
    parser.add_argument("queries", help="a file of qid<TAB>query, with no header")
    parser.add_argument("--run")
    parser.add_argument("--pyterrier", action="store_true", help="go through the Retriever, and count PyTerrier's import too")
    options = parser.parse_args()
    with open(options.queries, encoding="utf-8") as lines:
        queries = [line.rstrip("\n").split("\t", 1) for line in itertools.islice(lines, 200)]

    start = time.perf_counter()
    with Client(options.workspace) as client:
        if options.pyterrier:
            import pandas as pd

            from ddro.terrier import Retriever

            topics = pd.DataFrame(queries, columns=["qid", "query"])
            hits = len(Retriever(client, options.run, num_results=100).transform(topics))
        else:
            hits = sum(map(len, client.search_all([text for _, text in queries], 100, run=options.run)))
    print(f"{len(queries)} queries, {hits} hits, {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()

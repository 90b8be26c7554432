"""Time a CSV of a million edges, from path to finished graph, against ``pandas.read_csv`` reading its ids as text.

Run ``python benchmarks/reading.py``. It fails if any case takes more than three times as long as pandas.
"""

from __future__ import annotations

import csv
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gnnviz.graphs.readers import read_path

EDGES, NODES, REPEATS, MOST = 1_000_000, 100_000, 3, 3.0


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> int:
    random = np.random.default_rng(0)
    numbered = pd.DataFrame(random.integers(NODES, size=(EDGES, 2)), columns=["source", "target"])
    named = "user " + numbered.astype(str)
    seconds_since_1970 = 1_600_000_000 + random.integers(10**8, size=EDGES)
    ratings = numbered.set_axis(["userId", "movieId"], axis=1)
    ratings = ratings.assign(rating=random.integers(1, 11, EDGES) / 2, timestamp=seconds_since_1970)
    payments = named.assign(
        type=random.choice(["cash", "card", "wire"], EDGES),
        date=pd.to_datetime(seconds_since_1970, unit="s"),
        amount=(100 * random.random(EDGES)).round(2),
    )
    cases = {
        "numbered ids": numbered.to_csv,
        "numbered ids, weights": numbered.assign(weight=random.random(EDGES).round(4)).to_csv,
        "names": named.to_csv,
        "quoted names, CRLF": partial(named.to_csv, quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
        "names with commas": ("Li, " + numbered.astype(str)).to_csv,
        "users, films, times": ratings.to_csv,
        "types, dates, amounts": payments.to_csv,
        "a million nodes": pd.DataFrame(random.integers(EDGES, size=(EDGES, 2)), columns=numbered.columns).to_csv,
    }
    worst = 0.0
    print(f"{'case':24}{'pandas':>9}{'gnnviz':>9}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        for case, write in cases.items():
            write(path, index=False)
            readers = partial(pd.read_csv, path, dtype={0: str, 1: str}), partial(read_path, path)
            # In turns, so that a busy machine slows both alike.
            theirs, ours = np.min([[seconds(reader) for reader in readers] for _ in range(REPEATS)], axis=0)
            worst = max(worst, ours / theirs)
            print(f"{case:24}{theirs:8.2f}s{ours:8.2f}s{ours / theirs:7.1f}")
    return int(worst > MOST)


if __name__ == "__main__":
    sys.exit(main())

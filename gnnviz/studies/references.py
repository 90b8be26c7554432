"""Which studies and decks refer to a run or a study, so that deleting one thing takes nothing from another."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.runs import Store

_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{8}|(?:comparison|sweep|search|best)-[0-9a-f]{12}")


def referrers(store: Store) -> dict[str, set[Path]]:
    """The folders of the studies, and the files of the decks, that mention each run or study, by its id.

    Ids are looked for as text, so that a damaged file, or one of a newer release, keeps what it names too.
    """
    sources = {path.parent: path.with_name("progress.json") for path in store.root.glob("studies/*/study.json")}
    sources |= {path: path for path in store.root.glob("decks/*.json")}
    found = defaultdict(set)
    for referrer, path in sources.items():
        try:
            content = files.read_bytes(path)
        except StoreError:
            if path.exists():  # else it has just been deleted
                raise
            continue
        for mentioned in _ID.findall(content.decode("latin-1")):
            found[mentioned].add(referrer)
    return dict(found)

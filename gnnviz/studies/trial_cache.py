"""What the studies of one graph share, so that a class which asks one question at once trains each run once."""

from __future__ import annotations

import threading
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from gnnviz.exceptions import StoreError
from gnnviz.runs import Run, Store
from gnnviz.studies.results import Trial
from gnnviz.studies.study import Study, listed


class TrialCache:
    """The trials that have finished, and those that a driver of this process is training, by ``Arm.trial_key``."""

    def __init__(self, store: Store) -> None:
        self._runs = store.root / "runs"
        self._finished: dict[str, Trial] = {}
        self._claims: dict[str, str] = {}
        self._lock = threading.Lock()

    def finished(self, key: str) -> Trial | None:
        """The finished trial with this key, while its run is stored, since a study opens its runs."""
        trial = self._finished.get(key)
        return trial if trial and Run(self._runs / trial.run).exists else None

    def add(self, key: str, trial: Trial) -> None:
        if trial.ended and not trial.error and not trial.pruned and not self.finished(key):
            self._finished[key] = trial

    def claim(self, key: str, study: Study) -> bool:
        """Whether this study is the one to train it."""
        with self._lock:
            return not self.finished(key) and self._claims.setdefault(key, study.id) == study.id

    def release(self, study: Study, key: str | None = None) -> None:
        """Give up one claim, or all of the study's."""
        with self._lock:
            self._claims = {k: by for k, by in self._claims.items() if by != study.id or key not in (None, k)}


_caches: WeakValueDictionary[tuple[Path, str], TrialCache] = WeakValueDictionary()
_opening = threading.Lock()


def shared_cache(study: Study) -> TrialCache:
    """The one cache of the study's graph, with all that the stored studies have finished."""
    store, dataset = study.store, study.header["dataset"]
    with _opening:
        cache = _caches.setdefault((store.root, dataset), TrialCache(store))
    for other in listed(store):
        with suppress(StoreError):
            if other.header["dataset"] == dataset:
                for key, trial in other.progress.trials.items():
                    cache.add(key, trial)
    return cache

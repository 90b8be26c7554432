"""Results kept in memory, within one limit in bytes for the whole process.

cachetools sizes each entry alone, so it would count a large graph once for every small result that has it as a key, and
evict them all. Here whatever entries share counts once.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp

from gnnviz import memory

P = ParamSpec("P")
K = TypeVar("K")
T = TypeVar("T")

MOST_BYTES = 2 * memory.GB
# A container longer than this is taken to hold small objects, such as ids, and is not looked into.
_LONG, _OBJECT_BYTES = 1000, 64


@dataclass
class _Entry:
    result: Any
    sizes: dict[int, int]  # by the identity of each large object that it keeps alive, so that a shared one counts once
    total: int


# The least recently used first. An OrderedDict would hash every key again whenever it is gone through.
_entries: dict[tuple[Callable[..., Any], Hashable], _Entry] = {}
_lock = threading.RLock()


def cached(count: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """``lru_cache(count)``, for a function whose arguments or results may be large."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            key = (function, (args, tuple(kwargs.items())))
            found = _entries.get(key)
            result = found.result if found else function(*args, **kwargs)
            sizes: dict[int, int] = {}
            _measure((args, kwargs, result), sizes)  # at each use, since a result may have gathered more meanwhile
            with _lock:
                _entries.pop(key, None)
                _entries[key] = _Entry(result, sizes, sum(sizes.values()))
                if not found or found.sizes != sizes:
                    _trim(function, count)
            return result

        return call

    return decorate


def held_bytes() -> int:
    with _lock:
        return sum({name: size for entry in _entries.values() for name, size in entry.sizes.items()}.values())


def _trim(function: Callable[..., Any], count: int) -> None:
    for key in [key for key in _entries if key[0] is function][:-count]:
        del _entries[key]
    # There is always room for the largest entry and as much again, or every click would read the graph anew.
    totals = [entry.total for entry in _entries.values()]
    limit = max(min(MOST_BYTES, memory.available() / 4), 2 * max(totals))
    while sum(totals) > limit and held_bytes() > limit:  # the first is quick, and never too low
        del _entries[next(iter(_entries))]


def _measure(value: Any, sizes: dict[int, int]) -> None:
    if value is None or isinstance(value, str | int | float):
        return
    if isinstance(value, np.ndarray):
        whole = value.base if isinstance(value.base, np.ndarray) else value
        sizes[id(whole)] = whole.nbytes + _OBJECT_BYTES * whole.size * (whole.dtype == object)
    elif isinstance(value, bytes):
        sizes[id(value)] = len(value)
    elif isinstance(value, tuple | list | dict):
        if len(value) > _LONG:
            sizes[id(value)] = _OBJECT_BYTES * len(value)
            return
        for item in list(value.values() if isinstance(value, dict) else value):
            _measure(item, sizes)
    elif type(value).__module__.startswith("gnnviz.") or sp.issparse(value):
        if id(value) not in sizes:
            sizes[id(value)] = 0
            _measure(getattr(value, "__dict__", None), sizes)
    elif hasattr(value, "nbytes") and not getattr(value, "is_sparse_csr", False):  # which would give its dense size
        sizes[id(value)] = value.nbytes  # of a tensor, or of an Arrow array


def while_alive(function: Callable[[K], T]) -> Callable[[K], T]:
    """Keeps a result for as long as its argument lives, and does nothing to keep that alive. It must not refer to it."""
    results: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    @wraps(function)
    def call(argument: K) -> T:
        if argument not in results:
            results[argument] = function(argument)
        return results[argument]

    return call

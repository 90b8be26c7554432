"""Jobs as typed functions. ``@job`` marks one, and calling it gives a ``Request``, which a pool or this process works out.

    @job(ARRAY)
    def layout(progress: Progress, dataset: str) -> np.ndarray: ...

    request = layout(dataset=digest)    # a Request[np.ndarray]; nothing has run yet

The arguments travel as JSON and are the cache's key, so they name content that never changes: a dataset's digest, or a
run's id with an epoch.
"""

from __future__ import annotations

import inspect
import json
import pkgutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache as once
from pathlib import Path
from typing import Concatenate, Generic, ParamSpec, Protocol, TypeVar, get_type_hints

from pydantic import TypeAdapter

from gnnviz import files
from gnnviz.caching import cached
from gnnviz.exceptions import StoreError
from gnnviz.files import Arrays
from gnnviz.jobs import cache
from gnnviz.jobs.codecs import Codec

P = ParamSpec("P")
R = TypeVar("R")


class JobProgress(Protocol):
    """The callback through which a job tells how far it has got."""

    def __call__(self, fraction: float, message: str, partial: Arrays | None = None) -> None:
        """Report progress, with any result so far. Raises if the job has been stopped."""


def quietly(fraction: float, message: str, partial: Arrays | None = None) -> None:
    """The ``JobProgress`` of a caller who doesn't follow it."""


@dataclass(frozen=True)
class Request(Generic[R]):
    """A job's function with its arguments. Equal requests share one result in the cache."""

    key: str
    function: str = field(compare=False)  # "package.module:name"
    arguments: Mapping[str, object] = field(compare=False)  # as JSON holds them
    codec: Codec[R] = field(compare=False, repr=False)

    @property
    def done(self) -> bool:
        return cache.result_path(self.key).exists()

    def result(self) -> R | None:
        """The cached result, or ``None`` if there is none yet. A damaged one is dropped, so that it is made again."""
        if not self.done:
            return None
        try:
            return _read(self, path := cache.result_path(self.key), files.version(path))
        except StoreError:
            self.forget()
            return None

    def partial(self) -> Arrays | None:
        """What a worker has published of the result so far."""
        return cache.read_partial(self.key)

    def forget(self) -> None:
        cache.forget(self.key)

    def compute(self, progress: JobProgress = quietly) -> R:
        """The result from the cache, or else worked out in this process and left there."""
        with suppress(StoreError):
            return self.codec.decode(files.read_arrays(cache.result_path(self.key)))
        arrays = perform(self.function, self.arguments, progress)
        with suppress(StoreError):  # a full disk needn't cost the result
            cache.store(self.key, arrays)
        return self.codec.decode(arrays)


@cached(32)
def _read(request: Request[R], path: Path, version: object) -> R:
    return request.codec.decode(files.read_arrays(path))


@dataclass(frozen=True)
class JobFunction(Generic[P, R]):
    """A function that ``@job`` has marked. Calling it gives a ``Request``."""

    body: Callable[Concatenate[JobProgress, P], R]
    codec: Codec[R]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Request[R]:
        bound = inspect.signature(self.body).bind(quietly, *args, **kwargs)
        bound.apply_defaults()
        arguments = json.loads(json.dumps(dict(list(bound.arguments.items())[1:]), default=asdict))
        name = f"{self.body.__module__}:{self.body.__name__}"
        return Request(cache.key_of(name, arguments), name, arguments, self.codec)


def job(codec: Codec[R]) -> Callable[[Callable[Concatenate[JobProgress, P], R]], JobFunction[P, R]]:
    """Make a module's top-level function a job. The web process imports that module, so import torch inside the body."""
    return lambda body: JobFunction(body, codec)


def perform(function: str, arguments: Mapping[str, object], progress: JobProgress) -> Arrays:
    """Run a job's body on arguments that were rebuilt from JSON by its annotations. Returns the encoded result."""
    found = pkgutil.resolve_name(function)
    typed = {name: _adapter(found, name).validate_python(value) for name, value in arguments.items()}
    return found.codec.encode(found.body(progress, **typed))


@once
def _adapter(function: JobFunction[..., object], parameter: str) -> TypeAdapter[object]:
    return TypeAdapter(get_type_hints(function.body)[parameter])

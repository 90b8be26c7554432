"""How a job's result is turned into named arrays for the cache, and back. Nothing is pickled."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
from pydantic import TypeAdapter

from gnnviz.files import Arrays, array_json, json_array

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

R = TypeVar("R")
D = TypeVar("D", bound="DataclassInstance")


@dataclass(frozen=True)
class Codec(Generic[R]):
    """A pair of functions that turn a result into named arrays, and back."""

    encode: Callable[[R], Arrays]
    decode: Callable[[Arrays], R]


ARRAYS: Codec[Arrays] = Codec(dict, dict)
ARRAY: Codec[np.ndarray] = Codec(lambda array: {"array": array}, lambda arrays: arrays["array"])


def as_json(kind: type[R]) -> Codec[R]:
    """The codec of a result without arrays: a string, a number, or a dataclass of such."""
    return Codec(
        lambda result: {"json": json_array(TypeAdapter(kind).dump_python(result))},
        lambda arrays: TypeAdapter(kind).validate_python(array_json(arrays["json"])),
    )


def by_field(kind: type[D]) -> Codec[D]:
    """The codec of a dataclass whose fields are arrays, single numbers or ``None``."""

    def decode(arrays: Arrays) -> D:
        values = {name: array if array.ndim else array.item() for name, array in arrays.items()}
        return kind(**{field.name: values.get(field.name) for field in fields(kind)})

    return Codec(
        lambda result: {name: np.asarray(value) for name, value in vars(result).items() if value is not None}, decode
    )

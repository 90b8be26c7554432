"""Targets and splits that come as arrays, from PyG, NumPy's files, OGB or TU."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from gnnviz.exceptions import GraphError
from gnnviz.graphs.attributes import Part
from gnnviz.graphs.target import Target, TargetGroup

_MOST_CLASSES = 10_000  # whole numbers beyond this are a quantity
_PARTS = {"tr": Part.TRAIN, "va": Part.VALIDATION, "de": Part.VALIDATION, "te": Part.TEST}
_SPLIT = r"(?:(?:idx|mask)_)?(train(?:ing)?|val(?:id|idation)?|dev|test(?:ing)?)(?:_(?:masks?|idx|index|indices|ids))?"


def target_of_array(name: str, values: np.ndarray, *, integers: bool, every_class: bool = False) -> Target:
    """One column is classes or a number. Several are classes if one-hot, else several labels or numbers.

    NaN is a blank. ``integers`` says that the array's type was whole numbers. With ``every_class``, a class keeps its
    number as its index, even where a lower one never occurs.
    """
    values = np.asarray(values, dtype=np.float64).reshape(len(values), -1)
    if values.shape[1] > 1:
        if integers and np.isin(values[~np.isnan(values)], (-1, 0, 1)).all() and (values == 0).any():
            values = np.where(values < 0, np.nan, values)
        blank = np.isnan(values)
        binary = bool(np.isin(values[~blank], (0, 1)).all())
        marks = np.nansum(values, axis=1)
        if not binary or marks.max() > 1 or (blank.any(axis=1) != blank.all(axis=1)).any():
            names = tuple(f"{name}[{column}]" for column in range(values.shape[1]))
            return TargetGroup(name, names, values, "labels" if binary else "numbers").target()
        classes = tuple(map(str, range(values.shape[1])))
        return Target(name, np.where(marks == 1, np.nan_to_num(values).argmax(axis=1), -1), classes)
    values = values[:, 0]
    found, known = np.unique(values[~np.isnan(values)]), int(np.sum(~np.isnan(values)))
    if not len(found) or found[-1] >= _MOST_CLASSES or not (integers or _count_classes(found, known)):
        return Target(name, values)
    if every_class:
        return Target(name, np.nan_to_num(values, nan=-1).clip(-1), tuple(map(str, range(max(2, int(found[-1]) + 1)))))
    found = found if found.tolist() == [-1, 1] else found[found >= 0]
    codes = np.where(np.isin(values, found), np.searchsorted(found, values), -1)
    return Target(name, codes, tuple(str(int(label)) for label in found))


def _count_classes(found: np.ndarray, known: int) -> bool:
    """Whether these distinct floats, of so many known, are a few whole numbers that count from the start."""
    whole = (found == np.round(found)).all() and found[0] in (-1, 0, 1)
    return bool(whole and np.ptp(found) <= 1.2 * len(found) and len(found) <= max(10, known / 50))


def part_named(name: str) -> Part | None:
    """The part that an array such as ``valid_mask``, ``train_idx`` or ``idx_test`` marks."""
    found = re.fullmatch(_SPLIT, name)
    return _PARTS[found[1][:2]] if found else None


def splits_of(arrays: Mapping[str, np.ndarray], count: int, what: str = "node") -> np.ndarray | None:
    """(splits, count) of ``Part``, from masks or lists of rows by their names. A lone mask serves every split."""
    masks = {name: _mask(name, np.asarray(values), count, what) for name, values in arrays.items()}
    if not masks:
        return None
    if len({len(mask) for mask in masks.values()} - {1}) > 1:
        raise GraphError(f"{' and '.join(masks)} hold different numbers of splits. Give each as many, or one.")
    splits = np.zeros((max(map(len, masks.values())), count), dtype=np.int8)
    for name, mask in masks.items():
        part = part_named(name) or Part.UNUSED
        if (twice := mask & (splits != Part.UNUSED) & (splits != part)).any():
            raise GraphError(
                f"The {what} in row {twice.any(axis=0).argmax()} is in two of {', '.join(masks)}. Make them disjoint."
            )
        splits[np.broadcast_to(mask, splits.shape)] = part
    return splits


def _mask(name: str, values: np.ndarray, count: int, what: str) -> np.ndarray:
    """(splits, count) of bool."""
    if values.dtype.kind in "biuf" and values.ndim in (1, 2):
        listed = re.search("idx|ind|ids", name) and values.dtype != bool
        if count in values.shape and not listed and np.isin(values, (0, 1)).all():
            return values.reshape(count, -1).T != 0 if len(values) == count else values != 0
        rows = np.atleast_2d(values.T if values.shape[1:] == (1,) else values)
        repeats = any(len(np.unique(row)) < len(row) for row in rows)  # as in a mask of the wrong length
        if values.dtype != bool and (listed or not repeats) and np.isin(rows, np.arange(count)).all():
            mask = np.zeros((len(rows), count), dtype=bool)
            np.put_along_axis(mask, rows.astype(np.int64), True, axis=1)
            return mask
    raise GraphError(
        f"{name} must be one True or False for each of the {count:,} {what}s, or a list of rows from 0 to "
        f"{count - 1:,}, and has the shape {values.shape}."
    )

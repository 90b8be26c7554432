"""Reading cells: which are empty, which are numbers, and how those numbers are spelled."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers.tables import Table

MISSING = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "?", "\\n"])
# A class that is called so is no class. As a category of a feature, it is kept.
UNKNOWN = frozenset(
    ["unknown", "unlabeled", "unlabelled", "unbekannt", "inconnu", "desconocido", "未知", "--", "–", "—"]
)
NO_NUMBER = MISSING | UNKNOWN | {"none", "-", ".", "#div/0!", "#value!", "#ref!", "#num!"}
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# How text that a spreadsheet would run begins. The writer puts an apostrophe before it, and the reader takes it off.
FORMULA = r"[' \n]*[-=+@\t\r]"
TRUTH = {"true": 1.0, "false": 0.0}

_MAYBE_NUMBER = r"^[-+−(\s$€£¥]*[.,]?[0-9０-９][0-9０-９．.,'’\s\x{a0}\x{202f}eE+\-−]*[%$€£¥)]?$"
_EITHER_MARK = r"^[-+]?[1-9][0-9]{0,2},[0-9]{3}$"
_DECIMAL_COMMA = r"^[-+−$€£]?([0-9]*|[0-9]{1,3}([. \x{a0}\x{202f}][0-9]{3})+),[0-9]+([eE][-+]?[0-9]+)?[ \x{a0}]?[%€]?$"
_DECIMAL_POINT = r"^[-+]?(0\.[0-9]+|[0-9,]*\.([0-9]{1,2}|[0-9]{4,})|[0-9]{1,3}(,[0-9]{3}){2,})$"


def mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(cells, pattern))


def empty(cells: pa.Array) -> np.ndarray:
    return mask(pc.equal(cells, ""))


def texts(values: Iterable[str]) -> pa.Array:
    return pa.array(values, pa.string())


def as_text(value: Any) -> str:
    """A typed value as a person would type it: 3.0 is '3', and a missing value is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def array_text(values: np.ndarray) -> pa.Array:
    if values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and (values == np.round(values)).all():
        values = values.astype(np.int64)  # Arrow would write a long id as 1.2e+10
    if values.dtype.kind in "iu" or values.dtype in (np.float32, np.float64):
        return pa.array(values.astype(values.dtype.newbyteorder("=")), from_pandas=True).cast(pa.string()).fill_null("")
    return texts([as_text(value) for value in values.tolist()])


def look_alike(values: pa.Array) -> tuple[str, str] | None:
    """Two of some distinct values that differ only in letter case, or in how an accent or a space was typed."""
    folded = pc.utf8_lower(values)
    if not pc.all(pc.string_is_ascii(values)).as_py():
        folded = pc.utf8_normalize(folded, "NFKD")
    if folded.equals(values) or len((encoded := folded.dictionary_encode()).dictionary) == len(values):
        return None
    codes = encoded.indices.to_numpy()
    first, second = values.filter(codes == np.bincount(codes).argmax())[:2].to_pylist()
    return first, second


def numbers(cells: pa.Array, decimal: str = ".") -> tuple[np.ndarray, np.ndarray]:
    """The value of each cell, NaN where it has none; and which cells hold something other than a finite number."""
    if decimal == "." and matches(cells[:1_000], f"^{NUMBER}$").all() and not empty(cells).any():
        with suppress(pa.ArrowInvalid):  # for a cell further down; the general way below is several times slower
            values = cells.cast(pa.float64()).to_numpy().copy()
            if np.isfinite(values).all():
                return values, np.zeros(len(values), dtype=bool)
    encoded = cells.dictionary_encode()
    distinct = encoded.dictionary
    simple = matches(distinct, f"^{NUMBER}$")
    if decimal == ",":
        simple = simple & ~matches(distinct, r"\.[0-9]{3}$")
    values = np.full(len(distinct), np.nan)
    values[simple] = distinct.filter(simple).cast(pa.float64()).to_numpy()
    bad = np.zeros(len(distinct), dtype=bool)
    if not simple.all():
        lower = pc.utf8_lower(distinct)
        for word, value in TRUTH.items():
            values[mask(pc.equal(lower, word))] = value
        spelled = ~simple & matches(distinct, _MAYBE_NUMBER)
        values[spelled] = [_spelled_number(text, decimal) for text in distinct.filter(spelled).to_pylist()]
        bad = np.isnan(values) & ~mask(pc.is_in(lower, texts(list(NO_NUMBER))))
    bad |= np.isinf(values)
    values[bad] = np.nan
    rows = encoded.indices.to_numpy()
    return values[rows], bad[rows]


def _spelled_number(text: str, decimal: str) -> float:
    """A number as a spreadsheet shows it: grouped digits, a decimal comma, a currency, a percentage, (a loss)."""
    text = re.sub(r"^([^-]+)-$", r"-\1", unicodedata.normalize("NFKC", text))
    scale = 0.01 if text.endswith("%") else 1.0
    text = re.sub(r"^\((.*)\)$", r"-\1", re.sub(r"\s*[%$€£¥]\s*", "", text).replace("−", "-"))
    groups = r"[\s'’.]" if decimal == "," else r"[\s'’,]"
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({groups}\d{{3}})+({re.escape(decimal)}\d*)?", text):
        text = re.sub(groups, "", text)
    text = text.replace(decimal, ".")
    return float(text) * scale if re.fullmatch(NUMBER, text) else np.nan


def is_number(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text.replace(",", ".").replace("−", "-").strip("%$€£¥")))


def decimal_mark(table: Table) -> tuple[str, Note | None]:
    """The table's decimal mark, and a note if its numbers could be read either way."""
    if not table.columns or table.delimiter is None:
        return ".", None
    if not any(b"," in bytes(cells.buffers()[2] or b"") for cells in table.columns.values()):  # all its text at once
        return ".", None
    cells = pa.concat_arrays(list(table.columns.values()))
    if not (commas := matches(cells, _DECIMAL_COMMA)).any():
        return ".", None
    either = matches(cells, _EITHER_MARK)
    comma, point = (commas & ~either).sum(), matches(cells, _DECIMAL_POINT).sum()
    if comma or point or not either.any():
        return "," if comma and (comma >= point or not either.any()) else ".", None
    mark, first = "." if table.delimiter == "," else ",", int(either.argmax())
    text = cells[first].as_py()
    return mark, notes.decimal_mark(table.where(first % len(table)), text, _spelled_number(text, mark))

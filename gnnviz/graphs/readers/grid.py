"""Delimited text and workbooks as rows of cells, each row with its line in the file.

Arrow's and pandas' CSV readers want rows of one width and tell no line, and ``csv`` takes 3 to 12 times as long as
splitting in Arrow does. So ``csv`` reads only the files whose cells hold a quote or a line break.
"""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import FORMULA, as_text, empty, mask, matches
from gnnviz.graphs.readers.source import DecodedText, Source

DELIMITERS = "\t;,|，"  # on a tie the first wins: commas also turn up inside the cells of the other kinds
# A mark that is glued to a word may begin an id, such as a hashtag. A ruled line, as under a heading, counts too.
COMMENT = r"^[ \t]*(#|%|//)([ \t\r\n\xa0#%=-]|$)|^[|:+ ]*[-=]{3}[-=|:+ ]*[\r\n]*$"
_PADDING = " \t\r\n\xa0\u3000\u200b\ufeff\x1a"
_NETWORKX_EDGE = r"(?m)^(\S+)[ \t]+(\S+)[ \t]+\{(?:.*?'weight': (?:np\.\w+\()?([^,})]+))?.*\}"


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    cells: pa.Array  # every row's cells, one row after another
    starts: np.ndarray  # (rows,): where each row starts in ``cells``
    widths: np.ndarray  # (rows,): up to the last cell that is not empty
    lines: np.ndarray  # (rows,)
    delimiter: str  # " " for any run of white space, "" for a sheet
    comment: str = ""  # the last comment above the data, which often names the columns
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def unit(self) -> str:
        return "line" if self.delimiter else "row"

    def where(self, row: int | np.integer) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def row(self, row: int | np.integer) -> list[str]:
        return self.cells.slice(self.starts[row], self.widths[row]).to_pylist()

    def column(self, column: int) -> pa.Array:
        return self.cells.take(pa.array(self.starts + column, mask=self.widths <= column)).fill_null("")

    def rectangle(self, first: int, last: int) -> pa.Array:
        """The cells of some columns, row by row."""
        limits.check(self.name, len(self) * (last - first), "cells")
        columns = np.arange(first, last)
        places = pa.array((self.starts[:, None] + columns).ravel(), mask=(self.widths[:, None] <= columns).ravel())
        return self.cells.take(places).fill_null("")

    def take(self, rows: slice | np.ndarray, *notes: Note) -> Grid:
        kept = {"starts": self.starts[rows], "widths": self.widths[rows], "lines": self.lines[rows]}
        return replace(self, notes=(*self.notes, *notes), **kept)  # type: ignore[arg-type]


def split_text(source: DecodedText, *, exact: bool = False, one_column: bool = False) -> Grid:
    """``exact`` is for gnnviz's own files, whose spaces are meant. ``one_column`` allows a plain list of names."""
    text = source.text
    stated = re.match(r'"?sep=([,;|\t:])"?(?=[\r\n])', text)
    if stated:
        text = text[stated.end() :]
    if text.startswith("#"):  # networkx begins an adjacency list with its command line, and then the time
        text = re.sub(r"\A#.*(?=\n#\sGMT\s)", "", text)
    head = re.split(r"\r\n|\r|\n", text[:1_000_000], maxsplit=200)[:200]
    sample = [line for line in head if line.strip() and not re.match(COMMENT, line)][:60]
    if not exact and sample and all(re.match(_NETWORKX_EDGE, line) for line in sample):
        text, delimiter = re.sub(_NETWORKX_EDGE, r"\1 \2 \3", text), " "
    else:
        delimiter = "," if exact else stated[1] if stated else _delimiter(sample, one_column)
    if delimiter == " " and " # " in text:
        text = re.sub(r'(?m)[ \t]# [^"\r\n]*(?=\r|$)', "", text)
    limits.check(source.name, max(text.count("\n"), text.count("\r")) - 1_000, "edges")
    limits.check(source.name, text.count(delimiter), "cells")

    rows, lines = _split_plain(text, delimiter) or _split_quoted(source.name, text, delimiter)
    grid = _grid(source.name, rows, lines, delimiter, trim=not exact)
    if "'" in text:
        grid = replace(grid, cells=pc.replace_substring_regex(grid.cells, f"^'({FORMULA})", r"\1", max_replacements=1))
    above = [line for line in head[: grid.lines[0] - 1 if len(grid) else 0] if re.match(COMMENT, line)]
    return replace(grid, comment=above[-1].lstrip("#%/ \t") if above else "", notes=source.notes)


def _delimiter(sample: list[str], one_column: bool) -> str:
    def evenness(widths: list[int]) -> float:
        """The share of lines that split at all, and of those that split alike."""
        counts = Counter(width for width in widths if width > 1)
        return (counts.total() + max(counts.values(), default=0)) / (2 * len(widths) or 1)

    bare = [re.sub(r'"[^"]*"', "q", line) for line in sample]
    scores = {mark: evenness([line.count(mark) + 1 for line in bare]) for mark in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    widths = [len(line.split()) for line in bare]
    if scores[best] == 0 and one_column and widths[:1] == [1]:
        return ","
    # 'a b 1,5': every comma is between digits, and comes after the two ends.
    decimal_commas = best == "," and all(
        len(line.partition(",")[0].split()) > 2 and not re.search(r"(?<!\d),|,(?!\d)", line) for line in bare
    )
    if evenness(widths) > scores[best] and (scores[best] < 0.4 or best == "\t"):
        return " "
    return " " if decimal_commas and len(bare) > 1 and evenness(widths) >= scores[best] else best


def _split_plain(text: str, delimiter: str) -> tuple[pa.ListArray, np.ndarray] | None:
    """Split at every delimiter, in Arrow. None if a cell holds a quote, or a quoted cell a line break."""
    whole = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).encode()
    hidden = False
    if '"' in text and delimiter.isascii() and "\0" not in text:
        codes = np.frombuffer(whole, dtype=np.uint8)
        quoted = np.logical_xor.accumulate(codes == ord('"')) & (codes == ord(delimiter))
        if hidden := bool(quoted.any()):  # delimiters between quotes sit out the split as NUL
            whole = np.where(quoted, np.uint8(0), codes).tobytes()
    lines = pc.split_pattern(pa.array([whole], pa.binary()).view(pa.string()), "\n").flatten()
    numbers = np.arange(1, len(lines) + 1)
    if any(mark[0] in text and mark in text for mark in ("#", "%", "//", "---", "===")):  # one letter is quicker
        kept = ~matches(lines, COMMENT)
        lines, numbers = lines.filter(kept), numbers[kept]
    if delimiter == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, delimiter)
    if '"' in text:
        cells = pc.ascii_trim_whitespace(rows.flatten())
        wrapped = mask(pc.and_(pc.starts_with(cells, '"'), pc.ends_with(cells, '"')))
        inner = pc.ascii_trim(cells, '"')
        removed = pc.subtract(pc.binary_length(cells), pc.binary_length(inner)).to_numpy()
        if (removed != 2 * wrapped).any() or text.count('"') != removed.sum():
            return None
        rows = pa.ListArray.from_arrays(rows.offsets, pc.replace_substring(inner, "\0", delimiter) if hidden else inner)
    return rows, numbers


def _split_quoted(name: str, text: str, delimiter: str) -> tuple[pa.ListArray, np.ndarray]:
    rows: list[list[str]] = []
    lines: list[int] = []

    def feed() -> Iterator[str]:
        for number, line in enumerate(io.StringIO(text, newline=""), 1):
            if len(lines) == len(rows):  # between rows, not inside a quoted cell
                if re.match(COMMENT, line):
                    continue
                lines.append(number)
            yield line.replace("\t", " ") if delimiter == " " else line
        if len(lines) > len(rows):
            raise csv.Error

    try:
        for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
            rows.append(row)
    except csv.Error as error:
        raise GraphError(f'{name}, line {lines[-1]}: a quote (") is never closed. Close or remove it.') from error
    return pa.array(rows, pa.list_(pa.string())), np.array(lines, dtype=np.int64)


def _grid(name: str, rows: pa.ListArray, lines: np.ndarray, delimiter: str, *, trim: bool = True) -> Grid:
    """Drop the blank rows, and the blank columns on either side."""
    cells = pc.utf8_trim(rows.flatten(), _PADDING) if trim else rows.flatten()
    offsets = rows.offsets.to_numpy().astype(np.int64)
    filled = ~empty(cells)
    places = np.flatnonzero(filled)
    before = np.r_[0, np.cumsum(filled, dtype=np.int32)][offsets]  # filled cells before each row
    kept = np.flatnonzero(np.diff(before))
    starts = offsets[kept]
    if len(kept):
        starts += (places[before[kept]] - starts).min()
    widths = places[before[kept + 1] - 1] + 1 - starts
    limits.check(name, widths.max(initial=0), "columns")
    return Grid(name, cells, starts, widths, lines[kept], delimiter)


def split_workbook(source: Source) -> list[Grid]:
    """Each visible sheet that holds something. Formulas give their saved values."""
    import openpyxl

    grids = []
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles and extensions that it skips
            workbook = openpyxl.load_workbook(io.BytesIO(source.content), read_only=True, data_only=True)
            for sheet in workbook.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # some writers state a wrong size
                name, rows, total, blank = f"{source.name}, sheet '{sheet.title}'", [], 0, set[str]()
                for row in islice(sheet.iter_rows(), 2**20):  # Excel's own limit
                    limits.check(name, total := total + len(row), "cells")
                    rows.append([_shown(cell.value, cell.number_format) for cell in row])
                    blank |= {c.coordinate for c in row if c.value is None and c.data_type == "n" and hasattr(c, "row")}
                if blank:
                    _check_formulas(name, source, sheet.title, blank)
                grids.append(_grid(name, pa.array(rows, pa.list_(pa.string())), np.arange(1, len(rows) + 1), ""))
    except GraphError:
        raise
    except Exception as error:  # openpyxl has no error of its own: it passes on whatever a damaged part raises
        raise GraphError(f"{source.name} is a damaged workbook ({error}). Save it again, or as CSV.") from error
    return [grid for grid in grids if len(grid)]


def _check_formulas(name: str, source: Source, title: str, blank: set[str]) -> None:
    """A program that writes formulas saves no values with them, so their cells look empty."""
    import openpyxl

    sheet = openpyxl.load_workbook(io.BytesIO(source.content), read_only=True)[title]
    sheet.reset_dimensions()
    for cell in (cell for row in islice(sheet.iter_rows(), 2**20) for cell in row):
        if cell.data_type == "f" and cell.coordinate in blank:
            raise GraphError(
                f"{name}, cell {cell.coordinate}: the formula has no saved value, as when a program wrote the file. "
                "Open it in a spreadsheet and save it, or write the values in place of the formulas."
            )


def _shown(value: object, number_format: str | None) -> str:
    """A cell formatted as 00000 shows 1001 as 01001, and that is the id which the user sees."""
    if isinstance(value, int) and number_format and not number_format.strip("0"):
        return str(value).zfill(len(number_format))
    return as_text(value)

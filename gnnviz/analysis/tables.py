"""Tables as named columns: searching all their rows, and writing them as CSV and as LaTeX."""

from __future__ import annotations

import operator
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Table = dict[str, np.ndarray]

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "²": "$^2$",
        "\n": " ",
        "\r": " ",
    }
)
_PAGE_ROWS = 40


def length(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def taken(table: Table, rows: np.ndarray) -> Table:
    return {heading: values[rows] for heading, values in table.items()}


def matching(table: Table, query: str) -> np.ndarray:
    """The rows that hold every word of the query, in either case, and meet each condition such as ``count>50``."""
    kept, headings = np.ones(length(table), dtype=bool), {heading.casefold(): heading for heading in table}
    named = "|".join(map(re.escape, sorted(headings, key=len, reverse=True)))
    condition = re.compile(rf'(?<!\S)({named})\s*({"|".join(_COMPARISONS)})\s*("[^"]*"|\S+)', re.IGNORECASE)
    for heading, sign, value in condition.findall(query):
        kept &= _compared(table[headings[heading.casefold()]], sign, value.strip('"'))
    for word in condition.sub("", query).split():
        texts = (pa.array(values).cast(pa.string()) for values in table.values() if values.dtype.kind != "f")
        holds = [
            pc.match_substring(cells, word, ignore_case=True).to_numpy(zero_copy_only=False)
            for cells in texts
            if len(cells)
        ]
        kept &= np.any(holds, axis=0)
    return np.flatnonzero(kept)


def _compared(values: np.ndarray, sign: str, text: str) -> np.ndarray | bool:
    if values.dtype == object:
        cells = pc.utf8_lower(pa.array(values, pa.string())).to_numpy(zero_copy_only=False)
        return _COMPARISONS[sign](cells, text.lower())
    try:
        number = float(text.rstrip("%").replace("−", "-")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return False
    return _COMPARISONS[sign](values, number)


def as_csv(table: Table) -> bytes:
    import pandas as pd

    from gnnviz.graphs.writers import csv_bytes

    return csv_bytes(pd.DataFrame(table))


def written(values: np.ndarray) -> list[str]:
    """A column as text. Numbers share their decimals, which give the larger ones three digits."""
    if values.dtype.kind != "f":
        return [f"{value:,}" if values.dtype.kind in "iu" else str(value) for value in values]
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    decimals = int(np.clip(2 - np.floor(np.log10(np.quantile(sizes, 0.75) * 0.999)), 0, 12)) if len(sizes) else 0
    return [f"{value:z,.{decimals}f}".replace("-", "−") if np.isfinite(value) else "" for value in values]


def as_latex(table: Table) -> bytes:
    """For the package booktabs, and for longtable too if it has more rows than a page takes."""
    kind = "longtable" if length(table) > _PAGE_ROWS else "tabular"
    aligned = "".join("l" if values.dtype == object else "r" for values in table.values())
    head, *rows = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in [table, *zip(*map(written, table.values()), strict=True)]
    )
    packages = "booktabs,longtable" if kind == "longtable" else "booktabs"
    lines = [f"% Needs \\usepackage{{{packages}}}", f"\\begin{{{kind}}}{{{aligned}}}", r"\toprule", head, r"\midrule"]
    lines += [r"\endhead"] * (kind == "longtable")
    return "\n".join([*lines, *rows, r"\bottomrule", f"\\end{{{kind}}}", ""]).encode()

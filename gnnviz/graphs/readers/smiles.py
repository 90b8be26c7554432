"""A table with a column of SMILES, which is a set of molecules: a row for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from gnnviz.exceptions import GraphError
from gnnviz.graphs import chemistry, molecules
from gnnviz.graphs.attributes import text_array
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.note import Note, note
from gnnviz.graphs.readers import delimited, words
from gnnviz.graphs.readers.cells import empty, matches, texts
from gnnviz.graphs.readers.columns import Column, column_of
from gnnviz.graphs.readers.encoders import targets_of
from gnnviz.graphs.readers.grid import Grid
from gnnviz.graphs.readers.nodes import Nodes
from gnnviz.graphs.readers.questions import Question, Reading
from gnnviz.graphs.readers.roles import MOLECULES, Roles
from gnnviz.graphs.readers.tables import Table, Tables, find_column, free_name
from gnnviz.graphs.readers.target_roles import with_group, with_named_group
from gnnviz.heartbeat import heartbeat
from gnnviz.phrases import counted, listed

_WRITTEN = r"^(?:Cl|Br|[BCNOPSFIcnops0-9()=#+\-./\\%@]|\[[^\]]+\])+$"
_SAMPLE, _MOST_COLUMNS, _MOST_READINGS, _LISTED = 200, 200, 5, 20
_MEASURED = frozenset(["measured", "experimental", "exp", "expt", "observed", "activity", "active"])
_COMPUTED = frozenset(["predicted", "prediction", "pred", "calc", "calculated", "computed", "estimated"])
_NAMING = frozenset(["name", "title", "iupac", "compound", "molecule", "drug"])


@note("warning")
def unread_molecules(unit: str, places: Sequence[int]) -> str:
    first = ", ".join(map(str, places[:_LISTED])) + " and more" * (len(places) > _LISTED)
    return f"Left out {counted(len(places), 'row')} that RDKit can't read, at {unit}{'s' * (len(places) > 1)} {first}."


@note("info")
def unread_molecule(where: str, text: str, fault: str) -> str:
    return f"{where}, '{text:.80}': {fault}"


@note("info")
def molecule_columns(smiles: str, targets: Sequence[str], unused: Sequence[str]) -> str:
    taken = f"Took '{smiles}' as the molecules" + f", and {listed(targets, 8)} as the target" * bool(targets)
    return f"{taken}. Only atoms and bonds are features" + f", and not {listed(unused, 8)}" * bool(unused) + "."


@note("info")
def repeated_molecules(count: int) -> str:
    return f"{counted(count, 'row')} repeat an earlier molecule. A random split may test on one that it trained on."


def _is_named(heading: str) -> bool:
    return "smiles" in heading.casefold() and len(heading) < 40


def _looks_written(cells: pa.Array) -> bool:
    cells = cells.filter(~empty(cells))
    written = matches(cells, _WRITTEN) & matches(cells, r"[Cc]")
    shaped = written & matches(cells, r"\(.*\)|[Cc]1.+1") & matches(cells, r"([A-Za-z].*){3}")
    return bool(len(cells) and written.mean() >= 0.75 and shaped.mean() > 0.3)


def _column(columns: Mapping[str, pa.Array]) -> str | None:
    """The heading of the SMILES, unless the table is one of edges, such as between pairs of drugs."""
    found = [name for name, cells in columns.items() if _is_named(name) or _looks_written(cells[:_SAMPLE])]
    if not found or words.end_columns(columns) or words.twin_columns(found):
        return None
    return min(found, key=lambda name: not _is_named(name))


def as_molecules(table: Table, roles: Roles) -> Tables | None:
    """The table as one of molecules, if it is one and the user hasn't said that it holds edges."""
    if roles.layout or roles.edge_source or roles.edge_target or not _column(table.columns):
        return None
    no_edges = Table(table.name, {}, np.zeros(0, dtype=int))
    return Tables(no_edges, (table,), Roles(header=table.header), MOLECULES)


def of_grid(grid: Grid, roles: Roles) -> Tables | None:
    head = grid.take(slice(_SAMPLE))
    columns = [head.column(at) for at in range(min(head.widths.max(initial=0), _MOST_COLUMNS))]
    if not any(_looks_written(cells) or any(map(_is_named, cells[:5].to_pylist())) for cells in columns):
        return None
    grid = delimited.trimmed(grid)
    first = texts(grid.row(0))
    header = any(map(_is_named, grid.row(0))) or not (matches(first, _WRITTEN) & matches(first, "[Cc]")).any()
    tables = as_molecules(delimited.table_of(grid, header if roles.header is None else roles.header), roles)
    return tables and replace(tables, notes=grid.notes)


def _parts(tables: Tables, roles: Roles) -> tuple[Table, str, dict[str, Column]]:
    """The table, the heading of its SMILES, and its other columns."""
    (table,) = tables.node_tables
    heading = _column(table.columns)
    assert heading is not None
    return table, heading, {name: column_of(tables, name, roles) for name in table.columns if name != heading}


def guess_roles(tables: Tables, roles: Roles) -> Roles:
    """The molecules' name and their targets."""
    (table, _, columns), roles = _parts(tables, roles), with_named_group(tables, roles).over(tables.declared)
    named = tuple(find_column(name, list(columns), "target") for name in roles.targets)
    if roles.name:
        roles = replace(roles, name=find_column(roles.name, list(table.columns), "names"))
    elif roles.name is None:
        individual = [
            name for name, each in columns.items() if name not in named and not each.numeric and each.individual
        ]
        individual.sort(key=lambda name: not _NAMING.intersection(words.tokens(name)))
        roles = replace(roles, name=next((name for name in individual if not _is_named(name)), ""))
    if roles.target is None:
        named = _guessed_targets(table, {name: each for name, each in columns.items() if name != roles.name})
    roles = replace(roles, target=next(iter(named), ""), more_targets=named[1:], features=())
    return with_group(roles, columns, guessed=False)


def _guessed_targets(table: Table, columns: Mapping[str, Column]) -> tuple[str, ...]:
    """What is named as measured; else all the labels, if there are no other numbers; else the only candidate."""
    usable = {
        name: each
        for name, each in columns.items()
        if each.distinct > 1
        and not (each.id_like or each.is_split or _COMPUTED.intersection(words.tokens(name)) or _is_named(name))
        and (each.numeric or not each.individual)
        and words.plain(name) not in words.ROW | words.ID | {"num"}
    }
    named = [name for name in usable if _MEASURED.intersection(words.tokens(name))]
    named = named or words.named(usable, words.TARGET | words.CLASS)
    numbers = [name for name, each in usable.items() if each.numeric or each.flags is not None]
    found = named or numbers or list(usable)
    if len(found) <= 1 or all(usable[name].flags is not None for name in found):
        return tuple(found)
    readings = [Reading(f"predicting '{name}'", Roles(target=name)) for name in found[::-1][:_MOST_READINGS]]
    raise Question(f"{table.name} has several columns that could be predicted of its molecules.", readings)


def build(tables: Tables, roles: Roles, name: str) -> Dataset:
    """A row that RDKit can't read is left out, and listed."""
    roles = guess_roles(tables, roles)
    table, heading, columns = _parts(tables, roles)
    found, unread = {}, {}
    for row, text in enumerate(table.columns[heading].to_pylist()):
        heartbeat(row / len(table), "Reading molecules")
        with chemistry.toolkit():
            try:
                found[row] = chemistry.parse(text)
            except GraphError as fault:
                unread[row] = unread_molecule(table.where(row), text, str(fault))
    if not found:
        raise GraphError(f"{table.name} has no molecule in its column '{heading}'. {unread.get(0, '')}".strip())
    dataset, rows = chemistry.molecule_set(name, list(found.values())), np.array(list(found))
    others = [each for each in columns if each not in (*roles.targets, roles.name) and columns[each].filled]
    report: list[Note] = [molecule_columns(heading, roles.targets, others), *tables.notes]
    if unread:
        report += [unread_molecules(table.unit, table.lines[list(unread)].tolist()), *list(unread.values())[:_LISTED]]
    if repeats := len(rows) - len(set(molecules.graph_column(dataset, molecules.SMILES))):
        report.append(repeated_molecules(repeats))
    every_row = Nodes(table.columns[heading], np.zeros((2, 0)), {table: np.arange(len(table))})
    target = targets_of(tables, roles, every_row, of_target := list[Note]())
    report += [line for line in of_target if line.code != "unlabelled"]
    taken = {molecules.NAME, *dataset.graph.columns}
    kept = {molecules.NAME: text_array(table.columns[roles.name].to_pylist())} if roles.name else {}
    for each in others:
        column = columns[each]
        kept[free_name(each, taken)] = column.values if column.numeric else text_array(column.labels.to_pylist())
    dataset = molecules.with_graph_columns(dataset, {key: values[rows] for key, values in kept.items()})
    return replace(dataset, notes=tuple(report), graph_target=target and target.take(rows))

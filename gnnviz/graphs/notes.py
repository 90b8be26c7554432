"""Every line that an import report can have. A function's name is the note's code, and its parameters are the arguments.

Codes and arguments are stored, so they keep their names. The words may change. ``where`` is a place in a file, such as
"edges.csv, line 4".
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from gnnviz.graphs.note import Note, note
from gnnviz.phrases import counted, listed

# Files and rows


@note("info")
def roles(ends: Sequence[str], columns: Mapping[str, Sequence[str]]) -> str:
    """``columns`` holds those of each other role."""
    taken = [f"'{ends[0]}' and '{ends[1]}' as the ends"] if ends else []
    return f"Took {'; '.join([*taken, *(f'{listed(names, 8)} as the {role}' for role, names in columns.items())])}."


@note("guess")
def encoding(file: str, name: str) -> str:
    return f"{file} was read as {name}. If names look wrong, choose its encoding or save it as UTF-8."


@note("info")
def comments(count: int, where: str) -> str:
    return f"Skipped {counted(count, 'comment')}, the first at {where}."


@note("guess")
def title_rows(file: str, count: int, title: str) -> str:
    return f"Skipped {counted(count, 'title row')} at the top of {file}: '{title}'."


@note("guess")
def units_row(where: str, cells: Sequence[str]) -> str:
    return f"Skipped {where} as a row of units: {listed(cells)}."


@note("guess")
def footer(where: str, text: str) -> str:
    return f"Skipped the footer from {where}: '{text}'."


@note("guess")
def first_row(where: str, cells: Sequence[str], header: bool) -> str:
    return (
        f"{where} ('{', '.join(cells)}') was read as {'the header' if header else 'an edge'}. "
        "If that is wrong, change the header setting or start the file with 'source,target'."
    )


@note("guess")
def decimal_mark(where: str, text: str, value: float) -> str:
    return (
        f"{where}: '{text}' could have a decimal comma or a thousands separator. "
        f"It was read as {value:g}; choose the other decimal mark if that is wrong."
    )


@note("guess")
def unused_sheets(edges: str, sheets: Sequence[str]) -> str:
    return f"Read the edges from {edges}, and did not use {listed(sheets)}."


@note("info")
def unused_files(files: Sequence[str]) -> str:
    return f"Did not use {listed(files)}."


@note("info")
def unused_arrays(names: Sequence[str]) -> str:
    return f"Did not use {listed(names, 30)}."


@note("info")
def split_files(rows: Mapping[str, int]) -> str:
    return (
        f"Joined {', '.join(f'{file} ({count:,} rows)' for file, count in rows.items())}, and kept them as the split."
    )


@note("guess")
def labels_as_ids(file: str) -> str:
    return f"Took the labels in {file} as its nodes' ids, in place of the file's own."


@note("guess")
def extra_header(where: str) -> str:
    return f"Skipped a further row of headings at {where}."


@note("info")
def kept_columns(names: Sequence[str]) -> str:
    return f"Kept {listed(names, 30)} to colour by or predict, and not as features."


@note("info")
def flattened_positions(axes: int) -> str:
    return f"The positions have {axes} coordinates. The first two are drawn, and the rest are kept as columns."


@note("info")
def first_edge_split(count: int) -> str:
    return f"The edges have {count} splits; only the first was kept."


@note("warning")
def older_copy(file: str, cause: str) -> str:
    return f"This is the copy that an earlier gnnviz read, which may lack what is read now. {cause} Then delete {file}."


@note("info")
def no_node_data(file: str) -> str:
    return f"Did not use {file}: it has no features or labels."


@note("info")
def pickled_arrays(names: Sequence[str]) -> str:
    return f"Skipped {listed(names)}, which only unpickling could read."


@note("guess")
def stale_manifest(file: str) -> str:
    return f"{file} was changed after gnnviz wrote it, so roles were guessed."


@note("info")
def several_graphs(file: str, count: int | None) -> str:
    return f"{file} holds {count or 'several'} graphs; only the first was read."


@note("info")
def nested_groups(count: int) -> str:
    return f"Flattened {counted(count, 'nested group')}; each counts as a node beside its members."


@note("info")
def hyperedges(count: int) -> str:
    return f"Dropped {counted(count, 'hyperedge')}, as an edge here joins two nodes."


@note("info")
def dynamic_graph() -> str:
    return "The graph changes over time. Every node and edge was kept, each with its latest values."


# Matrices


@note("guess")
def adjacency_matrix(file: str) -> str:
    return f"{file} was read as an adjacency matrix."


@note("guess")
def two_mode_matrix(file: str, rows: int, columns: int) -> str:
    return f"{file} was read as a two-mode table: its {rows:,} rows and {columns:,} columns are all nodes."


@note("guess")
def node_edge_matrix(file: str) -> str:
    return f"{file} was read with a row for each node and a column for each edge."


@note("guess")
def unsymmetric_matrix() -> str:
    return "The matrix is not symmetric, so the graph is directed, from each row to its columns."


@note("guess")
def triangular_matrix() -> str:
    return "Only one triangle of the matrix is filled in, so the graph is undirected."


# Edges


@note("guess")
def direction(directed: bool, mutual: int, edges: int) -> str:
    """Of so many ``edges``, the ``mutual`` are listed in both directions."""
    if 0 < mutual < edges:
        reason = f"{mutual:,} of {edges:,} edges are listed in both directions, and the rest in one"
    elif directed:
        reason = "the two directions of an edge have different weights"
    else:
        reason = f"{'every' if mutual else 'no'} edge is listed in both directions"
    return f"The file doesn't state a direction. Read as {'' if directed else 'un'}directed: {reason}."


@note("info")
def mixed_directions(undirected: int) -> str:
    mixed = counted(undirected, "undirected edge")
    return f"The file mixes directed edges with {mixed}; those were added in both directions."


@note("guess")
def implied_direction(ends: Sequence[str]) -> str:
    return (
        f"The file doesn't state a direction. Read as directed, from '{ends[0]}' to '{ends[1]}', as its columns imply."
    )


@note("info")
def unused_edge_columns(columns: Sequence[str]) -> str:
    return f"Did not use the edges' {listed(columns, 30)}."


@note("info")
def blank_weights(count: int, where: str) -> str:
    return f"Gave weight 1 to {counted(count, 'edge')} with none, first at {where}."


@note("info")
def negative_weights(count: int, first: float, where: str, handling: str | None) -> str:
    outcome = {"ignore": "All weights were ignored.", "absolute": "Absolute values are used."}
    then = outcome.get(handling or "", "Only R-GCN and the tasks on edges read their signs.")
    return f"Found {counted(count, 'negative weight')}, the first ({first:g}) at {where}. {then}"


@note("info")
def repeated_edges(count: int, kept: int, directed: bool) -> str:
    both = "" if directed else " (a–b and b–a are one undirected edge)"
    return f"Merged {counted(count, 'repeated edge')}{both}, which leaves {kept:,}."


@note("info")
def repeated_weights(repeats: str) -> str:
    merged = {"sum": "sum of its rows' weights", "mean": "mean of its rows' weights", "count": "count of its rows"}
    merged |= {"max": "highest of its rows' weights", "first": "weight of its first row"}
    return f"A repeated edge weighs the {merged[repeats]}."


@note("info")
def self_loops(count: int) -> str:
    return f"Kept {counted(count, 'self-loop')}."


# Nodes


@note("info")
def node_kinds(counts: Mapping[str, int]) -> str:
    return f"The kinds of node are {', '.join(f'{kind} ({count:,})' for kind, count in counts.items())}."


@note("guess")
def similar_ids(ids: Sequence[str]) -> str:
    return f"Some ids look alike but are typed differently, such as {listed(ids)}. They are separate nodes."


@note("guess")
def blank_like_id(id: str) -> str:
    return f"'{id}' was read as the id of a node, not as a missing value."


@note("guess")
def rounded_ids(id: str) -> str:
    return f"Ids such as '{id}' look rounded by a spreadsheet, which may have merged nodes."


@note("guess")
def row_numbers(file: str, first: str, last: str) -> str:
    return f"{file} has no id column, so its rows were taken as nodes {first} to {last}."


@note("info")
def repeated_nodes(count: int, where: str) -> str:
    return f"Merged {counted(count, 'repeated node')}, first at {where}."


def near_match(ids: Sequence[str] | None) -> str:
    """The sentence, for a note or an error, on two ids and the one thing in which they differ."""
    return " '{}' and '{}' differ only in {}.".format(*ids) if ids else ""


@note("info")
def missing_rows(file: str, count: int, ids: Sequence[str], near: Sequence[str] | None) -> str:
    return (
        f"{file} has no row for {counted(count, 'node')} ({listed(ids, total=count)}), "
        f"which were kept with empty values.{near_match(near)}"
    )


@note("info")
def isolated_nodes(count: int, ids: Sequence[str]) -> str:
    return f"Kept {counted(count, 'node')} without edges: {listed(ids, total=count)}."


@note("info")
def unused_positions(columns: Sequence[str]) -> str:
    return f"Did not use {listed(columns)} as positions, since they don't place most of the nodes."


@note("info")
def filled_positions(count: int) -> str:
    return f"Made up positions for {counted(count, 'node')} that had none, near their neighbours."


# Features


@note("info")
def one_hot(columns: Sequence[str]) -> str:
    return f"Made a feature for each category of {listed(columns, 8)}."


@note("info")
def word_features(column: str, count: int) -> str:
    return f"Read '{column}' as free text, with a feature for each of {counted(count, 'word')}."


@note("info")
def blank_features(columns: Sequence[str]) -> str:
    return f"Some nodes have no value for {listed(columns, 8)}. Training fills those in."


@note("info")
def bad_numbers(column: str, count: int, where: str, text: str) -> str:
    return f"{where}: '{text}' in '{column}' is not a number. {counted(count, 'such cell')} in that column counted as empty."


@note("guess")
def unused_columns(columns: Sequence[str], reason: str) -> str:
    return f"Left out of the features as {reason}: {listed(columns, 8)}."


@note("info")
def dropped_column(column: str) -> str:
    return f"Left '{column}' out of the features, as asked."


# The target


@note("guess")
def target_column(column: str, kind: str | None) -> str:
    return f"Took '{column}' as the target, read as {kind}."


@note("info")
def target_group(names: Sequence[str], kind: str, shown: str) -> str:
    return (
        f"The target is {len(names):,} {kind}: {listed(names, 8)}. '{shown}' is trained and shown; "
        "give another as the target to change that."
    )


@note("guess")
def one_hot_target(columns: Sequence[str], name: str) -> str:
    return f"No node has more than one of {listed(columns, 8)}, so they are the classes of one target, '{name}'."


@note("guess")
def rows_as_lists(file: str, column: str) -> str:
    return f"{file} has several rows for a node, so '{column}' was read as a list for each."


@note("info")
def unlabelled(column: str, count: int) -> str:
    return f"'{column}' is unknown for {counted(count, 'node')}."


@note("guess")
def no_label(column: str, text: str, count: int) -> str:
    return f"'{text}' in '{column}' was read as no label, on {counted(count, 'node')}."


@note("guess")
def similar_classes(column: str, classes: Sequence[str]) -> str:
    return f"The values {listed(classes)} of '{column}' look alike but are typed differently, so they stay apart."


@note("warning")
def leak(column: str, target: str) -> str:
    return (
        f"The column '{column}' gives away the target '{target}', so scores will be near perfect and mean nothing. "
        "Remove it from the features."
    )


@note("warning")
def left_out_leaks(columns: Sequence[str], target: str) -> str:
    return (
        f"Left {listed(columns, 8)} out of the features, for giving away the target '{target}'. To put it back, add it to "
        f'Features on the Upload page, or give --keep "{columns[0]}" (in Python, keep={columns[0]!r}).'
    )


def leaks_left_out(report: Sequence[Note]) -> list[str]:
    return [name for line in report if line.code == left_out_leaks.__name__ for name in line.arguments["columns"]]


def from_format_1(sentence: str) -> Note:
    """Migrate a note of dataset format 1, which kept only its words. The two that programs act on get their codes."""
    if found := re.fullmatch(r"Warning: t(he column '(.*)' gives away the target '(.*)', so .*)", sentence, re.DOTALL):
        return Note(leak.__name__, "warning", {"column": found[2], "target": found[3]}, f"T{found[1]}")
    if found := re.fullmatch(r"Found [\d,]+ negative weights?, the first \S+ at (.*)\. .*", sentence, re.DOTALL):
        return Note(negative_weights.__name__, "info", {"where": found[1]}, sentence)
    return Note("format_1", "info", {}, sentence)

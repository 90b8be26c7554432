"""The second step of reading: a role for each column that the user and the file left open."""

from __future__ import annotations

from dataclasses import replace

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import kinds, smiles
from gnnviz.graphs.readers.edge_roles import guess_edge_roles
from gnnviz.graphs.readers.ends import guess_ends
from gnnviz.graphs.readers.node_roles import guess_node_roles
from gnnviz.graphs.readers.roles import GUESS, MOLECULES, Roles
from gnnviz.graphs.readers.tables import Tables, find_column
from gnnviz.graphs.readers.target_roles import with_named_group


def guess_roles(tables: Tables, roles: Roles = GUESS) -> Roles:
    """Every role filled in, but for the encoding, the decimal mark and the order of dates, which may differ by file.

    Raises a ``Question`` where two readings are plausible and give different graphs.
    """
    if tables.format == MOLECULES:
        return smiles.guess_roles(tables, roles)
    chosen = _spelled(tables, _with_edge_labels(tables, with_named_group(tables, roles)))
    roles = chosen.over(tables.declared)
    if (
        tables.declared.more_targets and chosen.target in tables.declared.targets and not chosen.more_targets
    ):  # one of the file's own group
        roles = replace(roles, target=tables.declared.target, shown_target=chosen.target)
    elif chosen.target is not None and (roles.target != tables.declared.target or chosen.more_targets):
        own = {role: getattr(chosen, role) for role in ("target_kind", "more_targets", "shown_target")}
        roles = replace(roles, **own)
    if roles.weight in (chosen.edge_labels or ()) and chosen.weight is None:  # it would give itself away
        roles = replace(roles, weight="")
    listed_ends = not (tables.declared.edge_source and tables.declared.edge_target)
    source, end = guess_ends(tables.edges, roles)
    roles = replace(roles, edge_source=source, edge_target=end).over(Roles(negative_weights="keep", repeats="sum"))
    if roles.end_kinds is None:
        doubted = listed_ends and roles.two_kinds is None
        roles = replace(roles, end_kinds=kinds.guess_end_kinds(tables.edges, roles) if doubted else ())
    if roles.two_kinds is None:
        doubted = listed_ends and not roles.end_kinds and not roles.kind
        roles = replace(roles, two_kinds=doubted and kinds.guess_two_kinds(tables, roles))
    if chosen.kind is None and roles.kind in chosen.targets and not (roles.end_kinds or roles.two_kinds):
        roles = replace(roles, kind="")  # it would give itself away
    if roles.kind is None:
        roles = replace(roles, kind=kinds.guess_kind_column(tables, roles))
    return guess_node_roles(tables, chosen, guess_edge_roles(tables, roles))


def _with_edge_labels(tables: Tables, roles: Roles) -> Roles:
    """Targets that name columns of the edges, and of no node table, become ``edge_labels``."""
    wanted = roles.targets
    of_nodes = {name.casefold() for name in tables.feature_columns}
    of_edges = {name.casefold() for name in tables.edges.names} - of_nodes
    on_edges = tuple(name for name in wanted if name.strip().casefold() in of_edges)
    if wanted and not on_edges and not any(name.strip().casefold() in of_nodes for name in wanted):
        find_column(wanted[0], (*tables.node_columns, *tables.edge_columns[2:]), "target")
    if not on_edges:
        return roles
    first, *more = [name for name in wanted if name not in on_edges] or [""]
    return replace(roles, edge_labels=on_edges, target=first, more_targets=tuple(more))


def _spelled(tables: Tables, roles: Roles) -> Roles:
    """The user's columns, as the file spells them."""

    def one(wanted: str | None, names: tuple[str, ...], role: str) -> str | None:
        return wanted and find_column(wanted, names, role)

    def several(wanted: tuple[str, ...] | None, names: tuple[str, ...], role: str) -> tuple[str, ...] | None:
        return wanted and tuple(find_column(name, names, role) for name in wanted if name)

    roles = replace(
        roles,
        edge_source=one(roles.edge_source or None, tables.edge_columns, "source of the edges"),
        edge_target=one(roles.edge_target or None, tables.edge_columns, "target of the edges"),
        weight=one(roles.weight, tables.edge_columns, "weights"),
        end_kinds=several(roles.end_kinds, tables.edge_columns, "kinds of the ends"),
        edge_type=one(roles.edge_type, tables.edge_columns, "types of the edges"),
        time=one(roles.time, tables.edge_columns, "times"),
        edge_features=several(roles.edge_features, tables.edges.names, "features of the edges"),
        edge_labels=several(roles.edge_labels, tables.edge_columns, "target"),
        edge_split=one(roles.edge_split, tables.edge_columns, "split of the edges"),
        kind=one(roles.kind, tables.node_columns, "kinds"),
        more_targets=several(roles.more_targets, tables.node_columns, "target"),
        id=one(roles.id, tables.node_columns, "ids"),
        name=one(roles.name, tables.node_columns, "names"),
        target=one(roles.target, tables.node_columns, "target"),
        features=several(roles.features, tables.feature_columns, "features"),
        positions=several(roles.positions, tables.node_columns, "positions"),
    )
    if roles.edge_source and roles.edge_source == roles.edge_target:
        raise GraphError(f"'{roles.edge_source}' can't be both ends of the edges. Choose two different columns.")
    return roles

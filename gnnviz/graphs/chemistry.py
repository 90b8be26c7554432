"""Molecules through RDKit, which is optional: from SMILES to a set of graphs, and small edits of one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from gnnviz.exceptions import GraphError
from gnnviz.graphs.attributes import Categories, text_array
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.molecules import BONDS, ELEMENT, SCAFFOLD, SMILES, with_graph_columns
from gnnviz.graphs.target import Target

Molecule = Any  # RDKit's ``Mol``

ELEMENTS = ("C", "N", "O", "S", "F", "Cl", "Br", "I", "P", "B", "Si")
MOST_ATOMS = 1000
# Each property of an atom, with the values that get a feature. They are fixed, so that a run can read any other molecule.
_CHOICES: dict[str, tuple[Callable[[Any], object], tuple[object, ...]]] = {
    ELEMENT: (lambda atom: atom.GetSymbol() if atom.GetSymbol() in ELEMENTS else "other", (*ELEMENTS, "other")),
    "bonds": (lambda atom: min(atom.GetDegree(), 5), (0, 1, 2, 3, 4, 5)),
    "hydrogens": (lambda atom: min(atom.GetTotalNumHs(), 4), (0, 1, 2, 3, 4)),
    "charge": (lambda atom: max(-1, min(atom.GetFormalCharge(), 1)), (-1, 1)),
    "hybridisation": (lambda atom: str(atom.GetHybridization()).lower(), ("sp", "sp2", "sp3")),
}
_OF_ATOMS: dict[str, Callable[[Any], float]] = {
    "aromatic": lambda atom: atom.GetIsAromatic(),
    "in a ring": lambda atom: atom.IsInRing(),
    "chiral": lambda atom: int(atom.GetChiralTag()) > 0,
    "mass": lambda atom: atom.GetMass(),
}
_OF_BONDS: dict[str, Callable[[Any], float]] = {
    "conjugated": lambda bond: bond.GetIsConjugated(),
    "in a ring": lambda bond: bond.IsInRing(),
}
_FEATURES = (*(f"{name}={value}" for name, (_, values) in _CHOICES.items() for value in values), *_OF_ATOMS)


@contextmanager
def toolkit() -> Iterator[Any]:
    """RDKit's ``Chem``, with its log held back."""
    try:
        from rdkit import Chem, rdBase
    except ImportError as error:
        raise GraphError('Reading molecules needs RDKit. Install it with: pip install "gnnviz[molecules]"') from error
    with rdBase.BlockLogs():
        yield Chem


def parse(smiles: str) -> Molecule:
    """The molecule. The error says what is wrong with a text that is none."""
    with toolkit() as chem:
        smiles, whole = smiles.strip(), chem.SmilesParserParams()
        whole.parseName = False  # or 'C or N' would be methane
        molecule = (
            chem.MolFromSmiles(smiles, whole) if smiles.isascii() else None
        )  # RDKit would stop at any other character
        if molecule is not None and 0 < molecule.GetNumAtoms() <= MOST_ATOMS:
            return molecule
        unchecked = chem.MolFromSmiles(smiles, sanitize=False) if smiles.isascii() else None
        problems = chem.DetectChemistryProblems(unchecked) if unchecked else ()
    if molecule is not None:
        raise GraphError(f"It has over {MOST_ATOMS:,} atoms." if smiles else "It is empty.")
    raise GraphError(problems[0].Message().strip().rstrip(".") + "." if problems else "It is not SMILES.")


def _atom_row(atom: Any) -> list[float]:
    chosen = ((read(atom), values) for read, values in _CHOICES.values())
    return [
        *(found == value for found, values in chosen for value in values),
        *(read(atom) for read in _OF_ATOMS.values()),
    ]


def molecule_set(name: str, molecules: Sequence[Molecule]) -> Dataset:
    """The molecules as graphs of their heavy atoms, each with its canonical SMILES, its scaffold and a flat drawing."""
    atoms, bonds, symbols, positions, smiles, scaffolds = [], [], list[str](), [], [], []
    with toolkit() as chem:
        from rdkit.Chem import rdDepictor

        for molecule in molecules:
            first, own = len(symbols), [molecule.GetAtomWithIdx(at) for at in range(molecule.GetNumAtoms())]
            atoms.append(np.array([_atom_row(atom) for atom in own], dtype=np.float32))
            symbols += [atom.GetSymbol() for atom in own]
            for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
                kind = str(bond.GetBondType()).lower()
                ends = first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx()
                bonds.append([*ends, BONDS.index(kind) if kind in BONDS else 0, *(f(bond) for f in _OF_BONDS.values())])
            rdDepictor.Compute2DCoords(molecule)
            positions.append(molecule.GetConformer().GetPositions()[:, :2])
            smiles.append(chem.MolToSmiles(molecule))
            scaffolds.append(chem.MolToSmiles(chem.MurckoDecompose(molecule), isomericSmiles=False) or "no rings")
    sizes, rows = list(map(len, atoms)), np.array(bonds, dtype=np.int64).reshape(-1, 3 + len(_OF_BONDS))
    membership, numbers = np.repeat(np.arange(len(sizes)), sizes), np.concatenate([np.arange(1, n + 1) for n in sizes])
    names = text_array(f"{symbol}{number}" for symbol, number in zip(symbols, numbers.tolist(), strict=True))
    table = EdgeTable(
        rows[:, :2].T, types=Categories(rows[:, 2], BONDS), features=rows[:, 3:], feature_names=tuple(_OF_BONDS)
    )
    graph = Graph(
        ids=text_array(f"{member}:{atom}" for member, atom in zip(membership.tolist(), names, strict=True)),
        edges=np.zeros((2, 0)),
        features=np.vstack(atoms),
        feature_names=_FEATURES,
        positions=np.vstack(positions),
        names=names,
        columns={ELEMENT: text_array(symbols)},
    ).with_edge_table(table)
    dataset = Dataset(name, graph, membership=membership)
    return with_graph_columns(dataset, {SMILES: text_array(smiles), SCAFFOLD: text_array(scaffolds)})


def made_up(name: str, count: int, seed: int) -> Dataset:
    """So many different molecules, each a core with two groups on it, and their logP by Wildman and Crippen 1999."""
    cores = ["c1c({})cc({})cc1", "c1c({})nc({})cc1", "C1C({})CC({})CC1", "c1c({})oc({})c1", "c1c({})sc({})c1"]
    cores += ["c1c({})c2ccc({})cc2cc1", "C1C({})CN(C{})C1", "C1C({})OC({})C1", "C({})CC{}", "C({})=CC{}"]
    groups = ["C", "CC", "CCCC", "C(C)C", "O", "OC", "CO", "N", "N(C)C", "F", "Cl", "Br", "C#N", "C(=O)O", "C(=O)N"]
    groups += ["C(F)(F)F", "S(=O)(=O)N", "c9ccccc9"]
    every = [core.format(*pair) for core in cores for pair in combinations_with_replacement(groups, 2)]
    found = [parse(text) for text in np.random.default_rng(seed).choice(every, count, replace=False).tolist()]
    from rdkit.Chem.rdMolDescriptors import CalcCrippenDescriptors

    target = Target("logP", np.array([CalcCrippenDescriptors(molecule)[0] for molecule in found]))
    return replace(molecule_set(name, found), graph_target=target)


def with_atom(smiles: str, atom: int, element: str | None) -> str:
    """The SMILES with this atom made another element, or with ``None`` taken away."""

    def change(chem: Any, molecule: Molecule) -> None:
        if element is None:
            molecule.RemoveAtom(atom)
        else:
            molecule.ReplaceAtom(atom, chem.Atom(element))

    return _edited(smiles, change)


def with_bond(smiles: str, one: int, other: int, kind: str | None) -> str:
    """The SMILES with this bond made single, double or triple, or with ``None`` broken."""

    def change(chem: Any, molecule: Molecule) -> None:
        molecule.RemoveBond(one, other)
        if kind:
            molecule.AddBond(one, other, getattr(chem.BondType, kind.upper()))

    return _edited(smiles, change)


def _edited(smiles: str, change: Callable[[Any, Molecule], None]) -> str:
    with toolkit() as chem:
        molecule = chem.RWMol(parse(smiles))
        chem.Kekulize(molecule, clearAromaticFlags=True)
        for atom in molecule.GetAtoms():  # so that hydrogens fill whatever the change leaves open
            atom.SetNoImplicit(False)
            atom.SetNumExplicitHs(0)
        change(chem, molecule)
        text = chem.MolToSmiles(molecule)
        try:
            return str(chem.MolToSmiles(parse(text)))
        except GraphError as error:
            raise GraphError(f"That would be no molecule. {error}") from error

"""A small made-up example for each question beyond a class on each node."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from gnnviz.graphs import chemistry
from gnnviz.graphs.attributes import Categories
from gnnviz.graphs.builtin.base import SEED, Builtin
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.target import Target, TargetGroup
from gnnviz.settings import setting

_GENRES = ("Western", "Comedy", "Thriller", "Musical", "Cartoon")
_YEAR_2020, _DAY = 1_577_836_800, 86_400


def _with_records(ids: list[str], table: EdgeTable, *, directed: bool, **more: object) -> Graph:
    return Graph(np.array(ids), np.zeros((2, 0)), directed=directed, **more).with_edge_table(table)  # type: ignore[arg-type]


class Molecules(Builtin):
    name = "molecules"
    about = "Small made-up molecules, each with how greasy it is: its logP, as RDKit computes that."

    graphs: int = setting(300, "Molecules", "How many the set has.", ge=20, le=1500)
    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def dataset(self) -> Dataset:
        return replace(chemistry.made_up(self.reference, self.graphs, self.seed), about=self.about, origin=self.name)


class Films(Builtin):
    name = "films"
    about = "Made-up viewers who each like a genre or two, and the films that they watched. What should each see next?"

    viewers: int = setting(150, "Viewers", "How many viewers there are. The films are as many.", ge=30, le=2000)
    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def graph(self) -> Graph:
        rng, count = np.random.default_rng(self.seed), self.viewers
        genre, fame = np.arange(count) % len(_GENRES), rng.lognormal(0, 0.5, count)
        tastes = rng.dirichlet(np.full(len(_GENRES), 0.1), count) + 0.01
        chances = tastes[:, genre] * fame
        watched = [rng.choice(count, rng.integers(6, 20), replace=False, p=row / row.sum()) for row in chances]
        ends = np.stack([np.repeat(np.arange(count), list(map(len, watched))), count + np.concatenate(watched)])
        times = _YEAR_2020 + _DAY * np.asarray(rng.integers(730, size=ends.shape[1]))
        films = [f"{_GENRES[of]} {1 + row // len(_GENRES)}" for row, of in enumerate(genre)]
        return _with_records(
            [*(f"Viewer {row + 1}" for row in range(count)), *films],
            EdgeTable(ends, times=times, dated=True),
            directed=False,
            kinds=Categories(np.repeat([0, 1], count), ("user", "film")),
            columns={"genre": np.array([""] * count + [_GENRES[of] for of in genre], dtype=object)},
        )


class Atlas(Builtin):
    name = "atlas"
    about = "Made-up towns, regions, countries and languages, as triples. Each fact follows from the others."

    countries: int = setting(5, "Countries", "How many there are. Each has three regions of four towns.", ge=2, le=26)

    def graph(self) -> Graph:
        triples, places, columns = [], dict[str, complex](), math.ceil(math.sqrt(1.5 * self.countries))
        for index in range(self.countries):
            letter, (down, across) = chr(ord("A") + index), divmod(index, columns)
            middle = complex(5.6 * (columns - 1.5 - across if down % 2 else across), -5 * down)
            country, language = f"Country {letter}", f"Language {letter}"
            next_door = f"Country {chr(ord('A') + (ord(letter) - ord('A') + 1) % self.countries)}"
            triples += [(country, "speaks", language), (country, "borders", next_door), (next_door, "borders", country)]
            places |= {country: middle + 0.35j, language: middle - 0.55j}
            for number in range(1, 4):
                region, towns = f"Region {letter}{number}", [f"Town {letter}{number}{each}" for each in "abcd"]
                triples += [(region, "in country", country), (region, "speaks", language)]
                outwards = 1j * np.exp(2j * np.pi * (number - 1) / 3)
                places[region] = middle + 1.3 * outwards
                for turn, town in zip(np.linspace(-0.7, 0.7, 4), towns, strict=True):
                    places[town] = middle + 2.3 * outwards * np.exp(1j * turn)
                    triples += [(town, "in region", region), (town, "in country", country), (town, "speaks", language)]
                    triples += [(town, "near", other) for other in towns if other != town]
        heads, relations, tails = zip(*dict.fromkeys(triples), strict=True)
        row = {node: place for place, node in enumerate(dict.fromkeys([*heads, *tails]))}
        ends = np.array([[row[node] for node in side] for side in (heads, tails)])
        table, z = EdgeTable(ends, types=Categories.of_labels(relations)), np.array([places[node] for node in row])
        return _with_records(list(row), table, directed=True, positions=np.c_[z.real, z.imag])


class Trust(Builtin):
    name = "trust"
    about = "Made-up traders who rate each other, and a few cheats among them. Will the next rating be negative?"

    nodes: int = setting(120, "Traders", "How many traders there are.", ge=30, le=5000)
    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def graph(self) -> Graph:
        rng, count = np.random.default_rng(self.seed), self.nodes
        cheat, sources = np.arange(count) % 8 == 0, rng.integers(count, size=8 * count)
        ends = np.stack(
            [sources, (sources + rng.integers(1, 16, len(sources)) * rng.choice([-1, 1], len(sources))) % count]
        )
        # Cheats praise each other and run down the honest, who rate them as they find them.
        rater, rated = cheat[ends]
        negative = rng.random(len(sources)) < np.select([rated & ~rater, rater & ~rated], [0.9, 0.5], 0.02)
        weights = rng.integers(1, 6, len(sources)) * np.where(negative, -1, 1)
        table = EdgeTable(ends, weights, times=_YEAR_2020 + _DAY * np.arange(len(sources)) // 2, dated=True)
        # Each deals with those nearby in a circle, drawn as a band that is wide enough to see the ratings in.
        z = np.sqrt(0.15 + np.arange(count) * 0.382 % 1) * np.exp(2j * np.pi * np.arange(count) / count)
        ids = [f"Trader {row + 1}" for row in range(count)]
        return _with_records(ids, table, directed=True, positions=np.c_[1.7 * z.real, z.imag])


class Clubs(Builtin):
    name = "clubs"
    about = (
        "Made-up people in any number of four clubs, who mostly know their fellow members. Several labels on a node."
    )

    nodes: int = setting(200, "People", "How many people there are.", ge=40, le=3000)
    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def graph(self) -> Graph:
        rng, count, clubs = np.random.default_rng(self.seed), self.nodes, ("chess", "choir", "rowing", "drama")
        member = rng.random((count, len(clubs))) < 0.3
        circles = [*(np.flatnonzero(each) for each in member.T), np.arange(count)]
        ends = np.hstack([rng.choice(rows, (2, len(rows) * (3 if len(rows) < count else 1))) for rows in circles])
        target: Target = TargetGroup("club", clubs, member, "labels").target()
        hints = member + rng.normal(0, 1, member.shape)
        names = tuple(f"talks of {club}" for club in clubs)
        return Graph(np.arange(count), ends[:, ends[0] != ends[1]], features=hints, feature_names=names, target=target)

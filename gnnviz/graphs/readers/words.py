"""The words by which columns are known. They are compared in lower case, without spaces or punctuation."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCE = _set(
    "source src from origin orig start sender citing follower head parent subject payer caller buyer u "
    "源 源节点 起点 起始节点 quelle von"
)
END = _set(
    "target dst dest destination to end receiver recipient cited followee tail child object payee callee seller v tgt "
    "目标 目标节点 终点 ziel nach"
)
# Ends whose edges have a direction even if none is returned. Source and target, or from and to, are used for any graph.
ONE_WAY = (SOURCE | END) - _set(
    "source src from start u target dst to end v tgt 源 源节点 起点 起始节点 目标 目标节点 终点 quelle von ziel nach"
) | _set("winner loser manager boss supervisor predator prey lender borrower exporter importer regulator")
# Two ends that are named from different groups are different kinds of node.
THING_GROUPS = [
    _set("user customer client member person people student author actor reviewer patient employee player 用户"),
    _set("item product article sku stock movie film book song track album game video post paper course recipe 商品"),
    _set("business merchant store shop company venue place location hotel restaurant club event"),
    _set("drug compound chemical"),
    _set("gene protein"),
    _set("disease phenotype"),
    _set("tag genre topic keyword"),
]
THINGS, PEOPLE = frozenset().union(*THING_GROUPS), THING_GROUPS[0]
# An end that is named so is another of the same kind.
PEERS = _set(
    "friend contact neighbor neighbour partner peer colleague coauthor spouse other manager boss supervisor mentor "
    "winner loser home away predator prey lender borrower exporter importer regulator followed following"
)
WEIGHT = _set(
    "weight weights value count strength w wt frequency freq score similarity amount rating stars 权重 金额 gewicht poids peso"
)
MEASURE = _set(
    "duration travel elapsed minutes seconds hours distance length price cost balance quantity qty age total"
)
TIME = _set("time timestamp ts t date datetime year month week day step when created since 时间 日期 datum zeit fecha")
EDGE_TYPE = _set("type etype relation relationship rel predicate interaction kind sign label 关系 类型")
EDGE_STYLE = _set("color colour r g b key selected width")
OUTCOME = _set("fraud laundering spam attack anomaly")
KIND = _set("type kind")
ROW = _set("no nr num number row index unnamed")
IDENTIFIER = _set("id ids idx index uuid key no nr num number code")
ID = _set("id ids node nodes nodeid vertex key uid uuid suid index idx 编号 节点 序号")
NAME = _set("name label title displayname 名称 名字 姓名 标签")
TARGET = _set(
    "target label labels class classes y outcome gt groundtruth étiquette etiquette etiqueta classe klasse 类别 标签 分类"
)
CLASS = _set(
    "class classes category club group community cluster type party faction block kind gender 类别 类型 分类 性别"
)
CODE = _set("code cd zip fips postcode")
STYLE = _set("selected fill vx vy fx fy fixed")
GEPHI_STYLE = _set("size r g b")
SPLIT = {
    "train": _set("train training"),
    "validation": _set("val valid validation dev"),
    "test": _set("test testing"),
}
AXES = [
    (_set("posx xpos positionx xcoord"), _set("posy ypos positiony ycoord")),
    (_set("x"), _set("y")),
    (_set("longitude lon lng long 经度"), _set("latitude lat 纬度")),
]


def tokens(name: str) -> list[str]:
    """'FromNodeId', 'from_node_id' and 'FROM_NODEID' all give from, node, id."""
    found = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return [part for word in found for part in _unglued(word)]


@lru_cache(4096)
def _unglued(word: str) -> tuple[str, ...]:
    """Two known words that a database or a spreadsheet has run together by changing their case, or else the word."""
    known = SOURCE | END | THINGS | PEERS | OUTCOME | _set("id name node code no is type")
    cuts = range(2, len(word) - 1) if word not in known else ()
    return next(((word[:cut], word[cut:]) for cut in cuts if word[:cut] in known and word[cut:] in known), (word,))


def plain(name: str) -> str:
    return "".join(tokens(name))


def stem(name: str) -> str:
    """The name without the number or letter that tells it from its siblings: 'gene' for 'Gene 1' and 'gene_b'."""
    parts = tokens(name)
    return "".join(parts[:-1]) if parts and (parts[-1].isdigit() or len(parts[-1]) == 1) else ""


def named(names: Iterable[str], words: frozenset[str]) -> list[str]:
    """The names that are one of the words, then those that contain one."""
    names = list(names)
    whole = [name for name in names if plain(name) in words]
    long_words = {word for word in words if len(word) > 1}
    return list(dict.fromkeys(whole + [name for name in names if long_words.intersection(tokens(name))]))


def end_columns(names: Iterable[str]) -> tuple[str, str] | None:
    """The source and target columns of an edge table, if its header names them."""
    names = list(names)
    for source in named(names, SOURCE):
        for end in named(names, END):
            if source != end:
                return source, end
    return None


def twin_columns(names: Iterable[str]) -> tuple[str, str] | None:
    """The first two columns named alike, such as id_1 and id_2."""
    first: dict[str, str] = {}
    for name in names:
        if stem(name) and first.setdefault(stem(name), name) != name:
            return first[stem(name)], name
    return None


def is_id(name: str) -> bool:
    parts = tokens(name)
    return plain(name) in ID or parts[-1:] in (["id"], ["uuid"]) or parts[:1] in (["unnamed"], ["id"])


def is_identifier(name: str) -> bool:
    """Whether it names the id of something, as 'userId', 'StockCode' and 'id_1' do."""
    parts = [part for part in tokens(name) if not part.isdigit()]
    return bool(parts) and (is_id(name) or (len(parts) > 1 and parts[-1] in IDENTIFIER) or parts[-1] == "id")


def thing(name: str) -> str:
    """What a column or a file is about: 'movie' for 'movieId' and 'movies', 'team' for 'home_team', '' for 'source'."""
    neutral = IDENTIFIER | SOURCE | END | ID | _set("name column file table data list edge edges features labels the")
    parts = [part for part in tokens(name) if part not in neutral and len(part) > 1 and not part.isdigit()]
    last = parts[-1] if parts else ""
    singulars = (
        last,
        last.removesuffix("s"),
        re.sub("ies$", "y", last),
        last.removesuffix("es"),
        last.removesuffix("id"),
    )
    return next((word for word in singulars if word in THINGS | PEERS), singulars[1])


def is_heading(name: str) -> bool:
    """Whether a cell reads as a column's name rather than as data."""
    return is_id(name) or (
        len(name) > 1 and any(plain(name) in words for words in (NAME, TARGET, CLASS, WEIGHT - {"stars"}))
    )

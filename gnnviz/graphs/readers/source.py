"""A file as bytes in memory: its text, its format, and the files packed inside it."""

from __future__ import annotations

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import chardet

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits

_REFUSED = {
    rb"\x80[\x02-\x05]": "a Python pickle, which gnnviz never opens because it can run code. Save it as GraphML or CSV",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as .xlsx or CSV, without a password",
    rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture or a document. Export the graph's edges as CSV or GraphML",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar\x00|.{257}ustar  \x00": "an archive other than zip. Unpack it",
    rb"PAR1\x15|\x89HDF|MATLAB \d|SQLite format": "a binary data file that gnnviz can't read. Export it as CSV",
}
_TEXT_FORMATS = {
    "xml": r"\s*<(\?xml|!--|!doctype|(\w+:)?(graphml|gexf|html)\b)",
    "json": r'\s*(\{\s*["}\']|\[\s*([\[{\]"]|$))',
    "mtx": r"\s*%+\s*MatrixMarket",
    "pajek": r"(\s*%[^\r\n]*[\r\n])*\s*\*(network|vertices|partition|vector)\b",
    "gml": r"(\s*(#|creator\b|version\b|comment\b)[^\r\n]*[\r\n])*\s*graph\s*\[",
    "dot": r"\s*(strict\s+)?(di)?graph\b[^\r\n,]*\{",
}
_SUFFIXES = {".graphml": "xml", ".gexf": "xml", ".json": "json", ".cyjs": "json", ".gml": "gml"}


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes = field(repr=False)
    folder: str = field(default="", compare=False)  # within the zip or the folder that was given, with / between parts

    @classmethod
    def from_path(cls, path: str | Path) -> Source:
        path = Path(path).expanduser()
        try:
            limits.check(path.name, path.stat().st_size, "bytes")
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise GraphError(f"Can't read {path}: {error.strerror}. Check the path.") from error

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


# What people save tables in. Among all of chardet's, a lone ä is often read as Thai, and the id +ZeVn- as UTF-7.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "mac-roman", "koi8-r"),
    *("cp932", "euc-jp", "cp949", "big5", "gb18030"),
)


@dataclass(frozen=True)
class DecodedText:
    name: str
    text: str = field(repr=False)
    notes: tuple[Note, ...] = ()

    @property
    def format(self) -> str:
        """Told by content first, since pasted text has no name and extensions are often wrong."""
        found = (kind for kind, start in _TEXT_FORMATS.items() if re.match(start, self.text[:20_000], re.IGNORECASE))
        return next(found, _SUFFIXES.get(PurePosixPath(self.name).suffix.lower(), "table"))


def decode(source: Source, encoding: str | None = None) -> DecodedText:
    """The file's text, in the given encoding or else the detected one."""
    name = (
        encoding
        or chardet.detect(
            source.content,
            max_bytes=len(source.content) + 1,  # the only accent may be in the last row
            include_encodings=_ENCODINGS,
            prefer_superset=False,
            compat_names=False,
            no_match_encoding=None,
        )["encoding"]
    )
    try:
        text = source.content.decode(name).removeprefix("\ufeff") if name else ""
    except (LookupError, UnicodeError) as error:
        raise GraphError(f"{source.name} can't be read as {name} ({error}). Choose another encoding.") from error
    if not name or (not encoding and "\0" in text):
        raise GraphError(
            f"{source.name} is not text in a known encoding, or holds control characters such as NUL. "
            "Save it as plain UTF-8, or name its encoding."
        )
    sure = encoding or name.startswith(("ascii", "utf"))
    return DecodedText(source.name, _unfenced(text), () if sure else (notes.encoding(source.name, name),))


def _unfenced(text: str) -> str:
    """Pasted text often brings its Markdown code fence along. The lines keep their numbers."""
    return re.sub(r"(?m)^```\w*(?=\r|$)", "", text) if text[:100].lstrip().startswith("```") else text


def binary_format(source: Source) -> str | None:
    """One of "xlsx", "npz", "npy" and "zip", or None for what should be text."""
    if source.content.startswith(b"\x93NUMPY"):
        return "npy"
    if not source.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with opened_zip(source) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" in names:
        return "xlsx"
    if any(name.endswith("data.pkl") for name in names):
        raise GraphError(f"{source.name} is a PyTorch pickle, which gnnviz never opens. Save its arrays as npz.")
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise GraphError(f"{source.name} is an office document other than .xlsx. Save it as .xlsx or CSV.")
    return "npz" if names and all(name.endswith(".npy") for name in names) else "zip"


@contextmanager
def _unpacking(source: Source) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise GraphError(f"{source.name} can't be unpacked ({error}). Copy or pack it again.") from error


@contextmanager
def opened_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    """``zipfile`` stops reading a member at its stated size, so the stated sizes bound what is unpacked."""
    with _unpacking(source), zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        limits.check(source.name, len(archive.infolist()), "files")
        limits.check(source.name, sum(member.file_size for member in archive.infolist()), "bytes when unpacked")
        yield archive


def is_data(name: str) -> bool:
    """False for the read-me files and system litter that come along in a folder or a zip."""
    path = PurePosixPath(name.replace("\\", "/").lower())
    return not (
        "__macosx" in path.parts
        or path.name.startswith((".", "~$", "readme", "licen", "thumbs.db", "desktop.ini"))
        or path.suffix in (".md", ".pdf", ".png", ".jpg", ".svg", ".html", ".py", ".ipynb", ".r", ".bib", ".docx")
    )


def has_content(name: str, size: int) -> bool:
    """For a file in a folder or a zip. An empty one is a mere marker, unless it is a table, whose export has failed."""
    if not size and is_data(name) and name.lower().endswith((".csv", ".tsv", ".xlsx")):
        raise GraphError(f"{name} is empty. Export it again, or remove it.")
    return size > 0


def is_ogb(paths: Iterable[str]) -> bool:
    """Whether these are the files of one of OGB's sets, which alone are read from folders within folders."""
    return any(re.search(r"(^|/)(num-node-list|num-node-dict|node-feat)\.csv(\.gz)?$", path) for path in paths)


def left_unread(path: str) -> Source | None:
    """A stand-in, so that it can be named, for a file of an OGB set that is a pickle or no part of the graph."""
    found = re.search(r"(^|/)(mapping|processed)/|\.(pt|npz)$", path)
    return _at(path, b"-") if found else None


def _at(path: str, content: bytes) -> Source:
    folder, _, name = path.rpartition("/")
    return Source(name, content, folder)


def unpack(source: Source) -> list[Source]:
    """The file itself, or the files in it. A zip may hold gzipped files, but not another zip."""
    limits.check(source.name, len(source.content), "bytes")
    found = [_gunzip(source, 0)]
    if binary_format(found[0]) == "zip":
        members = []
        with opened_zip(found[0]) as archive:
            filled = [member for member in archive.infolist() if has_content(member.filename, member.file_size)]
            paths = {member: member.filename.replace("\\", "/") for member in filled}
            ogb = is_ogb(paths.values())
            for member, path in paths.items():
                if is_data(path):
                    with archive.open(member) as file:
                        members.append((ogb and left_unread(path)) or _at(path, file.read(member.file_size)))
        found = []
        for packed in members:
            found.append(_gunzip(packed, sum(len(file.content) for file in found)))
            if binary_format(found[-1]) == "zip":
                raise GraphError(f"{source.name} holds another zip, {packed.name}. Unpack it and load that one.")
    if not found or not all(file.content for file in found):
        raise GraphError(f"{source.name} is empty. It should list edges, one on each line, such as 'a,b'.")
    for unpacked in found:
        for start, what in _REFUSED.items():
            if re.match(start, unpacked.content, re.DOTALL):
                raise GraphError(f"{unpacked.name} is {what}.")
    return found


def _gunzip(source: Source, used: int) -> Source:
    if not source.content.startswith(b"\x1f\x8b"):
        return source
    with _unpacking(source), gzip.GzipFile(fileobj=io.BytesIO(source.content)) as file:
        # A gzip's stated size wraps at 4 GiB and is noise in a cut file. Seeking measures it while keeping nothing.
        size = file.seek(limits.LIMITS["bytes when unpacked"] - used + 1)
        limits.check(source.name, used + size, "bytes when unpacked")
        file.seek(0)
        return Source(re.sub(r"(?i)\.gz$", "", source.name), file.read(), source.folder)

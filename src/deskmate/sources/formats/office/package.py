"""The zip of an Office file, and the links between its parts."""

import posixpath
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from deskmate.base.errors import NotText, TooLarge
from deskmate.sources.formats.parts import ZIP_ERRORS
from deskmate.text.wording import size

_XML_LIMIT = 60_000_000  # bytes of XML in one reading; as a tree they take ten times that


class Relationship(NamedTuple):
    """A relationship of a part."""

    kind: str  # such as `footnotes`
    target: str  # a part's name, or a URL


class Package:
    """Gives parts as trees whose names have no namespace, so that Strict files read as the usual ones do."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._name, self._unpacked = name, 0
        self._links: dict[str, dict[str, Relationship]] = {}
        self._zip = zipfile.ZipFile(file)
        self._members = {member.filename.replace("\\", "/").lower(): member for member in self._zip.infolist()}

    @property
    def main(self) -> str:
        return next(self.linked("", "officeDocument"), "")

    def xml(self, part: str) -> Element:
        """An empty element for a part that is missing."""
        if not (member := self._members.get(part.lower())):
            return Element("")
        self._unpacked += member.file_size
        if self._unpacked > _XML_LIMIT:
            raise TooLarge(f"{self._name} unpacks to {size(self._unpacked)}, over the limit of {size(_XML_LIMIT)}")
        try:
            with self._zip.open(member) as source:
                root = fromstring(source.read(member.file_size))
        except (ParseError, LookupError, *ZIP_ERRORS) as error:
            raise NotText(f"{self._name} is damaged, in {part}: {error}") from None
        for element in root.iter():
            element.tag = _local(element.tag)
            if element.keys():
                element.attrib = {_local(key): value for key, value in element.items()}
        return root

    def links(self, part: str) -> dict[str, Relationship]:
        """By id."""
        if part not in self._links:
            folder, name = posixpath.split(part)
            self._links[part] = {
                link.get("Id", ""): Relationship(link.get("Type", "").rpartition("/")[2], _target(folder, link))
                for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
            }
        return self._links[part]

    def linked(self, part: str, kind: str) -> Iterator[str]:
        return (link.target for link in self.links(part).values() if link.kind == kind)

    def first(self, part: str, kind: str) -> Element:
        return self.xml(next(self.linked(part, kind), ""))

    def target(self, part: str, link_id: str | None) -> str:
        link = self.links(part).get(link_id or "")
        return link.target if link else ""


def value(element: Element | None, path: str) -> str | None:
    """The `val` of a child. It is empty for a switch that is on by just being there."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "")


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def children(element: Element) -> Iterator[Element]:
    """Of content that is given in several forms, the first."""
    for child in element:
        if child.tag == "AlternateContent":
            yield from children(child[0]) if len(child) else ()
        else:
            yield child


@cache
def _local(name: str) -> str:
    """A link's id keeps a prefix, since an element may have an id of its own too."""
    space, _, local = name.rpartition("}")
    return f"r:{local}" if space.endswith("/relationships") and local[0].islower() else local


def _target(folder: str, link: Element) -> str:
    target = link.get("Target", "")
    if link.get("TargetMode") == "External":
        return target
    return posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")

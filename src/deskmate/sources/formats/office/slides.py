"""A PowerPoint presentation, by slide."""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from deskmate.base.errors import NotText
from deskmate.sources.formats.office.graphics import described, graphic_lines, paragraph_text, plain_text
from deskmate.sources.formats.office.package import Package, children, number
from deskmate.sources.formats.office.runs import MERGED_LEFT, MERGED_UP, one_line, table_lines
from deskmate.sources.formats.office.word_styles import counted
from deskmate.sources.formats.parts import DocumentHeading, DocumentPage

_TITLES = ("title", "ctrTitle")
_ON = ("1", "true")
_DEEPEST = 8


class Slides:
    """An open presentation."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        package = self._package = Package(file, name)
        root = package.xml(package.main)
        if root.tag != "presentation":
            raise NotText(f"{name} is a zip, but holds no PowerPoint presentation")
        self._parts = [package.target(package.main, slide.get("r:id")) for slide in root.iterfind("sldIdLst/sldId")]
        lists = (package.first(package.main, kind) for kind in ("commentAuthors", "authors"))
        self._authors = {author.get("id"): author.get("name") for authors in lists for author in authors}
        self.total = len(self._parts)

    def notes(self) -> list[str]:
        return []

    def headings(self) -> Iterator[DocumentHeading]:
        for index, part in enumerate(self._parts):
            shapes = list(self._package.xml(part).iter("sp"))
            texts = map(plain_text, sorted(shapes, key=lambda shape: _role(shape) not in _TITLES))
            yield DocumentHeading(index, 1, " ".join(next(filter(None, texts), "(no text)").split()[:20]))

    def page(self, index: int) -> DocumentPage:
        part = self._parts[index]
        slide = self._package.xml(part)
        if (shapes := slide.find("cSld/spTree")) is None:
            return DocumentPage("", "this slide is missing from the file", is_unread=True)
        lines = ["[hidden slide]"] if slide.get("show") in ("0", "false") else []
        lines += self._shapes(shapes, part)
        notes = self._package.first(part, "notesSlide").iter("sp")
        if text := "\n".join(plain_text(shape) for shape in notes if _role(shape) in ("body", None)).strip():
            lines.append(f"Speaker notes: {text}")
        for comments in self._package.linked(part, "comments"):
            for comment in self._package.xml(comments).iter():
                if comment.tag in ("cm", "reply"):
                    text = comment.findtext("text") or plain_text(comment.find("txBody"))
                    author = self._authors.get(comment.get("authorId"))
                    lines.append(f"[comment{f' by {author}' if author else ''}: {one_line(text)}]")
        return DocumentPage("\n".join(lines), "" if lines else "no text on this slide")

    def picture(self, index: int) -> None:
        """Slides are not drawn."""

    def _shapes(self, group: Element, part: str) -> Iterator[str]:
        """The title, and then the rest in the order in which a screen reader takes them."""
        for shape in sorted(children(group), key=lambda shape: _role(shape) not in _TITLES):
            if shape.tag == "grpSp":
                yield from self._shapes(shape, part)
            elif shape.tag == "pic":
                yield described("image", shape.find("*/cNvPr"))
            elif (data := shape.find("graphic/graphicData")) is not None:
                if (table := data.find("tbl")) is not None:
                    rows = table.iterfind("tr")
                    yield from table_lines([self._cell(cell, part) for cell in row.iterfind("tc")] for row in rows)
                else:
                    other = described("embedded object, not read", shape.find("*/cNvPr"))
                    yield from graphic_lines(self._package, part, data) or [other]
            elif _role(shape) in _TITLES:
                title = " ".join(" ".join(self._paragraphs(shape, part)).split())
                yield from [f"# {title}"] if title else []
            elif _role(shape) != "sldNum":
                yield from self._paragraphs(shape, part)

    def _cell(self, cell: Element, part: str) -> str:
        if cell.get("vMerge") in _ON:
            return MERGED_UP
        return MERGED_LEFT if cell.get("hMerge") in _ON else "\n".join(self._paragraphs(cell, part))

    def _paragraphs(self, shape: Element, part: str) -> Iterator[str]:
        addresses = {key: link.target for key, link in self._package.links(part).items() if link.kind == "hyperlink"}
        counters: dict[int, int] = {}
        for paragraph in shape.iterfind("txBody/p"):
            if not (text := paragraph_text(paragraph, addresses)):
                continue
            style = next(paragraph.iterfind("pPr"), Element(""))
            depth, scheme = min(number(style.get("lvl")), _DEEPEST), style.find("buAutoNum")
            counters = {level: at for level, at in counters.items() if level < depth + (scheme is not None)}
            label = "- " if depth or style.find("buChar") is not None else ""
            if scheme is not None:
                counters[depth] = counters.get(depth, number(scheme.get("startAt"), 1) - 1) + 1
                label = f"{counted(counters[depth], scheme.get('type', ''))}. "
            yield "  " * depth + label + text


def _role(shape: Element) -> str | None:
    """Of a placeholder."""
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type", "body")

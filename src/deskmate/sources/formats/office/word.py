"""A Word document as lines of text."""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from deskmate.base.errors import NotText
from deskmate.sources.formats.office import runs
from deskmate.sources.formats.office.equations import latex
from deskmate.sources.formats.office.graphics import described, graphic_lines
from deskmate.sources.formats.office.package import Package, children, number, value
from deskmate.sources.formats.office.runs import Mark, Run, joined, link_mark, one_line, table_lines
from deskmate.sources.formats.office.word_styles import WordStyles
from deskmate.sources.formats.parts import DocumentHeading, Prose

_CHANGES = {"ins": "inserted", "del": "deleted", "moveTo": "moved here", "moveFrom": "moved away"}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnote": "[^{}]", "endnote": "[^end{}]", "comment": "[comment {}]"}
_SCRIPTS = {"superscript": runs.RAISED, "subscript": runs.LOWERED}
_ON = ("", "1", "true", "on")
_MOST_COLUMNS = 64  # Word's own limit is 63
_GREEK = dict(zip("abgdezhqiklmnxoprstufcywDSW", "αβγδεζηθικλμνξοπρστυφχψωΔΣΩ", strict=True))
_SYMBOLS = {
    "Symbol": _GREEK | dict(zip("£³¹±´¸°¥®¬·-»", "≤≥≠±×÷°∞→←•−≈", strict=True)),
    "Wingdings": dict(zip("üûþýo¨à", "✓✗☑☒☐☐→", strict=True)),
}


def read_word(file: BinaryIO, name: str) -> Prose:
    package = Package(file, name)
    body = package.xml(package.main).find("body")
    if body is None:
        raise NotText(f"{name} is a zip, but holds no Word document")
    return _WordReader(package).read(body)


class _WordReader:
    def __init__(self, package: Package) -> None:
        self._package, self._part = package, package.main
        self._styles = WordStyles(package.first(self._part, "styles"), package.first(self._part, "numbering"))
        self._marks: dict[str, dict[str, str]] = {kind: {} for kind in _NOTES}  # by id, in the order of the text
        self._commented: dict[str, list[str]] = {}  # the text that each comment is about
        self._open_comments: set[str] = set()
        self._fields: list[bool] = []  # for each open field, whether we are still in its instructions
        self._floating: list[str] = []  # text boxes and charts, which follow their paragraph

    def read(self, body: Element) -> Prose:
        prose, main = Prose([], [], {}, 0), self._part
        for text, level in self._blocks(body):
            if level:
                prose.headings.append(DocumentHeading(len(prose.lines), level, " ".join(text.split())))
                text = f"{'#' * level} {prose.headings[-1].text}"
            prose.lines.extend(filter(str.strip, text.split("\n")))
        prose = prose._replace(body_lines=len(prose.lines))
        for kind in _NOTES:
            for part in self._package.linked(main, f"{kind}s"):
                self._part = part
                self._add_notes(kind, prose)
        for kind in ("header", "footer"):
            texts = []
            for part in self._package.linked(main, kind):
                self._part = part
                texts.append(one_line(self._text(self._package.xml(self._part))))
            prose.lines.extend(f"[page {kind}: {text}]" for text in dict.fromkeys(texts) if text)
        return prose

    def _add_notes(self, kind: str, prose: Prose) -> None:
        notes = {note.get("id", ""): note for note in self._package.xml(self._part) if not note.get("type")}
        for note_id in dict.fromkeys([*self._marks[kind], *(notes if kind == "comment" else ())]):
            if (note := notes.get(note_id)) is None:
                continue
            mark = self._mark(kind, note_id)
            about = f" by {author}" if (author := note.get("author")) else ""
            if kind == "comment" and (words := "".join(self._commented.get(note_id, ())).split()):
                about += f' on "{" ".join(words[:12])}{"…" if words[12:] else ""}"'
            prose.notes[mark] = len(prose.lines)
            prose.lines.append(f"{mark}{about}: {one_line(self._text(note))}")

    def _mark(self, kind: str, note_id: str) -> str:
        marks = self._marks[kind]
        return marks.setdefault(note_id, _NOTES[kind].format(len(marks) + 1))

    def _text(self, container: Element) -> str:
        return "\n".join(text for text, _ in self._blocks(container) if text.strip())

    def _blocks(self, container: Element) -> Iterator[tuple[str, int]]:
        """Each paragraph or row, with its level as a heading."""
        for child in children(container):
            if child.tag == "p":
                yield from self._paragraph(child)
            elif child.tag == "tbl":
                yield from ((line, 0) for line in table_lines(map(self._cells, _within(child, "tr"))))
            elif child.tag == "altChunk":
                yield "[an embedded document, not read]", 0
            elif child.tag == "commentRangeStart":
                self._open_comments.add(child.get("id", ""))
            elif child.tag == "commentRangeEnd":
                self._open_comments.discard(child.get("id", ""))
            elif not child.tag.endswith("Pr"):
                yield from self._blocks(child)

    def _paragraph(self, paragraph: Element) -> Iterator[tuple[str, int]]:
        properties, outer = paragraph.find("pPr"), self._floating
        self._floating = []
        label = self._styles.label(properties)
        text = joined(self._runs(paragraph, ())).rstrip()
        floating, self._floating = self._floating, outer
        if text:
            yield label + text, self._styles.heading_level(properties)
        yield from ((line, 0) for line in floating)

    def _cells(self, row: Element) -> list[str]:
        cells = [""] * min(number(value(row, "trPr/gridBefore")), _MOST_COLUMNS)
        for cell in _within(row, "tc"):
            text = self._text(cell)
            if not text and value(cell, "tcPr/vMerge") in ("", "continue"):
                text = runs.MERGED_UP
            span = min(number(value(cell, "tcPr/gridSpan"), 1), _MOST_COLUMNS)
            cells += [text, *[runs.MERGED_LEFT] * (span - 1)]
        return cells

    def _runs(self, container: Element, marks: tuple[Mark, ...]) -> Iterator[Run]:
        for child in children(container):
            tag = child.tag
            if tag == "r":
                yield from self._run(child, marks)
            elif tag in _CHANGES:
                author = f" by {child.get('author')}" if child.get("author") else ""
                yield from self._runs(child, (*marks, (f"[{_CHANGES[tag]}{author}: ", "]")))
            elif tag == "hyperlink" and (address := self._package.target(self._part, child.get("r:id"))):
                yield from self._runs(child, (*marks, link_mark(address)))
            elif tag == "oMath":
                yield Run(f"${latex(child)}$", marks)
            elif tag == "commentRangeStart":
                self._open_comments.add(child.get("id", ""))
            elif tag == "commentRangeEnd":
                self._open_comments.discard(child.get("id", ""))
            elif not tag.endswith("Pr"):
                yield from self._runs(child, marks)

    def _run(self, run: Element, outer: tuple[Mark, ...]) -> Iterator[Run]:
        marks = outer
        for child in children(run):
            tag = child.tag
            if tag == "rPr":
                marks = outer + _marks(child)
            elif tag == "fldChar":
                yield Run(self._field(child), outer)
            elif any(self._fields):
                continue
            elif tag in ("t", "delText"):
                for comment in self._open_comments:
                    self._commented.setdefault(comment, []).append(child.text or "")
                yield Run(child.text or "", marks)
            elif tag in _SIGNS:
                yield Run(_SIGNS[tag], outer)
            elif tag == "sym":
                yield Run(_symbol(child), marks)
            elif (kind := tag.removesuffix("Reference")) in _NOTES:
                yield Run(self._mark(kind, child.get("id", "")), outer)
            elif tag in ("drawing", "pict", "object"):
                yield Run(self._drawing(child), outer)
            elif tag == "ruby":
                yield from (inner for base in child.iterfind("rubyBase") for inner in self._runs(base, marks))

    def _field(self, sign: Element) -> str:
        """A field's result is ordinary text, but for a form's check box or list."""
        kind = sign.get("fldCharType")
        if kind == "begin":
            self._fields.append(True)
        elif self._fields:
            self._fields[-1:] = [False] if kind == "separate" else []
        if (box := sign.find("ffData/checkBox")) is not None:
            state = value(box, "checked")
            return "☒" if (value(box, "default") if state is None else state) in _ON else "☐"
        options = [entry.get("val", "") for entry in sign.iterfind("ffData/ddList/listEntry")]
        return "".join(options[number(value(sign, "ffData/ddList/result")) :][:1])

    def _drawing(self, drawing: Element) -> str:
        """What stands in the line. The rest floats."""
        boxes = [text for box in _within(drawing, "txbxContent") if (text := self._text(box))]
        graphics = [graphic_lines(self._package, self._part, data) for data in drawing.iter("graphicData")]
        self._floating += [*boxes, *(line for lines in graphics for line in lines)]
        if (embedded := drawing.find(".//OLEObject")) is not None:
            return f"[embedded {embedded.get('ProgID', 'object')}, not read]"
        if any(element.tag in ("blip", "imagedata") for element in drawing.iter()):
            return described("image", drawing.find(".//docPr"))
        return ""


def _within(element: Element, tag: str) -> Iterator[Element]:
    """The outermost ones. A row or a cell may be wrapped in a content control."""
    for child in children(element):
        yield from (child,) if child.tag == tag else _within(child, tag)


def _marks(properties: Element) -> tuple[Mark, ...]:
    marks = []
    for child in properties:
        if child.tag in ("vanish", "strike", "dstrike") and child.get("val", "") in _ON:
            marks.append(runs.HIDDEN if child.tag == "vanish" else runs.STRUCK)
        elif child.tag == "vertAlign" and (script := _SCRIPTS.get(child.get("val", ""))):
            marks.append(script)
    return tuple(marks)


def _symbol(symbol: Element) -> str:
    font, code = symbol.get("font", ""), int(symbol.get("char", "0")[-4:], 16)
    if font not in _SYMBOLS and 0xFF < code < 0xD800:
        return chr(code)
    return _SYMBOLS.get(font, {}).get(chr(code & 0xFF), f"[{font} symbol {code & 0xFF}]")

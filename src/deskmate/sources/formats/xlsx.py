"""xlsx. calamine reads the values, a band of rows at a time. We add what it leaves out: formats and formulas."""

import io
import posixpath
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from deskmate.sources.formats.cells import BUILT_IN_FORMATS
from deskmate.sources.formats.grid import RowBlock, Uncalculated, block_of, open_workbook
from deskmate.sources.formats.sheet_xml import Area, Band, SheetXml, position_of

_BAND_SIZE = 4 << 20
_FIRST_ROWS = 500
_TRUE = ("1", "true")
_VALUE = re.compile(rb"<(?:\w+:)?(?:[vt](?:\s[^>]*)?(?<!/)>(?!</)|f[\s>/])")
_FORMULA_END = rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\s[^>]*/>)\s*+"
_NO_RESULT = re.compile(_FORMULA_END + rb"(?!<(?:\w+:)?v>[^<])")
_NO_RESULT_OR_ZERO = re.compile(_FORMULA_END + rb"(?!<(?:\w+:)?v>(?!0<)[^<])")
_WORKBOOK = '<workbook xmlns:r="{}"><workbookPr date1904="{}"/><sheets><sheet name="S" r:id="s"/></sheets></workbook>'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_RELATION = f'<Relationships><Relationship Id="s" Type="{_RELATIONS}/{{}}" Target="{{}}"/></Relationships>'


class XlsxPackage:
    """The parts of an xlsx file, found by their relationships, in whatever letter case they are stored."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
        main = next((part for kind, part in self._related("").values() if kind == "officeDocument"), "xl/workbook.xml")
        self._workbook, self._parts = self._parsed(main), self._related(main)
        self.awaits_calculation = self._flag("calcPr", "fullCalcOnLoad")

    def sheets(self) -> list["XlsxSheet"]:
        sheets = []
        for sheet in self._workbook.iterfind("{*}sheets/{*}sheet"):
            relation = next((value for key, value in sheet.items() if key.endswith("}id")), "")
            kind, part = self._parts.get(relation, ("", ""))
            if kind == "worksheet":
                hidden = sheet.get("state", "visible") != "visible"
                sheets.append(XlsxSheet(self, sheet.get("name", ""), hidden, self._members[part]))
        return sheets

    @cached_property
    def formats(self) -> list[str]:
        """The number format of each style."""
        styles = self._parsed(self._part("styles"))
        own = {item.get("numFmtId"): item.get("formatCode") for item in styles.iterfind("{*}numFmts/{*}numFmt")}
        ids = [style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf")]
        return [own.get(key) or BUILT_IN_FORMATS.get(int(key), "General") for key in ids]

    @cached_property
    def common_parts(self) -> bytes:
        """A workbook that lacks only its one sheet. Every format is spelt out, so that each kind of date is one."""
        codes = {code: number for number, code in enumerate(dict.fromkeys(self.formats), 200)}
        from xml.sax.saxutils import quoteattr  # it imports all of urllib, which would slow the server's start

        formats = "".join(f'<numFmt numFmtId="{n}" formatCode={quoteattr(code)}/>' for code, n in codes.items())
        styles = "".join(f'<xf numFmtId="{codes[code]}"/>' for code in self.formats)
        with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
            archive.writestr("_rels/.rels", _RELATION.format("officeDocument", "xl/workbook.xml"))
            archive.writestr("xl/workbook.xml", _WORKBOOK.format(_RELATIONS, int(self._flag("workbookPr", "date1904"))))
            archive.writestr("xl/_rels/workbook.xml.rels", _RELATION.format("worksheet", "worksheets/sheet.xml"))
            archive.writestr(
                "xl/styles.xml", f"<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>"
            )
            if strings := self._members.get(self._part("sharedStrings")):
                archive.writestr("xl/sharedStrings.xml", self.archive.read(strings))
        return result.getvalue()

    def _flag(self, element: str, name: str) -> bool:
        return any(found.get(name) in _TRUE for found in self._workbook.iterfind(f"{{*}}{element}"))

    def _part(self, wanted: str) -> str:
        return next((part for kind, part in self._parts.values() if kind == wanted), f"xl/{wanted.lower()}.xml")

    def _parsed(self, part: str) -> Element:
        member = self._members.get(part)
        return ElementTree.fromstring(self.archive.read(member)) if member else Element("missing")

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that this one refers to, by id."""
        folder, name = posixpath.split(part)
        return {
            relation.get("Id", ""): (
                posixpath.basename(relation.get("Type", "")),
                posixpath.normpath(posixpath.join("/", folder, unquote(relation.get("Target", ""))))[1:].lower(),
            )
            for relation in self._parsed(posixpath.join(folder, "_rels", f"{name}.rels"))
        }


class XlsxSheet:
    """A `Grid` of an xlsx file."""

    def __init__(self, package: XlsxPackage, name: str, hidden: bool, member: zipfile.ZipInfo) -> None:
        self._package, self._member, self.name, self.hidden = package, member, name, hidden
        self._extent: tuple[int, Sequence[Area]] | None = None
        self._unsolved: list[tuple[Area, Uncalculated]] = []  # array formulas, which may reach into a later band

    def blocks(self) -> Iterator[RowBlock]:
        xml, total = self._open(), 0
        for band in xml.bands():
            for part in band.compact_parts():
                block = self._block(xml, part, with_formats=False)
                total = block.first + len(block.rows) if block.rows else total
                yield block
        self._extent = total, xml.merges

    def shown_blocks(self, wanted: range) -> Iterator[RowBlock]:
        xml, step = self._open(), _FIRST_ROWS
        for band in xml.bands():
            start, stop = bisect_left(band.numbers, wanted.start), bisect_left(band.numbers, wanted.stop)
            while start < stop:
                for part in band.part(start, min(stop, start + step)).compact_parts():
                    yield self._block(xml, part, with_formats=True)
                start, step = start + step, step * 2
            if stop < len(band.numbers):
                return

    def extent(self) -> tuple[int, Sequence[Area]]:
        if not self._extent:
            xml, total = self._open(), 0
            for band in xml.bands():
                rows = reversed(range(len(band.numbers)))  # a sheet often ends in rows that are only formatted
                filled = (n for n in rows if _VALUE.search(band.data, band.offsets[n], band.offsets[n + 1]))
                total = next((band.numbers[n] + 1 for n in filled), total)
            self._extent = total, xml.merges
        return self._extent

    def _open(self) -> SheetXml:
        # The shared strings are parsed again for each band, so a band is never small beside them.
        size = max(_BAND_SIZE, 2 * len(self._package.common_parts))
        return SheetXml(self._package.archive.open(self._member), size)

    def _block(self, xml: SheetXml, band: Band, *, with_formats: bool) -> RowBlock:
        document = xml.document(band)
        with zipfile.ZipFile(workbook := io.BytesIO(self._package.common_parts), "a") as archive:
            archive.writestr("xl/worksheets/sheet.xml", document)
        block = block_of(open_workbook(workbook.getvalue()).get_sheet_by_index(0, load_merged_cells=False))
        suspect = _NO_RESULT_OR_ZERO if self._package.awaits_calculation else _NO_RESULT
        # One letter is found many times faster than two, and rows without formulas seldom have this one.
        has_formulas = band.data.find(b"f", band.offsets[0], band.offsets[-1]) >= 0 and (
            b"f>" in document or b"<f " in document
        )
        if with_formats or self._unsolved or (has_formulas and suspect.search(document)):
            formats = dict(enumerate(self._package.formats)) if with_formats else {}
            for row, column, cell in _cells(document, band.numbers):
                if pattern := formats.get(int(cell.get("s") or 0)):
                    block.formats[row, column] = pattern
                if unsolved := self._uncalculated(row, column, cell):
                    block.put(row, column, unsolved)
        return block

    def _uncalculated(self, row: int, column: int, cell: Element) -> Uncalculated | None:
        """A program that cannot calculate stores no result, or stores 0 and asks for a calculation on loading."""
        tags = {child.tag.rpartition("}")[2]: child for child in cell}
        if "f" not in tags:
            return next((f for area, f in self._unsolved if row in area.rows and column in area.columns), None)
        stored = tags["v"].text if "v" in tags else None
        if self._package.awaits_calculation and stored == "0" and cell.get("t", "n") == "n":
            stored = None
        if stored or "is" in tags or (cell.get("t") == "str" and "v" in tags):
            return None
        unsolved = Uncalculated(f"={tags['f'].text or '…'}")
        if tags["f"].get("t") == "array" and ":" in (reference := tags["f"].get("ref", "")):
            self._unsolved.append((Area.named(reference), unsolved))
        return unsolved


def _cells(document: bytes, numbers: list[int]) -> Iterator[tuple[int, int, Element]]:
    for number, row in zip(numbers, ElementTree.fromstring(document).iterfind("{*}sheetData/{*}row"), strict=False):
        column = -1
        for cell in row.iterfind("{*}c"):
            column = position_of(reference)[1] if (reference := cell.get("r")) else column + 1
            yield number, column, cell

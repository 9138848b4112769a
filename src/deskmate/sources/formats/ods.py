"""What calamine leaves out of an ods file: merged cells, errors, and formulas that have no result."""

from collections import defaultdict
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from deskmate.sources.formats.grid import SheetExtras, Uncalculated
from deskmate.sources.formats.sheet_xml import Area

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_EXTENDED_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


def read_extras(content: IO[bytes]) -> dict[str, SheetExtras]:
    """By the sheet's name."""
    sheets = defaultdict[str, SheetExtras](lambda: SheetExtras([]))
    merges, values, row = list[Area](), list[tuple[Area, object]](), 0
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table":
            sheets[element.get(f"{_TABLE}name", "")] = SheetExtras(merges, values)
            merges, values, row = [], [], 0
            element.clear()
        elif element.tag == f"{_TABLE}table-row":
            rows, column = _run(element, row, "rows-repeated"), 0
            for cell in element:
                columns = _run(cell, column, "columns-repeated")
                merged = Area(_run(cell, row, "rows-spanned"), _run(cell, column, "columns-spanned"))
                if len(merged.rows) * len(merged.columns) > 1:
                    merges.append(merged)
                if value := _missing_value(cell):
                    values.append((Area(rows, columns), value))
                column = columns.stop
            row = rows.stop
            element.clear()
    return sheets


def _run(element: Element, start: int, attribute: str) -> range:
    return range(start, start + int(element.get(f"{_TABLE}number-{attribute}", 1)))


def _missing_value(cell: Element) -> object:
    if cell.get(_EXTENDED_TYPE) == "error":
        return "".join(text for line in cell.iterfind("{*}p") for text in line.itertext())
    if (formula := cell.get(f"{_TABLE}formula")) and not cell.get(_TYPE) and cell.find("{*}p") is None:
        return Uncalculated(formula.removeprefix("of:"))
    return None
